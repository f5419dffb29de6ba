"""A device's memory: one sparse file, shared with its runners, from which contexts take blocks."""

import asyncio
import mmap
import os
import resource
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from time import perf_counter, thread_time

from mlupool_devices.ipc import shared_files
from mlupool_devices.memory.extents import Extents
from mlupool_devices.memory.host_memory import HostMemory
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB

PAGE = mmap.PAGESIZE

# The file is this many times the device's memory, so freed blocks hardly ever need merging. Only written pages cost
# RAM.
_SPAN_PER_BYTE = 64
_LARGE_BYTES = 1024 * MIB
_SCRUB_BYTES = 4 * MIB
_SCRUB_SECONDS = 100e-6
_ROOM_STEP_SECONDS = 0.001
_MOST_ROOM_SECONDS = 0.03


def map_file(fd: int) -> mmap.mmap:
    mapping = mmap.mmap(fd, 0)
    mapping.madvise(mmap.MADV_DONTDUMP)
    return mapping


def block_size(size: int) -> int:
    """Rounds up to a power of two, or to whole GiB. With so few sizes, a freed block often fits the next allocation."""
    if size > _LARGE_BYTES:
        return -(-size // _LARGE_BYTES) * _LARGE_BYTES
    return PAGE if size <= PAGE else 1 << (size - 1).bit_length()


def charge_for(size: int) -> int:
    """What an allocation counts against quotas: whole pages, and at least one."""
    return size + -size % PAGE or PAGE


def _span(capacity: int) -> tuple[int, str]:
    """The size of the file, within this process's limits, and what to say when it is full."""
    spans = [(capacity * _SPAN_PER_BYTE, "the device's memory is too fragmented")]
    # Half of the address space is left for code and for kernels' temporaries.
    for kind, option, divisor in (resource.RLIMIT_AS, "-v", 2), (resource.RLIMIT_FSIZE, "-f", 1):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            span = limit // divisor // PAGE * PAGE
            spans.append((span, f"the server's `ulimit {option}` leaves a device only {span} bytes"))
    return min(spans)


class Arena:
    """Allocates zeroed blocks of the file, and tracks the host RAM reserved for each.

    A freed block is *dirty* until it is *scrubbed*: its pages are removed, so it reads as zeros and takes no RAM.
    """

    def __init__(self, capacity: int, host: HostMemory) -> None:
        self.capacity = self.free = capacity
        span, self._when_full = _span(capacity)
        self.fd = shared_files.create("device", span)
        self.mapping = map_file(self.fd)
        self.host = host
        host.watch(self.fd)
        self.reclaimers: dict[Callable[[], None], TenantUsage] = {}
        """Callbacks that return a context's cached free blocks, each with its tenant. `reclaim` calls them."""
        self._reserved: dict[int, int] = {}
        self._clean: defaultdict[int, list[int]] = defaultdict(list)
        self._dirty: deque[tuple[int, int]] = deque()
        self._cleared = 0
        """How many bytes of the first dirty block are scrubbed."""
        self._scrubbing = False
        self._unused = Extents(span)

    def take(self, block: int) -> int:
        """The offset of a clean block, which has no RAM reserved."""
        if self._clean[block]:
            return self._clean[block].pop()
        if (offset := self._unused.take(block)) is None and block <= len(self.mapping):
            self._scrub_all()
            if freed := [(size, start) for size, starts in self._clean.items() for start in starts]:
                self._clean.clear()
                self._unused.merge(freed)
            offset = self._unused.take(block)
        if offset is None:
            raise OutOfMemory(f"cannot allocate {block} bytes: {self._when_full}")
        return offset

    def commit(self, offset: int, size: int) -> bool:
        """Raises the RAM reserved for a block to `size`. Returns False if the host lacks it.

        This blocks the device, so it scrubs only briefly. A caller that needs much should run `make_room` first.
        """
        if (more := size - self._reserved.get(offset, 0)) > 0:
            if not self.host.reserve(more):
                deadline = thread_time() + _MOST_ROOM_SECONDS
                for _ in self.make_room(more):
                    if thread_time() > deadline:
                        break
                if not self.host.reserve(more):
                    return False
            self._reserved[offset] = size
        return True

    def make_room(self, size: int) -> Iterator[None]:
        """Scrubs freed blocks until the host could give `size` bytes, or none is left. Yields before each step."""
        while not self.host.reserve(size):
            self.reclaim()
            if not self._dirty:
                return
            yield
            self._scrub_for(_ROOM_STEP_SECONDS)
        self.host.release(size)

    def is_untouched(self, offset: int, size: int) -> bool:
        """Whether a range has no pages. It reads as zeros, but reading it would take RAM for them."""
        return self._next_data(offset) >= offset + size

    def reclaim(self, tenant: TenantUsage | None = None) -> None:
        for give_back, owner in list(self.reclaimers.items()):
            if tenant in (None, owner):
                give_back()

    def free_block(self, offset: int, block: int) -> None:
        """Returns a block's pages to the host, in steps between the device's other work."""
        self._dirty.append((offset, block))
        if not self._scrubbing:
            self._scrubbing = True
            asyncio.get_running_loop().call_soon(self._scrub_some)

    def _scrub_some(self) -> None:
        self._scrub_for(_SCRUB_SECONDS)
        self._scrubbing = bool(self._dirty)
        if self._scrubbing:
            asyncio.get_running_loop().call_soon(self._scrub_some)

    def _scrub_for(self, seconds: float) -> None:
        deadline = perf_counter() + seconds
        while self._dirty and perf_counter() < deadline:
            self._scrub_step()

    def _scrub_all(self) -> None:
        self.reclaim()
        while self._dirty:
            self._scrub_step()

    def _scrub_step(self) -> None:
        (offset, block), cleared = self._dirty[0], self._cleared
        if block - cleared > _SCRUB_BYTES:
            cleared = min(self._next_data(offset + cleared) - offset, block)
        if step := min(block - cleared, _SCRUB_BYTES):
            self.mapping.madvise(mmap.MADV_REMOVE, offset + cleared, step)
        self._cleared = (cleared + step) % block
        reserved = self._reserved.pop(offset, 0)
        if self._cleared:
            self._reserved[offset] = left = max(reserved - step, 0)
            self.host.release(reserved - left)
        else:
            self._dirty.popleft()
            self._clean[block].append(offset)
            self.host.release(reserved)

    def _next_data(self, offset: int) -> int:
        try:
            return os.lseek(self.fd, offset, os.SEEK_DATA)
        except OSError:  # ENXIO: only holes from here on.
            return len(self.mapping)


class NoArena(Arena):
    """The arena of a timing-only device, which has a capacity but no bytes."""

    def __init__(self, capacity: int, host: HostMemory) -> None:
        self.capacity = self.free = capacity
        self.fd, self.host, self.reclaimers = -1, host, {}

    def take(self, block: int) -> int:
        return 0

    def commit(self, offset: int, size: int) -> bool:
        return True

    def make_room(self, size: int) -> Iterator[None]:
        return iter(())

    def free_block(self, offset: int, block: int) -> None:
        pass
