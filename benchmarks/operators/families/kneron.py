"""Kneron's operators. All but one only move or scale each element."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from benchmarks.operators.families.math import elementwise
from benchmarks.operators.jobs import Job, Peer, benchmark, our_peers
from benchmarks.scenes import normal


def on_images(full: bool, in_torch: Callable[..., Any], in_numpy: Callable[..., Any], **settings: Any) -> Job:
    x = normal(32, 64, 56, 56) if full else normal(1, 64, 4, 4)
    peers = {"torch": Peer(partial(in_torch, torch.from_numpy(x))), "NumPy": Peer(partial(in_numpy, x))}
    return Job("ResNet-50 activations, 6.4 M", {"x": x}, peers, settings)


@benchmark
def invsqrt(full: bool) -> Job:
    return elementwise(full, "x", {"torch": torch.rsqrt, "NumPy": lambda x: 1 / np.sqrt(x)})


@benchmark
def scale(full: bool) -> Job:
    factors = normal(64, 1, 1)
    job = on_images(full, torch.from_numpy(factors).mul, factors.__mul__)
    job.inputs["scale"] = factors.ravel()
    return job


@benchmark
def cast(full: bool) -> Job:
    order = 0, 2, 3, 1
    return on_images(
        full, lambda x: x.permute(order).contiguous(), lambda x: x.transpose(order).copy(), out_channel_seq=2
    )


@benchmark
def channel_shuffle(full: bool) -> Job:
    order = np.arange(64).reshape(4, -1).T.ravel()
    return on_images(full, lambda x: torch.channel_shuffle(x, 4), lambda x: x.take(order, 1), group=4)


@benchmark
def channel_split(full: bool) -> Job:
    job = on_images(
        full,
        lambda x: [one.clone() for one in x.chunk(2, 1)],
        lambda x: [one.copy() for one in np.split(x, 2, 1)],
    )
    job.peers.update({name: Peer(peer.run, lambda parts: parts[0]) for name, peer in job.peers.items()})
    return job


@benchmark
def roll(full: bool) -> Job:
    shifts, axes = (-3, -3), (2, 3)
    return on_images(
        full, lambda x: x.roll(shifts, axes), lambda x: np.roll(x, shifts, axes), axes=axes, shifts=shifts
    )


@benchmark
def down_sample(full: bool) -> Job:
    return on_images(
        full,
        lambda x: x[..., ::2, ::2].contiguous(),
        lambda x: x[..., ::2, ::2].copy(),
        stride_h=2,
        stride_w=2,
    )


@benchmark
def space_to_depth(full: bool) -> Job:
    def in_numpy(x: np.ndarray) -> np.ndarray:
        images, _, side, _ = x.shape
        blocks = x.reshape(images, -1, side // 2, 2, side // 2, 2).transpose(0, 1, 3, 5, 2, 4)
        return blocks.reshape(images, -1, side // 2, side // 2)

    return on_images(full, lambda x: functional.pixel_unshuffle(x, 2), in_numpy, blocksize=2, mode="CRD")


@benchmark
@our_peers
def upsample_zero_fill(full: bool) -> Job:
    def spread(library: Any, x: Any) -> Any:
        y = library.zeros((*x.shape[:2], 2 * x.shape[2], 2 * x.shape[3]), dtype=x.dtype)
        y[..., ::2, ::2] = x
        return y

    return on_images(full, partial(spread, torch), partial(spread, np), upsample_scale=2)


@benchmark
def max_roi_pool(full: bool) -> Job:
    side, bins = (49, 7) if full else (4, 2)
    return on_images(
        full,
        lambda x: functional.adaptive_max_pool2d(x[..., :side, :side], bins),
        lambda x: x[..., :side, :side].reshape(*x.shape[:2], bins, -1, bins, side // bins).max(3).max(-1),
        roi=(0, 0, side - 1, side - 1),
        roi_kernel=bins,
    )
