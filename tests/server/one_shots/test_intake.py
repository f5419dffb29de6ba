"""How many of a tenant's one-shot calls the front takes in at once."""

import asyncio
from contextlib import ExitStack

from mlupool_server.one_shots import intake as module
from mlupool_server.one_shots.intake import Contention, Intake


class Call:
    def __init__(self, intake, turn=None):
        self.request, self.is_being_read = asyncio.Future(), False
        self.task = asyncio.create_task(intake.read(self, turn))

    async def read(self):
        self.is_being_read = True
        return await self.request


async def being_read(calls):
    for _ in range(10):
        await asyncio.sleep(0)
    return sum(call.is_being_read for call in calls)


def test_only_so_many_requests_are_on_their_way_in():
    async def run():
        intake = Intake()
        calls = [Call(intake) for _ in range(40)]
        assert await being_read(calls) == 16
        calls[0].request.set_result(b"")
        calls[1].task.cancel()
        assert await being_read(calls) == 18

    asyncio.run(run())


def test_under_contention_a_call_waits_for_the_one_before(monkeypatch):
    monkeypatch.setattr(module, "_ARRIVAL_SECONDS", 1000)
    monkeypatch.setattr(module, "_CALL_SECONDS", 1000)

    async def run():
        intake, turns = Intake(), [ExitStack() for _ in range(3)]
        calls = [Call(intake, turn) for turn in turns]
        calls[0].request.set_result(b"")
        assert await being_read(calls) == 1
        turns[0].close()
        assert await being_read(calls) == 2

    asyncio.run(run())


def test_contention_takes_two_intakes():
    contention, one, other = Contention(), Intake(), Intake()
    assert [contention.notice(intake) for intake in (one, one, other, other)] == [False, False, True, True]
