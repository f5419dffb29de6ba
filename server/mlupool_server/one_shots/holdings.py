"""What the front holds for one tenant's one-shot calls, from each request until its response has been read."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from mlupool_server.configuration import config
from mlupool_server.receiving.metering import LONGEST_SECONDS, Connection, connection_to
from mlupool_server.rpcs import Refusal, Rpc

_POLL_SECONDS = 0.02


@dataclass(eq=False, slots=True)
class Holding:
    connection: Connection
    size: int
    """That of the call's request or its response, whichever is larger."""
    peak: int
    """With the copy that gRPC keeps of a response, until the client has read it."""
    answered_at: float = inf

    def answer(self) -> None:
        self.answered_at = time.monotonic()


class Holdings:
    """Keeps them within the tenant's `queued_work` and `contexts`. A call that is alone always fits.

    A call is admitted or refused by the sizes, and then waits until the peaks leave it room. A client that has
    stopped reading its responses is in nobody's way: it loses its connection when another needs the room.
    """

    def __init__(self, limits: Callable[[], config.Tenant], exceeded: Callable[[str, str], Refusal]) -> None:
        self._limits = limits
        self._exceeded = exceeded
        self._sizes = self._peaks = 0
        self._with_room: set[Holding] = set()

    def admit(self, request_bytes: int, response_bytes: int, rpc: Rpc) -> Holding:
        size, limit = max(request_bytes, response_bytes), self._limits().queued_work
        new = Holding(connection_to(rpc.peer()), size, size + response_bytes)
        if self._sizes + size > limit:
            staying = self._sizes - sum(one.size for one in self._yielding_to(new))
            if staying and staying + size > limit:
                raise self._exceeded(f"would have {staying + size} bytes in one-shot calls", "queued_work")
        self._sizes += size
        rpc.add_done_callback(lambda _: self._release(new))  # type: ignore[arg-type]
        return new

    async def wait_for_room(self, new: Holding) -> None:
        deadline = time.monotonic() + LONGEST_SECONDS
        while key := self._limit_passed(new, self._peaks, len(self._with_room)):
            if yielding := self._yielding_to(new):
                min(yielding, key=lambda one: one.answered_at).connection.hang_up()
            elif self._limit_passed(new, sum(one.peak for one in self.stalled()), len(self.stalled())):
                raise self._exceeded(f"has yet to read the responses of {len(self.stalled())} calls", key)
            if time.monotonic() > deadline:
                raise self._exceeded(f"has had no room for a one-shot call in {LONGEST_SECONDS} s", key)
            await asyncio.sleep(_POLL_SECONDS)
        self._with_room.add(new)
        self._peaks += new.peak

    def stalled(self) -> list[Holding]:
        """The responses that are not being read. Asking this often keeps it up to date."""
        answered = (one for one in self._with_room if one.answered_at < inf)
        return [one for one in answered if one.connection.has_stalled(one.answered_at)]

    def _yielding_to(self, new: Holding) -> list[Holding]:
        return [one for one in self.stalled() if one.connection.is_tcp and one.connection != new.connection]

    def _limit_passed(self, new: Holding, beside_bytes: int, beside_calls: int) -> str | None:
        limits = self._limits()
        if beside_calls >= 2 * limits.contexts:
            return "contexts"
        return "queued_work" if beside_bytes and beside_bytes + new.peak > limits.queued_work else None

    def _release(self, holding: Holding) -> None:
        self._sizes -= holding.size
        if holding in self._with_room:
            self._with_room.remove(holding)
            self._peaks -= holding.peak
