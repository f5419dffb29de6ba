"""While tenants contend for the front, each one's one-shot calls take turns.

gRPC hands over all tenants' calls in the order of their arrival. A flood that is taken in more slowly than that waits
in its own line, where it is in nobody's way.
"""

import asyncio
from contextlib import ExitStack

# The longest that a call keeps its turn, by its request's size.
_CALL_SECONDS = 0.002
_BYTE_SECONDS = 10e-9


class Turns:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()

    async def take(self, turn: ExitStack, size: int) -> None:
        """The next call waits until `turn` is closed, or for about what a request of this size costs the front."""
        await self._lock.acquire()
        turn.callback(self._lock.release)
        later = asyncio.get_running_loop().call_later
        turn.callback(later(_CALL_SECONDS + _BYTE_SECONDS * size, turn.close).cancel)
