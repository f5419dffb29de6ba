import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import normal
from mlupool_proto.types.dtypes import FLOAT, HALF, INT32
from mlupool_proto.types.models import MLU370_X4, MLU590
from tests.operators.checks import assert_close, refused
from tests.operators.table import form_of
from tests.operators.training.references import focal_loss, wide
from tests.operators.training.samples import positive
from tests.support.c_style import download, handle_and_queue, ok, tensor


def derivatives(input, *arguments, step=1e-5, **settings):
    """Each loss depends on its own logit alone, so all can be nudged at once."""
    above, below = (focal_loss(wide(input) + nudge, *arguments, **settings) for nudge in (step, -step))
    return (above - below) / (2 * step)


@pytest.mark.parametrize("gamma", [0, 0.5, 2, 5])
@pytest.mark.parametrize("weighed", [False, True])
@pytest.mark.parametrize(("count", "classes"), [(40, 1), (300, 80), (3, 8500)])
def test_losses_and_their_finite_differences(pool, random, count, classes, weighed, gamma):
    target = random.integers(-1, classes + 2, count, np.int32)
    tensors = 4 * normal(random, count, classes), target, positive(random, classes) if weighed else None
    settings = {"alpha": 0.3, "gamma": gamma}
    assert_close(pool.ops.focal_loss_sigmoid_forward(*tensors, **settings), focal_loss(*tensors, **settings))
    assert_close(
        pool.ops.focal_loss_sigmoid_backward(*tensors, **settings), derivatives(*tensors, **settings)
    )


def test_sure_logits_keep_their_relative_precision(pool):
    logits = np.float32([-1000, -90, -25, -10, 0, 10, 25, 90, 1000]).repeat(2).reshape(-1, 2)
    tensors, close = (logits, np.zeros(len(logits), np.int32)), {"rtol": 2e-5, "atol": 1e-38}
    np.testing.assert_allclose(pool.ops.focal_loss_sigmoid_forward(*tensors), focal_loss(*tensors), **close)
    np.testing.assert_allclose(pool.ops.focal_loss_sigmoid_backward(*tensors), derivatives(*tensors), **close)


def test_nan_stays_in_its_place(pool):
    logits = np.float32([[np.nan, 1, 2], [3, np.nan, 4]])
    for operator in (pool.ops.focal_loss_sigmoid_forward, pool.ops.focal_loss_sigmoid_backward):
        np.testing.assert_array_equal(np.isnan(operator(logits, [0, 0])), np.isnan(logits))


def test_no_samples(pool):
    assert pool.ops.focal_loss_sigmoid_forward(np.zeros((0, 4), np.float32), []).shape == (0, 4)


def test_c_works_in_place_and_takes_an_empty_weight_for_none(runtime, random):
    x, target = normal(random, 50, 9), random.integers(9, size=50, dtype=np.int32)
    (handle, queue), logits = handle_and_queue(), tensor(x)
    modes = mluop.MLUOP_COMPUTATION_FAST, mluop.MLUOP_LOSS_REDUCTION_NONE
    weight = ok(mluop.mluOpCreateTensorDescriptor()), None
    ok(
        mluop.mluOpFocalLossSigmoidForward(
            handle, *modes, *logits, *tensor(target), *weight, 0.25, 2, *logits
        )
    )
    ok(cnrt.cnrtQueueSync(queue))
    assert_close(download(logits[1], x.shape), focal_loss(x, target))


@pytest.mark.parametrize(
    ("model", "dtype", "weighed", "most"),
    [
        (MLU590, FLOAT, False, 9785),
        (MLU590, FLOAT, True, 8864),
        (MLU590, HALF, True, 8832),
        (MLU370_X4, FLOAT, False, 16339),
        (MLU370_X4, FLOAT, True, 14848),
    ],
)
def test_backward_limits_the_classes(model, dtype, weighed, most):
    def check(classes):
        inputs = {
            "input": (dtype, (2, classes)),
            "target": (INT32, (2,)),
            "weight": (dtype, (classes,)) if weighed else None,
        }
        form_of("focal_loss_sigmoid_backward").deduce(inputs, {"vendor": True}, model)

    check(most)
    with refused("a row must fit a core's memory"):
        check(most + 1)
