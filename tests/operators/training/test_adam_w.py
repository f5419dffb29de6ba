import numpy as np
import pytest
from ml_dtypes import bfloat16

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import normal
from mlupool_proto.types.dtypes import BFLOAT16, FLOAT
from mlupool_proto.types.models import MLU370_X4
from tests.operators.checks import assert_close, refused
from tests.operators.table import form_of
from tests.operators.training import references
from tests.operators.training.samples import positive
from tests.support.c_style import download, handle_and_queue, ok, tensor

ARGUMENTS = {"lr": 0.1, "beta1": 0.8, "beta2": 0.9, "bias1": 0.5, "bias2": 0.25, "epsilon": 0.01}
SETTINGS = {**ARGUMENTS, "weight_decay": 0.5, "grad_scale": 4}


def state(random, count):
    return {
        "param": normal(random, count),
        "momentum": normal(random, count),
        "velocity": positive(random, count),
        "grad": (4 * normal(random, count)).astype(bfloat16),
    }


@pytest.mark.parametrize("count", [1, 100, 5000])
def test_a_step(pool, random, count):
    tensors = state(random, count)
    param, param_h, *moments = pool.ops.adam_w(**tensors, param_h=np.zeros(count, bfloat16), **SETTINGS)
    for actual, expected in zip((param, *moments), references.adam_w(**tensors, **SETTINGS), strict=True):
        assert_close(actual, expected, 1e-6)
    assert param_h.tobytes() == param.astype(bfloat16).tobytes()


@pytest.mark.parametrize("vendor", [False, True])
def test_nesterov_looks_ahead_except_in_the_real_library(pool, random, vendor):
    tensors = state(random, 300)
    param, _, *moments = pool.ops.adam_w(**tensors, **SETTINGS, use_nesterov=True, vendor=vendor)
    expected = references.adam_w(**tensors, **SETTINGS, nesterov=not vendor)
    for actual, wanted in zip((param, *moments), expected, strict=True):
        assert_close(actual, wanted, 1e-6)


def test_bfloat16_parameters_alone_step_as_floats_do(pool, random):
    tensors = state(random, 3000)
    param_h = tensors.pop("param").astype(bfloat16)
    narrow = pool.ops.adam_w(**tensors, param_h=param_h, **SETTINGS)
    wide = pool.ops.adam_w(**tensors, param=param_h.astype(np.float32), **SETTINGS)
    assert narrow.new_param is wide.new_param_h is None
    assert narrow.new_param_h.tobytes() == wide.new_param.astype(bfloat16).tobytes()


def test_steps_on_the_device_find_a_minimum_and_leave_their_inputs_alone(pool):
    start = momentum = velocity = param = pool.to_device(np.zeros(3, np.float32))
    for step in range(1, 150):
        grad, biases = param.numpy() - [1, -2, 3], {"bias1": 1 - 0.9**step, "bias2": 1 - 0.999**step}
        param, _, momentum, velocity = pool.ops.adam_w(
            momentum, velocity, grad.astype(bfloat16), param=param, lr=0.2, **biases
        )
    assert_close(param.numpy(), [1, -2, 3], 1e-2)
    assert not start.numpy().any()


@pytest.mark.parametrize("described", [False, True])
def test_c_steps_in_place_whatever_the_shapes(runtime, random, described):
    tensors, (handle, queue) = state(random, 3000), handle_and_queue()
    param, momentum, velocity, grad = (tensor(a.reshape(n, -1)) for n, a in enumerate(tensors.values(), 1))
    param_h = tensor(np.zeros(7, bfloat16))[0] if described else None, None
    desc = ok(mluop.mluOpCreateAdamWDescriptor())
    expected = [tensors[name] for name in ("param", "momentum", "velocity")]
    for _ in range(3):
        ok(mluop.mluOpAdamW(handle, desc, *param, *param_h, *momentum, *velocity, *grad, **ARGUMENTS))
        expected = references.adam_w(*expected, tensors["grad"], **ARGUMENTS, weight_decay=0, grad_scale=1)
    ok(cnrt.cnrtQueueSync(queue))
    for (_, pointer), values in zip((param, momentum, velocity), expected, strict=True):
        assert_close(download(pointer, 3000), values)


def test_no_elements(pool, random):
    assert pool.ops.adam_w(**state(random, 0)).new_param.shape == (0,)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"param": None}, "there must be parameters to update"),
        ({"param": [1, 2]}, "param.count is 2 and grad.count is 3"),
        ({"momentum": []}, "momentum.count is 0 and velocity.count is 3"),
        ({"beta2": np.nan}, "beta2 is nan"),
    ],
)
def test_refusals(pool, random, changes, reason):
    with refused(reason):
        pool.ops.adam_w(**state(random, 3) | changes)


def test_an_mlu370_refuses_it():
    inputs = dict.fromkeys(["param", "momentum", "velocity"], (FLOAT, (3,))) | {"grad": (BFLOAT16, (3,))}
    with refused("older devices have no bfloat16"):
        form_of("adam_w").deduce(inputs, {}, MLU370_X4)
