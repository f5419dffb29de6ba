import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from mlupool import mluop
from mlupool_proto.types.layouts import NHWC
from tests.operators.checks import assert_close, assert_status, refused
from tests.operators.feature_maps.references import assert_gradients
from tests.operators.feature_maps.samples import upsampling, without
from tests.support.c_style import handle_and_queue, ok, tensor


def reference(input, mask, kernel_size, group_size, scale_factor, **_):
    side, margin = kernel_size, (kernel_size // 2,) * 2
    padded = np.pad(input.astype(np.float64), [(0, 0), margin, margin, (0, 0)])
    windows = (
        sliding_window_view(padded, (side, side), (1, 2)).repeat(scale_factor, 1).repeat(scale_factor, 2)
    )
    places = mask.shape[:3]
    windows = windows.reshape(*places, group_size, -1, side**2)
    return (windows * mask.reshape(*places, group_size, 1, side**2)).sum(-1).reshape(*places, -1)


def forward(pool, call):
    return pool.ops.carafe_forward(**without(call, "grad_output"))


@pytest.mark.parametrize(
    ("shape", "side", "groups", "scale"),
    [((1, 1, 1, 1), 1, 1, 1), ((2, 6, 5, 6), 3, 3, 2), ((2, 2, 3, 194), 5, 2, 3), ((1, 4, 1, 64), 9, 1, 5)],
)
def test_against_float64(pool, random, shape, side, groups, scale):
    call = upsampling(random, shape, side, groups, scale)
    assert_close(forward(pool, call), reference(**call))
    grad_input, grad_mask = pool.ops.carafe_backward(**call)
    assert_gradients(reference, call, {"input": grad_input, "mask": grad_mask}, random)


def test_the_central_tap_alone_repeats_the_pixels(pool, random):
    call = upsampling(random, (1, 3, 4, 2), 3, 1, 2)
    call["mask"][:] = np.arange(9) == 4
    np.testing.assert_array_equal(forward(pool, call), call["input"].repeat(2, 1).repeat(2, 2))


def test_the_weight_of_a_tap_outside_is_not_read(pool, random):
    call = upsampling(random, (1, 1, 4, 2), 3, 1, 2)
    call["mask"][..., :3] = np.nan
    grad_input, grad_mask = pool.ops.carafe_backward(**call)
    assert np.isfinite(forward(pool, call)).all() and np.isfinite(grad_input).all()
    assert not grad_mask[..., :3].any()


@pytest.mark.parametrize(
    ("side", "scale", "rule"), [(47, 1, "kernel_size <= 45"), (1, 6, "scale_factor <= 5")]
)
def test_backward_takes_more_than_forward(pool, random, side, scale, rule):
    call = upsampling(random, (1, 2, 2, 3), side, 1, scale)
    with refused(rule):
        forward(pool, call | {"vendor": True})
    assert_gradients(reference, call, {"input": pool.ops.carafe_backward(**call).grad_input}, random)


def test_nothing(pool, random):
    assert forward(pool, upsampling(random, (0, 2, 3, 4), 3, 1, 2)).shape == (0, 4, 6, 4)
    grad_mask = pool.ops.carafe_backward(**upsampling(random, (1, 1, 1, 0), 1, 1, 1)).grad_mask
    assert grad_mask.ravel().tolist() == [0]


def test_a_gradient_of_another_size_is_refused(runtime, random):
    call, (handle, _) = upsampling(random, (1, 2, 2, 3), 3, 1, 2), handle_and_queue()
    desc = ok(mluop.mluOpCreateCarafeDescriptor())
    ok(mluop.mluOpSetCarafeDescriptor(desc, 4, 3, 1, 2))
    arrays = call["input"], call["mask"], call["grad_output"], call["input"][:, :1], call["mask"]
    status = mluop.mluOpCarafeBackward(handle, desc, *(part for one in arrays for part in tensor(one, NHWC)))
    assert_status(status, "BAD_PARAM", "grad_input.dims is (1, 1, 2, 3)")
