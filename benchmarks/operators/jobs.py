"""What a benchmark of one operator consists of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

import numpy as np
import torch

from benchmarks.operators import families
from mlupool_proto.declare import libraries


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
    limit: str | None


_benchmarks: list[Benchmark] = []


def benchmark(*, limit: str | None = None) -> Callable[[Callable[[bool], Job]], Callable[[bool], Job]]:
    """Marks a function that has an operator's name. `limit` names what its fastest peer already sits on."""

    def register(make: Callable[[bool], Job]) -> Callable[[bool], Job]:
        family = make.__module__.rpartition(".")[2]
        library = family.partition("_")[0]
        name = f"{library}.{make.__name__}" if library in libraries.names() else make.__name__
        _benchmarks.append(Benchmark(family, name, make, limit))
        return make

    return register


def every_benchmark() -> Iterator[Benchmark]:
    for module in iter_modules(families.__path__):
        import_module(f"{families.__name__}.{module.name}")
    return iter(_benchmarks)


def normal(*shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).standard_normal(shape, np.float32)


def uniform(low: Any, high: Any, *shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng([seed, *shape]).uniform(low, high, shape).astype(np.float32)


def planar(array: np.ndarray) -> torch.Tensor:
    """A channel-last array as a contiguous NCHW tensor."""
    return torch.from_numpy(array).permute(0, 3, 1, 2).contiguous()


def channel_last(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.permute(0, 2, 3, 1)
