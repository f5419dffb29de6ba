"""The chain's data and settings, the same for every system.

A frame's candidates go to the server. It suppresses them, pools each survivor from features that it holds, and
averages the bins. The survivors and their averages come back.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

IMAGE = 1344, 800
STRIDE, CHANNELS = 8, 256
BINS, SAMPLES = 7, 2
OVERLAP, MOST_KEPT = 0.5, 300
MOST_CANDIDATES = 3000


class Frame(NamedTuple):
    boxes: np.ndarray
    scores: np.ndarray


class Found(NamedTuple):
    kept: np.ndarray
    """Rows of a score and a box, best first."""
    averages: np.ndarray


class Forms(NamedTuple):
    """What a system offers once it is connected."""

    chains: dict[str, Callable[[Frame], Found]]
    front_ends: dict[str, Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]]
    """Forms of SECOND's front end, which `sweeps.py` describes."""
    ping: Callable[[], object]
    """Sends a small tensor and gets one back."""


def features() -> np.ndarray:
    """One level of a feature pyramid, channels last."""
    shape = 1, IMAGE[1] // STRIDE, IMAGE[0] // STRIDE, CHANNELS
    return np.random.default_rng(0).random(shape, np.float32)


def frame(seed: int) -> Frame:
    """From 10 to 100 objects, with 10 to 30 candidates scattered around each."""
    random = np.random.default_rng(seed)
    objects = random.integers(10, 100, endpoint=True)
    owners = np.repeat(np.arange(objects), random.integers(10, 30, objects, endpoint=True))
    sides = 32 * 8 ** random.random((objects, 2))
    corners = random.uniform(0, IMAGE - sides)
    boxes = np.hstack([corners, corners + sides])[owners]
    boxes += random.normal(0, 0.08, boxes.shape) * np.tile(sides, 2)[owners]
    scores = (1 + random.permutation(len(boxes))) / len(boxes)  # No two are equal.
    return Frame(boxes.astype(np.float32), scores.astype(np.float32))
