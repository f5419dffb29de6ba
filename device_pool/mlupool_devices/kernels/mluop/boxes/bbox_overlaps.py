"""BboxOverlaps, a tile of the matrix at a time. The tile's boxes are transposed, so that each row is a vector loop."""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import upright_boxes
from mlupool_devices.kernels.geometry.upright_boxes import Box
from mlupool_devices.kernels.jit import F1, F2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.boxes.bbox_overlaps import BboxOverlaps

Measure = tuple[bool, np.float32, np.float32]
"""Whether to divide by the first box's area and not the union, what is added to each side, and the least divisor."""

_ROWS, _COLUMNS = 128, 1024
_ABOVE_ZERO = np.finfo(np.float32).smallest_subnormal


@kernel(BboxOverlaps)
def bbox_overlaps(call: BboxOverlaps, bbox1: Array, bbox2: Array, ious: Array) -> None:
    least_divisor = call.offset or (0 if call.vendor else _ABOVE_ZERO)
    measure = call.mode == 1, np.float32(call.offset), np.float32(least_divisor)
    arguments = bbox1, bbox2, measure, ious
    if call.aligned:
        spread(_aligned, len(ious), 40 * len(ious), *arguments)
    else:
        spread(_in_tiles, -(-len(bbox1) // _ROWS) * -(-len(bbox2) // _COLUMNS), 8 * ious.size, *arguments)


@inlined
def _overlap(box: Box, other: Box, measure: Measure) -> np.float32:
    over_first, offset, least = measure
    shared, area = upright_boxes.intersection(box, other, offset), upright_boxes.area(box, offset)
    whole = area if over_first else area + upright_boxes.area(other, offset) - shared
    return shared / upright_boxes.at_least(whole, least)


@compiled
def _aligned(start: int, stop: int, bbox1: F2, bbox2: F2, measure: Measure, ious: F1) -> None:
    for i in range(start, stop):
        ious[i] = _overlap(upright_boxes.in_row(bbox1, i), upright_boxes.in_row(bbox2, i), measure)


@compiled
def _in_tiles(start: int, stop: int, bbox1: F2, bbox2: F2, measure: Measure, ious: F2) -> None:
    across = -(-len(bbox2) // _COLUMNS)
    planes = np.empty((4, _COLUMNS), np.float32)
    for tile in range(start, stop):
        top, left = tile // across * _ROWS, tile % across * _COLUMNS
        others = bbox2[left : left + _COLUMNS]
        for j in range(len(others)):
            planes[0, j], planes[1, j], planes[2, j], planes[3, j] = upright_boxes.in_row(others, j)
        for i in range(top, min(top + _ROWS, len(bbox1))):
            box, row = upright_boxes.in_row(bbox1, i), ious[i, left:]
            for j in range(len(others)):
                row[j] = _overlap(box, upright_boxes.in_column(planes, j), measure)
