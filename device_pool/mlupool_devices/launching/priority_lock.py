"""A lock that is granted by priority."""

import asyncio
import heapq
from itertools import count


class PriorityLock:
    def __init__(self) -> None:
        self.taken = False
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = count()

    async def acquire(self, priority: float) -> None:
        """The lowest number goes first, and of equals the earliest.

        A cancelled waiter does not pass the lock on. That is safe only as a context cancels all its work at once.
        """
        if self.taken:
            granted = asyncio.get_running_loop().create_future()
            heapq.heappush(self._waiting, (priority, next(self._arrivals), granted))
            await granted
        self.taken = True

    def release(self) -> None:
        if not self._waiting:
            self.taken = False
        elif not (granted := heapq.heappop(self._waiting)[2]).cancelled():
            granted.set_result(None)
