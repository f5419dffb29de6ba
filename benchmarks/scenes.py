"""Seeded inputs that several benchmarks share: random tensors, boxes and regions."""

from typing import Any

import numpy as np

PYRAMID = 2, 100, 168, 256
"""A level of a feature pyramid for two images of 800 x 1,344, channels last."""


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
