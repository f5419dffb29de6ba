"""A table of what each tenant may hold and does hold on each device, in a file that the pool and all devices map.

So a quota covers the whole pool, and no allocation waits on another process. A row is an array of doubles, indexed by
the constants below. The pool writes the limits, and each device only its own rows.
"""

import fcntl
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self, TypeAlias

from mlupool_devices.ipc import shared_files
from mlupool_proto.types.limits import MAX_TENANTS

Row: TypeAlias = "memoryview[float]"

OWNER, WEIGHT, SECONDS, LAUNCHES, FAULTS = range(5)
HELD = MEMORY, SPARE, QUEUES, HANDLES, QUEUED_WORK, TEMPORARIES, RECORDS, CACHED = range(5, 13)
"""The columns of resources held now, which are cleared when the device's process dies.

SPARE is the bytes of freed blocks kept for reuse. RECORDS is the bytes that a device takes to remember prepared
launches, queues and poisoned results. CACHED is the bytes that it keeps only to make repeats cheap.
"""
REFUSED_AT = 13
"""Only in `host_rows`: the monotonic time at which the device last failed to reserve RAM."""
PID, ARENA_FD = range(14, 16)
"""Only in `host_rows`: where other devices can find this device's arena in /proc."""

_ROW_BYTES = 128


def blank_row() -> Row:
    return memoryview(bytearray(_ROW_BYTES)).cast("d")


class Ledger:
    def __init__(self, fd: int, devices: int) -> None:
        self.fd = fd
        self.devices = devices
        self._memory = memoryview(mmap.mmap(fd, 0))

    @classmethod
    def create(cls, devices: int) -> Self:
        return cls(shared_files.create("ledger", (MAX_TENANTS + 1) * (devices + 1) * _ROW_BYTES), devices)

    def rows(self, slot: int) -> list[Row]:
        """The rows of an account's slot: one for each device, and then one of limits."""
        first = slot * (self.devices + 1)
        starts = range(first * _ROW_BYTES, (first + self.devices + 1) * _ROW_BYTES, _ROW_BYTES)
        return [self._memory[start : start + _ROW_BYTES].cast("d") for start in starts]

    def host_rows(self) -> list[Row]:
        """A row for each device, with the host RAM that it has reserved in MEMORY and TEMPORARIES."""
        return self.rows(MAX_TENANTS)[:-1]


class AccountRows:
    """One account's rows. Slots are reused, so a row counts only if its OWNER is this account's serial number."""

    def __init__(self, ledger: Ledger, slot: int, serial: int) -> None:
        self.slot = slot
        self.serial = serial
        *self.by_device, self.limits = ledger.rows(slot)
        self._fd = ledger.fd

    def total(self, column: int) -> float:
        return sum([row[column] for row in self.by_device if row[OWNER] == self.serial])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Excludes other devices from this account. Linux releases the lock if the process dies."""
        fcntl.lockf(self._fd, fcntl.LOCK_EX, 1, self.slot)
        try:
            yield
        finally:
            fcntl.lockf(self._fd, fcntl.LOCK_UN, 1, self.slot)
