"""Reads a link's responses on an event loop, in place of the thread that would wait for them."""

import asyncio
import socket
from collections.abc import Callable
from time import monotonic

from mlupool.transport import forks
from mlupool.transport.carrier import Inbox
from mlupool_proto.host import interrupts

_TURN_SECONDS = 0.002  # After this long, the loop's other work has a turn.


class LoopReader:
    """Has the loop watch an inbox's socket. On gRPC there is none, and the thread that reads the call wakes the loop.

    The loop watches a duplicate, as the transport's threads close their sockets whenever a connection ends.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop, on_read: Callable[[], None]) -> None:
        """`on_read` runs on the loop after any responses were delivered, by whichever thread, and after `stop`."""
        self._loop = loop
        self._on_read = on_read
        self._inbox: Inbox | None = None
        self._source: socket.socket | None = None
        self._duplicate: socket.socket | None = None
        self._is_due = False

    def start(self, inbox: Inbox) -> None:
        """From any thread."""
        self._inbox, inbox.listener = inbox, self._read_soon
        self._read_soon()

    def stop(self) -> None:
        """From any thread."""
        if inbox := self._inbox:
            self._inbox = inbox.listener = None
        self._is_due = False
        self._read_soon()

    def read(self) -> None:
        """On the loop."""
        self._is_due = False
        try:
            if (inbox := self._inbox) and inbox.read_ready(monotonic() + _TURN_SECONDS):
                self._read_soon()
        except BaseException:  # A signal handler's. What was received may not have been delivered.
            self._read_soon()
            raise
        if (source := self._inbox.source() if self._inbox else None) is not self._source:
            self._watch(source)
        self._on_read()

    def _read_soon(self) -> None:
        if not self._is_due:
            self._is_due = True
            try:
                self._loop.call_soon_threadsafe(self.read)
            except RuntimeError:  # The loop is closed.
                interrupts.reraise()
                if self._duplicate:
                    self._duplicate.close()

    def _watch(self, source: socket.socket | None) -> None:
        if self._duplicate:
            self._loop.remove_reader(self._duplicate.fileno())
            self._duplicate.close()
        self._source = self._duplicate = None
        if source is None:
            return
        try:
            self._duplicate = source.dup()
        except OSError:  # It has just been closed, or the process is short of descriptors for now.
            interrupts.reraise()
            self._loop.call_later(_TURN_SECONDS, self.read)
            return
        forks.track_socket(self._duplicate)
        self._loop.add_reader(self._duplicate.fileno(), self.read)
        self._source = source
