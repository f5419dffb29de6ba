"""DynamicPointToVoxel. Numbers the voxels by a radix sort, and gives each thread some of them to fill."""

import numpy as np

from mlupool_devices.kernels.algorithms import groups
from mlupool_devices.kernels.algorithms.elements import clear, fill_during
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F2, I1, I2, L1, compiled
from mlupool_devices.kernels.simd.addresses import LINE, fetch_row
from mlupool_devices.kernels.simd.lanes import prefetch
from mlupool_proto.libraries.mluop.point_clouds.dynamic_point_to_voxel import (
    DynamicPointToVoxelBackward,
    DynamicPointToVoxelForward,
)
from mlupool_proto.types.enums import ReduceMode
from mlupool_proto.types.errors import Fault

_DIGIT_BITS = 11


@kernel(DynamicPointToVoxelForward)
def forward(
    call: DynamicPointToVoxelForward,
    feats: Array,
    coors: Array,
    voxel_feats: Array,
    voxel_coors: Array,
    point2voxel_map: Array,
    voxel_points_count: Array,
    voxel_num: Array,
    masked_coors: Array,
) -> None:
    def number_voxels() -> tuple[I1, I1]:
        cells, index_bits = coors.copy(), len(coors).bit_length()
        keys = _sorted_keys(cells, _mask(cells), index_bits)
        voxel_of, starts = _number(cells, keys, index_bits, voxel_coors)
        masked_coors[:], point2voxel_map[:] = cells, voxel_of
        return voxel_of, np.diff(starts)

    largest = call.reduce_type == ReduceMode.MLUOP_REDUCE_DMAX
    voxel_of, sizes = fill_during(number_voxels, voxel_feats, -np.inf if largest else 0)
    if (count := len(sizes)) > len(voxel_feats):
        raise Fault(f"coors has {count} different voxels, but voxel_feats has only {len(voxel_feats)} rows")
    voxel_num[0], voxel_points_count[:count] = count, sizes
    groups.combine(feats, voxel_of, voxel_feats, largest=largest)
    if call.reduce_type == ReduceMode.MLUOP_REDUCE_DMEAN:
        voxel_feats[:count] /= sizes.astype(np.float32)[:, None]


def _sorted_keys(cells: I2, largest: tuple[int, int, int], index_bits: int) -> L1:
    """Sorted keys: each has a point's index, and above it a number that sorts as its cell does, or 0 for no cell."""
    first, second, third = (number + 1 for number in largest)
    if (bits := (first * second * third).bit_length()) + index_bits <= 63:
        return _radix_sorted(_keys(cells, second, third, index_bits), index_bits, index_bits + bits)
    rows, columns = cells[:, 0].astype(np.int64) * second + cells[:, 1], cells[:, 2]
    order = np.lexsort((columns, rows))
    is_new = np.diff(rows[order], prepend=-1).astype(bool) | np.diff(columns[order], prepend=-1).astype(bool)
    keys: L1 = is_new.cumsum() * (columns[order] >= 0) << index_bits | order
    return keys


@compiled
def _mask(cells: I2) -> tuple[int, int, int]:
    """Sets the rows that have a negative number to -1, and gives the largest number left in each column."""
    first = second = third = 0
    for p in range(len(cells)):
        ones = (cells[p, 0] | cells[p, 1] | cells[p, 2]) >> 31
        for axis in range(3):
            cells[p, axis] |= ones
        first, second, third = max(first, cells[p, 0]), max(second, cells[p, 1]), max(third, cells[p, 2])
    return first, second, third


@compiled
def _keys(cells: I2, rows: int, columns: int, index_bits: int) -> L1:
    keys = np.empty(len(cells), np.int64)
    for p in range(len(cells)):
        keys[p] = max((cells[p, 0] * rows + cells[p, 1]) * columns + cells[p, 2] + 1, 0) << index_bits | p
    return keys


@compiled
def _radix_sorted(keys: L1, first_bit: int, stop_bit: int) -> L1:
    spare, mask = np.empty_like(keys), (1 << _DIGIT_BITS) - 1
    for shift in range(first_bit, stop_bit, _DIGIT_BITS):
        places = np.zeros(mask + 2, np.uint32)
        for key in keys:
            places[(key >> shift & mask) + 1] += 1
        for digit in range(mask):
            places[digit + 1] += places[digit]
        for key in keys:
            spare[places[key >> shift & mask]] = key
            places[key >> shift & mask] += 1
        keys, spare = spare, keys
    return keys


@compiled
def _number(cells: I2, keys: L1, index_bits: int, voxel_coors: I2) -> tuple[I1, I1]:
    """Returns each point's voxel, and the bounds between the voxels among the sorted keys."""
    voxel_of, starts = np.empty(len(keys), np.int32), np.empty(len(keys) + 1, np.int32)
    count, last, mask = 0, 0, (1 << index_bits) - 1
    for k in range(len(keys)):
        starts[np.uint64(count)] = k
        count += keys[k] >> index_bits != last
        last, voxel_of[np.uint64(keys[k] & mask)] = keys[k] >> index_bits, count - 1
    starts[count] = len(keys)
    for voxel in range(min(count, len(voxel_coors))):
        for axis in range(3):
            voxel_coors[voxel, axis] = cells[keys[starts[voxel]] & mask, axis]
    return voxel_of, starts[: count + 1]


@kernel(DynamicPointToVoxelBackward)
def backward(
    call: DynamicPointToVoxelBackward,
    grad_voxel_feats: Array,
    feats: Array,
    voxel_feats: Array,
    point2voxel_map: Array,
    voxel_points_count: Array,
    voxel_num: Array,
    grad_feats: Array,
) -> None:
    if not voxel_num[0]:
        clear(grad_feats)
        return
    voxel_of, voxels = point2voxel_map.copy(), len(voxel_feats)
    if (wrong := (voxel_of < -1) | (voxel_of >= voxels)).any():
        point = wrong.argmax()
        raise Fault(f"point2voxel_map[{point}] is {voxel_of[point]}, but must be from -1 to {voxels - 1}")
    if call.reduce_type == ReduceMode.MLUOP_REDUCE_DMEAN:
        grad_voxel_feats = grad_voxel_feats / voxel_points_count.astype(np.float32)[:, None]
    if call.reduce_type == ReduceMode.MLUOP_REDUCE_DMAX:
        cost = 2 * feats.nbytes + 50 * len(feats)
        groups.spread_groups(
            _to_earliest, voxel_of, cost, feats, voxel_feats.copy(), grad_voxel_feats, grad_feats
        )
    else:
        grad_voxel_feats.take(voxel_of, 0, grad_feats, "clip")
    grad_feats[voxel_of < 0] = 0


@compiled
def _to_earliest(members: I1, voxel_of: I1, feats: F2, sought: F2, grad_maxima: F2, grad_feats: F2) -> None:
    """Gives each maximum's gradient to the first point that has it, and then sets it to NaN in `sought`."""
    for k in range(len(members)):
        later = groups.coming(members, k)
        if feats.strides[0] < LINE:  # Such short rows are prefetched by the hardware.
            prefetch(sought, voxel_of[later], 0)
            prefetch(grad_maxima, voxel_of[later], 0)
        else:
            fetch_row(feats, later)
            fetch_row(grad_feats, later)
            fetch_row(sought, voxel_of[later])
            fetch_row(grad_maxima, voxel_of[later])
        point = np.uint32(members[k])
        voxel = np.uint32(voxel_of[point])
        for c in range(feats.shape[1]):
            maximum, gradient = sought[voxel, c], grad_maxima[voxel, c]
            wins = feats[point, c] == maximum
            grad_feats[point, c] = gradient if wins else np.float32(0)
            sought[voxel, c] = np.float32(np.nan) if wins else maximum
