"""Eight complex64 side by side in vector registers, for compiled code that LLVM cannot vectorize by itself.

Lanes add and subtract, and multiply by a float32 or a complex64 on their right.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from mlupool_devices.kernels.simd.addresses import intrinsic

WIDTH = 8

Lanes = Any

_FLOATS = 2 * WIDTH
_VECTOR = ir.VectorType(ir.FloatType(), _FLOATS)
_INT = ir.IntType(32)
_FUSIBLE = ["contract"]


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("complex_lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _shuffle(builder: Any, first: Any, second: Any, real: int, imaginary: int) -> Any:
    """Picks each lane's parts from that lane: 0 and 1 name those of `first`, and `_FLOATS` more, of `second`."""
    picks = [lane + part for lane in range(0, _FLOATS, 2) for part in (real, imaginary)]
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, _FLOATS)(picks))


def _times_real(builder: Any, lanes: Any, factor: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), factor, _INT(0))
    factors = builder.shuffle_vector(first, first, ir.VectorType(_INT, _FLOATS)(None))
    return builder.fmul(lanes, factors, flags=_FUSIBLE)


def _turn(builder: Any, lanes: Any) -> Any:
    return _shuffle(builder, lanes, builder.fneg(lanes), 1, _FLOATS)


def _times_complex(builder: Any, lanes: Any, factor: Any) -> Any:
    straight = _times_real(builder, lanes, builder.extract_value(factor, 0))
    turned = _times_real(builder, _turn(builder, lanes), builder.extract_value(factor, 1))
    return builder.fsub(straight, turned, flags=_FUSIBLE)


def _define(operation: Callable[..., Any], other: Any, build: Callable[..., Any]) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if (a, b) == (_LANES, other) else None)
    lower_builtin(operation, _LANES, other)(lambda _, builder, __, operands: build(builder, *operands))


_define(operator.add, _LANES, lambda builder, a, b: builder.fadd(a, b, flags=_FUSIBLE))
_define(operator.sub, _LANES, lambda builder, a, b: builder.fsub(a, b, flags=_FUSIBLE))
_define(operator.mul, types.float32, _times_real)
_define(operator.mul, types.complex64, _times_complex)


@intrinsic
def turn(_: Any, lanes: Any) -> Any:
    """Multiplies by -i."""
    return _LANES(_LANES), lambda _, builder, __, operands: _turn(builder, *operands)


@intrinsic
def conjugate(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        return _shuffle(builder, operands[0], builder.fneg(operands[0]), 0, _FLOATS + 1)

    return _LANES(_LANES), generate


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, row = context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1]
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, builder.udiv(array.nitems, row.type(WIDTH)))
    return builder.gep(builder.bitcast(array.data, _VECTOR.as_pointer()), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Reads a contiguous array of 8-byte elements as rows of `WIDTH` complex64."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _LANES(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, _LANES), generate


@intrinsic
def transpose(_: Any, source: Any, source_step: Any, target: Any, target_step: Any) -> Any:
    """Copies a square of `WIDTH` rows, given as addresses and the bytes between rows, to its columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        words = ir.VectorType(ir.IntType(64), WIDTH)

        def addresses(first: Any, step: Any) -> list[Any]:
            numbers = [builder.add(first, builder.mul(step, step.type(row))) for row in range(WIDTH)]
            return [builder.inttoptr(number, words.as_pointer()) for number in numbers]

        rows = [builder.load(address, align=4) for address in addresses(*arguments[:2])]
        picks = [ir.VectorType(_INT, WIDTH)(list(range(part, 2 * WIDTH, 2))) for part in (0, 1)]
        for _ in range(WIDTH.bit_length() - 1):  # Each round rotates the bits of an element's place by one.
            rows = [
                builder.shuffle_vector(*rows[i : i + 2], pick) for pick in picks for i in range(0, WIDTH, 2)
            ]
        for row, address in zip(rows, addresses(*arguments[2:]), strict=True):
            builder.store(row, address, align=4)

    return types.void(*[types.intp] * 4), generate
