"""Gather, scatter and scatter-add, for any type, rank and strides.

*Data* is the tensor that is indexed, and the *value* is the one that is gathered or scattered. The loop walks the
value. Its innermost axis is a *run* if no index changes along it. The next is a *line*, whose addresses in data, or
*places*, are looked up a chunk at a time. One thread writes each place, in order, so threads change no result.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from mlupool_devices.kernels.algorithms.copies import copying, in_sequence
from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound
from mlupool_devices.kernels.jit import L1, L2, compiled, inlined
from mlupool_devices.kernels.simd.addresses import (
    LINE,
    fetch,
    intrinsic,
    keep_alive,
    load,
    move,
    move_items,
    pointer,
    store,
)
from mlupool_devices.kernels.simd.floats import BFLOAT16, FLOAT, HALF
from mlupool_devices.kernels.simd.halves import from_bfloat16, from_half, sum_of_halves, to_bfloat16, to_half
from mlupool_devices.kernels.threads import WORTH_SHARING, spread
from mlupool_proto.libraries.megdnn.types import INT16
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Fault
from mlupool_proto.types.tensors import Axis, Shape, merged

# An action is one of these two, or a dtype's number, which means to add in that type.
_GET, _SET = -2, -1
_INT32, _INT16, _BOOL = np.array([dtypes.INT32, INT16, dtypes.BOOL], np.int64)
# `shared` is the axis that threads split. With these, each walks all, and handles the lines or runs that it owns.
_OWN_LINES, _OWN_RUNS = -2, -1
_OWNERS = 16
# The numbers of a walk's inner axes; and of its operands, where the index tensors start at `_INDICES`.
_RUN, _LINE = 0, 1
_VALUE, _DATA, _INDICES = 0, 1, 2

_CHUNK = 256
_AHEAD = 8
_SHORT = 8
_LONG_RUN = 1024


Plan = tuple[L2, int, int, int]
"""The axes from the innermost, the bytes in an item, the axis that threads split, and into how many parts."""


class Lookup(NamedTuple):
    name: str
    indices: Array
    """Indices into `axis` of the data. They have the value's rank, with extent 1 where they do not change."""
    axis: int


class Selection(NamedTuple):
    data: Array
    along: Sequence[int | None]
    """For each axis of the value, the axis of data that moves with it, if one does."""
    lookups: Sequence[Lookup] = ()
    wraps: bool = False
    """Whether a negative index counts from the end."""

    def getting(self, value: Array) -> Bound:
        return _walking(self, value, _GET)

    def setting(self, value: Array) -> Bound:
        return _walking(self, value, _SET)

    def adding(self, value: Array, dtype: int) -> Bound:
        """Binds a scatter-add in `dtype`. 16-bit floats come as their bits."""
        return _walking(self, value, dtype)


def updating(data: Array, updated: Array, change: Bound) -> Bound:
    """Binds a copy of `data` to `updated`, unless they are the same memory, and then `change`."""
    return (
        change if data.ctypes.data == updated.ctypes.data else in_sequence(copying([(updated, data)]), change)
    )


def summing(target: Array, source: Array, dtype: int) -> Bound:
    """Binds an addition of `source` to `target`, summed over each axis where the target has extent 1."""
    kept = [axis for axis, extent in enumerate(target.shape) if extent > 1]
    summed = [axis for axis, extent in enumerate(target.shape) if extent == 1]
    # A row of the target, or a plane of short rows, gets all its terms while it is in the cache.
    inner = -2 if kept and target.shape[kept[-1]] < _CHUNK else -1
    order = [*kept[:inner], *summed, *kept[inner:]]
    along = [axis if axis in kept else None for axis in order]
    return Selection(target, along).adding(source.transpose(order), dtype)


def _walking(selection: Selection, value: Array, action: int) -> Bound:
    if not value.size:
        return in_sequence()
    data, along, lookups, wraps = selection
    steps = [value.strides, tuple(0 if axis is None else data.strides[axis] for axis in along)]
    operands = [(value.ctypes.data, 0, 0), (data.ctypes.data, 0, 0)]
    for _, indices, axis in lookups:
        steps.append(tuple(step * (n > 1) for n, step in zip(indices.shape, indices.strides, strict=True)))
        operands.append((indices.ctypes.data, data.shape[axis], data.strides[axis]))
    plan = _, _, _, shares = _planned(value.shape, tuple(steps), value.itemsize, action)
    streamed = action == _GET and value.nbytes >= WORTH_STREAMING
    walk = partial(_walk_lines, plan, np.array(operands, np.int64), action, wraps, streamed)

    def run(start: int, stop: int) -> None:
        operand, index = walk(start, stop)
        if operand:
            name, _, axis = lookups[operand - _INDICES]
            least = -data.shape[axis] if wraps else 0
            raise Fault(
                f"{name} holds {index}, but axis {axis} has indices from {least} to {data.shape[axis] - 1}"
            )

    densest = min((abs(step) for step, n in zip(value.strides, value.shape, strict=True) if n > 1), default=0)
    cost = 4 * value.size * max(min(densest, LINE), value.itemsize)
    bound = partial(run, 0, shares) if cost < WORTH_SHARING else partial(spread, run, shares, cost)
    return keep_alive(value, bound)


@lru_cache(maxsize=1024)
def _planned(shape: Shape, steps: tuple[Shape, ...], size: int, action: int) -> Plan:
    axes, single = merged(zip(shape, *steps, strict=True))[::-1], (1, *[0] * len(steps))
    if not axes or any(axes[0][1 + _INDICES :]):
        axes.insert(_RUN, single)
    elif action < 0 and axes[0][1:3] == (size, size):
        size, axes[_RUN] = size * axes[0][0], single
    axes += [single] * (2 - len(axes))

    def is_free(axis: Axis) -> bool:
        return action == _GET or axis[1 + _DATA] != 0

    if (
        len(axes) > 2
        and axes[_LINE][0] < min(_SHORT, axes[2][0])
        and is_free(axes[2])
        and axes[_RUN] == single
    ):
        axes[_LINE], axes[2] = axes[2], axes[_LINE]
    free = {
        number: axis[0]
        for number, axis in enumerate(axes)
        if is_free(axis) and axis[0] >= (_LONG_RUN if number == _RUN else 2)
    }
    if free:
        shared = max(free, key=lambda number: (min(free[number], _SHORT), number))
        shares = free[shared]
    elif len(steps) == _INDICES:
        shared, shares = _OWN_LINES, 1
    elif (run := size * axes[_RUN][0]) >= 4 * LINE:
        shared, shares = _OWN_RUNS, min(run // (2 * LINE), _OWNERS)
    else:
        shared, shares = _OWN_LINES, _OWNERS if len(axes) > 2 else 1
    return np.array(axes, np.int64), size, shared, shares


@inlined
def _add(dtype: int, target: int, to: int, source: int, at: int) -> None:
    if dtype == FLOAT:
        store(target, to, load(np.float32, target, to) + load(np.float32, source, at))
    elif dtype == _INT32:
        store(target, to, np.int32(load(np.int32, target, to) + load(np.int32, source, at)))
    elif dtype in (HALF, BFLOAT16, _INT16):
        old, new = load(np.uint16, target, to), load(np.uint16, source, at)
        if dtype == HALF:
            store(target, to, np.uint16(to_half(from_half(old) + from_half(new))))
        elif dtype == BFLOAT16:
            store(target, to, np.uint16(to_bfloat16(from_bfloat16(old) + from_bfloat16(new))))
        else:
            store(target, to, np.uint16(old + new))
    else:
        total = load(np.uint8, target, to) + load(np.uint8, source, at)
        store(target, to, np.uint8(total != 0) if dtype == _BOOL else np.uint8(total))


@inlined
def _add_each(dtype: int, target: int, target_step: int, source: int, source_step: int, count: int) -> None:
    for i in range(count):
        _add(dtype, target, i * target_step, source, i * source_step)


@intrinsic
def _add_four_floats(_: Any, target: Any, source: Any, source_step: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        target, source, step = arguments
        terms = ir.Constant(ir.VectorType(ir.FloatType(), 4), None)
        for lane in map(step.type, range(4)):
            term = builder.load(pointer(builder, source, builder.mul(step, lane), ir.FloatType()), align=1)
            terms = builder.insert_element(terms, term, lane)
        sums = pointer(builder, target, step.type(0), terms.type)
        builder.store(builder.fadd(builder.load(sums, align=1), terms), sums, align=1)

    return types.void(*[types.int64] * 3), emit


@inlined
def _add_floats(target: int, source: int, source_step: int, count: int) -> None:
    """Adds to a contiguous target, four at a time: runs are often short, and LLVM's vector loops are slow to start."""
    most = count & -4
    for i in range(0, most, 4):
        _add_four_floats(target + 4 * i, source + i * source_step, source_step)
    for i in range(most, count):
        _add(FLOAT, target, 4 * i, source, i * source_step)


@inlined
def _add_run(dtype: int, target: int, target_step: int, source: int, source_step: int, count: int) -> None:
    """The usual cases are spelled out, which lets each be vectorized."""
    if dtype == FLOAT and target_step == 4 and source_step == 4:
        _add_floats(target, source, 4, count)
    elif dtype == FLOAT and target_step == 4:
        _add_floats(target, source, source_step, count)
    elif dtype == FLOAT:
        _add_each(FLOAT, target, target_step, source, source_step, count)
    elif dtype == _INT32 and target_step == 4 and source_step == 4:
        _add_each(_INT32, target, 4, source, 4, count)
    elif dtype == HALF and target_step == 2 and source_step == 2:
        _add_each(HALF, target, 2, source, 2, count)
    else:
        _add_each(dtype, target, target_step, source, source_step, count)


@inlined
def _look_up(places: L1, count: int, indices: int, step: int, length: int, stride: int) -> tuple[int, int]:
    """Advances each place by its index. Returns the least and the greatest index, which the caller must test."""
    least = greatest = 0
    for j in range(count):
        index = load(np.int32, indices, j * step) + 0
        least, greatest = min(least, index), max(greatest, index)
        places[j] += (index + length if index < 0 else index) * stride
    return least, greatest


@inlined
def _owns(place: int, start: int, stop: int, owners: int) -> bool:
    scattered = (place * 0x1E3779B97F4A7C15 >> 32) & 0xFFFF
    return start <= scattered * owners >> 16 < stop


@inlined
def _move_elements(places: L1, count: int, value: int, step: int, size: int, action: int) -> None:
    if action == _GET:
        for j in range(count):
            move(value, j * step, places[j], 0, size)
    else:
        for j in range(count):
            move(places[j], 0, value, j * step, size)


@compiled
def _walk_lines(
    plan: Plan, operands: L2, action: int, wraps: bool, streamed: bool, start: int, stop: int
) -> tuple[int, int]:
    """An operand is (address, axis length, stride). Returns (operand, index) for a bad index, or else (0, 0)."""
    axes, size, shared, shares = plan
    origins, places = np.empty(len(operands), np.int64), np.empty(_CHUNK + _AHEAD, np.int64)
    run, length = (stop - start if shared == _RUN else axes[_RUN, 0]), axes[_LINE, 0]
    if shared == _LINE:
        length = stop - start
    lines = 1
    for axis in range(2, len(axes)):
        lines *= stop - start if axis == shared else axes[axis, 0]
    step, value_step, data_step = axes[_LINE, 1 + _VALUE], axes[_RUN, 1 + _VALUE], axes[_RUN, 1 + _DATA]
    is_plain = run == 1 and shared != _OWN_RUNS

    for line in range(lines):
        for k in range(len(operands)):
            origins[k] = operands[k, 0] + (start * axes[shared, 1 + k] if shared >= 0 else 0)
        rest = line
        for axis in range(2, len(axes)):
            rest, at = divmod(rest, stop - start if axis == shared else axes[axis, 0])
            for k in range(len(operands)):
                origins[k] += at * axes[axis, 1 + k]
        base = origins[_DATA]
        for k in range(_INDICES, len(operands)):
            if not axes[_LINE, 1 + k]:
                index = load(np.int32, origins[k], 0) + 0
                if not -operands[k, 1] * wraps <= index < operands[k, 1]:
                    return k, index
                base += (index + operands[k, 1] if index < 0 else index) * operands[k, 2]
        if shared == _OWN_LINES and not _owns(base, start, stop, shares):
            continue

        for first in range(0, length, _CHUNK):
            count, value = min(length - first, _CHUNK), origins[_VALUE] + first * step
            along = axes[_LINE, 1 + _DATA]
            for j in range(count):
                places[j] = base + (first + j) * along
            for k in range(_INDICES, len(operands)):
                apart = axes[_LINE, 1 + k]
                if apart:
                    indices, limit, stride = origins[k] + first * apart, operands[k, 1], operands[k, 2]
                    if apart == 4:
                        least, greatest = _look_up(places, count, indices, 4, limit, stride)
                    else:
                        least, greatest = _look_up(places, count, indices, apart, limit, stride)
                    if greatest >= limit or least < -limit * wraps:
                        return k, greatest if greatest >= limit else least

            if is_plain and action < 0 and size == 4:
                _move_elements(places, count, value, step, 4, action)
            elif is_plain and action < 0 and size == 2:
                _move_elements(places, count, value, step, 2, action)
            elif is_plain and action < 0 and size == 1:
                _move_elements(places, count, value, step, 1, action)
            elif is_plain and action < 0 and size == 8:
                _move_elements(places, count, value, step, 8, action)
            elif is_plain and action < 0 and size == 12:
                _move_elements(places, count, value, step, 12, action)
            elif is_plain and action < 0 and size == 16:
                _move_elements(places, count, value, step, 16, action)
            elif is_plain and action == FLOAT:
                for j in range(count):
                    _add(FLOAT, places[j], 0, value, j * step)
            elif is_plain and action == HALF:
                for j in range(count):
                    pair = load(np.uint16, places[j], 0) | load(np.uint16, value, j * step) << 16
                    store(places[j], 0, sum_of_halves(pair))
            elif action == FLOAT and data_step == 4 and shared != _OWN_RUNS and run < _CHUNK:
                for j in range(count):
                    _add_floats(places[j], value + j * step, value_step, run)
            else:
                for j in range(count):
                    fetch(places[j + _AHEAD])
                    if shared == _OWN_RUNS and not _owns(places[j], start, stop, shares):
                        continue
                    target, to, source, at = places[j], data_step, value + j * step, value_step
                    if action == _GET:
                        target, to, source, at = source, at, target, to
                    if action < 0:
                        move_items(target, to, source, at, run, size, streamed)
                    else:
                        _add_run(action, target, to, source, at, run)
    return 0, 0
