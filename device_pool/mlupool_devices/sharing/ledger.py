"""What each tenant may hold and does hold on each device, in one file that the pool and its devices all map.

So no allocation waits on another process. The pool writes the limits, and each device only its own rows.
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
HOLDINGS = MEMORY, SPARE, QUEUES, HANDLES, QUEUED_WORK, TEMPORARIES, RECORDS, CACHED = range(5, 13)
"""The columns that end with the device's process.

RECORDS is the bytes that a device takes to remember prepared launches, queues and poisoned results. CACHED is the
bytes of what it keeps only to make repeats cheap.
"""
PID, ARENA_FD = range(14, 16)
"""In the host's rows alone."""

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
        """One for each device, then one of limits."""
        first = slot * (self.devices + 1)
        starts = range(first * _ROW_BYTES, (first + self.devices + 1) * _ROW_BYTES, _ROW_BYTES)
        return [self._memory[start : start + _ROW_BYTES].cast("d") for start in starts]

    def host_rows(self) -> list[Row]:
        """For each device, the RAM that it has reserved, as MEMORY."""
        return self.rows(MAX_TENANTS)[:-1]


class AccountRows:
    """One account's rows. A slot outlives its accounts, so a row counts only if it bears the account's serial."""

    def __init__(self, ledger: Ledger, slot: int, serial: int) -> None:
        self.slot = slot
        self.serial = serial
        *self.by_device, self.limits = ledger.rows(slot)
        self._fd = ledger.fd

    def total(self, column: int) -> float:
        return sum([row[column] for row in self.by_device if row[OWNER] == self.serial])

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps other devices out. The kernel lets go of the lock of a process that dies."""
        fcntl.lockf(self._fd, fcntl.LOCK_EX, 1, self.slot)
        try:
            yield
        finally:
            fcntl.lockf(self._fd, fcntl.LOCK_UN, 1, self.slot)
