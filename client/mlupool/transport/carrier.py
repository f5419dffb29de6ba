"""The interface between a link and what moves its bytes, and how threads wait for responses."""

import mmap
import queue
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import repeat
from threading import RLock
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.host import interrupts
from mlupool_proto.v1.pool_pb2 import AttachResponse, Result

Rows = NDArray[np.uint8]
"""Host memory in the shape of a region: rows by bytes."""
Deliver = Callable[[AttachResponse], None]
"""Handles a response. If a signal handler interrupts it, it is given the same response again."""
OnResult = Callable[[Result], None] | None

ReadOne = Callable[[float | None], bool]
"""Delivers a response, waiting at most the given seconds, and says whether another may be there without a wait."""

_RECHECK_SECONDS = 1  # In case the reader is interrupted before it wakes the others.


class Reply:
    """A future for the result of one command."""

    __slots__ = ("on_result", "result", "ticket")

    def __init__(self, ticket: int, on_result: OnResult) -> None:
        self.ticket = ticket
        self.on_result = on_result
        self.result: Result | None = None


class Inbox:
    """Where threads wait for replies. A waiting thread reads the responses itself, which saves waking a reader thread.

    When several wait, the one that holds `reading` reads for all, and wakes the others after each response.
    """

    def __init__(
        self, read_one: ReadOne, unblock: Callable[[], None], source: Callable[[], socket.socket | None]
    ) -> None:
        """`read_one` may return without a response, and must after `unblock` is called."""
        self._read_one, self._unblock = read_one, unblock
        self.source = source
        """Gives the socket that becomes readable with the next response, unless another thread reads that."""
        self.listener: Callable[[], None] | None = None
        """For an event loop. Called from any thread when `source` changes, or a response comes by another way."""
        self.reading = RLock()
        self.readers = 0
        """How many waits are reading. It exceeds 1 only while a signal handler waits inside another wait."""
        # Each step tries the lock. After a plain call, a signal handler could raise before the `try` that releases it.
        self._attempts = map(self.reading.acquire, repeat(False))
        self._waiters: set[queue.SimpleQueue[None]] = set()

    def wait(self, reply: Reply, deadline: float | None = None) -> Result:
        """Raises TimeoutError once `time.monotonic()` has passed the deadline. The reply may still come."""
        for acquired in self._attempts:
            has_more = False
            if acquired:
                self.readers += 1
                try:
                    if self.readers > 1:
                        self._read_in_handler(reply, deadline)
                    elif reply.result is None:
                        has_more = self._read_one(deadline and seconds_until(deadline))
                finally:
                    self.readers -= 1
                    self.reading.release()
                    if self._waiters or self.listener:
                        self.wake()
            else:
                self._wait_for_reader(reply, deadline)
            if reply.result is not None:
                return reply.result
            if not has_more:
                check_deadline(deadline)
        raise AssertionError("the attempts never end")

    def read_ready(self, deadline: float) -> bool:
        """Delivers the responses that have come, and never waits. True if it left some, at the deadline."""
        has_more = False
        for acquired in self._attempts:
            if acquired:
                self.readers += 1
                try:
                    while (has_more := self._read_one(0)) and monotonic() < deadline:
                        pass
                finally:
                    self.readers -= 1
                    self.reading.release()
                    if self._waiters:
                        self.wake()
            break
        return has_more

    def wake(self) -> None:
        for wakeup in list(self._waiters):
            wakeup.put(None)
        self.tell_listener()

    def tell_listener(self) -> None:
        if listener := self.listener:
            listener()

    def _read_in_handler(self, reply: Reply, deadline: float | None) -> None:
        """A signal handler's wait may consume the response that the interrupted read awaits, so it unblocks that."""
        try:
            while reply.result is None:
                has_more = self._read_one(deadline and seconds_until(deadline))
                self.wake()
                if reply.result is None and not has_more:
                    check_deadline(deadline)
        finally:
            self._unblock()

    def _wait_for_reader(self, reply: Reply, deadline: float | None) -> None:
        wakeup: queue.SimpleQueue[None] = queue.SimpleQueue()
        try:
            self._waiters.add(wakeup)
            if reply.result is None and self.readers:
                wakeup.get(timeout=seconds_until(deadline))
        except queue.Empty:
            interrupts.reraise()
        finally:
            self._waiters.discard(wakeup)


class Carrier(ABC):
    """Carries one context's batches to one device. Reports its own failure as a response with `lost`."""

    wrap: Callable[[bytes], bytes]
    """Frames encoded commands as a batch for `put`."""
    put: Callable[[bytes], object]
    """Buffers a batch. It must be a built-in: a signal handler could raise on entry to a Python function."""

    def __init__(self, inbox: Inbox, staging: mmap.mmap | None) -> None:
        self.inbox = inbox
        self.staging = staging
        self.deliver: Deliver = ignore
        self.destinations: dict[tuple[int, int], Rows] = {}
        """Where each `read` is going, by its thread and ticket. If that thread is the one that takes in the result, a
        carrier may copy the data there and leave it out of the result. Another thread could outlast the memory."""

    def put_chunk(self, *parts: bytes | memoryview) -> None:
        """Buffers a batch of one command. It may borrow the last part, until the result comes or `stop_borrowing`."""
        self.put(self.wrap(b"".join(parts)))

    def stop_borrowing(self) -> None:  # noqa: B027
        """Copies what `put_chunk` has borrowed."""

    @abstractmethod
    def push(self) -> bool:
        """Sends what was `put`, without waiting. False if it must be called again. One thread at a time."""

    def wait_for_room(self, seconds: float) -> None:  # noqa: B027
        """Waits until another `push` may get further."""

    @abstractmethod
    def close(self) -> None:
        """Drops all that the context holds on the device, and wakes the thread that is reading."""

    def release(self) -> None:  # noqa: B027
        """Closes any file descriptor. Called after `close`, while no thread is in `push`."""


def seconds_until(deadline: float | None) -> float:
    """How long one sleep may last: until the deadline, but no longer than it is safe to go without looking again."""
    return _RECHECK_SECONDS if deadline is None else min(max(deadline - monotonic(), 0), _RECHECK_SECONDS)


def check_deadline(deadline: float | None) -> None:
    if deadline is not None and monotonic() >= deadline:
        raise TimeoutError("the device did not answer in time")


def ignore(message: object) -> None:
    pass
