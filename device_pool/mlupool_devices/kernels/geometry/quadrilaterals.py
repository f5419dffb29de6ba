"""The overlap of two quadrilaterals, in float64 and in the first one's frame, so that position costs no precision."""

import math

import numpy as np

from mlupool_devices.kernels.jit import D2, F2, compiled, inlined

# The columns of a shape: its area, its frame's origin and x axis, and its corners there, counterclockwise.
# Each point takes two. A shape that is flat or not finite has area 0, and overlaps nothing.
AREA, _ORIGIN, _AXIS, _CORNERS, COLUMNS = 0, 1, 3, 5, 13

_LEAST_AREA = 1e-14
_NOISE = 1e-13  # Of a sum in float64, relative to the size of its terms.
_OUTWARDS = 2.0**-23  # A relative margin that survives rounding to float32.
_MOST_AREA = 1e38  # The sum of two areas still fits float32.


@compiled
def from_rotated(boxes: F2) -> D2:
    """Makes shapes from rows that start (x, y, w, h, angle)."""
    shapes = np.zeros((len(boxes), COLUMNS))
    for i in range(len(boxes)):
        x, y, angle = np.float64(boxes[i, 0]), np.float64(boxes[i, 1]), np.float64(boxes[i, 4])
        w, h = np.float64(boxes[i, 2]), np.float64(boxes[i, 3])
        if w * h >= _LEAST_AREA and math.isfinite(x + y + w + h + angle):
            shapes[i, AREA], shapes[i, _ORIGIN], shapes[i, _ORIGIN + 1] = w * h, x, y
            shapes[i, _AXIS], shapes[i, _AXIS + 1] = math.cos(angle), math.sin(angle)
            for k in range(4):
                shapes[i, _CORNERS + 2 * k] = w / 2 if k < 2 else -w / 2
                shapes[i, _CORNERS + 2 * k + 1] = h / 2 if 0 < k < 3 else -h / 2
    return shapes


def from_corners(corners: F2) -> D2:
    """Makes shapes from rows of four (x, y), clockwise or not."""
    points = corners.astype(np.float64).view(np.complex128)
    local = points - points[:, :1]
    area = (local[:, 2].conj() * (local[:, 3] - local[:, 1])).imag / 2
    shapes = np.empty((len(corners), COLUMNS))
    shapes[:, AREA] = np.where(np.isfinite(area) & (abs(area) >= _LEAST_AREA), abs(area), 0)
    shapes[:, _ORIGIN:_AXIS], shapes[:, _AXIS:_CORNERS] = points[:, :1].view(np.float64), (1, 0)
    shapes[:, _CORNERS:] = np.where(area[:, None] < 0, local[:, ::-1], local).view(np.float64)
    return shapes


@inlined
def _point(shapes: D2, i: int, column: int) -> complex:
    return complex(shapes[i, column], shapes[i, column + 1])


@compiled
def upright_bounds(shapes: D2) -> F2:
    """Planes of each shape's bounding x1, y1, x2 and y2, which are NaN if it has no area, and a plane of the areas."""
    planes = np.empty((5, len(shapes)), np.float32)
    for i in range(len(shapes)):
        for axis in range(2):
            low, high = math.inf, -math.inf
            for k in range(4):
                corner = _point(shapes, i, _CORNERS + 2 * k) * _point(shapes, i, _AXIS)
                along = shapes[i, _ORIGIN + axis] + (corner.imag if axis else corner.real)
                low, high = min(low, along), max(high, along)
            margin = max(high, -low) * _OUTWARDS if shapes[i, AREA] else math.nan
            planes[axis, i], planes[axis + 2, i] = low - margin, high + margin
        planes[4, i] = min(shapes[i, AREA], _MOST_AREA)
    return planes


@inlined
def overlap(first: D2, i: int, second: D2, j: int, over_first: bool) -> float:
    """The intersection of two shapes over their union, or over the first one's area."""
    area_i, area_j = first[i, AREA], second[j, AREA]
    if area_i == 0 or area_j == 0:
        return 0.0
    shared = min(_intersection(first, i, second, j), min(area_i, area_j))
    return float(shared / (area_i if over_first else area_i + area_j - shared))


@inlined
def _intersection(first: D2, i: int, second: D2, j: int) -> float:
    """The shared area, without clipping. A polygon is the region below its upper edges less that below its lower.

    So the shared area is a signed sum, over pairs of edges, of the area below both. That is half of (the area below one
    + the area below the other - the area between them), and over closed outlines only the last term remains.
    """
    back = _point(first, i, _AXIS).conjugate()
    origin = (_point(second, j, _ORIGIN) - _point(first, i, _ORIGIN)) * back
    axis = _point(second, j, _AXIS) * back
    signed = unsigned = 0.0
    for k in range(4):
        start, end = _point(first, i, _CORNERS + 2 * k), _point(first, i, _CORNERS + (2 * k + 2) % 8)
        if start.real == end.real:
            continue
        last = origin + axis * _point(second, j, _CORNERS + 6)
        for m in range(4):
            corner = origin + axis * _point(second, j, _CORNERS + 2 * m)
            between = _area_between(start, end, last, corner)
            signed, unsigned, last = signed - between, unsigned + abs(between), corner
    return signed / 2 if signed > _NOISE * unsigned else 0.0


@inlined
def _area_between(start: complex, end: complex, other_start: complex, other_end: complex) -> float:
    """The area between two edges, over the x that they share. Negative if they run in opposite directions."""
    step, other_step = end - start, other_end - other_start
    slope = step.imag / step.real
    other_slope = other_step.imag / other_step.real if other_step.real else 0.0
    low, high = min(start.real, end.real), max(start.real, end.real)
    x0, x1 = min(max(other_start.real, low), high), min(max(other_end.real, low), high)
    rise = other_start.imag - start.imag
    gap0 = rise + other_slope * (x0 - other_start.real) - slope * (x0 - start.real)
    gap1 = rise + other_slope * (x1 - other_start.real) - slope * (x1 - start.real)
    # One formula for a trapezoid and for the two triangles of crossing edges, as a branch would mispredict.
    mean = (gap0 * gap0 + gap1 * gap1 + 2 * max(gap0 * gap1, 0.0)) / (2 * (abs(gap0) + abs(gap1)) + 1e-300)
    return mean * (x1 - x0) * math.copysign(1.0, step.real)
