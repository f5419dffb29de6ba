"""Memory by its address, for compiled loops that serve every type, rank and stride at once.

Nothing here is checked. An address must come from a live array's shape and strides, or from a tested index.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import inlined
from mlupool_devices.kernels.simd.lanes import emit_prefetch
from mlupool_devices.kernels.simd.transposes import store_past_the_cache

LINE = 64
AHEAD = 4096
"""How many bytes to read ahead. The processor's own prefetch stops at the end of each of the arena's small pages."""
_LONG_RUN = 16 * LINE
_BYTE, _WORD = ir.IntType(8), types.int64


def keep_alive(arrays: object, bound: Bound) -> Bound:
    """Makes `bound` keep alive the arrays whose addresses it holds, and returns it."""
    vars(bound)["arrays"] = arrays
    return bound


def pointer(builder: Any, address: Any, offset: Any, kind: Any = _BYTE) -> Any:
    """Emits `address + offset` as a pointer to `kind`. LLVM can vectorize a loop in which only the offset changes."""
    start = builder.inttoptr(address, _BYTE.as_pointer())
    return builder.bitcast(builder.gep(start, [offset]), kind.as_pointer())


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's decorator, with type annotations for mypy."""
    function: Callable[..., Any] = extending.intrinsic(define)
    return function


@intrinsic
def scratch(_: Any, size: Any) -> Any:
    """The address of a constant number of bytes on the stack. They start a cache line, and last for the call."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        room = cgutils.alloca_once(builder, _BYTE, size.literal_value)
        room.align = LINE
        return builder.ptrtoint(room, ir.IntType(64))

    return (_WORD(size), emit) if isinstance(size, types.IntegerLiteral) else None


@intrinsic
def load(_: Any, kind: Any, address: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element = context.get_value_type(signature.return_type)
        return builder.load(pointer(builder, arguments[1], arguments[2], element), align=1)

    return kind.instance_type(kind, _WORD, _WORD), emit


@intrinsic
def store(_: Any, address: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], pointer(builder, arguments[0], arguments[1], arguments[2].type), align=1)

    return types.void(_WORD, _WORD, value), emit


@intrinsic
def fetch(_: Any, address: Any) -> Any:
    """Prefetches a cache line. Any address is safe."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        emit_prefetch(builder, builder.inttoptr(arguments[0], _BYTE.as_pointer()))

    return types.void(_WORD), emit


@intrinsic
def zero(_: Any, address: Any, offset: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        cgutils.memset(builder, pointer(builder, *arguments[:2]), arguments[2], 0)

    return types.void(_WORD, _WORD, _WORD), emit


@intrinsic
def move(_: Any, target: Any, to: Any, source: Any, at: Any, size: Any) -> Any:
    """memmove from `source + at` to `target + to`. With a small constant size it is one load and one store."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        places = pointer(builder, *arguments[:2]), pointer(builder, *arguments[2:4])
        cgutils.raw_memmove(builder, *places, arguments[4], 1)

    return types.void(*[_WORD] * 5), emit


@intrinsic
def stream_line(_: Any, target: Any, source: Any, offset: Any) -> Any:
    """Copies an aligned cache line with a non-temporal store. Other threads see it once this one has taken a lock."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        line = ir.VectorType(ir.IntType(64), LINE // 8)
        to, at = (pointer(builder, address, arguments[2], line) for address in arguments[:2])
        store_past_the_cache(builder, builder.load(at, align=1), to)

    return types.void(_WORD, _WORD, _WORD), emit


@inlined
def fetch_run(address: int, size: int) -> None:
    """Prefetches `size` bytes. Any address is safe."""
    for offset in range(0, size, LINE):
        fetch(address + offset)


@inlined
def address_of(array: Any, element: int) -> Any:
    return np.int64(array.ctypes.data) + np.int64(element) * array.itemsize


@inlined
def fetch_row(rows: Array, row: int | np.uint32) -> None:
    """Asks the cache for `rows[row]`, or for the start of a long one. Any index is safe."""
    size = rows.strides[0]
    fetch_run(address_of(rows, 0) + np.int64(row) * size, min(size, _LONG_RUN // 2))


@inlined
def move_run(target: int, source: int, size: int, streamed: bool) -> None:
    """Copies `size` bytes. If `streamed`, whole cache lines are stored past the cache."""
    if not streamed or (size < _LONG_RUN and (target | size) % LINE):
        if LINE <= size < _LONG_RUN:  # Too short to be worth a call of memmove.
            for offset in range(0, size, LINE):
                move(target, min(offset, size - LINE), source, min(offset, size - LINE), LINE)
        else:
            move(target, 0, source, 0, size)
        return
    head, end = -target % LINE, size - (target + size) % LINE
    if head:
        move(target, 0, source, 0, head)
    for offset in range(head, end, LINE):
        stream_line(target, source, offset)
    if end < size:
        move(target, end, source, end, size - end)


@inlined
def repeat_start(array: Array, period: int) -> None:
    """Fills a contiguous array with copies of its first `period` elements, doubling them so that moves are long."""
    address, done = np.int64(array.ctypes.data), period * array.itemsize
    while done < array.nbytes:
        move(address, done, address, 0, min(done, array.nbytes - done))
        done *= 2


@inlined
def _move_each(target: int, target_step: int, source: int, source_step: int, count: int, size: int) -> None:
    for i in range(count):
        move(target, i * target_step, source, i * source_step, size)


@inlined
def move_items(
    target: int, target_step: int, source: int, source_step: int, count: int, size: int, streamed: bool
) -> None:
    """Copies `count` strided items of `size` bytes. Small sizes are spelled out, so that each is one load and store."""
    if size == 1:
        _move_each(target, target_step, source, source_step, count, 1)
    elif size == 2:
        _move_each(target, target_step, source, source_step, count, 2)
    elif size == 4:
        _move_each(target, target_step, source, source_step, count, 4)
    elif size == 8:
        _move_each(target, target_step, source, source_step, count, 8)
    elif size == 16:
        _move_each(target, target_step, source, source_step, count, 16)
    else:
        for i in range(count):
            if source_step == size < _LONG_RUN:
                fetch_run(source + i * size + AHEAD, size)
            if size < target_step < 2 * size < _LONG_RUN:
                fetch_run(target + i * target_step + AHEAD, target_step)
            move_run(target + i * target_step, source + i * source_step, size, streamed)
