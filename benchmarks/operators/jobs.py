"""What a benchmark of one operator consists of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

import numpy as np
import torch

from benchmarks.operators import families
from mlupool_proto.declare import libraries

OURS = "our "
"""Begins the name of a peer that we wrote from other operations, as its library lacks the operator on the CPU."""
OUR_TORCH = f"{OURS}torch"


@dataclass(frozen=True)
class Peer:
    run: Callable[[], Any]
    """Has its inputs ready, in the layout that suits it best."""
    as_ours: Callable[[Any], Any] = lambda result: result
    """Turns its result into mlupool's first, to show that the job is the same. Not timed."""


@dataclass(frozen=True)
class Job:
    size: str
    inputs: dict[str, np.ndarray]
    """The tensors of a list have names such as `srcs[0]`."""
    peers: dict[str, Peer]
    settings: dict[str, Any] = field(default_factory=dict)
    mismatch: float = 1e-3
    """How far a peer's result may be from mlupool's, as a share of it."""
    on_device: Callable[[], object] | None = None
    """What to time instead for an operator with no input, whose result the NumPy API would bring to the host."""


class Benchmark(NamedTuple):
    family: str
    operator: str
    """Its full name, as `pool.operator` takes it."""
    make: Callable[[bool], Job]
    """Gives the job at a real model's size if passed True, and otherwise at a small one."""

    @property
    def is_mluop(self) -> bool:
        return "." not in self.operator

    @property
    def names(self) -> set[str]:
        """Those by which the command line can choose it: its own, its family's and its library's."""
        return {self.operator, self.family, "mluop" if self.is_mluop else self.operator.partition(".")[0]}


_benchmarks: list[Benchmark] = []


def benchmark(make: Callable[[bool], Job]) -> Callable[[bool], Job]:
    """Registers a function that has an operator's name, and makes its job."""
    family = make.__module__.rpartition(".")[2]
    library = family.partition("_")[0]
    name = f"{library}.{make.__name__}" if library in libraries.names() else make.__name__
    _benchmarks.append(Benchmark(family, name, make))
    return make


def our_peers(make: Callable[[bool], Job]) -> Callable[[bool], Job]:
    """Puts OURS before the name of each of the job's peers. It changes no target."""

    @wraps(make)
    def renamed(full: bool) -> Job:
        job = make(full)
        return replace(job, peers={OURS + name: peer for name, peer in job.peers.items()})

    return renamed


def every_benchmark() -> Iterator[Benchmark]:
    for module in iter_modules(families.__path__):
        import_module(f"{families.__name__}.{module.name}")
    return iter(_benchmarks)


def check(name: str, theirs: Any, ours: np.ndarray, mismatch: float) -> None:
    """Raises if a peer's result differs from mlupool's by more than this share of it."""
    theirs = theirs.detach().numpy() if isinstance(theirs, torch.Tensor) else np.asarray(theirs)
    if theirs.shape != ours.shape:
        raise RuntimeError(f"{name} gave shape {theirs.shape}, and mlupool {ours.shape}")
    ours = ours.astype(np.float32) if ours.dtype.name in ("float16", "bfloat16") else ours
    exact = ours.dtype.kind in "biu"
    error = np.mean(theirs != ours) if exact else np.abs(theirs - ours).sum() / np.abs(ours).sum()
    if not error <= mismatch:
        raise RuntimeError(f"{name} differs from mlupool by {error:.2g}")


def planar(array: np.ndarray) -> torch.Tensor:
    """A channel-last array as a contiguous NCHW tensor."""
    return torch.from_numpy(array).permute(0, 3, 1, 2).contiguous()


def channel_last(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.permute(0, 2, 3, 1)
