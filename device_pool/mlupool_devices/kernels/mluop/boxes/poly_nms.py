"""PolyNms. The exact overlap is computed only for pairs whose axis-aligned bounds overlap enough."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import quadrilaterals, suppression
from mlupool_proto.libraries.mluop.boxes.poly_nms import PolyNms


@kernel(PolyNms)
def poly_nms(call: PolyNms, boxes: Array, output: Array, output_size: Array) -> None:
    suppressor = suppression.of_quadrilaterals(quadrilaterals.from_corners(boxes[:, :8]), call.iou_threshold)
    candidates = suppression.by_falling_score(boxes[:, 8].copy(), suppression.lowest_score(call.vendor))
    kept = suppressor.suppress(candidates, len(boxes))
    output[: len(kept)], output_size[0] = np.sort(kept), len(kept)
