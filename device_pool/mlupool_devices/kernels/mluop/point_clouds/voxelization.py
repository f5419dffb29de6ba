"""Voxelization. Numbers the occupied cells in a hash table, the only step that must take the points in order."""

import numpy as np

from mlupool_devices.kernels.algorithms import numbering
from mlupool_devices.kernels.algorithms.elements import fill_during
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F1, F2, I1, I2, L1, L2, compiled
from mlupool_devices.kernels.simd.lanes import prefetch
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.voxelization import Voxelization
from mlupool_proto.types.errors import Fault

_AHEAD = 32


@kernel(Voxelization)
def voxelization(
    call: Voxelization,
    points: Array,
    voxel_size: Array,
    coors_range: Array,
    voxels: Array,
    coors: Array,
    num_points_per_voxel: Array,
    voxel_num: Array,
) -> None:
    size, low = voxel_size.copy(), coors_range[:3].copy()
    cells = np.floor(((coors_range[3:] - low) / size).astype(np.float64) + 0.5)
    if not ((size > 0).all() and (np.abs(cells) < 2**31).all() and abs(cells.prod()) < 2**62):
        raise Fault(
            f"voxel_size is {size.tolist()} and coors_range {coors_range.tolist()}, but the sizes must be positive, "
            "and the grid must have fewer than 2^31 cells along an axis and 2^62 in all"
        )

    grid, places = cells.astype(np.int64), np.empty(len(points), np.int64)

    def place_points() -> None:
        counts, table = np.zeros(len(voxels), np.int32), numbering.new_table(min(len(points), len(voxels)))
        coors.fill(0)
        voxel_num[0] = _assign(places, grid, table, call.max_points, coors, counts)
        num_points_per_voxel[:] = counts

    spread(_locate, len(points), 40 * len(points), points, size, low, grid, places)
    fill_during(place_points, voxels.view(np.uint8), 0)
    spread(_copy, len(points), 50 * len(points), points, places, voxels.reshape(-1, points.shape[1]))


@compiled
def _locate(start: int, stop: int, points: F2, size: F1, low: F1, grid: L1, keys: L1) -> None:
    """Gives each point the number of its cell, or -1 outside the grid."""
    for p in range(np.uint64(start), np.uint64(stop)):
        key, inside = 0, True
        for axis in range(2, -1, -1):
            place = (points[p, axis] - low[axis]) / size[axis]
            inside &= (place >= 0) & (place < grid[axis])
            key = key * grid[axis] + int(place if inside else 0)
        keys[p] = key if inside else -1


@compiled
def _assign(places: L1, grid: L1, table: L2, max_points: int, coors: I2, counts: I1) -> int:
    """Replaces each point's cell with its row among those of all voxels, or -1. Returns the number of voxels."""
    made = 0
    for p in range(len(places)):
        prefetch(table, numbering.scatter(places[min(p + _AHEAD, len(places) - 1)], len(table)), 0)
        key, places[p] = places[p], -1
        if key < 0:
            continue
        slot = numbering.slot_of(table, key)
        if table[slot, 0] == numbering.ABSENT:
            if made == len(counts):
                continue
            table[slot, 0], table[slot, 1] = key, made
            row, coors[made, 2] = divmod(key, grid[0])
            coors[made, 0], coors[made, 1] = divmod(row, grid[1])
            made += 1
        voxel = np.uint64(table[slot, 1])
        has_room = counts[voxel] < max_points
        places[p] = (table[slot, 1] * max_points + counts[voxel]) | (has_room - 1)
        counts[voxel] += has_room
    return made


@compiled
def _copy(start: int, stop: int, points: F2, places: L1, rows: F2) -> None:
    for p in range(start, stop):
        prefetch(rows, places[min(p + _AHEAD, stop - 1)], 0)
        place = places[p]
        if place >= 0:
            for c in range(points.shape[1]):
                rows[place, c] = points[np.uint64(p), c]
