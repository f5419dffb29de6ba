"""A tenant's long steps on the front's thread are followed by pauses, in which others' calls get through."""

import asyncio
import time

import pytest

from mlupool_server.receiving.pace import Pace


@pytest.fixture(autouse=True)
def _no_earlier_tenants(monkeypatch):
    monkeypatch.setattr(Pace, "_latest", None)
    monkeypatch.setattr(Pace, "_contended_until", 0.0)


def test_contention_takes_two_tenants():
    one, other = Pace(), Pace()
    assert [pace.is_contended() for pace in (one, one, other, other)] == [False, False, True, True]


def test_a_long_step_holds_back_its_own_tenants_next_and_no_other():
    order = []

    async def step(pace, name, seconds):
        async with pace:
            order.append(name)
            end = time.thread_time() + seconds
            while time.thread_time() < end:
                pass

    async def run():
        heavy, light = Pace(), Pace()
        light.is_contended()
        await asyncio.gather(step(heavy, "first", 0.05), step(heavy, "second", 0), step(light, "other", 0))

    asyncio.run(run())
    assert order == ["first", "other", "second"]
