"""What a link needs of the way to its device."""

import mmap
from collections.abc import Callable
from itertools import repeat
from queue import Empty, SimpleQueue
from threading import RLock
from typing import Protocol

from mlupool_proto.host import interrupts
from mlupool_proto.v1.pool_pb2 import AttachResponse, Result

Deliver = Callable[[AttachResponse], None]
"""May be given a response again, if it was interrupted."""
OnResult = Callable[[Result], None] | None

_FOLLOW_SECONDS = 1  # In case the reader is interrupted before it hands the job on.


class Reply:
    """The result of a command, once it has come."""

    __slots__ = ("on_result", "result", "ticket")

    def __init__(self, ticket: int, on_result: OnResult) -> None:
        self.ticket = ticket
        self.on_result = on_result
        self.result: Result | None = None


class Inbox:
    """A waiting thread reads the responses itself, which saves the wake-up of a reader thread.

    When several wait, one reads for all, and hands the job on when its own result has come.
    """

    def __init__(self, read_one: Callable[[], None], nudge: Callable[[], None]) -> None:
        """`read_one` may return with nothing read, as it must after a `nudge` however long it has been blocked."""
        self._read_one, self._nudge = read_one, nudge
        self.reading = RLock()
        self.readers = 0
        """The calls that are reading. There is more than one only in a signal handler."""
        self._bids = map(self.reading.acquire, repeat(False))
        self._followers: set[SimpleQueue[None]] = set()

    def wait(self, reply: Reply) -> Result:
        for leads in self._bids:
            if leads:
                self.readers += 1
                try:
                    if self.readers > 1:
                        self._read_in_handler(reply)
                    elif reply.result is None:
                        self._read_one()
                finally:
                    self.readers -= 1
                    self.reading.release()
                    if self._followers:
                        self.wake()
            else:
                self._follow(reply)
            if reply.result is not None:
                return reply.result
        raise AssertionError("the bids never end")

    def wake(self) -> None:
        for bell in list(self._followers):
            bell.put(None)

    def _read_in_handler(self, reply: Reply) -> None:
        """This may take the response that the interrupted call is blocked for, which must then look again."""
        try:
            while reply.result is None:
                self._read_one()
                self.wake()
        finally:
            self._nudge()

    def _follow(self, reply: Reply) -> None:
        bell: SimpleQueue[None] = SimpleQueue()
        try:
            self._followers.add(bell)
            if reply.result is None and self.readers:
                bell.get(timeout=_FOLLOW_SECONDS)
        except Empty:
            interrupts.reraise()
        finally:
            self._followers.discard(bell)


class Carrier(Protocol):
    """Carries one context's batches to one device. Reports its own failure as a response with `lost`."""

    inbox: Inbox
    staging: mmap.mmap | None
    deliver: Deliver
    wrap: Callable[[bytes], bytes]
    """Makes a batch of encoded commands."""
    put: Callable[[bytes], object]
    """Takes a batch. It is a built-in, so that no interrupt comes between the call and its effect."""

    def push(self) -> None:
        """Sends what was `put`. One thread at a time."""

    def close(self) -> None:
        """Drops all that the context holds on the device, and wakes the thread that is reading."""

    def release(self) -> None:
        """After `close`, and while no thread is in `push`: gives back any descriptor."""


def ignore(message: object) -> None:
    pass
