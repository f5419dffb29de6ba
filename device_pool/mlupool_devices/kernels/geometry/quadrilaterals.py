"""The overlap of two quadrilaterals, in float64 and in the first one's frame, so that position costs no precision."""

import math

import numpy as np
from numpy.typing import NDArray

from mlupool_devices.kernels.jit import D2, F2, compiled, inlined

# The columns of a shape: its area, its margin, its frame's origin and x axis, and its corners there, counterclockwise.
# Each point takes two. A shape that is flat or not finite has area 0, and overlaps nothing.
AREA, MARGIN, _ORIGIN, _AXIS, _CORNERS, COLUMNS = 0, 1, 2, 4, 6, 14

_LEAST_AREA = 1e-14
_LOOSE_MARGIN, _LEAST_LOOSE_UNION = 0.01, 1e-8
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


@compiled
def loosened(rectangles: D2, loose_corners: bool) -> D2:
    """Gives the shapes of `from_rotated` the margin that the setting `loose_corners` asks for, in place."""
    rectangles[:, MARGIN] = _LOOSE_MARGIN if loose_corners else 0.0
    return rectangles


def from_corners(corners: F2) -> D2:
    """Makes shapes from rows of four (x, y), clockwise or not."""
    points = corners.astype(np.float64).view(np.complex128)
    local = points - points[:, :1]
    area = (local[:, 2].conj() * (local[:, 3] - local[:, 1])).imag / 2
    shapes = np.zeros((len(corners), COLUMNS))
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
            margin = max(high, -low) * _OUTWARDS + 2 * shapes[i, MARGIN] if shapes[i, AREA] else math.nan
            planes[axis, i], planes[axis + 2, i] = low - margin, high + margin
        planes[4, i] = min(shapes[i, AREA], _MOST_AREA)
    return planes


@inlined
def _cross(one: complex, other: complex) -> float:
    return one.real * other.imag - one.imag * other.real


@inlined
def _is_within_margin(point: complex, rectangles: D2, i: int) -> bool:
    """For a point in the rectangle's own frame."""
    half, margin = _point(rectangles, i, _CORNERS + 2), float(rectangles[i, MARGIN])
    return abs(point.real) < half.real + margin and abs(point.imag) < half.imag + margin


@inlined
def _area_around(vertices: NDArray[np.complex128]) -> float:
    """The area of the polygon that takes the vertices by their angle about their mean. It reorders them."""
    mean, angles = vertices.mean(), np.empty(len(vertices))
    for k in range(len(vertices)):
        vertex, place = vertices[k] - mean, k
        angle = math.atan2(vertex.imag, vertex.real)
        while place and angles[place - 1] > angle:
            angles[place], vertices[place] = angles[place - 1], vertices[place - 1]
            place -= 1
        angles[place], vertices[place] = angle, vertex
    doubled = 0.0
    for k in range(len(vertices)):
        doubled += _cross(vertices[k - 1], vertices[k])
    return abs(doubled) / 2


@compiled
def _loose_intersection(first: D2, i: int, second: D2, j: int) -> float:
    """The area inside the crossings of two rectangles' edges and each corner that is within the other's margin."""
    back = _point(first, i, _AXIS).conjugate()
    origin = (_point(second, j, _ORIGIN) - _point(first, i, _ORIGIN)) * back
    axis = _point(second, j, _AXIS) * back
    # Each candidate is written, and kept only if the count then moves past it.
    vertices, count = np.empty(8 + 16, np.complex128), 0
    for k in range(4):
        start = vertices[count] = _point(first, i, _CORNERS + 2 * k)
        count += _is_within_margin((start - origin) * axis.conjugate(), second, j)
        edge = _point(first, i, _CORNERS + (2 * k + 2) % 8) - start
        last = origin + axis * _point(second, j, _CORNERS + 6)
        for m in range(4):
            corner = vertices[count] = origin + axis * _point(second, j, _CORNERS + 2 * m)
            count += k == 0 and _is_within_margin(corner, first, i)
            step, gap, last = corner - last, last - start, corner
            along, along_other = (
                _cross(gap, step) / _cross(edge, step),
                _cross(gap, edge) / _cross(edge, step),
            )
            vertices[count] = start + along * edge
            count += 0 < along < 1 and 0 < along_other < 1
    return _area_around(vertices[:count]) if count >= 3 else 0.0


@inlined
def overlap(first: D2, i: int, second: D2, j: int, over_first: bool) -> float:
    """The intersection of two shapes over their union, or over the first one's area."""
    area_i, area_j = first[i, AREA], second[j, AREA]
    if area_i == 0 or area_j == 0:
        return 0.0
    if first[i, MARGIN]:
        shared = _loose_intersection(first, i, second, j)
        return float(shared / (area_i if over_first else max(area_i + area_j - shared, _LEAST_LOOSE_UNION)))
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
