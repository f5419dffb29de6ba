"""The data and settings of SECOND's front end, the same for every system.

A lidar sweep goes to the server. It puts the points in voxels, averages each voxel, and runs a submanifold and a
strided sparse convolution with filters that it holds. The active sites come back in order, with their features.
"""

import numpy as np

from benchmarks.scenes import normal, sweep, uniform

VOXEL = np.float32([0.05, 0.05, 0.1])
RANGE = np.float32([0, -40, -3, 70.4, 40, 1])
GRID = 40, 1600, 1408
MOST_POINTS, MOST_VOXELS = 5, 40_000
FILTERS = 0.1 * normal(3, 3, 3, 4, 16), 0.1 * normal(3, 3, 3, 16, 32)


def points(seed: int) -> np.ndarray:
    """From 15,000 to 20,000 points, as KITTI has in its camera's view, each with a reflectance."""
    count = int(np.random.default_rng(seed).integers(15_000, 20_000))
    return np.hstack([sweep(count, seed), uniform(0, 1, count, 1, seed=seed)])
