"""A tenant's one-shot calls start one at a time, and not while a burst of them is arriving."""

import asyncio

import pytest

from mlupool_server.flow_control import one_shot_gate
from mlupool_server.flow_control.one_shot_gate import OneShotGate


class Calls:
    """Calls at a gate, whose pauses end only when the test says."""

    def __init__(self, monkeypatch):
        self.gate, self.tasks, self._pause = OneShotGate(), [], None
        monkeypatch.setattr(one_shot_gate, "_TURN_SECONDS", 1000)
        monkeypatch.setattr(one_shot_gate, "_pause", self._wait)

    async def arrive(self, count, room=100):
        for _ in range(count):
            self.gate.arrive()
            self.tasks.append(asyncio.create_task(self.gate.enter(len(self.tasks), 0, room)))
        return await self.started()

    async def leave(self, call):
        self.tasks[call].cancel()
        await self.started()
        self.gate.leave(call)
        return await self.started()

    async def end_pause(self):
        self._pause.set_result(None)
        return await self.started()

    async def started(self):
        for _ in range(20):
            await asyncio.sleep(0)
        return sum(task.done() and not task.cancelled() for task in self.tasks)

    def _wait(self):
        self._pause = asyncio.get_running_loop().create_future()
        return self._pause


@pytest.fixture
def calls(monkeypatch):
    return Calls(monkeypatch)


def test_a_call_waits_for_the_one_before(calls):
    async def test():
        assert await calls.arrive(2) == 1
        assert await calls.leave(0) == 2

    asyncio.run(test())


def test_no_call_starts_until_a_burst_has_arrived(calls):
    async def test():
        assert await calls.arrive(5) == 0
        await calls.arrive(5)
        assert await calls.end_pause() == 0
        assert await calls.end_pause() == 1
        assert await calls.leave(0) == 2

    asyncio.run(test())


def test_a_steady_load_is_paused_ever_less_often(calls):
    async def test():
        await calls.arrive(5)
        paused = []
        for call in range(60):
            if await calls.started() == call:
                paused.append(call)
                await calls.end_pause()
            await calls.arrive(1)
            await calls.leave(call)
        assert paused == [0, 8, 24, 56]

    asyncio.run(test())


def test_a_burst_is_not_held_until_its_tenant_would_be_refused(calls):
    assert asyncio.run(calls.arrive(5, room=5)) == 1


def test_a_call_that_is_cancelled_during_a_pause_blocks_no_other(calls):
    async def test():
        await calls.arrive(5)
        assert await calls.leave(0) == 1

    asyncio.run(test())
