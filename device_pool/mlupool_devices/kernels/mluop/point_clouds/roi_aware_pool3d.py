"""RoiAwarePool3d. Finds each box's points in a k-d tree, and visits only the voxels that are not empty."""

import numpy as np

from mlupool_devices.kernels.algorithms.elements import clear
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import cuboids, point_tree
from mlupool_devices.kernels.geometry.cuboids import Point
from mlupool_devices.kernels.geometry.point_tree import Trees
from mlupool_devices.kernels.jit import F1, F2, F3, I2, I3, L1, compiled, inlined
from mlupool_devices.kernels.simd.lanes import prefetch
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.roi_aware_pool3d import (
    RoiAwarePool3dBackward,
    RoiAwarePool3dForward,
)
from mlupool_proto.types.errors import Fault

_MOST_PARTS = 4
_LEAST_VOXELS = 4096
_BLOCK = 1024
_AHEAD = 8

_earliest_in_box = point_tree.earliest_search(cuboids.reaches, cuboids.holds)


@kernel(RoiAwarePool3dForward)
def forward(
    call: RoiAwarePool3dForward,
    rois: Array,
    pts: Array,
    pts_feature: Array,
    argmax: Array | None,
    pts_idx_of_voxels: Array,
    pooled_features: Array,
) -> None:
    trees = point_tree.build(pts[None], len(rois))
    lists = pts_idx_of_voxels.reshape(len(rois), -1, call.max_pts_each_voxel)
    pooled = pooled_features.reshape(len(rois), -1, call.channels)
    average = call.pool_method == 1
    if average and argmax is not None:
        clear(argmax)
    winners = np.empty((0, 0, 0), np.int32) if average or argmax is None else argmax.reshape(pooled.shape)
    grid = np.array([call.out_x, call.out_y, call.out_z])
    cost = lists.nbytes + pooled.nbytes + 100_000 * len(rois)
    settings = grid, average, call.vendor
    spread(_pool, len(rois), cost, trees, rois, pts, pts_feature, *settings, winners, lists, pooled)


@inlined
def _cell(offset: np.float32, side: np.float32, cells: int) -> int:
    place = offset / (side / np.float32(cells))
    return int(place) if 0 <= place < cells else cells - 1 if place > 0 else 0


@inlined
def _voxel(roi: F1, box: cuboids.Cuboid, point: Point, grid: L1) -> int:
    along, across = cuboids.turned(box, point)
    x, y = _cell(along + box.half[0], roi[3], grid[0]), _cell(across + box.half[1], roi[4], grid[1])
    return int((x * grid[1] + y) * grid[2] + _cell(point[2] - roi[2], roi[5], grid[2]))


@inlined
def _beats(value: np.float32, maximum: np.float32, winner: int, vendor: bool) -> bool:
    """`winner` is -1 while there is no maximum."""
    if winner >= 0:
        return bool(value > maximum)
    return bool(value > -np.inf if vendor else value == value)


@compiled
def _pool(
    start: int,
    stop: int,
    trees: Trees,
    rois: F2,
    pts: F2,
    features: F2,
    grid: L1,
    average: bool,
    vendor: bool,
    argmax: I3,
    lists: I3,
    pooled: F3,
) -> None:
    marks, found = point_tree.new_marks(trees), np.empty(len(pts), np.int32)
    counts = np.empty(lists.shape[1], np.int32)
    channels = features.shape[1]
    for r in range(start, stop):
        counts.fill(0)
        lists[r].fill(0)
        pooled[r].fill(0)
        if not average:
            argmax[r].fill(-1)
        roi = rois[r]
        box = cuboids.cuboid(roi, True, 0.0, vendor)
        for k in range(_earliest_in_box(trees, 0, box, marks, found)):
            p = found[k]
            voxel = _voxel(roi, box, (pts[p, 0], pts[p, 1], pts[p, 2]), grid)
            count = counts[voxel] + 1
            if count == lists.shape[2]:
                continue
            counts[voxel], lists[r, voxel, 0], lists[r, voxel, count] = count, count, p
            for c in range(channels):
                if average:
                    pooled[r, voxel, c] += features[p, c]
                elif _beats(features[p, c], pooled[r, voxel, c], argmax[r, voxel, c], vendor):
                    pooled[r, voxel, c], argmax[r, voxel, c] = features[p, c], p
        for voxel in range(len(counts) if average else 0):
            if counts[voxel] > 1:
                for c in range(channels):
                    pooled[r, voxel, c] /= np.float32(counts[voxel])


@kernel(RoiAwarePool3dBackward)
def backward(
    call: RoiAwarePool3dBackward, pts_idx_of_voxels: Array, argmax: Array, grad_out: Array, grad_in: Array
) -> None:
    """Boxes share points, so each part of the voxels has sums of its own. The shapes alone decide the parts."""
    name, source = ("pts_idx_of_voxels", pts_idx_of_voxels) if call.pool_method else ("argmax", argmax)
    rows, grads = source.reshape(-1, source.shape[-1]), grad_out.reshape(-1, call.channels)
    parts = min(_MOST_PARTS, len(grads) // (4 * len(grad_in) + _LEAST_VOXELS) + 1)
    sums = np.empty((parts, len(grad_in) + 1, call.channels), np.float32)
    scatter = _share_averages if call.pool_method else _return_maxima

    def scatter_parts(start: int, stop: int) -> None:
        for part in range(start, stop):
            first, last = len(rows) * part // parts, len(rows) * (part + 1) // parts
            sums[part] = 0
            if not scatter(rows[first:last], grads[first:last], sums[part]):
                raise _out_of_range(name, source, len(grad_in))

    spread(scatter_parts, parts, 2 * grads.nbytes)
    np.add.reduce(sums[:, :-1], out=grad_in)


def _out_of_range(name: str, source: Array, points: int) -> Fault:
    if name == "argmax":
        wrong = (source < -1) | (source >= points)
    else:
        wrong = ((source < 0) | (source >= points)) & (np.arange(source.shape[-1]) <= source[..., :1])
        wrong[..., 0] = source[..., 0] >= source.shape[-1]
    place = [int(index) for index in np.unravel_index(wrong.argmax(), source.shape)]
    is_count = name != "argmax" and place[-1] == 0
    rule = f"a list holds {source.shape[-1] - 1} points" if is_count else f"grad_in has {points} points"
    return Fault(f"{name}{place} is {source[*place]}, but {rule}")


@inlined
def _has_winner(argmax: I2, voxel: int) -> bool:
    """Whether any channel of a voxel has an argmax. Rows are short, so it reads in eights, which LLVM unrolls."""
    common, whole = -1, argmax.shape[1] & -8
    for first in range(0, whole, 8):
        for c in range(8):
            common &= argmax[voxel, np.uint64(first + c)]
    for c in range(argmax.shape[1] & 7):
        common &= argmax[voxel, np.uint64(whole + c)]
    return common != -1


@compiled
def _return_maxima(argmax: I2, grads: F2, sums: F2) -> bool:
    """The gradient of max pooling. Returns False for a bad index. The last row of `sums` absorbs an argmax of -1."""
    spare, highest = np.uint32(len(sums) - 1), np.uint32(0)
    used = np.empty(_BLOCK, np.uint32)
    for first in range(0, len(argmax), _BLOCK):
        count = 0
        for voxel in range(np.uint64(first), np.uint64(min(first + _BLOCK, len(argmax)))):
            used[count] = voxel
            count += _has_winner(argmax, voxel)
        for k in range(count):
            voxel = used[k]
            prefetch(grads, used[min(k + _AHEAD, count - 1)], 0)
            for c in range(argmax.shape[1]):
                point = argmax[voxel, c]
                highest = max(highest, np.uint32(point + 1))
                sums[min(np.uint32(point), spare), c] += grads[voxel, c]
    return bool(highest <= spare)


@compiled
def _share_averages(lists: I2, grads: F2, sums: F2) -> bool:
    """The gradient of average pooling. Returns False for a bad index, or a count that overruns its list."""
    for voxel in range(len(lists)):
        count = lists[voxel, 0]
        if count >= lists.shape[1]:
            return False
        for k in range(1, count + 1):
            point, share = lists[voxel, k], np.float32(1) / np.float32(count)
            if not 0 <= point < len(sums) - 1:
                return False
            for c in range(grads.shape[1]):
                sums[point, c] += share * grads[voxel, c]
    return True
