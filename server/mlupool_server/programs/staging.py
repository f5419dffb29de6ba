"""The shared memory through which programs' tensors pass to a device and back."""

import asyncio
import ctypes
import mmap
import time
from bisect import insort

import numpy as np

from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import KIB
from mlupool_server.flow_control.pacing import Pacer

_FIXED_BYTES = 256 * KIB
_WARM_SECONDS = 1

_madvise = ctypes.CDLL(None).madvise  # Unlike `mmap.madvise`, it releases the GIL.
_madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


class Staging:
    """One context's staging buffer, in which each program claims a range.

    A fresh page costs more than copying it several times. So the pages of a large program stay *warm* for the next,
    until `release`. The first few stay for as long as the context does.
    """

    def __init__(self, mapping: mmap.mmap, pacer: Pacer) -> None:
        self.memory = memoryview(mapping)
        self.warm_bytes = 0
        self._pacer = pacer
        self._claimed: list[tuple[int, int]] = []
        """Where each range in use starts and stops, in order."""
        self._needed_at = 0.0
        self._releasing: asyncio.Future[None] | None = None

    @property
    def is_stale(self) -> bool:
        """Whether it has warm pages that no program has lately needed."""
        return self.warm_bytes > 0 and time.monotonic() > self._needed_at + _WARM_SECONDS

    async def claim(self, size: int) -> tuple[int, int]:
        """The lowest free range of at least this size, to `give_back` later. Raises OutOfMemory."""
        while True:
            start = 0
            for low, high in self._claimed:
                if low - start >= size:
                    break
                start = high
            stop = start + size + -size % mmap.PAGESIZE
            if stop <= _FIXED_BYTES or not self._releasing or self._releasing.done():
                break
            await asyncio.shield(self._releasing)
        if stop > len(self.memory):
            raise OutOfMemory(
                f"the tenant's programs on this device carry over {len(self.memory)} bytes at once"
            )
        if stop > _FIXED_BYTES:
            if 2 * (stop - _FIXED_BYTES) > self.warm_bytes:
                self._needed_at = time.monotonic()
            self.warm_bytes = max(self.warm_bytes, stop - _FIXED_BYTES)
        insort(self._claimed, (start, stop))
        return start, stop

    def give_back(self, claimed: tuple[int, int]) -> None:
        self._claimed.remove(claimed)

    def release(self) -> None:
        """Gives the warm pages above those in use back to the host, in the background."""
        kept = max(self._claimed[-1][1] - _FIXED_BYTES, 0) if self._claimed else 0
        if self.warm_bytes > kept:
            self._releasing = self._pacer.off_loop(self._remove_pages, kept, self.warm_bytes - kept)
            self.warm_bytes = kept

    def _remove_pages(self, kept: int, size: int) -> None:
        _madvise(
            np.frombuffer(self.memory, np.uint8).ctypes.data + _FIXED_BYTES + kept, size, mmap.MADV_REMOVE
        )
