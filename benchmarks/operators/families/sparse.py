"""Sparse convolution. No library has it on the CPU, so the peer is spconv's native algorithm written in torch."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import torch

from benchmarks.operators.jobs import OUR_TORCH, Job, Peer, benchmark
from benchmarks.scenes import normal

_SPACE = (11, 400, 352)


def _lidar_sites(full: bool) -> np.ndarray:
    """Voxels on patches of rolling ground in two scans, in the order that a strided layer leaves them."""
    random = np.random.default_rng(0)
    centres = random.integers((0, 1, 8, 8), (2, 9, 392, 344), (700 if full else 1, 1, 4))
    spread = random.normal(0, (0, 0.4, 3, 3), (len(centres), 100, 4)).round().astype(int)
    sites = (centres + spread).reshape(-1, 4).clip(0, np.array((2, *_SPACE)) - 1)
    return np.unique(sites, axis=0).astype(np.int32)


def _submanifold_pairs(sites: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Looks up each neighbour in a dense grid with a border, which at this size beats sorting."""
    depth, height, width = (size + 2 for size in _SPACE)
    steps = torch.tensor([depth * height * width, height * width, width, 1])
    keys = ((sites + torch.tensor([0, 1, 1, 1])) * steps).sum(1)
    grid = torch.full((2 * depth * height * width,), -1, dtype=torch.int32)
    grid[keys] = torch.arange(len(keys), dtype=torch.int32)
    shifts = (torch.tensor(list(product((1, 0, -1), repeat=3))) * steps[1:]).sum(1)
    pairs = torch.full((27, 2, len(keys)), -1, dtype=torch.int32)
    counts = []
    for rows, shift in zip(pairs, shifts, strict=True):
        outputs = grid.index_select(0, keys + shift)
        inputs = (outputs >= 0).nonzero()[:, 0]
        rows[0, : len(inputs)], rows[1, : len(inputs)] = inputs, outputs.index_select(0, inputs)
        counts.append(len(inputs))
    return pairs, torch.tensor(counts)


class _Layer(NamedTuple):
    size: str
    features: np.ndarray
    filters: np.ndarray
    gradient: np.ndarray
    pairs: np.ndarray
    counts: list[int]
    others: list[tuple[int, torch.Tensor, torch.Tensor]]
    """Each tap, its inputs and its outputs; but not the middle one, which is a plain product."""


@cache
def _layer(full: bool) -> _Layer:
    sites, channels = _lidar_sites(full), 64 if full else 16
    pairs, counts = _submanifold_pairs(torch.from_numpy(sites))
    return _Layer(
        f"SECOND, {len(sites):,} voxels of {channels}",
        normal(len(sites), channels),
        normal(3, 3, 3, channels, channels),
        normal(len(sites), channels, seed=1),
        pairs.numpy(),
        counts.tolist(),
        [(tap, *pairs[tap, :, : counts[tap]].long()) for tap in range(27) if tap != 13],
    )


def _convolution(layer: _Layer, features: np.ndarray, backward: bool) -> dict[str, Peer]:
    rows, weights = torch.from_numpy(features), torch.from_numpy(layer.filters).flatten(0, 2)
    weights = weights.mT if backward else weights

    def run() -> torch.Tensor:
        result = rows @ weights[13]
        for tap, *sides in layer.others:
            sources, targets = sides[::-1] if backward else sides
            result.index_add_(0, targets, rows.index_select(0, sources) @ weights[tap])
        return result

    return {OUR_TORCH: Peer(run)}


@benchmark
def get_indice_pairs(full: bool) -> Job:
    sites = _lidar_sites(full)
    peer = Peer(lambda: _submanifold_pairs(torch.from_numpy(sites))[0])
    settings = {"batch_size": 2, "input_space": _SPACE, "sub_m": 1}
    return Job(f"SECOND, {len(sites):,} voxels", {"indices": sites}, {OUR_TORCH: peer}, settings)


@benchmark
def indice_convolution_forward(full: bool) -> Job:
    layer = _layer(full)
    inputs = {"features": layer.features, "filters": layer.filters, "indice_pairs": layer.pairs}
    settings = {"indice_num": tuple(layer.counts), "num_act_out": len(layer.features)}
    return Job(layer.size, inputs, _convolution(layer, layer.features, backward=False), settings)


@benchmark
def indice_convolution_backward_data(full: bool) -> Job:
    layer = _layer(full)
    inputs = {"output_grad": layer.gradient, "filters": layer.filters, "indice_pairs": layer.pairs}
    peers = _convolution(layer, layer.gradient, backward=True)
    return Job(layer.size, inputs, peers, {"indice_num": tuple(layer.counts)})


@benchmark
def indice_convolution_backward_filter(full: bool) -> Job:
    layer = _layer(full)
    features, gradient = torch.from_numpy(layer.features), torch.from_numpy(layer.gradient)

    def run() -> torch.Tensor:
        result = torch.empty(layer.filters.shape)
        taps = result.flatten(0, 2)
        torch.mm(features.T, gradient, out=taps[13])
        for tap, inputs, outputs in layer.others:
            torch.mm(features.index_select(0, inputs).T, gradient.index_select(0, outputs), out=taps[tap])
        return result

    inputs = {"features": layer.features, "output_grad": layer.gradient, "indice_pairs": layer.pairs}
    return Job(layer.size, inputs, {OUR_TORCH: Peer(run)}, {"indice_num": tuple(layer.counts)})
