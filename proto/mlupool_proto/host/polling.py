"""Waiting without sleeping, as waking a core takes longer than a small launch."""

import os
import select
import socket
from time import perf_counter

from mlupool_proto.encoding.frames import FrameReader

POLL_SECONDS = 600e-6
_LONGEST_REST = 255


class Backoff:
    """Says which waits to poll through: ever fewer while polling fails.

    It fails for long waits, and on a busy machine, where a thread that gives way loses a whole time slice.
    """

    def __init__(self) -> None:
        self._rest = self._penalty = 0

    def allows_polling(self) -> bool:
        self._rest -= 1
        return self._rest < 0

    def polled(self, seconds: float) -> None:
        if seconds < POLL_SECONDS:
            self._penalty = max(self._penalty - 1, 0)
        else:
            self._rest, self._penalty = self._penalty, min(2 * self._penalty + 3, _LONGEST_REST)


class Poller:
    """Polls a socket before it sleeps, giving way to any other thread that can run."""

    def __init__(self, source: socket.socket) -> None:
        poller = select.poll()
        poller.register(source, select.POLLIN)
        self._source, self._poll = source, poller.poll
        self._backoff = Backoff()

    def fill(self, reader: FrameReader) -> None:
        """Waits for more bytes. Raises EOFError once the other end has closed."""
        self.spin()
        reader.fill_from(self._source)

    def spin(self) -> None:
        """Returns when the socket has bytes, or when its reader had better sleep."""
        if self._backoff.allows_polling():
            start = perf_counter()
            while not self._poll(0) and perf_counter() - start < POLL_SECONDS:
                os.sched_yield()
            self._backoff.polled(perf_counter() - start)
