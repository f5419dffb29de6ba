"""16-bit floats are computed in float32, and rounded once."""

import ml_dtypes
import numpy as np
import pytest

from mlupool_proto.types import dtypes
from mlupool_proto.types.models import MLU590
from tests.operators import table
from tests.operators.table import both_sizes, run, samples, with_inputs

TYPES = {dtypes.HALF: np.float16, dtypes.BFLOAT16: ml_dtypes.bfloat16}
EVERY_VALUE = np.arange(1 << 16, dtype=np.uint16)
# These round after each addition to an element, or round ties away from zero. Their own tests have the rules.
OTHERWISE = {
    "megdnn.batched_incr_mesh_indexing",
    "megdnn.incr_mesh_indexing",
    "megdnn.indexing_incr_multi_axis_vec",
    "megdnn.reduce",
}

both_types = pytest.mark.parametrize("dtype", TYPES, ids=["half", "bfloat16"])


def takes(name, dtype):
    """Whether an input can have that type in place of float."""
    form = table.form_of(name)
    return any({dtype, dtypes.FLOAT} <= {*form.usual_dtypes(tensor, {}, MLU590)} for tensor in form.inputs)


def narrowed(name, call, dtype):
    """The call with that type for each float input that can have it."""
    form, arrays, known = table.form_of(name), {}, {}
    for tensor, array in form.spread(call):
        if array.dtype == np.float32 and dtype in form.usual_dtypes(tensor, known, MLU590):
            array = array.astype(TYPES[dtype])
        arrays[tensor.name], known[tensor.name] = array, dtypes.from_numpy(array.dtype)
    return call | form.gather(arrays)


@pytest.fixture
def halves(kernel_module):
    with np.errstate(all="ignore"):
        yield kernel_module("mlupool_devices.kernels.simd.halves")


def assert_same_bits(actual, expected):
    """Any NaN may stand for another."""
    is_nan = np.isnan(expected)
    np.testing.assert_array_equal(np.isnan(actual), is_nan)
    bits = f"u{expected.itemsize}"
    np.testing.assert_array_equal(actual.view(bits)[~is_nan], expected.view(bits)[~is_nan])


@both_types
def test_every_value_widens_exactly(halves, dtype):
    floats = np.empty(len(EVERY_VALUE), np.float32)
    halves.widen(EVERY_VALUE, floats, dtype)
    assert_same_bits(floats, EVERY_VALUE.view(TYPES[dtype]).astype(np.float32))


@both_types
def test_floats_on_and_beside_every_boundary_round_to_even(halves, dtype):
    """A boundary has at most 12 bits of mantissa, so the low bits here give each one and its two neighbours."""
    bits = np.arange(1 << 20, dtype=np.uint32)[:, None] << 12 | np.uint32([0, 1, 0xFFF])
    floats, rounded = bits.view(np.float32), np.empty(bits.shape, np.uint16)
    halves.narrow(floats, rounded, dtype)
    assert_same_bits(rounded.view(TYPES[dtype]), floats.astype(TYPES[dtype]))


@both_sizes
@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        (name, dtype)
        for name in table.NAMES
        for dtype in TYPES
        if takes(name, dtype) and name not in OTHERWISE
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_result_is_that_of_float_rounded(pool, name, dtype, large):
    def widened(array):
        return array.astype(np.float32) if array.dtype == TYPES[dtype] else array

    for call in samples(name, large):
        narrow = narrowed(name, call, dtype)
        expected = run(pool, name, with_inputs(name, narrow, widened))
        results = run(pool, name, narrow)
        with np.errstate(over="ignore"):
            for key, wide in expected.items():
                if results[key].dtype == dtypes.HALF_PAIR:
                    rounded = wide.view(np.float32).astype(np.float16)
                else:
                    rounded = wide.astype(results[key].dtype)
                assert results[key].shape == wide.shape, key
                assert np.array_equal(
                    *(np.frombuffer(one.tobytes(), "u1") for one in (results[key], rounded))
                ), key
