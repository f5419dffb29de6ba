"""Limits for the RPCs that belong to no tenant: health checks, and streams that are being refused."""

import asyncio
from contextlib import suppress

from grpc import StatusCode

from mlupool_proto.types.limits import MAX_CONTEXTS, MIB
from mlupool_server.flow_control.intake import InboundRpc, Intake
from mlupool_server.rpcs import Refusal, Rpc, count_unowned

_BUDGET = 8 * MIB
_MOST_WAITING = 2 * MAX_CONTEXTS


class AnonymousRpcs:
    """Bounds their bytes and their number. A new RPC is always let in, if need be in place of the oldest."""

    def __init__(self) -> None:
        self._intake = Intake(lambda: _BUDGET, _excess, is_anonymous=True)

    def track(self, rpc: Rpc) -> InboundRpc:
        count_unowned(rpc)
        if len(self._intake) >= _MOST_WAITING:
            self._intake.drop_oldest()
        return self._intake.track(rpc)

    async def linger(self, rpc: Rpc, response: bytes, seconds: float) -> None:
        """Writes a response, and keeps the RPC open for `seconds`, unless a newer one needs its place."""
        with suppress(Refusal, TimeoutError), self.track(rpc) as inbound:
            inbound.last_until_done()
            await rpc.write(response)
            async with asyncio.timeout(seconds):
                await inbound.pause()


def _excess(size: int) -> Refusal:
    reason = f"calls with no token have {size} bytes on their way, above the limit of {_BUDGET}"
    return Refusal(StatusCode.RESOURCE_EXHAUSTED, reason)
