"""VoxelPooling. Finds each point's column of the grid, and gives each thread some of the columns to sum."""

import numpy as np

from mlupool_devices.kernels.algorithms import groups
from mlupool_devices.kernels.algorithms.elements import clear
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import I1, I2, compiled
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.voxel_pooling import VoxelPoolingForward


@kernel(VoxelPoolingForward)
def voxel_pooling(
    call: VoxelPoolingForward, geom_xyz: Array, input_features: Array, output_features: Array, pos_memo: Array
) -> None:
    cells, memo = geom_xyz.reshape(-1, 3), pos_memo.reshape(-1, 3)
    columns, grid = np.empty(len(cells), np.int32), (call.num_voxel_x, call.num_voxel_y, call.num_voxel_z)
    spread(_find_columns, len(cells), 3 * cells.nbytes, cells, call.num_points, grid, columns, memo)
    rows, sums = input_features.reshape(len(cells), -1), output_features.reshape(-1, call.num_channels)
    clear(sums)
    groups.combine(rows, columns, sums, largest=False)


@compiled
def _find_columns(
    start: int, stop: int, cells: I2, points: int, grid: tuple[int, int, int], columns: I1, memo: I2
) -> None:
    size_x, size_y, size_z = grid
    for cloud in range(start // points, -(-stop // points)):
        for p in range(np.uint64(max(start, cloud * points)), np.uint64(min(stop, (cloud + 1) * points))):
            x, y, z = cells[p, 0], cells[p, 1], cells[p, 2]
            inside = (min(x, y, z) >= 0) & (x < size_x) & (y < size_y) & (z < size_z)
            ones = inside - 1  # All ones if outside: ORing it in gives -1 without a branch.
            columns[p] = (cloud * size_y + y) * size_x + x | ones
            memo[p, 0], memo[p, 1], memo[p, 2] = cloud | ones, y | ones, x | ones
