import numpy as np
import pytest
from ml_dtypes import bfloat16

import mlupool
from mlupool import cnrt, mluop
from mlupool_proto.libraries.mluop.math.elementwise import Abs
from mlupool_proto.types.models import MLU370_X4, MLU590
from mlupool_proto.types.tensors import tensor_spec
from tests.operators.checks import assert_close, assert_status, refused
from tests.support.c_style import describe, download, handle_and_queue, ok, upload
from tests.support.servers import Server

SPECIAL = np.float32([0, -0.0, 1, -1, 1e-45, 1e38, np.inf, -np.inf, np.nan])

each_function = pytest.mark.parametrize(
    ("name", "settings", "arity", "reference"),
    [
        ("abs", {}, 1, abs),
        ("log", {}, 1, np.log),
        ("log", {"base": 2}, 1, lambda x: np.log(x) / np.log(2)),
        ("log", {"base": 10}, 1, lambda x: np.log(x) / np.log(10)),
        ("sqrt", {}, 1, np.sqrt),
        ("sqrt_backward", {}, 2, lambda y, diff_y: diff_y / y / 2),
        ("div", {}, 2, np.divide),
    ],
)


def compare(results, reference, inputs):
    with np.errstate(all="ignore"):
        expected = reference(*(array.astype(np.float64) for array in inputs)).astype(np.float32)
    np.testing.assert_allclose(results, expected, rtol=5e-7, atol=1.5e-45, strict=True)


@each_function
@pytest.mark.parametrize("shape", [(1,), (2,) * 8, (65_536,), (65_537,), (3, 200_001), (0,), (4, 0, 2)])
def test_against_float64(pool, random, name, settings, arity, reference, shape):
    inputs = np.exp(random.uniform(-30, 30, (arity, *shape))).astype(np.float32)
    inputs[..., ::3] *= -1
    compare(getattr(pool.ops, name)(*inputs, **settings), reference, inputs)


@each_function
def test_special_values(pool, name, settings, arity, reference):
    inputs = np.meshgrid(*[SPECIAL] * arity)
    compare(getattr(pool.ops, name)(*inputs, **settings), reference, inputs)


@pytest.mark.parametrize("skipped", [0, 1], ids=["aligned", "unaligned"])
def test_a_result_too_large_for_the_cache_in_place(runtime, skipped):
    x = np.arange((1 << 22) + 77, dtype=np.float32)
    (handle, queue), pointer = handle_and_queue(), upload(x)
    desc, start = describe((len(x) - skipped,), mluop.MLUOP_DTYPE_FLOAT), pointer + 4 * skipped
    ok(mluop.mluOpSqrt(handle, mluop.MLUOP_COMPUTATION_FAST, desc, start, desc, start))
    ok(cnrt.cnrtQueueSync(queue))
    np.testing.assert_array_equal(download(pointer, x.shape, x.dtype), np.sqrt(x))


def test_integers_and_complex_numbers(pool):
    assert pool.ops.abs(np.int32([-(2**31) + 1, 16_777_217])).tolist() == [2**31 - 1, 16_777_217]
    assert pool.ops.sqrt(np.int32([0, 9, 2**30])).tolist() == [0, 3, 2**15]
    assert_close(pool.ops.abs(np.complex64([3e30 - 4e30j, -5e30])), [5e30, 5e30])


def test_sqrt_backward_is_the_slope_of_sqrt(pool, random):
    x, weights = random.uniform(1, 4, (2, 50)).astype(np.float32)
    slope = (pool.ops.sqrt(x + 2**-6) - pool.ops.sqrt(x - 2**-6)) * 2**5
    assert_close(pool.ops.sqrt_backward(pool.ops.sqrt(x), weights), weights * slope, 1e-3)


def test_div_does_not_broadcast(pool):
    with refused("Div does not broadcast") as caught:
        pool.ops.div([[1, 2], [3, 4]], [1, 2])
    assert caught.value.status == mluop.MLUOP_STATUS_NOT_SUPPORTED


def test_bfloat16_needs_the_newer_model():
    with Server("--model", "MLU370-X4") as server, mlupool.connect(server.address) as pool:
        for function in (pool.ops.abs, pool.ops.sqrt):
            with refused("x has dtype BFLOAT16"):
                function(np.ones(2, bfloat16))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(
    ("x_strides", "y_strides", "y_start"),
    [
        pytest.param((600, 1), (600, 1), 0, id="in place"),
        pytest.param((600, 1), (600, 1), 7, id="overlapping"),
        pytest.param((1, 500), (1, 500), 600_000, id="both transposed"),
        pytest.param((1, 500), (600, 1), 600_000, id="one transposed"),
        pytest.param((0, 2), (1200, 2), 300_001, id="broadcast, into gaps"),
    ],
)
@pytest.mark.parametrize("name", ["abs", "lgamma"])
def test_large_strided_tensors(runtime, pool, random, name, dtype, x_strides, y_strides, y_start):
    memory = random.standard_normal(1_000_000).astype(dtype)
    kind = mluop.MLUOP_DTYPE_FLOAT if dtype == np.float32 else mluop.MLUOP_DTYPE_HALF
    (handle, queue), pointer = handle_and_queue(), upload(memory)
    x_desc, y_desc = (describe((500, 600), kind, strides=strides) for strides in (x_strides, y_strides))
    ok(
        getattr(mluop, f"mluOp{name.title()}")(
            handle, x_desc, pointer, y_desc, pointer + y_start * memory.itemsize
        )
    )
    ok(cnrt.cnrtQueueSync(queue))

    rows, columns = np.indices((500, 600))
    x, y = (rows * strides[0] + columns * strides[1] for strides in (x_strides, y_strides))
    memory[y_start + y] = getattr(pool.ops, name)(memory[x])
    np.testing.assert_array_equal(download(pointer, memory.shape, dtype), memory)


@pytest.mark.parametrize("function", [mluop.mluOpAbs, mluop.mluOpLgamma])
def test_results_may_not_share_a_place(runtime, function):
    (handle, _), pointer = handle_and_queue(), upload(np.ones(2, np.float16))
    desc = describe((1 << 50,), mluop.MLUOP_DTYPE_HALF, strides=(0,))
    assert_status(function(handle, desc, pointer, desc, pointer + 2), "NOT_SUPPORTED", "share a place")


def test_older_devices_limit_how_far_strides_reach():
    x, y = (
        tensor_spec(mluop.MLUOP_LAYOUT_ARRAY, mluop.MLUOP_DTYPE_FLOAT, (2,), (stride,), 0)
        for stride in (2**31 - 1, 1)
    )
    values = {"x": x, "x_ptr": 64, "y": y, "y_ptr": 128}
    assert not Abs.checked(values, MLU590).idle
    with refused("32 bits") as refusal:
        Abs.checked(values, MLU370_X4)
    assert_status(refusal.value.status, "NOT_SUPPORTED")
