"""Plain NumPy versions of operators, against which the systems' results are checked."""

import numpy as np
from numpy.typing import NDArray


def nms(boxes: np.ndarray, scores: np.ndarray, threshold: float) -> NDArray[np.int32]:
    """The indices of the kept boxes, best first."""
    areas, kept = np.prod(boxes[:, 2:] - boxes[:, :2], axis=1), np.empty(0, np.int32)
    for box in np.argsort(-scores, kind="stable"):
        sides = np.minimum(boxes[kept, 2:], boxes[box, 2:]) - np.maximum(boxes[kept, :2], boxes[box, :2])
        shared = np.prod(sides.clip(0), axis=1)
        if (shared / (areas[kept] + areas[box] - shared) <= threshold).all():
            kept = np.append(kept, np.int32(box))
    return kept


def roi_align(maps: np.ndarray, regions: np.ndarray, bins: int, scale: float, samples: int) -> np.ndarray:
    """The aligned, averaging form, channels last, for regions that lie inside their image."""

    def weights(start: float, end: float, length: int) -> tuple[np.ndarray, np.ndarray]:
        """Along one axis, the pixels that a region reads, and the share of each in each bin."""
        steps = (np.arange(bins * samples) + 0.5) / (bins * samples)
        points = ((start + steps * (end - start)) * scale - 0.5).clip(0, length - 1)
        pixels = np.arange(int(points[0]), min(int(points[-1]) + 2, length))
        return pixels, (1 - abs(points[:, None] - pixels)).clip(0).reshape(bins, samples, -1).mean(axis=1)

    def pooled(image: float, left: float, top: float, right: float, bottom: float) -> np.ndarray:
        rows, down = weights(top, bottom, maps.shape[1])
        columns, across = weights(left, right, maps.shape[2])
        return across @ np.tensordot(down, maps[int(image)][np.ix_(rows, columns)], 1)

    return np.float32([pooled(*region) for region in regions])
