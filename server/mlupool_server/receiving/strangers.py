"""Calls that no tenant's limits cover: health checks, and those that are being refused."""

import asyncio
from contextlib import suppress

from grpc import StatusCode

from mlupool_proto.types.limits import MAX_CONTEXTS, MIB
from mlupool_server.receiving.intake import Arrival, Intake
from mlupool_server.receiving.loose_calls import count_loose
from mlupool_server.rpcs import Refusal, Rpc

_BUDGET = 8 * MIB
_MOST_WAITING = 2 * MAX_CONTEXTS


class Strangers:
    """Bounds their bytes, and keeps them to a part of the server's calls. A new call is always let in."""

    def __init__(self) -> None:
        self._intake = Intake(lambda: _BUDGET, _excess, is_guest=True)

    def arrival(self, rpc: Rpc) -> Arrival:
        count_loose(rpc)
        if len(self._intake) >= _MOST_WAITING:
            self._intake.drop_oldest()
        return self._intake.arrival(rpc)

    async def linger(self, rpc: Rpc, response: bytes, seconds: float) -> None:
        """Writes a response, and keeps the call open for a while, unless its place is needed."""
        with suppress(Refusal, TimeoutError), self.arrival(rpc) as arrival:
            arrival.last_until_done()
            await rpc.write(response)
            async with asyncio.timeout(seconds):
                await arrival.pause()


def _excess(size: int) -> Refusal:
    reason = f"calls with no token have {size} bytes on their way, above the limit of {_BUDGET}"
    return Refusal(StatusCode.RESOURCE_EXHAUSTED, reason)
