"""A pool's contexts, one after another as each is lost, and the arrays that outlive them."""

from collections.abc import Callable
from itertools import count
from threading import Event, RLock
from time import monotonic
from typing import Any, Generic, TypeVar

from numpy.typing import NDArray

from mlupool.arrays.device_array import DeviceArray, Owner
from mlupool.arrays.memory import Memory
from mlupool.arrays.operations import Extents
from mlupool.transport import forks
from mlupool.transport.connection import CLOSED
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Unavailable

M = TypeVar("M", bound=Memory)
T = TypeVar("T")

_MOST_RUNS = 3  # The work itself may be what brings a device down.


class Contexts(Generic[M]):
    """Has a pool's latest context. Nothing reconnects in the background: the first call after a loss does."""

    def __init__(self, first: M, reopen: Callable[[M, float, Event], M] | None = None) -> None:
        """`reopen` takes the lost context, the time of the call that needs another, and an event that `close` sets."""
        self.latest = first
        self._reopen = reopen
        self._reopening = RLock()
        self._closed = Event()

    def current(self) -> M:
        """The context for a new call. It is a lost one only if the pool does not reconnect."""
        if not self._reopen:
            return self.latest
        self.latest.link.notice_loss()
        if self._is_replaceable(self.latest):
            since = monotonic()
            with self._reopening:
                if self._is_replaceable(lost := self.latest):
                    lost.close(wait=False)  # After the loss of its device, the context still has its lease.
                    self.latest = self._reopen(lost, since, self._closed)
            if self._closed.is_set():
                self.latest.close(wait=False)
        return self.latest

    def run(self, work: Callable[[M], T]) -> T:
        for runs in count(1):
            memory = self.current()
            try:
                return work(memory)
            except Unavailable:
                interrupts.reraise()
                if not self.may_run_again(memory, runs):
                    raise
        raise AssertionError("the count never ends")

    def may_run_again(self, memory: M, runs: int) -> bool:
        """Whether work that began on `memory`, and raised Unavailable, could succeed on the next context."""
        return bool(self._reopen) and runs < _MOST_RUNS and self._is_replaceable(memory)

    def close(self, *, wait: bool = True) -> None:
        if (
            self.latest.link.lost is not forks.PARENTS
        ):  # A thread that the child lacks may hold the event's lock.
            self._closed.set()
        self.latest.close(wait=wait)

    def _is_replaceable(self, memory: M) -> bool:
        lost = memory.link.lost
        return bool(lost) and lost is not CLOSED and lost is not forks.PARENTS and not self._closed.is_set()


class RestoredArray(DeviceArray):
    """A device array with a copy on the host, which it uploads again at its first use in each new context."""

    __slots__ = ("_contexts", "_host", "_uploaded", "_uploading")

    def __init__(self, contexts: Contexts[Any], host: NDArray[Any]) -> None:
        self._contexts, self._host = contexts, host
        self._uploading = RLock()
        self._uploaded: DeviceArray = contexts.current().upload(host)
        self.outline, self.dtype, self.is_sized, self.reads = host.shape, host.dtype, True, ()

    @property
    def memory(self) -> Owner:  # type: ignore[override]
        return self._current().memory

    @property
    def address(self) -> int:
        return self._current().address

    def reshape(self, *shape: Extents) -> DeviceArray:  # type: ignore[override]
        return self._current().reshape(*shape)

    def _current(self) -> DeviceArray:
        if self._uploaded.memory is not (memory := self._contexts.current()):
            with self._uploading:  # A second copy would free the first, whose address a call may have taken.
                if self._uploaded.memory is not memory:
                    self._uploaded = memory.upload(self._host)
        return self._uploaded
