"""Element-wise functions and transforms."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.fft
import scipy.special
import torch

from benchmarks.operators.jobs import Job, Peer, benchmark, our_peers
from benchmarks.scenes import normal, uniform


def elementwise(full: bool, names: str, peers: dict[str, Callable[..., object]]) -> Job:
    shape = (32, 64, 56, 56) if full else (1024,)
    inputs = {name: uniform(0.1, 10, *shape, seed=seed) for seed, name in enumerate(names.split())}
    tensors = [torch.from_numpy(array) for array in inputs.values()]
    runs = {
        name: Peer(partial(function, *(tensors if name == "torch" else inputs.values())))
        for name, function in peers.items()
    }
    return Job("ResNet-50 activations, 6.4 M", inputs, runs)


@benchmark
def abs(full: bool) -> Job:
    return elementwise(full, "x", {"torch": torch.abs, "NumPy": np.abs})


@benchmark
def log(full: bool) -> Job:
    return elementwise(full, "x", {"torch": torch.log, "NumPy": np.log})


@benchmark
def sqrt(full: bool) -> Job:
    return elementwise(full, "x", {"torch": torch.sqrt, "NumPy": np.sqrt})


@benchmark
def div(full: bool) -> Job:
    return elementwise(full, "x y", {"torch": torch.div, "NumPy": np.divide})


@benchmark
@our_peers
def sqrt_backward(full: bool) -> Job:
    return elementwise(full, "y diff_y", {"torch": lambda y, diff_y: torch.div(diff_y, y).mul_(0.5)})


@benchmark
def lgamma(full: bool) -> Job:
    return elementwise(full, "x", {"torch": torch.lgamma, "SciPy": scipy.special.gammaln})


@benchmark
def logspace(full: bool) -> Job:
    """With no input on the device, the result comes to the host, and that copy is timed too."""
    steps = 1 << 20 if full else 128
    peers = {
        "torch": Peer(partial(torch.logspace, -4, 2, steps)),
        "NumPy": Peer(partial(np.logspace, -4, 2, steps, dtype=np.float32)),
    }
    return Job("a frequency sweep, 1 M", {}, peers, {"start": -4, "end": 2, "steps": steps})


@benchmark
def fft(full: bool) -> Job:
    signals = normal(12_000, 400) if full else normal(4, 256)
    peers = {
        "torch": Peer(partial(torch.fft.rfft, torch.from_numpy(signals))),
        "SciPy": Peer(partial(scipy.fft.rfft, signals, workers=torch.get_num_threads())),
    }
    return Job("Whisper, 12,000 frames of 400", {"input": signals}, peers)
