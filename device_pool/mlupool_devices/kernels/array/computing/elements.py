"""Arithmetic, Compare, Where and Cast: NumPy's functions on pieces that threads share, as in Elemwise and TypeCvt."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mlupool_devices.kernels.array.narrowing import narrow_integers
from mlupool_devices.kernels.array.values import HALVES, on_values, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.conversions import Kind, converting, numbers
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

# NumPy cannot read these where they lie: 16-bit floats are bits, and a bool may be any byte.
_ENCODED = frozenset((*HALVES, BOOL))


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
    return _through_values(np.where, call, condition, x, y, result)


@staged_kernel(Cast, widen=False)
def cast(call: Cast, x: Array, result: Array) -> Bound:
    old, new = Kind(call.x.dtype), call.result.dtype
    if call.strict and old.dtype in INTEGERS and new in INTEGERS:
        return by_elements(partial(narrow_integers, "x"), x, result, copies=False)
    if new not in HALVES:
        return converting(x, old, result, Kind(new))
    return by_elements(
        lambda part, out: store(numbers(part, old), out, new), x, result, copies=old.dtype != FLOAT
    )


def _applying(function: np.ufunc, call: Arithmetic | Compare, *arrays: Array) -> Bound:
    """Lets the function write straight into the result, unless a type must be decoded or checked on the way."""
    *inputs, result = arrays
    if _ENCODED.isdisjoint([spec.dtype for spec in call.specs.values()][:-1]) and (
        result.dtype.kind not in "iu" or np.result_type(*inputs) == result.dtype
    ):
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
