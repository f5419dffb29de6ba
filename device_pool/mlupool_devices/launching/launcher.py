"""What the launches of one context share: its caches, its float status and its way to the runner."""

import math
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from typing import Protocol

from mlupool_devices.compiling.compiler import Compiler
from mlupool_devices.kernels import binding
from mlupool_devices.kernels.binding import FloatStatus
from mlupool_devices.launching.bound_kernels import BoundKernels
from mlupool_devices.launching.caches import Cache
from mlupool_devices.launching.priority_lock import PriorityLock
from mlupool_devices.launching.runners import Runners
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.sharing.usage import ContextUsage

_MEMO_BYTES, _POINTER_BYTES = 1280, 128
_LAUNCHES_BETWEEN_BLOCKS = 256


class Memoized(Protocol):
    """A launch that remembers its bound kernel, and so skips resolving its pointers."""

    kernel: binding.Bound | None


class Launcher:
    """One context's means to run kernels. `Launch.execute` uses them."""

    def __init__(
        self,
        usage: ContextUsage,
        memory: Memory,
        compiler: Compiler,
        runners: Runners,
        notify: Callable[[str], None],
    ) -> None:
        self.usage = usage
        self.memory = memory
        self.compiler = compiler
        self.runners = runners
        self.notify = notify
        """Sends the client a notice for its user."""
        self.runner_lock = PriorityLock()
        """Held while a launch is in the runner."""
        self.in_runner: Sequence[int] = ()
        """The arena offsets of that launch's tensors, which must not be freed under it."""
        self.status: FloatStatus | None = None
        """The float status, which begins with the first launch that uses it. Until then nothing is watched."""
        self.blocks_from = 0
        """The count of launches from which `may_block` is true again."""
        self.is_cancelled: Callable[[object], bool] | None = None
        """Tells whether a launch was cancelled while it waited for the runner. None if none can have been."""
        self._isolated_status = FloatStatus()
        self._memos: Cache[Memoized, None] = Cache(usage.tenant, on_drop=_forget_kernel)
        self.kernels = BoundKernels(usage.tenant, on_drop=self._memos.drop_made_from)
        memory.on_end = self._memos.drop_made_from

    def runs_inline(self, signature: Signature) -> bool:
        """Whether its kernel can run now, in the device's own process."""
        signature.is_loaded = signature.tiny and self.compiler.loaded.issuperset(signature.modules)
        return signature.is_loaded

    def may_block(self) -> bool:
        """Whether the device may block on the runner for this launch, which saves passes of its event loop.

        It does so only now and then. A run of large kernels must wait in its queue, so that other commands pass it.
        """
        if may := self.usage.launches >= self.blocks_from:
            self.blocks_from = self.usage.launches + _LAUNCHES_BETWEEN_BLOCKS
        return may

    def bind(self, signature: Signature, offsets: Sequence[int]) -> binding.Bound:
        status = self._status_for(signature) if self.status or signature.call.uses_float_status else None
        return self.kernels.find(self.memory.arena.mapping, signature, status, offsets)

    def memoize(self, launch: Memoized, signature: Signature, offsets: Sequence[int], held: set[int]) -> None:
        """Has a launch keep its bound kernel, until that is evicted or one of the allocations at `held` ends."""
        key = (signature, self._status_for(signature), *offsets)
        size = _MEMO_BYTES + _POINTER_BYTES * len(held)
        sources: tuple[Hashable, ...] = key, self.status, *held
        if (kernel := self.kernels.entries.get(key)) and self._memos.put(launch, None, size, *sources):
            launch.kernel = kernel

    def free(self, address: int) -> Awaitable[None] | None:
        """Frees an allocation, once the runner has no tensor in it."""
        if self.in_runner and self.memory.covers_any(address, self.in_runner):
            return self._free_later(address)
        self.memory.free(address)
        return None

    def close(self) -> Iterator[None]:
        """Yields after each thing that it drops."""
        yield from self._memos.close()
        yield from self.kernels.close()

    def _status_for(self, signature: Signature) -> FloatStatus | None:
        uses_it = signature.call.uses_float_status
        if signature.isolated:
            return self._isolated_status if uses_it else None
        if uses_it and not self.status:
            self.status = FloatStatus()
            self._memos.drop_made_from(None)  # Those kernels were bound with no status to set.
        return self.status

    async def _free_later(self, address: int) -> None:
        await self.runner_lock.acquire(-math.inf)
        try:
            self.memory.free(address)
        finally:
            self.runner_lock.release()


def _forget_kernel(launch: Memoized) -> None:
    launch.kernel = None
