"""Bounds the memory of one tenant's one-shot calls, from each request until the client has read the response."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from mlupool_server.configuration import config
from mlupool_server.network.metering import LONGEST_SECONDS, Connection, connection_to
from mlupool_server.rpcs import Refusal, Rpc

_POLL_SECONDS = 0.02


@dataclass(eq=False, slots=True)
class Reservation:
    connection: Connection
    size: int
    """The bytes of the RPC's request or its response, whichever is larger."""
    peak: int
    """`size` plus gRPC's copy of the response, which lasts until the client has read it."""
    answered_at: float = inf
    is_released: bool = False

    def mark_answered(self) -> None:
        self.answered_at = time.monotonic()


class OneShotBudget:
    """Keeps a tenant's reservations within its `queued_work` and `contexts` limits. A lone RPC always fits.

    `admit` accepts or refuses an RPC by the sum of sizes. `wait_for_room` then waits until the sum of peaks fits. A
    client that has stopped reading its responses loses its connection when another connection needs the room.
    """

    def __init__(
        self, limits: Callable[[], config.TenantConfig], exceeded: Callable[[str, str], Refusal]
    ) -> None:
        self._limits = limits
        self._exceeded = exceeded
        self._sizes = self._peaks = 0
        self._running: set[Reservation] = set()
        self._streams: set[Reservation] = set()
        """Those of `_running` that are streams of programs, which may be idle and so hold no other RPC back."""

    def admit(self, request_bytes: int, response_bytes: int, rpc: Rpc) -> Reservation:
        size, limit = max(request_bytes, response_bytes), self._limits().queued_work
        new = Reservation(connection_to(rpc.peer()), size, size + response_bytes)
        if self._sizes + size > limit:
            staying = self._sizes - sum(one.size for one in self._evictable_for(new))
            if staying and staying + size > limit:
                raise self._exceeded(f"would have {staying + size} bytes in one-shot calls", "queued_work")
        self._sizes += size
        rpc.add_done_callback(lambda _: self._release(new))  # type: ignore[arg-type]
        return new

    def admit_stream(self, rpc: Rpc) -> Reservation:
        """An empty reservation that does not wait for room, and grows with the stream's programs."""
        self._running.add(new := self.admit(0, 0, rpc))
        self._streams.add(new)
        return new

    def grow(self, reservation: Reservation, size: int, own: int) -> None:
        """Adds bytes that an RPC turns out to need, or refuses them. They fit if the tenant holds only their `own`."""
        if size and self._sizes + size > self._limits().queued_work and self._sizes > own:
            for stalled in self._evictable_for(reservation):
                stalled.connection.hang_up()
            raise self._exceeded(f"would have {self._sizes + size} bytes in one-shot calls", "queued_work")
        self.shrink(reservation, -size)

    def shrink(self, reservation: Reservation, size: int) -> None:
        if not reservation.is_released:
            reservation.size -= size
            reservation.peak -= size
            self._sizes -= size
            if reservation in self._running:
                self._peaks -= size

    async def wait_for_room(self, new: Reservation) -> None:
        deadline = time.monotonic() + LONGEST_SECONDS
        while key := self._limit_passed(new, self._peaks, len(self._running) - len(self._streams)):
            if evictable := self._evictable_for(new):
                min(evictable, key=lambda one: one.answered_at).connection.hang_up()
            elif self._limit_passed(new, sum(one.peak for one in self.stalled()), len(self.stalled())):
                raise self._exceeded(f"has yet to read the responses of {len(self.stalled())} calls", key)
            if time.monotonic() > deadline:
                raise self._exceeded(f"has had no room for a one-shot call in {LONGEST_SECONDS} s", key)
            await asyncio.sleep(_POLL_SECONDS)
        self._running.add(new)
        self._peaks += new.peak

    def stalled(self) -> list[Reservation]:
        """The reservations whose responses are not being read. Only frequent calls keep the answer accurate."""
        answered = (one for one in self._running if one.answered_at < inf)
        return [one for one in answered if one.connection.has_stalled(one.answered_at)]

    def _evictable_for(self, new: Reservation) -> list[Reservation]:
        return [one for one in self.stalled() if one.connection.is_tcp and one.connection != new.connection]

    def _limit_passed(self, new: Reservation, other_bytes: int, other_rpcs: int) -> str | None:
        """The key of the limit that `new` would exceed beside the others, if any."""
        limits = self._limits()
        if other_rpcs >= 2 * limits.contexts:
            return "contexts"
        return "queued_work" if other_bytes and other_bytes + new.peak > limits.queued_work else None

    def _release(self, reservation: Reservation) -> None:
        reservation.is_released = True
        self._sizes -= reservation.size
        if reservation in self._running:
            self._running.remove(reservation)
            self._streams.discard(reservation)
            self._peaks -= reservation.peak
