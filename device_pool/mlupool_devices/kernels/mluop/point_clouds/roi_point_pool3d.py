"""RoiPointPool3d. Finds each box's points in a k-d tree, and copies their rows."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import cuboids, point_tree
from mlupool_devices.kernels.geometry.point_tree import Trees
from mlupool_devices.kernels.jit import F3, F4, I2, compiled
from mlupool_devices.kernels.simd.addresses import repeat_start
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.point_clouds.roi_point_pool3d import RoiPointPool3d

_earliest_in_box = point_tree.earliest_search(cuboids.reaches, cuboids.holds)


@kernel(RoiPointPool3d)
def roi_point_pool3d(
    call: RoiPointPool3d, points: Array, features: Array, boxes3d: Array, pooled: Array, empty: Array
) -> None:
    trees = point_tree.build(points, call.boxes_num)
    boxes = empty.size
    arguments = trees, (points, features, boxes3d), call.vendor, pooled, empty
    spread(_gather, boxes, pooled.nbytes + 10_000 * boxes, *arguments)


@compiled
def _gather(
    start: int, stop: int, trees: Trees, inputs: tuple[F3, F3, F3], vendor: bool, pooled: F4, empty: I2
) -> None:
    points, features, boxes = inputs
    marks, found = point_tree.new_marks(trees), np.empty(pooled.shape[2], np.int32)
    for job in range(start, stop):
        cloud, m = divmod(job, boxes.shape[1])
        box = cuboids.cuboid(boxes[cloud, m], True, 0.0, vendor)
        count = _earliest_in_box(trees, cloud, box, marks, found)
        empty[cloud, m] = count == 0
        rows = pooled[cloud, m]
        for k in range(count):
            point = np.uint32(found[k])
            for axis in range(3):
                rows[k, axis] = points[cloud, point, axis]
            for c in range(features.shape[2]):
                rows[k, 3 + c] = features[cloud, point, c]
        if count:
            repeat_start(rows, count * rows.shape[1])
        else:
            rows.fill(0)
