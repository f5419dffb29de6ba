"""NmsRotated. The exact overlap is computed only for pairs whose axis-aligned bounds overlap enough."""

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import quadrilaterals, suppression
from mlupool_proto.libraries.mluop.boxes.nms_rotated import NmsRotated


@kernel(NmsRotated)
def nms_rotated(call: NmsRotated, boxes: Array, scores: Array, output: Array, result_num: Array) -> None:
    labels = boxes[: 0 if call.vendor else None, 5:].flatten()
    shapes = quadrilaterals.loosened(quadrilaterals.from_rotated(boxes), call.loose_corners)
    suppressor = suppression.of_quadrilaterals(shapes, call.iou_threshold, labels)
    candidates = suppression.by_falling_score(scores, suppression.lowest_score(call.vendor))
    kept = suppressor.suppress(candidates, len(boxes))
    output[: len(kept)], result_num[0] = kept, len(kept)
