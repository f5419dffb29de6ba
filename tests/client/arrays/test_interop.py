"""What NumPy and DLPack make of device arrays, and inputs in the types that PyTorch gives them."""

import ctypes

import numpy as np
import pytest
from ml_dtypes import bfloat16

import mlupool
from tests.operators.checks import faults, refused

X = np.float32([[1, -4, 9], [16, 25, -36]])
UINT, BFLOAT = 1, 4

pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def type_code(capsule, versioned):
    """A DLTensor's type follows a pointer and three int32. A versioned capsule has four words before its tensor."""
    start = pointer_of(capsule, b"dltensor_versioned") + 32 if versioned else pointer_of(capsule, b"dltensor")
    return ctypes.c_uint8.from_address(start + 20)


class LikeTorch:
    """Has bfloat16 elements, which it gives through DLPack alone."""

    def __init__(self, array, versioned):
        self.bits, self.versioned = array.view(np.uint16), versioned

    def __array__(self, dtype=None, copy=None):
        raise TypeError("NumPy has no such type")

    def __dlpack__(self, **options):
        capsule = self.bits.__dlpack__(max_version=(1, 0) if self.versioned else None)
        type_code(capsule, self.versioned).value = BFLOAT
        return capsule


@pytest.mark.parametrize("versioned", [False, True])
def test_bfloat16_comes_and_goes_through_dlpack(pool, versioned):
    x = X.astype(bfloat16).T
    np.testing.assert_array_equal(pool.ops.abs(LikeTorch(x, versioned)), abs(x), strict=True)
    d = pool.to_device(LikeTorch(x, versioned))
    capsule = d.__dlpack__(max_version=(1, 0) if versioned else None)
    code = type_code(capsule, versioned)
    assert code.value == BFLOAT
    code.value = UINT
    bits = np.from_dlpack(type("Relabelled", (), {"__dlpack__": lambda *_, **__: capsule})())
    np.testing.assert_array_equal(bits, x.view(np.uint16), strict=True)


def test_dlpack_exports_a_copy(pool):
    d = pool.to_device(X)
    exported = np.from_dlpack(d[d > 0])
    np.testing.assert_array_equal(exported, X[X > 0], strict=True)
    with pytest.raises(BufferError, match="only as a copy"):
        np.from_dlpack(d, copy=False)


@pytest.mark.parametrize("place", ["host", "device"])
def test_int64_passes_for_int32_if_its_values_fit(pool, place):
    put = pool.to_device if place == "device" else np.asarray

    def gather(indices):
        return np.asarray(pool.megdnn.indexing_multi_axis_vec(X, [put(np.int64(indices))], axes=1))

    np.testing.assert_array_equal(gather([2, 0]), X[:, [2, 0]])
    with (faults if place == "device" else refused)("holds 4294967296, which does not fit int32"):
        gather([2**32, 0])


@pytest.mark.parametrize(
    "function",
    [
        np.sum,
        np.exp,
        np.transpose,
        np.flip,
        np.shape,
        np.add.reduce,
        lambda a: np.max(a, 0, initial=20),
        lambda a: np.argsort(a=a, kind="stable"),
        lambda a: np.reshape(a, -1, order="F"),
        lambda a: np.concatenate([a, a]),
        lambda a: np.add(a, 1),
        lambda a: np.maximum(X.T[0, 0], a),
        lambda a: X[a > 0],
        lambda a: X[0][a.argmax(1)],
    ],
)
def test_numpys_functions_work_on_the_host(pool, function):
    result, expected = function(pool.to_device(X)), function(X)
    assert type(result) is type(expected)
    np.testing.assert_array_equal(result, expected, strict=True)


def test_a_host_array_on_the_left_gives_a_device_array_unless_it_is_updated(pool):
    d, total = pool.to_device(X), X.copy()
    for result in (X - 2 * d, np.float32(0) - d):
        assert isinstance(result, mlupool.DeviceArray)
        np.testing.assert_array_equal(result, -X)
    same = total
    total += d
    assert total is same and total.tolist() == (2 * X).tolist()


@pytest.mark.parametrize(
    "write",
    [
        lambda d: np.copyto(d, 0),
        lambda d: np.add(X, 1, out=d),
        lambda d: np.add.at(d, 0, 1),
        lambda d: np.put(d, 0, 1),
    ],
)
def test_numpy_cannot_write_to_a_copy_in_its_place(pool, write):
    with pytest.raises(TypeError):
        write(pool.to_device(X))


def test_one_element_is_formatted_as_a_number(pool):
    d = pool.to_device(X)
    assert f"{d.mean():.2f} {d}" == "1.83 DeviceArray(shape=(2, 3), dtype=float32)"
