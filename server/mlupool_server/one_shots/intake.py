"""Where each tenant's one-shot calls wait to be read.

gRPC hands over all tenants' calls in the order of their arrival. A flood that is taken in more slowly than that waits
in its own intake, where it is in nobody's way.
"""

import asyncio
import time
from contextlib import ExitStack

from mlupool_server.rpcs import Rpc, first_request

_READS = 16
# The longest that a call keeps its turn: while its request comes, and then by the request's size.
_ARRIVAL_SECONDS = 0.05
_CALL_SECONDS = 0.002
_BYTE_SECONDS = 10e-9
_CONTENDED_SECONDS = 5


class Intake:
    """Reads only a few requests at once, as the size of one is not known until it has come."""

    def __init__(self) -> None:
        self._reads = asyncio.Semaphore(_READS)
        self._turn = asyncio.Lock()

    async def read(self, rpc: Rpc, turn: ExitStack | None) -> bytes | None:
        """With a `turn`, the next call waits until that is closed, or for about what this one costs the front."""
        async with self._reads:
            if turn is None:
                return await first_request(rpc)
            await self._turn.acquire()
            turn.callback(self._turn.release)
            later = asyncio.get_running_loop().call_later
            turn.callback((arrival := later(_ARRIVAL_SECONDS, turn.close)).cancel)
            request = await first_request(rpc)
            arrival.cancel()
            turn.callback(later(_CALL_SECONDS + _BYTE_SECONDS * len(request or b""), turn.close).cancel)
            return request


class Contention:
    """Tells whether calls have lately come through more than one intake."""

    def __init__(self) -> None:
        self._latest: Intake | None = None
        self._until = 0.0

    def notice(self, intake: Intake) -> bool:
        now = time.monotonic()
        if self._latest not in (None, intake):
            self._until = now + _CONTENDED_SECONDS
        self._latest = intake
        return now < self._until
