"""Nms, through a tree of boxes, so that a kept box is compared only with its neighbours."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import quadrilaterals, suppression
from mlupool_devices.kernels.jit import F2, L1, compiled
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.nms import Nms, NmsDescriptor
from mlupool_proto.types.enums import NmsAlgo, NmsBoxPointMode, NmsOutputMode

_SEEN_FROM_ABOVE = [0, 1, 3, 4, 6]
_NONE = np.empty(0, np.int64)


@kernel(Nms)
def nms(call: Nms, boxes: Array, confidence: Array | None, output: Array, output_size: Array) -> None:
    settings = call.nms_desc
    if settings.input_layout:
        boxes = np.ascontiguousarray(boxes.swapaxes(-1, -2))
    if confidence is None:
        shapes = quadrilaterals.from_rotated(boxes.take(_SEEN_FROM_ABOVE, axis=1))
        suppressor = suppression.of_quadrilaterals(shapes, settings.iou_threshold)
        most = len(shapes) if settings.vendor else settings.max_output_size
        kept = suppressor.suppress(np.arange(len(shapes)), most)
        output[: len(kept)], output_size[0] = kept, len(kept)
        return

    batched = boxes.ndim == 3
    if not batched:
        boxes, confidence = boxes[None], confidence[None, None]
    adds_offset = batched or settings.algo == NmsAlgo.MLUOP_NMS_ALGO_INCLUDE_BOUNDARY
    lists = _suppress(settings, boxes, confidence, settings.offset if adds_offset else 0.0)
    kept = lists[0] if len(lists) == 1 else np.concatenate([_NONE, *lists])

    rows: Array = kept
    if settings.output_mode == NmsOutputMode.MLUOP_NMS_OUTPUT_TARGET_BATCH_AND_CLASS:
        owners = np.repeat(np.arange(len(lists)), [len(one) for one in lists])
        rows = np.stack([*np.divmod(owners, confidence.shape[1]), kept], axis=1)
    elif settings.output_mode != NmsOutputMode.MLUOP_NMS_OUTPUT_TARGET_INDICES:
        rows = np.column_stack([confidence.reshape(-1)[kept], boxes.reshape(-1, 4)[kept]])
    if settings.pad_to_max_output_size:
        output[...] = 0
    if settings.output_mode == NmsOutputMode.MLUOP_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_2:
        output = output.reshape(-1)[: 5 * settings.max_output_size].reshape(5, -1).T
    output[: len(rows)], output_size[0] = rows, len(rows)


def _suppress(settings: NmsDescriptor, boxes: Array, confidence: Array, offset: float) -> list[L1]:
    """The kept indices of each batch and class."""
    classes = confidence.shape[1]
    if not confidence.size:
        return []
    centred = settings.box_mode == NmsBoxPointMode.MLUOP_NMS_BOX_CENTER
    images = [
        suppression.of_boxes(_corners(boxes[batch], centred), settings.iou_threshold, offset)
        for batch in range(len(boxes))
    ]
    lists = [_NONE] * (len(images) * classes)
    threshold = settings.confidence_threshold
    lowest = threshold if threshold == -math.inf else math.nextafter(threshold, math.inf)

    def suppress(start: int, stop: int) -> None:
        for index in range(start, stop):
            batch, label = divmod(index, classes)
            candidates = suppression.by_falling_score(confidence[batch, label], lowest)
            lists[index] = images[batch].suppress(candidates, settings.max_output_size)

    spread(suppress, len(lists), 200 * confidence.size)
    return lists


@compiled
def _corners(boxes: F2, centred: bool) -> F2:
    corners = np.empty((len(boxes), 4), np.float32)
    for i in range(len(boxes)):
        for axis in range(2):
            first, second = boxes[i, axis], boxes[i, axis + 2]
            if centred:
                first -= second / np.float32(2)
                second += first
            elif second < first:
                first, second = second, first
            corners[i, axis], corners[i, axis + 2] = first, second
    return corners
