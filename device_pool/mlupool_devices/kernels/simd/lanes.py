"""A SIMD vector of `WIDTH` floats as one value in compiled code, with loads and stores on the rows of a matrix.

A loop over `range(0, channels, WIDTH)` keeps its sums in registers, which a loop over single channels cannot. And
`total` adds in a fixed order, so a dot product is vectorized and still gives the same bits everywhere. Whatever the
indices, no access leaves the array: outside it, loads give zeros and stores are dropped.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, Self, cast

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from mlupool_devices.kernels.jit import F2, compiled, inlined

WIDTH = 32


class Lanes(Protocol):
    """`WIDTH` floats."""

    def __add__(self, other: Self) -> Self: ...

    def __mul__(self, other: Self | np.float32) -> Self: ...


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_ZEROS = ir.Constant(_VECTOR, None)
_INT32 = ir.IntType(32)
_ALIGNMENT = _INT32(4)
_PLACE = types.float32[:, ::1], types.int64, types.int64

extending.register_model(_LanesType)(
    lambda models, kind: extending.models.PrimitiveModel(models, kind, _VECTOR)
)


@compiled
def new_rows(count: int, width: int) -> F2:
    """An empty array that starts on a cache line, so that no load or store spans more lines than it must."""
    room = np.empty(count * width + WIDTH, np.float32)
    skip = -np.int64(room.ctypes.data) // 4 % WIDTH
    return room[skip : skip + count * width].reshape(count, width)


def _numbered(first: int, count: int) -> Any:
    return ir.Constant(ir.VectorType(_INT32, count), list(range(first, first + count)))


def _repeated(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(value.type, WIDTH), None), value, _INT32(0))
    return builder.shuffle_vector(one, one, ir.Constant(ir.VectorType(_INT32, WIDTH), None))


def _access(
    context: Any, builder: Any, place: Any, whole: Callable[[Any], Any], partial: Callable[[Any, Any], Any]
) -> None:
    """Emits `whole(address)` for a stretch inside the array, and `partial(address, mask)` for the end of a row.

    A stretch outside is skipped and not masked, as a masked access to an unmapped page is very slow.
    """
    rows, row, start = place
    array = context.make_array(_PLACE[0])(context, builder, rows)
    height, width = cgutils.unpack_tuple(builder, array.shape)
    inside = builder.and_(builder.icmp_unsigned("<", row, height), builder.icmp_unsigned("<", start, width))
    with builder.if_then(inside, likely=True):
        first = builder.gep(array.data, [builder.add(builder.mul(row, width), start)])
        address, left = builder.bitcast(first, _VECTOR.as_pointer()), builder.sub(width, start)
        with builder.if_else(builder.icmp_signed(">=", left, left.type(WIDTH)), likely=True) as (fits, ends):
            with fits:
                whole(address)
            with ends:
                count = _repeated(builder, builder.trunc(left, _INT32))
                partial(address, builder.icmp_signed("<", _numbered(0, WIDTH), count))


def _masked(builder: Any, action: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    name = f"llvm.masked.{action}.v{WIDTH}f32.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _load(context: Any, builder: Any, _: Any, place: Any) -> Any:
    result = cgutils.alloca_once_value(builder, _ZEROS)

    def whole(address: Any) -> None:
        builder.store(builder.load(address, align=4), result)

    def partial(address: Any, mask: Any) -> None:
        builder.store(_masked(builder, "load", _VECTOR, address, _ALIGNMENT, mask, _ZEROS), result)

    _access(context, builder, place, whole, partial)
    return builder.load(result)


def _store(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    *place, value = arguments

    def whole(address: Any) -> None:
        builder.store(value, address, align=4)

    def partial(address: Any, mask: Any) -> None:
        _masked(builder, "store", ir.VoidType(), value, address, _ALIGNMENT, mask)

    _access(context, builder, place, whole, partial)
    return context.get_dummy_value()


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, row, column = arguments
    array = context.make_array(signature.args[0])(context, builder, rows)
    element = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    emit_prefetch(builder, builder.bitcast(builder.gep(array.data, [element]), cgutils.voidptr_t))
    return context.get_dummy_value()


def emit_prefetch(builder: Any, address: Any) -> None:
    hints = [_INT32(0), _INT32(3), _INT32(1)]  # To read, soon, as data.
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])


def _total(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
    (value,) = arguments
    while half := value.type.count // 2:
        halves = [builder.shuffle_vector(value, value, _numbered(first, half)) for first in (0, half)]
        value = builder.fadd(*halves)
    return builder.extract_element(value, _INT32(0))


def _arithmetic(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Defines an operation of lanes with lanes, or with one float32 for all of them."""

    def result(left: Any, right: Any) -> Any:
        return _LANES if left == _LANES and right in (_LANES, types.float32) else None

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        left, right = arguments
        return getattr(builder, instruction)(
            left, right if right.type == _VECTOR else _repeated(builder, right)
        )

    extending.type_callable(operation)(lambda _: result)
    for other in (_LanesType, types.float32):
        extending.lower_builtin(operation, _LanesType, other)(emit)


_arithmetic(operator.add, "fadd")
_arithmetic(operator.mul, "fmul")

zeros = cast(Callable[[], Lanes], extending.intrinsic(lambda _: (_LANES(), lambda *_: _ZEROS)))

load = cast(
    Callable[[F2, int, int], Lanes],
    extending.intrinsic(lambda _, rows, row, start: (_LANES(*_PLACE), _load)),
)
"""`load(rows, row, start)` is `rows[row, start : start + WIDTH]`."""

store = cast(
    Callable[[F2, int, int, Lanes], None],
    extending.intrinsic(lambda _, rows, row, start, value: (types.void(*_PLACE, _LANES), _store)),
)
"""`store(rows, row, start, value)` assigns to the same."""

prefetch = cast(
    Callable[[Any, int, int], None],
    extending.intrinsic(lambda _, rows, row, column: (types.void(rows, *_PLACE[1:]), _prefetch)),
)
"""`prefetch(rows, row, column)` asks the cache for an element of any type. Any indices are safe."""

total = cast(
    Callable[[Lanes], np.float32], extending.intrinsic(lambda _, value: (types.float32(_LANES), _total))
)
"""The sum of the lanes."""


@inlined
def fetch(rows: F2, row: int, start: int) -> None:
    """Asks the cache for what `load` would read. Any indices are safe."""
    prefetch(rows, row, start)
    prefetch(rows, row, start + WIDTH // 2)
