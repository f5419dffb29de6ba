"""Makes a tenant's flood of one-shot calls wait in the front, where it is in no other tenant's way.

gRPC hands over all tenants' new RPCs through one queue, in order of arrival, and only one in every few iterations of
the loop. The more work those iterations do for a flood, the longer another tenant's call waits behind the rest of it.
"""

import asyncio

_TURN_SECONDS, _TURN_SECONDS_PER_BYTE = 0.002, 10e-9
_PAUSE_SECONDS = 0.001
# A burst goes on while this many calls arrive during a pause, which is more than the front could have served.
_BURST_CALLS = 3
# The arrivals between two pauses: at first, and after many pauses that found no burst.
_FIRST_INTERVAL, _LONGEST_INTERVAL = 4, 64


class OneShotGate:
    """Lets a tenant's calls start one at a time, and none while a burst of them is still coming out of gRPC's queue.

    That queue cannot be seen. So after every few calls that overlap, the gate pauses and counts those that then arrive.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._turn: tuple[object, asyncio.TimerHandle] | None = None
        self._calls = self._arrivals = 0
        """Those between `arrive` and `leave`; and those since the latest pause that found another there."""
        self._interval = _FIRST_INTERVAL

    def arrive(self) -> None:
        self._arrivals += self._calls > 0
        self._calls += 1

    async def enter(self, call: object, size: int, room: int) -> None:
        """Waits for a call's turn, which lasts until it leaves, or for about what `size` bytes cost the front.

        With `room` calls at the gate it does not pause, as more would be refused.
        """
        await self._lock.acquire()
        try:
            if self._arrivals >= self._interval:
                await self._let_burst_arrive(room)
        except BaseException:
            self._lock.release()
            raise
        seconds = _TURN_SECONDS + _TURN_SECONDS_PER_BYTE * size
        self._turn = call, asyncio.get_running_loop().call_later(seconds, self._end_turn)

    def leave(self, call: object) -> None:
        self._calls -= 1
        if not self._calls:
            self._interval = _FIRST_INTERVAL
        if self._turn and self._turn[0] is call:
            self._end_turn()

    async def _let_burst_arrive(self, room: int) -> None:
        while self._calls < room:
            self._arrivals = 0
            await _pause()
            if self._arrivals < _BURST_CALLS:
                break
            self._interval = 1  # A burst that then seems to end may only have stalled.
        self._arrivals, self._interval = 0, min(2 * self._interval, _LONGEST_INTERVAL)

    def _end_turn(self) -> None:
        assert self._turn
        self._turn[1].cancel()
        self._turn = None
        self._lock.release()


async def _pause() -> None:
    await asyncio.sleep(_PAUSE_SECONDS)
