"""Compares what a call left with what was recorded."""

import numpy as np

from mlupool import mluop
from mlupool_proto.types import dtypes
from mlupool_proto.types.tensors import row_major


def layout_of(args, name):
    """The descriptor that shapes a pointer's bytes, if it has one."""
    names = list(args)
    before = args[names[names.index(name) - 1]]
    return args[name]["device"].get("tensor") or (before.get("tensor") if isinstance(before, dict) else None)


def logical(data, layout):
    """The tensor that a descriptor finds in an allocation's bytes."""
    dtype = dtypes.to_numpy(getattr(mluop, layout["dtype"]))
    steps = [step * dtype.itemsize for step in layout.get("strides") or row_major(tuple(layout["dims"]))]
    return np.ndarray(layout["dims"], dtype, np.ascontiguousarray(data).reshape(-1).view(np.uint8), 0, steps)


def as_numbers(array):
    if array.dtype.name.startswith("complex") or array.dtype == dtypes.HALF_PAIR:
        parts = np.ascontiguousarray(array).view(f"f{array.itemsize // 2}")
        return parts.reshape(*array.shape, 2).astype(np.float64)
    return (array.astype(np.float32) if array.dtype.name == "bfloat16" else array).astype(np.float64)


def assert_close(name, actual, expected, tolerance):
    actual, expected = as_numbers(actual), as_numbers(expected)
    assert actual.shape == expected.shape, name
    finite = np.isfinite(expected) if tolerance else np.zeros(expected.shape, bool)
    np.testing.assert_array_equal(actual[~finite], expected[~finite], err_msg=name)
    error, size = abs(actual[finite] - expected[finite]), abs(expected[finite])
    assert error.sum() <= tolerance * size.sum(), f"{name}: mean error {error.sum() / size.sum()}"
    assert (error**2).sum() <= tolerance**2 * (size**2).sum(), f"{name}: RMS error"
