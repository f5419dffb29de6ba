"""3-D boxes that are rotated about the vertical axis: (x, y, z, three sides, radians)."""

from typing import NamedTuple

import numpy as np

from mlupool_devices.kernels.jit import F1, inlined

Point = tuple[np.float32, np.float32, np.float32]

_ROUNDING = np.float32(1e-5)
_LARGE = np.float32(3e38)


class Cuboid(NamedTuple):
    centre: Point
    half: Point
    """Half of each side."""
    cos: np.float32
    sin: np.float32
    reach: tuple[np.float32, np.float32]
    """No point inside is further from the centre along x and along y."""
    vendor: bool
    """Whether a height that is NaN excludes no point, as in the real library."""


@inlined
def cuboid(box: F1, from_bottom: bool, margin: float, vendor: bool) -> Cuboid:
    """The box's z is that of its centre, or of its bottom. `margin` moves each of the four sides outwards."""
    half = np.float32(0.5 * box[3] + margin), np.float32(0.5 * box[4] + margin), np.float32(0.5) * box[5]
    centre = box[0], box[1], box[2] + half[2] if from_bottom else box[2]
    cos, sin = np.cos(box[6]), np.sin(box[6])
    along, across = min(half[0], _LARGE), min(half[1], _LARGE)  # Infinity times 0 would be NaN.
    in_x, in_y = abs(cos) + _ROUNDING, abs(sin) + _ROUNDING
    reach = in_x * along + in_y * across, in_y * along + in_x * across
    return Cuboid(centre, half, cos, sin, reach, vendor)


@inlined
def turned(box: Cuboid, point: Point) -> tuple[np.float32, np.float32]:
    """A point's offsets from the centre along the box's first two sides."""
    x, y = point[0] - box.centre[0], point[1] - box.centre[1]
    return x * box.cos + y * box.sin, y * box.cos - x * box.sin


@inlined
def holds(box: Cuboid, point: Point) -> bool:
    """Whether a point is in the box. The top and bottom faces count as inside, and the sides do not."""
    along, across = turned(box, point)
    up = abs(point[2] - box.centre[2])
    is_level = (up <= box.half[2]) | (box.vendor & (not up > box.half[2]))
    return bool((abs(along) < box.half[0]) & (abs(across) < box.half[1]) & is_level)


@inlined
def reaches(box: Cuboid, point: Point) -> bool:
    """Whether a point is in the upright rectangle around the box, at any height."""
    in_x, in_y = abs(point[0] - box.centre[0]) <= box.reach[0], abs(point[1] - box.centre[1]) <= box.reach[1]
    return bool(in_x & in_y)
