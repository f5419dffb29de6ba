"""MegDNN's operators that join, cut and select."""

from functools import partial

import numpy as np
import torch

from benchmarks.operators.jobs import Job, Peer, benchmark, our_peers
from benchmarks.scenes import normal

_SIZE = "ResNet-50 activations, 6.4 M"


def _activations(full: bool) -> np.ndarray:
    return normal(32, 64, 56, 56) if full else normal(1, 64, 4, 4)


@benchmark
def concat(full: bool) -> Job:
    parts = [part.copy() for part in np.split(_activations(full), 4, 1)]
    peers = {
        "torch": Peer(partial(torch.cat, list(map(torch.from_numpy, parts)), 1)),
        "NumPy": Peer(partial(np.concatenate, parts, 1)),
    }
    return Job(_SIZE, {f"srcs[{index}]": part for index, part in enumerate(parts)}, peers, {"axis": 1})


@benchmark
def split(full: bool) -> Job:
    src = _activations(full)
    peers = {
        "torch": Peer(partial(torch.split_copy, torch.from_numpy(src), 16, 1), lambda parts: parts[0]),
        "NumPy": Peer(lambda: [part.copy() for part in np.split(src, 4, 1)], lambda parts: parts[0]),
    }
    return Job(_SIZE, {"src": src}, peers, {"axis": 1, "sizes": (16,) * 4})


@benchmark
@our_peers
def cond_take(full: bool) -> Job:
    data = _activations(full).ravel()
    tensor = torch.from_numpy(data)
    peers = {
        "torch": Peer(lambda: tensor.take((tensor > 0).nonzero().view(-1))),
        "NumPy": Peer(lambda: data.take(np.flatnonzero(data > 0))),
    }
    return Job(_SIZE, {"data": data, "mask": data}, peers, {"mode": "gt"})
