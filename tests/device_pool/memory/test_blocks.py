"""How long a context keeps its freed blocks, on a made-up host and clock."""

from types import SimpleNamespace

import pytest

from mlupool_devices.memory import blocks as module
from mlupool_devices.memory import host_memory
from mlupool_devices.memory.arena import NoArena
from mlupool_devices.memory.headroom import Bound, Headroom
from mlupool_devices.sharing.accounts import Accounts, Quota
from mlupool_devices.sharing.ledger import MEMORY, SPARE
from mlupool_devices.sharing.tenants import Tenants
from mlupool_proto.types.limits import MIB


class Context:
    def __init__(self, monkeypatch):
        self.now, self.timers, self.free = 0.0, [], 16384 * MIB
        monkeypatch.setattr(Headroom, "bounds", lambda _: [Bound(1 << 40, self.free)])
        monkeypatch.setattr(module, "asyncio", SimpleNamespace(get_running_loop=lambda: self))
        for patched in module, host_memory:
            monkeypatch.setattr(patched, "monotonic", lambda: self.now)
        accounts = Accounts(2)
        rows = accounts.open(Quota()).rows
        self.tenant = Tenants(accounts.ledger, 0).find(rows.slot, rows.serial)
        accounts.ledger.host_rows()[0][MEMORY] = 64 * MIB
        arena = NoArena(1 << 40, host_memory.HostMemory(accounts.ledger.host_rows(), 0, None))
        self.other_device = host_memory.HostMemory(accounts.ledger.host_rows(), 1, None)
        self.blocks = module.Blocks(arena, SimpleNamespace(tenant=self.tenant, memory=0))

    def call_later(self, _, callback):
        self.timers.append(callback)
        return SimpleNamespace(cancel=self.timers.clear)

    def use(self, *mebibytes):
        for size in mebibytes:
            self.blocks.give_back(self.blocks.take(size * MIB))

    def spare_after(self, seconds):
        for _ in range(2 * seconds):
            self.now += 0.5
            if self.timers:
                self.timers.pop()()
        return self.tenant.row[SPARE] // MIB


@pytest.fixture
def context(monkeypatch):
    return Context(monkeypatch)


def test_blocks_outlast_a_pause_only_once_the_context_has_come_back_for_them(context):
    context.use(32)
    assert context.spare_after(1) == 0
    context.use(32)
    assert context.spare_after(50) == 32
    assert context.spare_after(20) == 0
    assert context.spare_after(60) == 0
    context.use(32)
    assert context.spare_after(1) == 0


def test_a_loop_over_several_sizes_keeps_them_all(context):
    context.use(512, 128, 32)
    assert context.spare_after(0) == 128 + 32
    context.use(512, 128, 32, 8)
    assert context.spare_after(5) == 512 + 128 + 32 + 8


def test_a_loop_gives_its_blocks_up_when_the_host_fills(context):
    for _ in range(2):
        context.spare_after(2)
        context.use(32)
    assert context.spare_after(2) == 32
    context.free = 600 * MIB
    assert context.spare_after(1) == 0


def test_a_paused_loop_gives_its_blocks_up_when_another_device_is_refused(context):
    for _ in range(2):
        context.spare_after(2)
        context.use(32)
    assert context.spare_after(2) == 32
    assert not context.other_device.reserve(context.free)
    assert context.spare_after(1) == 0
