"""Seeded inputs that several benchmarks share: random tensors, boxes, regions and point clouds."""

from typing import Any

import numpy as np

PYRAMID = 2, 100, 168, 256
"""A level of a feature pyramid for two images of 800 x 1,344, channels last."""

_GROUND = -1.7


def normal(*shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def uniform(low: Any, high: Any, *shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).uniform(low, high, shape).astype(np.float32)


def rotated_boxes(count: int, seed: int = 0) -> np.ndarray:
    """Proposals around objects in an image of 1,024 pixels a side, twenty for each."""
    objects = uniform([0, 0, 16, 16, -1.5], [1024, 1024, 160, 160, 1.5], -(-count // 20), 5, seed=seed)
    boxes = np.repeat(objects, 20, axis=0)[:count]
    spread = np.hstack([boxes[:, 2:4], boxes[:, 2:4], np.ones((count, 1), np.float32)])
    return np.random.default_rng(seed).permutation(boxes + 0.12 * spread * normal(count, 5, seed=seed))


def upright_boxes(count: int, seed: int = 0) -> np.ndarray:
    boxes = rotated_boxes(count, seed)
    return np.hstack([boxes[:, :2] - boxes[:, 2:4] / 2, boxes[:, :2] + boxes[:, 2:4] / 2])


def distinct_scores(count: int) -> np.ndarray:
    return (np.random.default_rng(0).permutation(count).astype(np.float32) + 1) / count


def regions(count: int, shape: tuple[int, ...], stride: int, sides: tuple[int, int]) -> np.ndarray:
    """Boxes inside the image, whose sides on the map lie in a range."""
    batch, height, width, _ = shape
    size = np.float32([width, height]) - 1
    lengths = np.minimum(uniform(*sides, count, 2), size)
    corners = uniform(0, 1, count, 2, seed=1) * (size - lengths)
    images = np.arange(count, dtype=np.float32)[:, None] * batch // count
    return np.hstack([images, stride * corners, stride * (corners + lengths)])


def cars(count: int) -> np.ndarray:
    """Boxes around twenty cars, several for each. A box's z is that of its bottom."""
    placed = uniform([5, -20, _GROUND, 3.5, 1.5, 1.4, -3], [50, 20, _GROUND, 4.5, 1.9, 1.8, 3], 20, 7)
    return np.resize(placed, (count, 7)) + 0.1 * normal(count, 7)


def sweep(count: int, seed: int = 0) -> np.ndarray:
    """Rings on the ground that thin out with distance, a quarter of the points on cars, and a few strays."""
    random = np.random.default_rng(seed)
    radius = _GROUND / np.tan(random.choice(np.linspace(-0.4, -0.025, 56), count))
    angle = random.uniform(-0.8, 0.8, count)
    points = np.stack([radius * np.cos(angle), radius * np.sin(angle), np.full(count, _GROUND)], 1)
    struck = random.choice(cars(20), count // 4)
    points[: len(struck)] = struck[:, :3] + random.uniform([-1, -1, 0], [1, 1, 1.5], (len(struck), 3))
    points[::500] += random.normal(0, 100, points[::500].shape)
    return random.permutation(points + random.normal(0, 0.02, points.shape)).astype(np.float32)
