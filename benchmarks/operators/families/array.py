"""The operations of device arrays, each beside the same expression in NumPy and PyTorch."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from benchmarks.operators.jobs import Job, Peer, benchmark
from benchmarks.scenes import normal

Function = Callable[..., Any]


def _job(
    size: str, inputs: dict[str, np.ndarray], in_torch: Function, in_numpy: Function, **settings: Any
) -> Job:
    peers = {
        "torch": Peer(partial(in_torch, *map(torch.from_numpy, inputs.values()))),
        "NumPy": Peer(partial(in_numpy, *inputs.values())),
    }
    return Job(size, inputs, peers, settings)


_REGIONS, _POINTS = "1,000 regions of 7 x 7 x 256", "1 M points of 4 values"


def _regions(full: bool) -> np.ndarray:
    return normal(1000, 7, 7, 256) if full else normal(4, 2, 2, 16)


def _points(full: bool) -> np.ndarray:
    return normal(1_000_000 if full else 100, 4)


@benchmark
def slice(full: bool) -> Job:
    inputs = {"x": _points(full)}
    return _job(_POINTS, inputs, lambda x: x[:, :3].contiguous(), lambda x: x[:, :3].copy(), key=":, :3")


@benchmark
def index(full: bool) -> Job:
    x = _points(full)
    inputs = {"x": x, "indices[0]": x[:, 0].argsort().astype(np.int32)}
    return _job(_POINTS, inputs, lambda x, order: x.index_select(0, order), lambda x, order: x.take(order, 0))


@benchmark
def mask(full: bool) -> Job:
    x = _points(full)
    return _job(
        _POINTS, {"x": x, "mask": x[:, 0] > 0}, lambda x, mask: x[mask], lambda x, mask: x.compress(mask, 0)
    )


@benchmark
def argwhere(full: bool) -> Job:
    return _job(_POINTS, {"mask": _points(full) > 1}, torch.argwhere, np.argwhere)


@benchmark
def reshape(full: bool) -> Job:
    """The peers make a copy too, where they could make a view."""
    return _job(_REGIONS, {"x": _regions(full)}, lambda x: x.ravel().clone(), np.ndarray.flatten, shape=-1)


@benchmark
def transpose(full: bool) -> Job:
    inputs, axes = {"x": _regions(full)}, (0, 3, 1, 2)
    return _job(
        _REGIONS,
        inputs,
        lambda x: x.permute(axes).contiguous(),
        lambda x: x.transpose(axes).copy(),
        axes=axes,
    )


@benchmark
def full(full: bool) -> Job:
    inputs, shape = {"value": np.float32([1.5])}, _regions(full).shape
    return _job(
        _REGIONS, inputs, lambda _: torch.full(shape, 1.5), partial(np.full, shape, dtype="f"), shape=shape
    )


@benchmark
def concat(full: bool) -> Job:
    inputs = {"arrays[0]": _points(full)[:, :1].copy(), "arrays[1]": _points(full)}
    return _job(
        _POINTS, inputs, lambda *parts: torch.cat(parts, 1), lambda *parts: np.concatenate(parts, 1), axis=1
    )


@benchmark
def stack(full: bool) -> Job:
    inputs = {f"arrays[{number}]": column.copy() for number, column in enumerate(_points(full).T)}
    return _job(
        _POINTS, inputs, lambda *parts: torch.stack(parts, 1), lambda *parts: np.stack(parts, 1), axis=1
    )


@benchmark
def arithmetic(full: bool) -> Job:
    x = _points(full)
    return _job(
        _POINTS, {"x": x, "y": 1 + abs(3 * x[:, :1]).astype(np.int32)}, torch.div, np.divide, mode="divide"
    )


@benchmark
def compare(full: bool) -> Job:
    return _job(_REGIONS, {"x": _regions(full), "y": np.float32([0.5])}, torch.lt, np.less, mode="less")


@benchmark
def where(full: bool) -> Job:
    x = _regions(full)
    return _job(_REGIONS, {"condition": x > 0, "x": x, "y": np.float32([0.5])}, torch.where, np.where)


@benchmark
def cast(full: bool) -> Job:
    return _job(_REGIONS, {"x": _regions(full)}, torch.Tensor.half, np.float16, result_dtype="half")


@benchmark
def reduce(full: bool) -> Job:
    inputs, axes = {"x": _regions(full)}, (1, 2)
    return _job(_REGIONS, inputs, lambda x: x.mean(axes), lambda x: x.mean(axes), mode="mean", axes=axes)


@benchmark
def argsort(full: bool) -> Job:
    inputs = {"x": _points(full)[:, 0].copy()}
    return _job("1 M scores", inputs, partial(torch.argsort, stable=True), partial(np.argsort, stable=True))
