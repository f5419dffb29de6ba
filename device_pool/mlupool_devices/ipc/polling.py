"""Keeps a device or the front awake while it expects a message soon."""

import asyncio
import os
from time import perf_counter

from mlupool_proto.host.polling import POLL_SECONDS, Backoff


class LoopPoller:
    """Keeps the event loop from sleeping between `begin` and `end`, for as long as a `Poller` would poll."""

    def __init__(self) -> None:
        self._soon = asyncio.get_running_loop().call_soon
        self._began: float | None = None
        """None unless a wait is being polled through."""
        self._scheduled = False
        self._backoff = Backoff()
        self._latest = 0

    def is_again_for(self, sender: int) -> bool:
        """Whether the previous call named the same sender."""
        before, self._latest = self._latest, sender
        return before == sender

    def begin(self) -> None:
        self._began = perf_counter() if self._backoff.allows_polling() else None
        if self._began is not None and not self._scheduled:
            self._scheduled = True
            self._soon(self._poll)

    def end(self) -> None:
        if self._began is not None:
            self._backoff.polled(perf_counter() - self._began)
            self._began = None

    def _poll(self) -> None:
        self._scheduled = self._began is not None and perf_counter() - self._began < POLL_SECONDS
        if self._scheduled:
            os.sched_yield()
            self._soon(self._poll)  # A loop with a callback ready looks at its sockets without sleeping.
