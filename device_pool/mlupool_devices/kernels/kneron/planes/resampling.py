"""Kneron's DownSample, SpaceToDepth and UpsampleZeroFill.

The loops use raw addresses, as slicing a row would update a reference count that the threads share. A step of 2, the
usual one, goes through vector registers. A large result is gathered in a buffer, and stored past the cache.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types

from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import compiled, inlined
from mlupool_devices.kernels.simd.addresses import (
    AHEAD,
    fetch_run,
    intrinsic,
    keep_alive,
    move,
    move_run,
    pointer,
    scratch,
    zero,
)
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.kneron.planes.resampling import DownSample, SpaceToDepth, UpsampleZeroFill

Axis = tuple[int, int, int, int]
"""Along one axis of DownSample: the extents of x and of y, where y's first pixel is in x, and the stride."""

_BUFFER = 4096
_LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), _LANES)


@staged_kernel(DownSample)
def down_sample(call: DownSample, x: Array, y: Array) -> Bound:
    rows = x.shape[2], y.shape[2], call.offsets[0] - call.top_pad, call.stride_h
    columns = x.shape[3], y.shape[3], call.offsets[1] - call.left_pad, call.stride_w
    return _over(_kept_rows, y.size // y.shape[3], x, y, rows, columns)


@staged_kernel(SpaceToDepth)
def space_to_depth(call: SpaceToDepth, x: Array, y: Array) -> Bound:
    shape = x.shape[1], *y.shape[2:], call.blocksize
    return _over(
        _block_rows, y.size // y.shape[3], x, y, shape, call.mode == "CRD", y.nbytes >= WORTH_STREAMING
    )


@staged_kernel(UpsampleZeroFill)
def upsample_zero_fill(call: UpsampleZeroFill, x: Array, y: Array) -> Bound:
    width = x.shape[3]
    return _over(_upsample, x.size // width, x, y, width, *call.upsample_scale, y.nbytes >= WORTH_STREAMING)


def _over(loop: Callable[..., None], rows: int, x: Array, y: Array, *rest: object) -> Bound:
    return keep_alive((x, y), partial(spread, loop, rows, 3 * y.nbytes, x.ctypes.data, y.ctypes.data, *rest))


def _shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))


@intrinsic
def _take_lanes(_: Any, target: Any, source: Any) -> Any:
    """Copies every second float. Its two loads overlap, so that it reads nothing past the last one that it takes."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        target, source = arguments
        low, high = [
            builder.load(pointer(builder, source, source.type(4 * first), _VECTOR), align=1)
            for first in (0, _LANES - 1)
        ]
        taken = _shuffled(builder, low, high, [k + (k >= _LANES) for k in range(0, 2 * _LANES, 2)])
        builder.store(taken, pointer(builder, target, target.type(0), _VECTOR), align=1)

    return types.void(types.int64, types.int64), emit


@intrinsic
def _space_lanes(_: Any, target: Any, source: Any) -> Any:
    """Puts a zero after each element."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        target, source = arguments
        values = builder.load(pointer(builder, source, source.type(0), _VECTOR), align=1)
        spaced = _shuffled(
            builder, values, _VECTOR(None), [k // 2 + k % 2 * _LANES for k in range(2 * _LANES)]
        )
        builder.store(spaced, pointer(builder, target, target.type(0), spaced.type), align=1)

    return types.void(types.int64, types.int64), emit


@inlined
def _take(target: int, source: int, step: int, count: int) -> None:
    if step == 2 and count >= _LANES:
        for i in range(0, count, _LANES):
            first = min(i, count - _LANES)
            _take_lanes(target + 4 * first, source + 8 * first)
    else:
        for i in range(count):
            move(target, 4 * i, source, 4 * step * i, 4)


@inlined
def _space(target: int, source: int, step: int, count: int, size: int) -> None:
    """Undoes `_take`, with zeros in the rest of `size` bytes."""
    if step == 2 and count >= _LANES:
        for i in range(0, count, _LANES):
            first = min(i, count - _LANES)
            _space_lanes(target + 8 * first, source + 4 * first)
        zero(target, 8 * count, size - 8 * count)
    else:
        zero(target, 0, size)
        for i in range(count):
            move(target, 4 * step * i, source, 4 * i, 4)


@compiled
def _kept_rows(start: int, stop: int, x: int, y: int, down: Axis, across: Axis) -> None:
    """Loops over the rows of y."""
    height, rows, top, stride_h = down
    width, columns, left, stride_w = across
    first = min(columns, max(0, -(left // stride_w)))
    end = max(first, min(columns, -((left - width) // stride_w)))
    pitch = 4 * width * stride_h
    ahead, fetched = (AHEAD // max(pitch, 1) + 1) * pitch, min(4 * (end - first) * stride_w, AHEAD)
    plane, row = divmod(start, rows)
    for target in range(y + 4 * start * columns, y + 4 * stop * columns, 4 * columns):
        line = top + row * stride_h
        inside = 0 <= line < height
        if not inside or end - first < columns:
            zero(target, 0, 4 * columns)
        if inside:
            source = x + 4 * ((plane * height + line) * width + left + first * stride_w)
            fetch_run(source + ahead, fetched)
            _take(target + 4 * first, source, stride_w, end - first)
        row += 1
        if row == rows:
            plane, row = plane + 1, 0


@compiled
def _block_rows(
    start: int,
    stop: int,
    x: int,
    y: int,
    shape: tuple[int, int, int, int],
    channel_major: bool,
    streamed: bool,
) -> None:
    """Loops over the rows of y, in an order that finishes one plane of x before the next."""
    channels, rows, columns, side = shape
    buffer, size, places = scratch(_BUFFER), 4 * columns, side * side
    streamed &= size <= _BUFFER
    most = _BUFFER // size if streamed else rows
    ahead = max(AHEAD, min(rows * places * size, 16 * AHEAD))
    while start < stop:
        whole, row = divmod(start, rows)
        plane, place = divmod(whole, places)
        channel = (
            whole if channel_major else (plane // channels * places + place) * channels + plane % channels
        )
        target, count = y + (channel * rows + row) * size, min(stop - start, rows - row, most)
        source = x + ((plane * rows + row) * side + place // side) * side * size + 4 * (place % side)
        gathered = buffer if streamed else target
        for k in range(count):
            fetch_run(x + (start + k) * size + ahead, size)
            _take(gathered + k * size, source + k * places * size, side, columns)
        if streamed:
            move_run(target, gathered, count * size, True)
        start += count


@compiled
def _upsample(
    start: int, stop: int, x: int, y: int, width: int, scale_h: int, scale_w: int, streamed: bool
) -> None:
    """Loops over the rows of x."""
    buffer, size = scratch(_BUFFER), 4 * scale_h * width * scale_w
    streamed &= size <= _BUFFER
    most = _BUFFER // size if streamed else stop
    for row in range(start, stop, most):
        target, source, count = y + row * size, x + 4 * row * width, min(stop - row, most)
        gathered = buffer if streamed else target
        for k in range(count):
            fetch_run(source + 4 * k * width + AHEAD, 4 * width)
            _space(gathered + k * size, source + 4 * k * width, scale_w, width, size)
        if streamed:
            move_run(target, gathered, count * size, True)
