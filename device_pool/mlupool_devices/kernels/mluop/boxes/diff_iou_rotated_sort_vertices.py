"""DiffIouRotatedSortVertices: walks from each vertex to the next, for a block of polygons, one in each SIMD lane."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F2, F3, I1, I2, U2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.diff_iou_rotated_sort_vertices import (
    DiffIouRotatedSortVerticesForward,
)
from mlupool_proto.types.errors import Fault

Vertex = tuple[np.float32, np.float32, np.float32]
"""A vertex's x, y and a measure of its angle: the half turn that it lies in, or for the vendor its signed cos²."""

_VERTICES, _BOX_CORNERS, _SLOTS, _BLOCK = 24, 8, 9, 256
_EPSILON = np.float32(1e-8)
_ZERO, _ONE = np.float32(0), np.float32(1)
_INFINITY, _NAN = np.float32(np.inf), np.float32(np.nan)
# What precedes every vertex, and what follows every vertex.
_ENDS = (_ZERO, _ZERO, -_INFINITY), (_ZERO, _ZERO, _INFINITY)
_VENDOR_ENDS = (_INFINITY, _ONE, _INFINITY), (_ONE, -_EPSILON, _ONE)


@kernel(DiffIouRotatedSortVerticesForward)
def sort_vertices(
    call: DiffIouRotatedSortVerticesForward, vertices: Array, mask: Array, num_valid: Array, idx: Array
) -> None:
    if (most := num_valid.max()) > _VERTICES:
        raise Fault(f"num_valid holds {most}, but a polygon has only {_VERTICES} vertices to choose from")
    polygons = (
        vertices.reshape(-1, _VERTICES, 2),
        mask.view(np.uint8).reshape(-1, _VERTICES),
        num_valid.ravel(),
    )
    spread(_polygons, num_valid.size, 600 * num_valid.size, *polygons, call.vendor, idx.reshape(-1, _SLOTS))


@inlined
def _vertex(x: np.float32, y: np.float32, vendor: bool) -> Vertex:
    """A vertex whose y is NaN neither precedes nor follows another, so NaN serves as padding."""
    if vendor:
        return x, y, abs(x) * x / (x * x + y * y + _EPSILON)
    is_below = (y < _ZERO) | (y == _ZERO) & (x < _ZERO)
    is_finite = (abs(x) < _INFINITY) & (abs(y) < _INFINITY)
    # The origin has the angle 0.
    return _ONE if (x == _ZERO) & (y == _ZERO) else x, y, np.float32(is_below) if is_finite else _NAN


@inlined
def _get(planes: F2, lane: int) -> Vertex:
    return planes[0, lane], planes[1, lane], planes[2, lane]


@inlined
def _put(planes: F2, lane: int, vertex: Vertex) -> None:
    planes[0, lane], planes[1, lane], planes[2, lane] = vertex


@inlined
def _precedes(first: Vertex, second: Vertex, vendor: bool) -> np.bool_:
    if vendor:
        return _precedes_for_vendor(first, second)
    # A product of two float32 is exact in float64.
    turns_left = np.float64(first[0]) * second[1] > np.float64(first[1]) * second[0]
    precedes: np.bool_ = (first[2] < second[2]) | (first[2] == second[2]) & turns_left
    return precedes


@inlined
def _precedes_for_vendor(first: Vertex, second: Vertex) -> np.bool_:
    """False for a vertex on the x axis. Of two on one ray, neither precedes above the axis, and both do below it."""
    distinct = (abs(first[0] - second[0]) >= _EPSILON) | (abs(first[1] - second[1]) >= _EPSILON)
    above = (first[1] > _ZERO) & (second[1] > _ZERO) & (first[2] - second[2] > _EPSILON)
    across = (first[1] > _ZERO) & (second[1] < _ZERO)
    below = (first[1] < _ZERO) & (second[1] < _ZERO) & (first[2] - second[2] < _EPSILON)
    return distinct & (above | across | below)


@inlined
def _gather(vertices: F3, mask: U2, candidates: F3, indices: I2, paddings: I1, vendor: bool) -> int:
    """Packs each polygon's valid vertices into its lane, pads the lanes to one length, and returns that."""
    most = 0
    for lane in range(len(vertices)):
        valid = count = 0
        for k in range(_VERTICES):
            valid |= int(mask[lane, k] != 0) << k
        paddings[lane] = trailing_zeros(~valid >> _BOX_CORNERS << _BOX_CORNERS) % _VERTICES
        while valid:
            if count == most:
                candidates[count, 1].fill(_NAN)
                most += 1
            indices[count, lane] = k = trailing_zeros(valid)
            candidates[count, 0, lane], candidates[count, 1, lane] = (
                vertices[lane, k, 0],
                vertices[lane, k, 1],
            )
            valid &= valid - 1
            count += 1
    for planes in candidates[:most]:
        for lane in range(len(vertices)):
            _put(planes, lane, _vertex(planes[0, lane], planes[1, lane], vendor))
    return most


@inlined
def _step(candidates: F3, indices: I2, zeroth: F2, last: F2, best: F2, chosen: I1, vendor: bool) -> None:
    """Moves `last` to the next vertex in each lane. With no next one, `chosen` gets -1, or for the vendor 0."""
    for lane in range(len(chosen)):
        _put(best, lane, (_VENDOR_ENDS if vendor else _ENDS)[1])
        chosen[lane] = 0 if vendor else -1
    for k in range(len(candidates)):
        planes = candidates[k]
        for lane in range(len(chosen)):
            one, leader = _get(planes, lane), _get(best, lane)
            index, leading_index = indices[k, lane], chosen[lane]
            closer = _precedes(_get(last, lane), one, vendor) & _precedes(one, leader, vendor)
            _put(best, lane, one if closer else leader)
            chosen[lane] = index if closer else leading_index
    for lane in range(len(chosen)):
        leader, fallback = _get(best, lane), _get(zeroth, lane)
        _put(last, lane, leader if chosen[lane] else fallback)


@inlined
def _count_for_vendor(order: I2, lane: int, count: int) -> int:
    if count != _BOX_CORNERS:
        return count
    repeats = 0  # Identical boxes have each corner twice, and the walk goes round again.
    for pair in range(16):
        repeats += order[pair // 4, lane] == order[4 + pair % 4, lane]
    return 4 if repeats == 4 else count


@inlined
def _fit(vertices: F3, order: I2, lane: int, steps: int) -> int:
    """Cuts a lane's walk down to what its row holds, and gives its length.

    Two boxes share at most 8 vertices. Any more come from rounding, lie on the outline, and so add no area.
    """
    count = 0
    for slot in range(steps):
        count += order[slot, lane] >= 0
    while count >= _SLOTS:
        flattest, least = 0, np.inf
        for slot in range(count):
            here = _point(vertices, lane, order[slot, lane])
            before = _point(vertices, lane, order[(slot - 1) % count, lane])
            after = _point(vertices, lane, order[(slot + 1) % count, lane])
            area = ((here - before).conjugate() * (after - here)).imag
            flattest, least = (slot, area) if area < least else (flattest, least)
        count -= 1
        for slot in range(flattest, count):
            order[slot, lane] = order[slot + 1, lane]
    return count


@inlined
def _point(vertices: F3, lane: int, k: int) -> complex:
    return complex(np.float64(vertices[lane, k, 0]), np.float64(vertices[lane, k, 1]))


@inlined
def _close(order: I2, lane: int, count: int, padding: int, idx: I2) -> None:
    """Writes a polygon's row: its vertices, the first again, and padding."""
    for slot in range(_SLOTS):
        vertex = order[slot * (slot < count), lane]
        idx[lane, slot] = vertex if (count >= 3) & (slot <= count) else padding


@compiled
def _polygons(start: int, stop: int, vertices: F3, mask: U2, num_valid: I1, vendor: bool, idx: I2) -> None:
    scratch = np.empty((_VERTICES + 3, 3, _BLOCK), np.float32)
    indices, order = np.empty((_VERTICES + 1, _BLOCK), np.int32), np.empty((_VERTICES, _BLOCK), np.int32)
    zeroth, last, best, paddings = scratch[-3], scratch[-2], scratch[-1], indices[-1]
    for first in range(start, stop, _BLOCK):
        end = min(first + _BLOCK, stop)
        points, rows = vertices[first:end], idx[first:end]
        candidates = scratch[: _gather(points, mask[first:end], scratch, indices, paddings, vendor)]
        for lane in range(len(points)):
            _put(zeroth, lane, _vertex(points[lane, 0, 0], points[lane, 0, 1], vendor))
            _put(last, lane, (_VENDOR_ENDS if vendor else _ENDS)[0])
        for slot in range(_SLOTS if vendor else len(candidates)):
            _step(candidates, indices, zeroth, last, best, order[slot, : len(points)], vendor)
        for lane in range(len(points)):
            count = num_valid[first + lane]
            if vendor:
                count = _count_for_vendor(order, lane, count)
            elif count >= 3:
                count = _fit(points, order, lane, len(candidates))
            _close(order, lane, count, paddings[lane], rows)
