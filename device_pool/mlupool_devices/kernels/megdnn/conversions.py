"""Converts elements as TypeCvt does. 16-bit floats are held as their bits."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mlupool_devices.kernels.algorithms.elements import can_flatten
from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import F1, H1, I1, compiled, inlined
from mlupool_devices.kernels.megdnn.pieces import Step, by_elements
from mlupool_devices.kernels.simd import halves
from mlupool_proto.libraries.megdnn.types import INTEGERS
from mlupool_proto.types.dtypes import BFLOAT16, BOOL, FLOAT, HALF, INT32

_BELOW_HALF = np.nextafter(np.float32(0.5), np.float32(0))
# Float32 holds every integer up to this one.
_FLOAT32_WHOLE = 1 << 24


class Kind(NamedTuple):
    """An array's element type and, if `scale` is not 0, its quantisation."""

    dtype: int
    scale: float = 0.0
    zero_point: int = 0


def converting(source: Array, old: Kind, target: Array, new: Kind, *, exact: bool = False) -> Bound:
    """Binds a conversion into a contiguous target, from a source that has any strides.

    Quantised values pass through float32. With `exact`, integers too large for float32 go through float64.
    """
    if exact and (old.scale or new.scale) and old.dtype in INTEGERS and new.dtype == INT32:
        return by_elements(partial(_keeping_digits, old, new), source, target)
    if old.dtype in (HALF, BFLOAT16) and new.dtype == FLOAT:
        return by_elements(lambda bits, floats: halves.widen(bits, floats, old.dtype), source, target)
    if old.scale or old.dtype in (HALF, BFLOAT16, BOOL):
        return by_elements(lambda part, result: assign(result, new, numbers(part, old)), source, target)
    copies = bool(new.scale) or source.dtype != np.float32 or not source.flags.c_contiguous
    return by_elements(lambda part, result: assign(result, new, part), source, target, copies=copies)


def _keeping_digits(old: Kind, new: Kind, source: Array, target: Array) -> None:
    values = np.subtract(source, old.zero_point, dtype=np.float64) * ((old.scale or 1) / (new.scale or 1))
    large = (np.abs(values) > _FLOAT32_WHOLE) | (np.abs(source, dtype=np.float64) > _FLOAT32_WHOLE)
    assign(target, new, numbers(source, old))
    np.copyto(target, nearest_int32(values) if new.scale else values, "unsafe", large)


def nearest_int32(doubles: Array) -> Array:
    """Rounds ties away from zero, and saturates."""
    integers: Array = (doubles + np.copysign(0.5, doubles)).clip(-(2**31), 2**31 - 1).astype(np.int32)
    return integers


def numbers(array: Array, kind: Kind) -> Array:
    """The real values that an array stands for, in a type that NumPy computes with. May return the array itself."""
    if kind.dtype in (HALF, BFLOAT16):
        floats = np.empty(array.shape, np.float32)
        halves.widen(_writeable(array), floats, kind.dtype)
        return floats
    if kind.scale:
        floats = np.subtract(array, kind.zero_point, dtype=np.float32)
        floats *= kind.scale
        return floats
    return np.asarray(array.view(np.uint8) != 0) if kind.dtype == BOOL else array


def assign(target: Array, kind: Kind, values: Array) -> None:
    """Stores real values in a contiguous target of their shape."""
    if kind.scale:
        integers, limits = np.empty(target.shape, np.int32), np.iinfo(target.dtype)
        _quantise(_flat(values), kind.scale, kind.zero_point, limits.min, limits.max, integers.ravel())
        target[...] = integers
    elif kind.dtype == HALF:
        _to_half(_flat(values), target.ravel())
    elif kind.dtype == BFLOAT16:
        halves.narrow(_flat(values), target, BFLOAT16)
    else:
        target[...] = values


def in_float32(loop: Step, dtype: int, *arrays: Array) -> Bound:
    """Binds `loop(streamed, *inputs, output)` to flat float32 pieces of float arrays of any width and strides."""
    if dtype == FLOAT and is_flat(*arrays):
        step = partial(loop, arrays[-1].nbytes >= WORTH_STREAMING)
        return by_elements(step, *[array.ravel() for array in arrays], copies=False)
    return by_elements(partial(_on_copies, loop, Kind(dtype), arrays[-1].nbytes >= WORTH_STREAMING), *arrays)


def is_flat(*arrays: Array) -> bool:
    """Whether no input is broadcast, and the arrays can be walked together as flat vectors."""
    return all(array.size == arrays[-1].size for array in arrays) and can_flatten(arrays)


def _on_copies(loop: Step, kind: Kind, streamed: bool, *arrays: Array) -> None:
    *inputs, output = arrays
    stretched = [one if one.size == output.size else np.broadcast_to(one, output.shape) for one in inputs]
    floats = [_flat(numbers(one, kind)) for one in stretched]
    if kind.dtype == FLOAT and output.flags.c_contiguous:
        loop(streamed, *floats, output.ravel())
        return
    results = np.empty(output.shape, np.float32)
    loop(False, *floats, results.ravel())
    if kind.dtype == FLOAT:
        output[...] = results
    else:
        halves.narrow(results, output, kind.dtype)


def _flat(values: Array) -> Array:
    return np.ascontiguousarray(_writeable(values), np.float32).ravel()


def _writeable(array: Array) -> Array:
    """Compiled code takes no read-only array, which is what broadcasting gives."""
    return array if array.flags.writeable else array.copy()


@inlined
def round_away(x: np.float32) -> np.float32:
    """To the nearest integer, ties away from zero."""
    return np.float32(np.trunc(x + np.copysign(_BELOW_HALF, x)))


@compiled
def _quantise(floats: F1, scale: float, zero_point: int, low: int, high: int, integers: I1) -> None:
    for i in range(len(integers)):
        value = np.float64(round_away(floats[i] / np.float32(scale))) + zero_point
        integers[i] = (value if value < high else high) if value > low else low


@compiled
def _to_half(floats: F1, bits: H1) -> None:
    """Rounds ties away from zero. Setting the last bit moves a number off a tie, and changes no other rounding."""
    for i in range(len(bits)):
        nudged = np.uint32(np.float32(floats[i]).view(np.uint32) | 1).view(np.float32)
        bits[i] = halves.to_half(nudged if abs(floats[i]) < np.inf else floats[i])
