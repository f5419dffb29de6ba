"""Arithmetic, Compare, Where and Cast: NumPy's functions on pieces that threads share, as in Elemwise and TypeCvt."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mlupool_devices.kernels.array.narrowing import narrow_integers
from mlupool_devices.kernels.array.values import HALVES, decoded, on_values, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.conversions import Kind, converting
from mlupool_devices.kernels.megdnn.pieces import by_elements
from mlupool_proto.libraries.array.computing.elements import (
    COMPARISONS,
    OPERATIONS,
    Arithmetic,
    Cast,
    Compare,
    Where,
)
from mlupool_proto.libraries.array.types import INTEGERS
from mlupool_proto.types.dtypes import BOOL, FLOAT
from mlupool_proto.types.errors import Fault


@staged_kernel(Arithmetic, widen=False)
def arithmetic(call: Arithmetic, x: Array, y: Array | None, result: Array) -> Bound:
    function, inputs = OPERATIONS[call.mode], [x] if y is None else [x, y]
    if function is np.power and result.dtype.kind != "f":
        return _through_values(_power, call, *inputs, result)
    return _applying(function, call, *inputs, result)


@staged_kernel(Compare, widen=False)
def compare(call: Compare, x: Array, y: Array, result: Array) -> Bound:
    return _applying(COMPARISONS[call.mode], call, x, y, result)


@staged_kernel(Where, widen=False)
def where(call: Where, condition: Array, x: Array, y: Array, result: Array) -> Bound:
    if call.condition.dtype == BOOL and call.x.dtype == call.y.dtype == call.result.dtype:
        bits = f"u{result.itemsize}"
        return by_elements(_blend, condition, x.view(bits), y.view(bits), result.view(bits))
    return _through_values(np.where, call, condition, x, y, result)


def _blend(condition: Array, x: Array, y: Array, result: Array) -> None:
    """Chooses between the elements' bits. `np.where` has a branch, which an irregular condition makes slow."""
    np.bitwise_xor(x, y, result)
    np.multiply(result, condition, result)
    np.bitwise_xor(result, y, result)


@staged_kernel(Cast, widen=False)
def cast(call: Cast, x: Array, result: Array) -> Bound:
    old, new = call.x.dtype, call.result.dtype
    if call.strict and old in INTEGERS and new in INTEGERS:
        return by_elements(partial(narrow_integers, "x"), x, result, copies=False)
    if old in HALVES and new == FLOAT:
        return converting(x, Kind(old), result, Kind(new))
    copies = old in HALVES or (new in HALVES and old != FLOAT)
    return by_elements(lambda part, out: store(decoded(part, old), out, new), x, result, copies=copies)


def _applying(function: np.ufunc, call: Arithmetic | Compare, *arrays: Array) -> Bound:
    """Lets the function write straight into the result, unless a type must be decoded or checked on the way."""
    *inputs, result = arrays
    has_halves = any(spec.dtype in HALVES for spec in call.specs.values())
    if not has_halves and (result.dtype.kind not in "iu" or np.result_type(*inputs) == result.dtype):
        return by_elements(function, *arrays, copies=False)
    return _through_values(function, call, *arrays)


def _through_values(
    function: Callable[..., Array], call: Arithmetic | Compare | Where, *arrays: Array
) -> Bound:
    *inputs, output = (spec.dtype for spec in call.specs.values())
    return by_elements(on_values(function, inputs, output), *arrays)


def _power(x: Array, y: Array) -> Array:
    try:
        powers: Array = np.power(x, y)
    except ValueError:
        raise Fault(
            f"y holds {y.min()}, but an integer cannot be raised to a negative integer power"
        ) from None
    return powers
