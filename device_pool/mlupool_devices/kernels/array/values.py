"""Lets NumPy's functions work on a device's elements, where 16-bit floats are bits and results have 32 bits at most."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mlupool_devices.kernels.array.narrowing import narrow_integers
from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.megdnn.conversions import Kind, numbers
from mlupool_devices.kernels.megdnn.pieces import Step
from mlupool_devices.kernels.simd import halves
from mlupool_proto.types.dtypes import BFLOAT16, HALF

HALVES = (HALF, BFLOAT16)


def on_values(function: Callable[..., Array], inputs: Sequence[int], output: int) -> Step:
    """The step that stores `function(*inputs)` in an output, for arrays of these types."""
    return partial(_step, function, inputs, output)


def _step(function: Callable[..., Array], dtypes: Sequence[int], dtype: int, *arrays: Array) -> None:
    *inputs, output = arrays
    values = np.asarray(function(*map(decoded, inputs, dtypes)))
    if values.dtype.kind in "iu" and values.itemsize > output.itemsize:
        narrow_integers("the result", values, output)
    else:
        store(values, output, dtype)


def decoded(array: Array, dtype: int) -> Array:
    """The array itself, or float32 in place of the bits of 16-bit floats."""
    return numbers(array, Kind(dtype)) if dtype in HALVES else array


def store(values: Array, output: Array, dtype: int) -> None:
    """Converts values as `astype` does, into an output of their shape. Unlike TypeCvt, it rounds ties to even."""
    if dtype not in HALVES:
        output[...] = values
    elif dtype == HALF and values.dtype == np.float64:
        # By way of float32 it would be rounded twice.
        output.view(np.float16)[...] = values
    else:
        halves.narrow(np.ascontiguousarray(values, np.float32), output, dtype)
