"""GenerateProposalsV2. Decodes only the best anchors, and gives each thread whole images."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import suppression
from mlupool_devices.kernels.geometry.upright_boxes import at_least, at_most
from mlupool_devices.kernels.jit import F1, F2, L1, compiled
from mlupool_devices.kernels.simd.lanes import prefetch
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.generate_proposals import GenerateProposalsV2, considered

_MOST_GROWTH = math.log(1000 / 16)
_AHEAD = 8


@kernel(GenerateProposalsV2)
def generate_proposals(
    call: GenerateProposalsV2,
    scores: Array,
    bbox_deltas: Array,
    im_shape: Array,
    anchors: Array,
    variances: Array,
    rpn_rois: Array,
    rpn_roi_probs: Array,
    rpn_rois_num: Array,
    rpn_rois_batch_size: Array,
) -> None:
    images, offset, most = len(scores), float(call.pixel_offset), call.post_nms_top_n
    scores, deltas = scores.reshape(images, -1), bbox_deltas.reshape(images, -1, 4)
    priors = anchors.reshape(-1, 4), variances.reshape(-1, 4)
    decoded = considered(scores.shape[1], call.pre_nms_top_n)
    least_side = np.float32(max(1.0, call.min_size))
    fillers = min(most, 1) if call.vendor else 0  # The rows of an image with no proposal.
    proposals = [(np.zeros((fillers, 4), np.float32), np.zeros(fillers, np.float32))] * images

    def propose(start: int, stop: int) -> None:
        for image in range(start, stop):
            best = suppression.by_falling_score(scores[image], most=decoded)
            boxes = _decode(best, deltas[image], *priors, im_shape[image], least_side, np.float32(offset))
            if len(boxes):
                suppressor = suppression.of_boxes(boxes, call.nms_thresh, offset)
                kept = suppressor.suppress(np.arange(len(boxes)), most)
                proposals[image] = boxes.take(kept, axis=0), scores[image, best[kept]]

    spread(propose, images, images * (20 * scores.shape[1] + 1000 * decoded))
    end = 0
    for image, (boxes, probabilities) in enumerate(proposals):
        start, end = end, end + len(boxes)
        rpn_rois[start:end], rpn_roi_probs[start:end, 0] = boxes, probabilities
        rpn_rois_num[image] = len(boxes)
    rpn_rois_batch_size[0] = end


@compiled
def _decode(
    best: L1, deltas: F2, anchors: F2, variances: F2, shape: F1, least_side: np.float32, offset: np.float32
) -> F2:
    """The clipped boxes that are large enough. Their anchors move to the front of `best`."""
    boxes = np.empty((len(best), 4), np.float32)
    zero, half = np.float32(0), np.float32(0.5)
    count = 0
    for n, k in enumerate(best):
        for rows in (deltas, anchors, variances):
            prefetch(rows, best[min(n + _AHEAD, len(best) - 1)], 0)
        fits = True
        for axis in range(2):
            side = anchors[k, axis + 2] - anchors[k, axis] + offset
            centre = anchors[k, axis] + half * side + deltas[k, axis] * side * variances[k, axis]
            side *= np.exp(at_most(deltas[k, axis + 2] * variances[k, axis + 2], np.float32(_MOST_GROWTH)))
            extent = shape[1 - axis]
            low = at_least(at_most(centre - half * side, extent - offset), zero)
            high = at_least(at_most(centre + half * side - offset, extent - offset), zero)
            boxes[count, axis], boxes[count, axis + 2] = low, high
            side = high - low + offset
            fits &= (side >= least_side) & (low + half * side <= extent)
        best[count] = k
        count += fits
    return boxes[:count]
