"""Random data of the kinds that operators take. The expressions of an `example` can call these."""

from math import prod
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from mlupool_proto.types.tensors import Shape

Array = NDArray[Any]


def normal(random: Generator, *shape: int) -> Array:
    return random.standard_normal(shape, np.float32)


def upright_boxes(random: Generator, *shape: int) -> Array:
    """Boxes with integer corners, so that areas are exact. They are so close that most overlap a few others."""
    corners = random.integers(0, 8 * np.sqrt(shape[-1]) + 1, (*shape, 2))
    return np.concatenate([corners, corners + random.integers(10, 30, (*shape, 2))], -1).astype(np.float32)


def rotated_boxes(random: Generator, count: int) -> Array:
    centres = random.uniform(0, 8 * np.sqrt(count), (count, 2))
    sides, angles = random.uniform(4, 30, (count, 2)), random.uniform(-7, 7, (count, 1))
    return np.hstack([centres, sides, angles]).astype(np.float32)


def quadrilaterals(random: Generator, count: int) -> Array:
    """Four corners and a score. About a fifth are concave, and half run clockwise."""
    centres = random.uniform(0, 8 * np.sqrt(count), (count, 1, 2)) @ np.array([1, 1j])
    angles = (
        random.uniform(0, 7, (count, 1)) + np.arange(4) * np.pi / 2 + random.uniform(-0.5, 0.5, (count, 4))
    )
    corners = centres + random.uniform(2, 20, (count, 4)) * np.exp(
        1j * angles * random.choice([-1, 1], (count, 1))
    )
    return np.hstack([corners.view(float), random.normal(size=(count, 1))]).astype(np.float32)


def anchor_boxes(random: Generator, height: int, width: int, count: int) -> Array:
    """Boxes around each point of a grid whose step is 16."""
    centres = 16 * np.indices((height, width, count))[1::-1].transpose(1, 2, 3, 0) + 8
    reach = random.uniform(4, 30, (count, 2))
    return np.concatenate([centres - reach, centres + reach], -1)


def regions(random: Generator, count: int, maps: Shape, scale: float = 1.0) -> Array:
    """Rows of (batch index, x1, y1, x2, y2), from under a pixel to most of the map, and some partly outside."""
    size = np.array(maps[2:0:-1])
    corners, sides = random.uniform(-0.2, 1, (count, 2)) * size, random.random((count, 2)) ** 2 * size
    images = random.integers(maps[0], size=(count, 1))
    return np.hstack([images, corners / scale, (corners + sides) / scale]).astype(np.float32)


def rotated_regions(random: Generator, count: int, maps: Shape, scale: float = 1.0) -> Array:
    """Rows of (batch index, x, y, width, height, radians)."""
    images, near, far = np.split(regions(random, count, maps, scale), [1, 3], axis=1)
    angles = random.uniform(-4, 4, (count, 1))
    return np.hstack([images, (near + far) / 2, far - near, angles]).astype(np.float32)


def box_of_each_pixel(random: Generator, maps: Shape) -> Array:
    """A box for each pixel of the maps, as BorderAlign takes."""
    return regions(random, prod(maps[:3]), maps)[:, 1:].reshape(maps[0], -1, 4)


def rotated_box_of_each_pixel(random: Generator, maps: Shape, scale: float = 1.0) -> Array:
    """A rotated box for each pixel, with y first, as RotatedFeatureAlign takes."""
    boxes = rotated_regions(random, prod(maps[:3]), maps, scale)
    return boxes[:, [2, 1, 3, 4, 5]].reshape(*maps[:3], 5)


def cloud(random: Generator, *shape: int) -> Array:
    """Points (x, y, z), spread evenly from -4 to 4."""
    return random.uniform(-4, 4, (*shape, 3)).astype(np.float32)


def cuboids(random: Generator, *shape: int) -> Array:
    """(x, y, z, dx, dy, dz, angle), within a `cloud`."""
    return random.uniform([-3, -3, -3, 1, 1, 1, -7], [3, 3, 1, 5, 5, 5, 7], (*shape, 7)).astype(np.float32)


def sites(random: Generator, count: int, grid: Shape) -> Array:
    """Distinct rows of (batch, depth, height, width), in no order."""
    keys = random.choice(prod(grid), count, replace=False)
    return np.stack(np.unravel_index(keys, grid), axis=1).astype(np.int32)


def shuffled(random: Generator, *shape: int) -> Array:
    """Each row along the last axis is a permutation of its indices."""
    return random.permuted(np.broadcast_to(np.arange(shape[-1]), shape), axis=-1)
