"""Busy-polls a socket briefly before blocking on it, as waking a sleeping core takes longer than a small launch."""

import os
import select
import socket
from time import perf_counter

from mlupool_proto.encoding.frames import FrameReader

POLL_SECONDS = 600e-6
_MOST_SKIPS = 255


class Backoff:
    """Decides which waits to poll for. Each poll that times out makes it skip polling for exponentially more waits.

    Polls time out when waits are long, and on a busy machine, where a thread that yields loses a whole time slice.
    """

    def __init__(self) -> None:
        self._skips = self._penalty = 0

    def allows_polling(self) -> bool:
        self._skips -= 1
        return self._skips < 0

    def polled(self, seconds: float) -> None:
        if seconds < POLL_SECONDS:
            self._penalty = max(self._penalty - 1, 0)
        else:
            self._skips, self._penalty = self._penalty, min(2 * self._penalty + 3, _MOST_SKIPS)


class Poller:
    """Polls a socket before blocking on it, yielding the CPU to any other runnable thread."""

    def __init__(self, source: socket.socket) -> None:
        poller = select.poll()
        poller.register(source, select.POLLIN)
        self._source, self._poll = source, poller.poll
        self._backoff = Backoff()

    def fill(self, reader: FrameReader) -> None:
        """Waits for more bytes. Raises EOFError once the other end has closed."""
        self.spin()
        reader.fill_from(self._source)

    def spin(self) -> bool:
        """Returns True when the socket has bytes, or False when the caller should block instead."""
        if not self._backoff.allows_polling():
            return False
        start = perf_counter()
        while not (events := self._poll(0)) and perf_counter() - start < POLL_SECONDS:
            os.sched_yield()
        self._backoff.polled(perf_counter() - start)
        return bool(events)
