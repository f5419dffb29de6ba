"""The RAM that one runner may take for its kernels' temporaries.

Nobody knows what a kernel needs until it runs. So the device reserves a generous guess, from the host and from the
tenant, and makes that the runner's RLIMIT_DATA, past which an allocation is a MemoryError. The arena is shared
memory, which that limit does not count. A kernel that runs out is tried again with more, if it safely can be.
"""

import asyncio
import math
import mmap
import random
import resource
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mlupool_devices.memory.host_memory import HostMemory
from mlupool_devices.sharing.ledger import MEMORY, TEMPORARIES
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.tensors import TensorSpec

_LEAST_BYTES = 16 * MIB
_SPARE_QUOTA_BYTES = 64 * MIB
# For the interpreter's own small objects, which count as part of the process.
_SLACK_BYTES = 4 * MIB
# The guess for each byte of a tensor. A kernel's own scratch is seldom over 1, and a widened or packed copy adds 2.
_PLAIN_BYTES, _COPIED_BYTES = 1, 3
# A kernel that cannot be tried again gets this many times the guess. The neediest such kernel takes three.
_MARGIN = 4
_WIDENED = dtypes.HALF, dtypes.BFLOAT16, dtypes.COMPLEX_HALF
# Long enough for another runner to end its kernel, and give back what it holds.
_WAITS, _WAIT_SECONDS = 500, 0.02


class Need(NamedTuple):
    """A kernel's expected temporaries, in bytes. It is `repeatable` if it can safely run again after a MemoryError."""

    guess: int
    repeatable: bool
    at_least: int = 0


def guess_for(tensors: Iterable[TensorSpec]) -> int:
    return sum(
        one.bytes * (_PLAIN_BYTES if one.contiguous and one.dtype not in _WIDENED else _COPIED_BYTES)
        for one in tensors
    )


class Temporaries:
    def __init__(self, host: HostMemory, tenant: TenantUsage, pid: int) -> None:
        self.size = 0
        """The bytes that are reserved. The process cannot grow by more."""
        self.is_scarce = False
        """Whether the reservation is so large a share of the free RAM that it should be released after each kernel."""
        self._host = host
        self._tenant = tenant
        self._pid = pid
        self._kept = 0
        """The part of `size` that is for the latest kernel, and that other runners cannot take."""
        self._spare = -1
        """The part of `size` that was unused when it was reserved, or -1 once that is out of date."""
        self._reserved_for: Need | None = None
        self._base = self._data()
        self._inherited = resource.getrlimit(resource.RLIMIT_DATA)
        host.shrinkers.add(self.shrink)

    @property
    def used(self) -> int:
        return max(self._data() - self._base, 0)

    def claim(self, guess: int) -> bool:
        """A fast path for `reserve`. Returns True if the present reservation is plenty for a kernel with this guess."""
        if (unneeded := self._spare - _MARGIN * guess) >= 0:
            self._kept, self._reserved_for = self.size - unneeded, None
        return unneeded >= 0

    def reserve(self, need: Need) -> None:
        """Sizes the reservation for the next kernel. A repeatable one starts with less, which leaves more to others."""
        if need == self._reserved_for:
            return
        used = self.used
        guess = used + _LEAST_BYTES + need.guess
        if self._room_on_host() < max(guess, need.at_least):
            self._shrink_others()
        of_host, of_tenant = self._room_on_host(), self._tenant_left() + self.size
        room = min(of_host, of_tenant)
        if need.repeatable:
            self._kept = int(max(min(guess, room / 4), need.at_least, _LEAST_BYTES))
        else:
            self._kept = int(max(min(guess + (_MARGIN - 1) * need.guess, room / 2), guess, need.at_least))
        self._resize(int(min(max(self._kept, room / (4 * self._host.devices)), room)))
        self._spare, self._reserved_for = self.size - used - _LEAST_BYTES, need
        self.is_scarce = 2 * self.size > (room if self._host.devices > 1 else of_host)

    async def wait_to_reserve(self, need: Need) -> None:
        """As `reserve`, but a kernel that cannot be tried again waits a while if other runners hold its room."""
        least = 2 * need.guess // _COPIED_BYTES + _LEAST_BYTES  # What its copies take, if it makes any.
        self.reserve(need)
        for _ in range(_WAITS):
            # Runners that are busy with small kernels may hold a quarter for good.
            if need.repeatable or not self.size < least <= self._room_alone() * 3 / 4:
                return
            self.release()
            await asyncio.sleep(random.uniform(0, 2 * _WAIT_SECONDS))  # So that two waiters fall out of step.
            self.reserve(need)

    def expire(self) -> None:
        """Makes the next kernel take the slow path, and so see any change in the host's free RAM or the quota."""
        self._spare, self._reserved_for = -1, None

    def shrink(self, missing: float) -> None:
        """Gives back all that is not kept for the kernel, and at least `missing` bytes if they are unused."""
        size = min(self._kept, self.size - math.ceil(missing))
        if size < self.size and (size := max(size, self.used + _LEAST_BYTES)) < self.size:
            self._resize(size)

    def release(self) -> None:
        """Gives back all that is unused, between kernels."""
        self._resize(0)

    async def could_exceed(self, size: int) -> bool:
        """Whether more than `size` can be reserved. It waits a while for other runners that hold the rest."""
        for _ in range(_WAITS):
            self._shrink_others()
            if min(self._room_on_host(), self._tenant_left() + self.size) >= size + _LEAST_BYTES:
                return True
            if self._room_alone() < size + _LEAST_BYTES:
                break
            await asyncio.sleep(_WAIT_SECONDS)
        return False

    def refusal(self, size: int) -> OutOfMemory:
        """The error for a kernel that ran out of memory with `size` bytes reserved."""
        need = f"the kernel, which needs more than {size} bytes for its temporaries"
        if self._tenant_left() < self._host.left_for_temporaries():
            return OutOfMemory(f"the tenant's memory quota is too small for {need}")
        return OutOfMemory(f"the host has too little memory for {need}")

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Lifts the limit while the runner loads code, which is not a temporary. LLVM would abort at a limit."""
        before = self._data()
        self._host.shrinkers.remove(self.shrink)
        resource.prlimit(self._pid, resource.RLIMIT_DATA, self._inherited)
        try:
            yield
        finally:
            if self._pid:
                self._base += max(self._data() - before, 0)
                self._host.shrinkers.add(self.shrink)
                self._limit(self.size)

    def close(self) -> None:
        """Releases the reservation. Call it once the runner has ended."""
        self._pid = 0
        self._host.shrinkers.discard(self.shrink)
        self._book(0)

    def _resize(self, size: int) -> None:
        """Orders its steps so that the ledger never shows less than the runner, which may be running, could take."""
        if size > (before := self.size):
            # Booking before checking keeps two devices from both taking the last bytes.
            self._book(size)
            size = max(size + int(min(self._host.left_for_temporaries(), self._tenant_left(), 0)), before)
        self._limit(size := max(size, 0))
        self._book(max(size, self.used))
        self.expire()

    def _book(self, size: int) -> None:
        self._host.add_temporaries(size - self.size)
        self.size = self._tenant.row[TEMPORARIES] = size

    def _limit(self, size: int) -> None:
        (soft, hard), limit = self._inherited, self._base + size + _SLACK_BYTES
        limit = limit if soft == resource.RLIM_INFINITY else min(limit, soft)
        resource.prlimit(self._pid, resource.RLIMIT_DATA, (limit, hard))

    def _shrink_others(self) -> None:
        for shrink in self._host.shrinkers - {self.shrink}:
            shrink(0)

    def _room_on_host(self, *, alone: bool = False) -> float:
        """The most that this runner could reserve now, or if it were `alone`. An eighth stays for others' kernels."""
        held = self._host.temporaries() if alone else self.size
        return (self._host.left_for_temporaries() + held) * 7 / 8

    def _room_alone(self) -> float:
        return min(self._room_on_host(alone=True), self._quota())

    def _quota(self) -> float:
        """Temporaries are no part of a real device's memory, so they have a quota beside the tenant's `memory`.

        16-bit tensors that fill `memory` take twice that when they are widened.
        """
        return 2 * self._tenant.limits[MEMORY] + _SPARE_QUOTA_BYTES

    def _tenant_left(self) -> float:
        return self._quota() - self._tenant.rows.total(TEMPORARIES)

    def _data(self) -> int:
        return int(Path(f"/proc/{self._pid}/statm").read_text().split()[5]) * mmap.PAGESIZE
