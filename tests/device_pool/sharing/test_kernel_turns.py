"""Who gets a device's kernel time, on a clock that moves only when every tenant waits."""

import asyncio
from types import SimpleNamespace

import pytest

from mlupool_devices.sharing.kernel_turns import KernelTurns
from tests.support.virtual_time import clock_of, virtual_loop

SECONDS = 5
HEAVY_SHARE = 10 / 11


class Launching:
    """A tenant and its runner in one. It launches batches of kernels for ever, and thinks between batches."""

    def __init__(self, weight, kernel, batch=1, thinks=0, restart=0):
        self.weight, self.kernel, self.batch, self.thinks, self.restart = (
            weight,
            kernel,
            batch,
            thinks,
            restart,
        )
        self.tenant = self
        self.had = self.longest_launch = self.pauses = 0
        self._timer = self._left = None

    async def launch_for_ever(self, turns, slot):
        self.rows, self._loop = SimpleNamespace(slot=slot), asyncio.get_running_loop()
        self._paused = False
        while True:
            await asyncio.sleep(self.thinks)
            for _ in range(self.batch):
                start = self._loop.time()
                turns.queue.debit(self, self.restart)
                try:
                    await turns.acquire(self)
                    self._ended, self._left = asyncio.Event(), self.kernel
                    self._go()
                    await self._ended.wait()
                finally:
                    self._halt()
                    self._left = None
                    turns.release(self)
                self.longest_launch = max(self.longest_launch, self._loop.time() - start)

    def pause(self):
        self._paused = True
        self.pauses += 1
        self._halt()

    def resume(self):
        if self._paused:
            self._paused = False
            self._go()

    def _go(self):
        if self._left is not None and not self._paused:
            self._since, self._timer = self._loop.time(), self._loop.call_later(self._left, self._ended.set)

    def _halt(self):
        if self._timer:
            self._timer.cancel()
            self._timer, seconds = None, self._loop.time() - self._since
            self._left -= seconds
            self.had += seconds / SECONDS


@pytest.fixture
def share():
    """Runs tenants side by side. Each then has the part of the time that it `had`."""
    loop = virtual_loop()

    async def run(tenants):
        turns = KernelTurns(clock_of(loop))
        tasks = [loop.create_task(one.launch_for_ever(turns, slot)) for slot, one in enumerate(tenants)]
        ended, _ = await asyncio.wait(tasks, timeout=SECONDS)
        assert not [task.result() for task in ended]
        for task in tasks:
            task.cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        assert all(isinstance(outcome, asyncio.CancelledError) for outcome in outcomes)
        assert not turns.queue.waiting
        assert sum(one.had for one in tenants) <= 1.001

    yield lambda *tenants: loop.run_until_complete(run(tenants))
    loop.close()


@pytest.mark.parametrize("long", [0.2, 1000])
@pytest.mark.parametrize(
    ("kernel", "batch", "thinks"),
    [(0.001, 200, 0.002), (0.001, 10, 0.005), (0.001, 1, 0.0003), (0.0002, 1, 0.003), (0.3, 1, 0.05)],
)
def test_a_heavy_tenant_keeps_its_share_of_its_solo_rate_beside_long_kernels(
    share, long, kernel, batch, thinks
):
    heavy, light = Launching(10, kernel, batch, thinks), Launching(1, long)
    share(light, heavy)
    solo = kernel * batch / (kernel * batch + thinks)
    assert heavy.had / solo > HEAVY_SHARE - 0.01
    assert heavy.longest_launch < kernel / HEAVY_SHARE + 0.01
    assert light.had > 0.9 * heavy.had / 10


def test_long_kernels_share_by_weight_with_few_switches(share):
    share(*(tenants := [Launching(weight, 1000) for weight in (1, 2, 4)]))
    assert [7 * one.had for one in tenants] == pytest.approx([1, 2, 4], rel=0.03)
    assert sum(one.pauses for one in tenants) < 100 * SECONDS


def test_the_lightest_tenant_goes_at_once_while_it_uses_less_than_its_share(share):
    share(Launching(10, 1000), light := Launching(1, 0.001, thinks=0.05))
    assert light.longest_launch < 0.002


def test_long_gaps_are_left_to_others(share):
    share(heavy := Launching(10, 0.001, thinks=0.004), light := Launching(1, 0.2))
    assert heavy.had + light.had > 0.99


def test_short_gaps_cause_no_switch_and_their_tenant_pays_for_them(share):
    share(gappy := Launching(1, 0.00005, thinks=0.0009), steady := Launching(1, 0.2))
    assert steady.had > 0.47
    assert steady.pauses < gappy.had * SECONDS / gappy.kernel / 5


def test_restarts_come_out_of_the_share_of_their_tenant(share):
    share(restarting := Launching(1, 0.01, restart=0.03), steady := Launching(1, 0.001))
    assert steady.had / restarting.had == pytest.approx(4, rel=0.05)
