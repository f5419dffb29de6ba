"""The shared memory through which one-shot calls' tensors pass to a device and back."""

import ctypes
import mmap
import time
from asyncio import Future

import numpy as np

from mlupool_proto.types.limits import KIB
from mlupool_server.flow_control.pacing import Pacer

_FIXED_BYTES = 256 * KIB
_WARM_SECONDS = 1

_madvise = ctypes.CDLL(None).madvise  # Unlike `mmap.madvise`, it releases the GIL.
_madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int


class Staging:
    """One borrowed context's staging buffer.

    A fresh page costs more than copying it several times. So the pages of a large call stay *warm* for the next, until
    `release`. The first few stay for as long as the context does.
    """

    def __init__(self, mapping: mmap.mmap, pacer: Pacer) -> None:
        self.memory = memoryview(mapping)
        self.warm_bytes = 0
        self._pacer = pacer
        self._needed_at = 0.0
        self._releasing: Future[None] | None = None

    @property
    def is_stale(self) -> bool:
        """Whether it has warm pages that no call has lately needed."""
        return self.warm_bytes > 0 and time.monotonic() > self._needed_at + _WARM_SECONDS

    async def claim(self, size: int) -> None:
        """Must precede a call that uses the first `size` bytes."""
        if size > _FIXED_BYTES:
            if 2 * (size - _FIXED_BYTES) > self.warm_bytes:
                self._needed_at = time.monotonic()
            self.warm_bytes = max(self.warm_bytes, size - _FIXED_BYTES)
            if self._releasing:
                await self._releasing
                self._releasing = None

    def release(self) -> None:
        """Gives the warm pages back to the host, in the background. No call may be under way."""
        if self.warm_bytes:
            self._releasing = self._pacer.off_loop(self._remove_pages, self.warm_bytes)
            self.warm_bytes = 0

    def _remove_pages(self, size: int) -> None:
        _madvise(np.frombuffer(self.memory, np.uint8).ctypes.data + _FIXED_BYTES, size, mmap.MADV_REMOVE)
