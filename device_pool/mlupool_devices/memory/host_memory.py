"""Reserves the host's RAM for device memory and for kernels' temporaries.

A page costs RAM only once it is touched, and then it is too late to refuse. So the devices reserve RAM first, in the
ledger. Their total stays within the *budget*: the RAM that they already use, plus what the host has free.
"""

import asyncio
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from time import monotonic

from mlupool_devices.memory.headroom import Headroom
from mlupool_devices.sharing.ledger import ARENA_FD, MEMORY, PID, REFUSED_AT, TEMPORARIES, Row
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB

# Device memory leaves this much free, or a third of a small limit. Temporaries may use half of that margin, and a new
# runner half of the rest. What remains is for compilers and messages.
_MARGIN_BYTES = 512 * MIB
# The budget is never less, so that a host that is short of memory can still run small programs.
_LEAST_BYTES = 32 * MIB
FRESH_SECONDS = 0.25
"""For how long a device trusts a measurement of the host."""


class HostMemory:
    def __init__(self, rows: list[Row], device: int, most: int | None) -> None:
        """`rows` are the ledger's host rows. `most` is the configured limit on all the devices' RAM, if any."""
        self.most = math.inf if most is None else most
        self.devices = len(rows)
        self.shrinkers: set[Callable[[float], None]] = set()
        """The `Temporaries.shrink` of each of this device's runners."""
        self._rows, self._own = rows, rows[device]
        self._budget = self._margin = self._measured_at = -math.inf

    def watch(self, arena_fd: int) -> None:
        """Publishes the arena's descriptor, so that every device can measure how much of the arena is in RAM."""
        self._own[PID], self._own[ARENA_FD] = os.getpid(), arena_fd

    def reserve(self, size: int) -> bool:
        # Adding before checking keeps two devices from both taking the last bytes.
        self._own[MEMORY] += size
        if self._shortfall(FRESH_SECONDS) <= 0 or self._shortfall(0) <= 0 or self._take_from_runners():
            return True
        self.release(size)
        self._own[REFUSED_AT] = monotonic()
        return False

    def release(self, size: int) -> None:
        self._own[MEMORY] -= size

    def is_plentiful(self, max_age: float = math.inf) -> bool:
        return 2 * self._reserved() <= self._allowed(max_age)

    def has_refused_since(self, time: float) -> bool:
        """Whether `reserve` has failed on any device."""
        return any(row[REFUSED_AT] > time for row in self._rows)

    def temporaries(self) -> float:
        """What all the runners of the pool have reserved."""
        return sum([row[TEMPORARIES] for row in self._rows])

    def add_temporaries(self, size: float) -> None:
        self._own[TEMPORARIES] += size

    def left_for_temporaries(self, max_age: float = FRESH_SECONDS) -> float:
        """The bytes that runners may still reserve, by a measurement at most `max_age` old. May be negative."""
        self._allowed(max_age)
        return max(self._budget + self._margin / 2 - self._reserved(), _LEAST_BYTES) - self.temporaries()

    @contextmanager
    def starting_process(self, size: int) -> Iterator[None]:
        """Reserves a new process's RAM until every device has measured the host with that process in it."""
        for shrink in self.shrinkers if self.left_for_temporaries() < size else ():
            shrink(0)
        self.add_temporaries(size)
        if self.left_for_temporaries(0) + self._margin / 4 < 0:
            self.add_temporaries(-size)
            raise OutOfMemory("the host has too little memory for the kernel's process")
        try:
            yield
        finally:
            asyncio.get_running_loop().call_later(FRESH_SECONDS, self.add_temporaries, -size)

    def _take_from_runners(self) -> bool:
        """Shrinks the runners' reservations until device memory fits, unless it cannot. Returns whether it does."""
        if self._shortfall(math.inf) > self._own[TEMPORARIES]:
            return False
        for shrink in self.shrinkers:
            shrink(0)
        for shrink in self.shrinkers:
            shrink(max(self._shortfall(math.inf), 0))
        return self._shortfall(math.inf) <= 0

    def _shortfall(self, max_age: float) -> float:
        """By how much the temporaries must shrink for all the device memory to fit: infinite if it never would."""
        if (reserved := self._reserved()) > self._allowed(max_age):
            return math.inf
        return reserved + self.temporaries() - self._margin / 2 - max(self._budget, _LEAST_BYTES)

    def _reserved(self) -> float:
        return sum([row[MEMORY] for row in self._rows])

    def _allowed(self, max_age: float) -> float:
        if monotonic() - self._measured_at >= max_age:
            # Measured first, so that a page written meanwhile errs on the safe side.
            taken = sum(map(_taken, self._rows))
            margins = {bound: min(_MARGIN_BYTES, bound.total / 3) for bound in self._headroom.bounds()}
            free, self._margin = min((bound.free - margin, margin) for bound, margin in margins.items())
            self._budget, self._measured_at = taken + free, monotonic()
        return min(max(self._budget, _LEAST_BYTES), self.most)

    @cached_property
    def _headroom(self) -> Headroom:
        return Headroom()


def _taken(row: Row) -> float:
    """How much of a device's reservation is in RAM by now."""
    if row[MEMORY]:
        with suppress(OSError):  # The device has died.
            arena = Path(f"/proc/{row[PID]:.0f}/fd/{row[ARENA_FD]:.0f}")
            return min(row[MEMORY], 512 * arena.stat().st_blocks)
    return 0
