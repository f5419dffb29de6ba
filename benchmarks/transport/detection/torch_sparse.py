"""SECOND's front end in torch. No library has it for the CPU but mmcv's voxelization, which fills a dense grid."""

from itertools import product

import torch
from torch import Tensor

from benchmarks.transport.detection.sweeps import FILTERS, GRID, MOST_POINTS, RANGE, VOXEL

_TAPS = torch.tensor(list(product(range(3), repeat=3)))
_WEIGHTS = [torch.from_numpy(one).flatten(0, 2) for one in FILTERS]
# A site is one number. The grid gets a border, so that no neighbour wraps around.
_STEPS = torch.tensor([(GRID[1] + 2) * (GRID[2] + 2), GRID[2] + 2, 1])
_GRID = torch.tensor(GRID)


def encode(points: Tensor) -> tuple[Tensor, Tensor]:
    keys, means = _voxel_means(points)
    return _strided(keys, _submanifold(keys, means))


def _voxel_means(points: Tensor) -> tuple[Tensor, Tensor]:
    cells = ((points[:, :3] - torch.from_numpy(RANGE[:3])) / torch.from_numpy(VOXEL)).floor().long().flip(1)
    inside = ((cells >= 0) & (cells < _GRID)).all(1).nonzero()[:, 0]
    keys, order = (cells[inside] * _STEPS).sum(1).sort(stable=True)
    keys, voxel, counts = keys.unique_consecutive(return_inverse=True, return_counts=True)
    taken = torch.arange(len(voxel)) - (counts.cumsum(0) - counts)[voxel] < MOST_POINTS
    sums = points.new_zeros(len(keys), 4).index_add_(0, voxel[taken], points[inside[order[taken]]])
    return keys, sums / counts.clamp_max(MOST_POINTS)[:, None]


def _submanifold(keys: Tensor, features: Tensor) -> Tensor:
    """Opposite taps have the same pairs, so each search serves two."""
    weights = _WEIGHTS[0]
    result = features @ weights[13]
    for tap, shift in enumerate(((_TAPS[:13] - 1) * _STEPS).sum(1)):
        places = torch.searchsorted(keys, wanted := keys + shift)
        outputs = (keys[places] == wanted).nonzero()[:, 0]
        inputs = places[outputs]
        result.index_add_(0, outputs, features.index_select(0, inputs) @ weights[tap])
        result.index_add_(0, inputs, features.index_select(0, outputs) @ weights[26 - tap])
    return result


def _strided(keys: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
    cells = _cells(keys)
    parities = ((cells & 1) * torch.tensor([4, 2, 1])).sum(1)
    groups = [(parities == parity).nonzero()[:, 0] for parity in range(8)]
    sources, targets = [], []
    for tap in _TAPS:
        rows = groups[int(((tap + 1 & 1) * torch.tensor([4, 2, 1])).sum())]
        reached = cells[rows] + 1 - tap >> 1
        inside = (reached < _GRID // 2).all(1)
        sources.append(rows[inside])
        targets.append((reached[inside] * _STEPS).sum(1))
    sites, places = torch.cat(targets).unique(return_inverse=True)
    result = features.new_zeros(len(sites), _WEIGHTS[1].shape[2])
    for weights, rows, outputs in zip(
        _WEIGHTS[1], sources, places.split(list(map(len, sources))), strict=True
    ):
        result.index_add_(0, outputs, features.index_select(0, rows) @ weights)
    return torch.nn.functional.pad(_cells(sites), (1, 0)).int(), result


def _cells(keys: Tensor) -> Tensor:
    return torch.stack([keys // _STEPS[0], keys % _STEPS[0] // _STEPS[1], keys % _STEPS[1]], 1)
