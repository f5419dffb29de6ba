"""When each request is due, and which request it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_BLOCK = 4096


class Arrivals(StrEnum):
    CONSTANT = "constant"
    POISSON = "poisson"
    RAMP = "ramp"
    BURST = "burst"


@dataclass(frozen=True)
class Load:
    """An open loop has a `rate`, in requests per second, and a closed loop a `concurrency`."""

    duration: float
    warm_up: float = 0.0
    rate: float | None = None
    concurrency: int | None = None
    arrivals: Arrivals = Arrivals.CONSTANT
    burst: int = 1
    ramp_from: float = 1.0
    speed: float | None = None
    """For a replay, whose `concurrency` is its copies: a multiple of the recorded pace, or 0 for no pace."""

    def __str__(self) -> str:
        if self.speed is not None:
            copies = "1 copy" if self.concurrency == 1 else f"{self.concurrency} copies"
            return f"{copies} at {self.speed:g}x" if self.speed else f"{copies} at full speed"
        if self.rate is None:
            return f"{self.concurrency} at a time"
        return {
            Arrivals.CONSTANT: f"{self.rate:g}/s",
            Arrivals.POISSON: f"{self.rate:g}/s Poisson",
            Arrivals.RAMP: f"{self.ramp_from:g} to {self.rate:g}/s",
            Arrivals.BURST: f"{self.rate:g}/s in bursts of {self.burst}",
        }[self.arrivals]


class Block(NamedTuple):
    due: NDArray[np.float64]
    """In seconds from the end of the warm-up."""
    request: NDArray[Any]
    check: NDArray[np.bool_]


@dataclass(frozen=True)
class Schedule:
    """One worker's share of a load. Together the shares are the same, however many workers there are."""

    load: Load
    weights: Sequence[float]
    check_share: float
    seed: int
    worker: int = 0
    workers: int = 1

    @property
    def concurrency(self) -> int:
        return len(range(self.worker, self.load.concurrency or 0, self.workers))

    def blocks(self) -> Iterator[Block]:
        """The worker's requests, a block at a time. In a closed loop they never end, and their times mean nothing."""
        clock, chance = np.random.default_rng(self.seed).spawn(2)
        shares = np.divide(self.weights, sum(self.weights))
        for number, due in enumerate(_times(self.load, clock)):
            requests = chance.choice(len(shares), _BLOCK, p=shares)
            checks = chance.random(_BLOCK) < self.check_share
            mine = (number * _BLOCK + np.arange(_BLOCK)) % self.workers == self.worker
            mine &= due < self.load.duration
            yield Block(due[mine], requests[mine], checks[mine])
            if due[-1] >= self.load.duration:
                return


def _times(load: Load, random: np.random.Generator) -> Iterator[NDArray[np.float64]]:
    if (rate := load.rate) is None:
        while True:
            yield np.zeros(_BLOCK)
    if load.arrivals == Arrivals.POISSON:
        due = np.array([-load.warm_up])
        while True:
            yield (due := due[-1] + random.exponential(1 / rate, _BLOCK).cumsum())
    first_rate = load.ramp_from if load.arrivals == Arrivals.RAMP else rate
    burst = load.burst if load.arrivals == Arrivals.BURST else 1
    slope = (rate - first_rate) / load.duration
    for first in count(-int(load.warm_up * first_rate / burst) * burst, _BLOCK):
        before = np.arange(first, first + _BLOCK) // burst * burst
        # The time by which `before` requests are due, at the mean of the first rate and the rate by then.
        by_then = np.sqrt(np.maximum(first_rate**2 + 2 * slope * np.maximum(before, 0), 0))
        yield 2 * before / (first_rate + by_then)
