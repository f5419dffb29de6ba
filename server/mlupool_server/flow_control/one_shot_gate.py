"""Makes a tenant's flood of one-shot calls wait in the front, where it is in no other tenant's way.

gRPC hands over all tenants' new RPCs through one queue, in order of arrival, and only one in every few iterations of
the loop. The more work those iterations do for a flood, the longer another tenant's call waits behind the rest of it.
"""

import asyncio

_TURN_SECONDS, _TURN_SECONDS_PER_BYTE = 0.002, 10e-9
_PAUSE_SECONDS = 0.001
# A burst goes on while this many calls arrive during a pause, which is more than the front could have served.
_BURST_CALLS = 3
# With these iterations of the loop, a turn takes more of them than an arrival does. So a burst shows at the gate.
_YIELDS = 4


class OneShotGate:
    """Lets a tenant's calls start one at a time, and none while a burst of them is still coming out of gRPC's queue.

    That queue cannot be seen. So the gate pauses when it has more calls than before, and counts those that then arrive.
    """

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._turn: tuple[object, asyncio.TimerHandle] | None = None
        self._calls = self._most_calls = self._arrivals = 0
        """Those between `arrive` and `leave`; the most since there were none; and all that have ever arrived."""
        self._may_be_burst = self._was_burst = False

    def arrive(self) -> None:
        self._calls += 1
        self._arrivals += 1
        if self._calls > max(self._most_calls, _BURST_CALLS - 1) or self._was_burst:
            self._most_calls, self._may_be_burst = max(self._most_calls, self._calls), True

    async def enter(self, call: object, size: int, room: int) -> None:
        """Waits for a call's turn, which lasts until it leaves, or for about what `size` bytes cost the front.

        With `room` calls at the gate it does not pause, as more would be refused.
        """
        await self._lock.acquire()
        try:
            for _ in range(_YIELDS if self._calls > 1 else 0):
                await asyncio.sleep(0)
            if self._may_be_burst:
                await self._let_burst_arrive(room)
        except BaseException:
            self._lock.release()
            raise
        seconds = _TURN_SECONDS + _TURN_SECONDS_PER_BYTE * size
        self._turn = call, asyncio.get_running_loop().call_later(seconds, self._end_turn)

    def leave(self, call: object) -> None:
        self._calls -= 1
        if not self._calls:
            self._most_calls, self._may_be_burst, self._was_burst = 0, False, False
        if self._turn and self._turn[0] is call:
            self._end_turn()

    async def _let_burst_arrive(self, room: int) -> None:
        """A burst that seems to have ended may only have stalled, so the next arrival starts another pause."""
        self._was_burst = False
        while self._calls < room:
            before = self._arrivals
            await _pause()
            if self._arrivals - before < _BURST_CALLS:
                break
            self._was_burst = True
        self._may_be_burst = False

    def _end_turn(self) -> None:
        assert self._turn
        self._turn[1].cancel()
        self._turn = None
        self._lock.release()


async def _pause() -> None:
    await asyncio.sleep(_PAUSE_SECONDS)
