"""The host's RAM behind the devices' memory.

A page costs RAM only once it is used, and then it is too late to refuse. So the devices reserve RAM first, and
keep their total in the ledger, within what they have already taken plus what the host could still give.
"""

import math
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import monotonic

from mlupool_devices.memory.headroom import Headroom
from mlupool_devices.sharing.ledger import ARENA_FD, MEMORY, PID, Row
from mlupool_proto.limits import MIB

# Left for runners, compilers, kernels' temporaries and messages: this much, or a third of a small limit.
_MARGIN_BYTES = 512 * MIB
# A host that is short of memory can still run small programs.
_LEAST_BYTES = 32 * MIB
_FRESH_SECONDS = 0.25


class HostMemory:
    def __init__(self, rows: list[Row], device: int, most: int | None) -> None:
        """`rows` has one for each device."""
        self.most = math.inf if most is None else most
        self._rows, self._own = rows, rows[device]
        self._budget = self._margin = self._measured_at = -math.inf

    def watch(self, arena_fd: int) -> None:
        """Tells every device where to see how much of this one's memory is in RAM."""
        self._own[PID], self._own[ARENA_FD] = os.getpid(), arena_fd

    def reserve(self, size: int) -> bool:
        # Adding before checking keeps two devices from both taking the last bytes.
        self._own[MEMORY] += size
        if self._reserved() <= self._allowed(_FRESH_SECONDS) or self._reserved() <= self._allowed(0):
            return True
        self.release(size)
        return False

    def release(self, size: int) -> None:
        self._own[MEMORY] -= size

    def is_plentiful(self) -> bool:
        return 2 * self._reserved() <= self._allowed(math.inf)

    def for_temporaries(self) -> int:
        """The bytes that a kernel may take for its own use."""
        self._allowed(_FRESH_SECONDS)
        return int(max(self._budget - self._reserved() + self._margin / 2, _LEAST_BYTES))

    def _reserved(self) -> float:
        return sum([row[MEMORY] for row in self._rows])

    def _allowed(self, max_age: float) -> float:
        if monotonic() - self._measured_at >= max_age:
            taken = sum(map(_taken, self._rows))  # First, so that a page written meanwhile counts twice.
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
        with suppress(OSError):  # It has died.
            return min(
                row[MEMORY], 512 * Path(f"/proc/{row[PID]:.0f}/fd/{row[ARENA_FD]:.0f}").stat().st_blocks
            )
    return 0
