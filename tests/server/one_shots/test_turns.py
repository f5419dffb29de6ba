"""While tenants contend for the front, each one's one-shot calls take turns."""

import asyncio
from contextlib import ExitStack

from mlupool_server.one_shots import turns as module
from mlupool_server.one_shots.turns import Turns


async def done(tasks):
    for _ in range(10):
        await asyncio.sleep(0)
    return sum(task.done() for task in tasks)


def test_a_call_waits_for_the_one_before(monkeypatch):
    monkeypatch.setattr(module, "_CALL_SECONDS", 1000)

    async def run():
        turns, stacks = Turns(), [ExitStack() for _ in range(3)]
        calls = [asyncio.create_task(turns.take(stack, 0)) for stack in stacks]
        assert await done(calls) == 1
        stacks[0].close()
        assert await done(calls) == 2

    asyncio.run(run())
