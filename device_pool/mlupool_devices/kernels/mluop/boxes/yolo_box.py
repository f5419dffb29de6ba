"""YoloBox: one pass over each anchor's planes, in vector loops."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry.upright_boxes import at_least, at_most
from mlupool_devices.kernels.jit import F1, F2, F3, F4, I2, compiled, inlined
from mlupool_devices.kernels.simd.transcendental import exp
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.yolo_box import YoloBox

Inputs = tuple[F3, F3, I2, F2, int]
"""The head's channels, each anchor's confidences, the images' sizes, the anchors' sides, and the cells in a row."""
Settings = tuple[np.float32, np.float32, bool, bool]

_OBJECTNESS, _CLASSES = 4, 5
_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)


@kernel(YoloBox)
def yolo_box(call: YoloBox, x: Array, img_size: Array, anchors: Array, boxes: Array, scores: Array) -> None:
    images, count, _, cells = boxes.shape
    channels = x.reshape(images, -1, cells)
    first = count if call.iou_aware else 0
    confidence = _sigmoids(channels[:, first + _OBJECTNESS :: _CLASSES + call.class_num])
    if call.iou_aware:
        weight = np.float32(call.iou_aware_factor)
        confidence = confidence ** (1 - weight) * _sigmoids(channels[:, :count]) ** weight
    sides = anchors.reshape(count, 2).astype(np.float32) / np.float32(call.downsample_ratio)
    inputs = channels, confidence, img_size, sides, x.shape[3]
    settings = np.float32(call.conf_thresh), np.float32(call.scale), call.clip_bbox, call.vendor
    spread(_decode, images * count, 10 * x.size, inputs, settings, boxes, scores)


def _sigmoids(logits: Array) -> Array:
    sigmoids: Array = 1 / (1 + np.exp(np.negative(logits, order="C")))
    return sigmoids


@inlined
def _score(logits: F1, confidence: F1, threshold: np.float32, scores: F1) -> None:
    for cell in range(len(scores)):
        score = confidence[cell] / (_ONE + exp(-logits[cell]))
        scores[cell] = _ZERO if confidence[cell] < threshold else score


@compiled
def _decode(start: int, stop: int, inputs: Inputs, settings: Settings, boxes: F4, scores: F4) -> None:
    channels, confidences, img_size, sides, width = inputs
    threshold, scale, clip, vendor = settings
    _, anchors, classes, cells = scores.shape
    places = np.empty((2, cells), np.float32)
    for row in range(cells // width):
        for column in range(width):
            places[0, row * width + column], places[1, row * width + column] = column, row
    for index in range(start, stop):
        image, anchor = index // anchors, index % anchors
        # Counted from the end, as IoU channels may come first.
        first = channels.shape[1] - (anchors - anchor) * (_CLASSES + classes)
        confidence = confidences[image, anchor]
        for axis in range(2):
            extent = np.float32(img_size[image, 1 - axis])
            last, pixels = extent - _ONE, extent / np.float32(cells // width if axis else width)
            shifts, growths = channels[image, first + axis], channels[image, first + 2 + axis]
            lows, highs = boxes[image, anchor, axis], boxes[image, anchor, axis + 2]
            for cell in range(cells):
                centre = places[axis, cell] + _HALF + scale * (_ONE / (_ONE + exp(-shifts[cell])) - _HALF)
                reach = _HALF * sides[anchor, axis] * exp(growths[cell])
                low, high = (centre - reach) * pixels, (centre + reach) * pixels
                if clip and vendor:
                    low, high = low if low > 0 else _ZERO, high if high < last else last
                elif clip:
                    low, high = at_least(at_most(low, last), _ZERO), at_least(at_most(high, last), _ZERO)
                faint = confidence[cell] < threshold
                lows[cell], highs[cell] = _ZERO if faint else low, _ZERO if faint else high
        for label in range(classes):
            _score(
                channels[image, first + _CLASSES + label], confidence, threshold, scores[image, anchor, label]
            )
