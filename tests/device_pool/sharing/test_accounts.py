"""What the pool's owner is told of each tenant and device, through contexts that end and devices that die."""

import asyncio

import psutil
import pytest

from mlupool_devices.sharing.accounts import Quota, Usage
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.types.limits import KIB, MAX_TENANTS, MIB
from mlupool_proto.v1.pool_pb2 import AttachResponse
from tests.support.device_contexts import DeviceContext, until
from tests.support.raw import A, B, abs_launch
from tests.support.raw_kernels import sampling


def holdings(account):
    usage = account.usage()
    return usage.memory, usage.queues, usage.handles, usage.queued_work


async def hold_something(context):
    await context.do(allocate={"address": A, "size": MIB})
    await context.do(create_queue={}, queue=3)
    await context.do(create_handle={})
    await context.do(launch=abs_launch(A, A))
    await context.do(hold={}, queue=3)


def test_usage_adds_up_over_devices_and_ends_with_the_contexts(run, pool):
    async def test():
        account = pool.accounts.open(Quota())
        contexts = [await DeviceContext.on(device, account) for device in pool.devices]
        for context in contexts:
            await hold_something(context)
        await contexts[0].ask(launch=abs_launch(B, B))
        assert holdings(account)[:3] == (2 * MIB, 2, 2)
        assert account.usage().queued_work > 0
        for context in contexts:
            context.close()
        await until(lambda: holdings(account) == (0, 0, 0, 0))
        usage = account.usage()
        assert (usage.launches, usage.faults) == (2, 1)
        assert usage.device_seconds > 0

    run(test())


def test_a_context_knows_the_device_by_the_ordinal_that_it_was_given(run, pool):
    async def test():
        context = await DeviceContext.on(pool.devices[1], pool.accounts.open(Quota()), ordinal=7)
        context.send({"mark": {}, "ticket": 1})
        assert AttachResponse.FromString(await context.channel.receive()).device == 7
        context.close()

    run(test())


def test_a_quota_binds_exactly_when_two_devices_allocate_at_once(run, pool):
    async def test():
        account, tickets = pool.accounts.open(Quota(memory=3001 * 4 * KIB)), range(1, 3001)
        contexts = [await DeviceContext.on(device, account) for device in pool.devices]
        for context in contexts:
            await context.do(mark={})
        for context in contexts:
            context.send(
                *({"allocate": {"address": A + (one << 20), "size": 1}, "ticket": one} for one in tickets)
            )
        results = [await context.result(ticket) for context in contexts for ticket in tickets]
        assert sum(not result.HasField("error") for result in results) == 3001
        for context in contexts:
            context.close()

    run(test())


def test_a_killed_device_keeps_nothing_charged_and_no_count_goes_back(run, pool):
    async def test():
        device, account = pool.devices[1], pool.accounts.open(Quota(memory=MIB, queues=1, handles=1))
        await hold_something(await DeviceContext.on(device, account))
        before = await device.refresh()
        psutil.Process(device._process.pid).kill()
        await until(lambda: device.report.restarts > before.restarts)
        assert holdings(account) == (0, 0, 0, 0)
        assert not (await device.refresh()).contexts

        await hold_something(context := await DeviceContext.on(device, account))
        await until(lambda: device.report.up)
        after = await device.refresh()
        assert (after.launches, account.usage().launches) == (before.launches + 1, 2)
        assert after.busy_seconds > before.busy_seconds
        context.close()

    run(test())


def test_a_slot_is_reused_while_its_last_context_lives_on(run, pool):
    async def test():
        device, old = pool.devices[0], pool.accounts.open(Quota())
        await hold_something(lingering := await DeviceContext.on(device, old))
        others = []
        with pytest.raises(Unavailable, match=f"{MAX_TENANTS} tenants"):
            others.extend(pool.accounts.open(Quota()) for _ in range(MAX_TENANTS))
        old.close()
        new = pool.accounts.open(Quota(memory=MIB))
        assert new.usage() == Usage(0, 0, 0, 0, 0, 0, 0)
        await hold_something(context := await DeviceContext.on(device, new))
        lingering.close()
        while lingering.key in (await device.refresh()).contexts:
            pass
        assert holdings(new)[:3] == (MIB, 1, 1)
        context.close()
        for account in others:
            account.close()

    run(test())


@pytest.mark.wall_clock
def test_a_running_kernel_is_work_and_a_held_queue_is_not(run, pool):
    async def test():
        device, account = pool.devices[0], pool.accounts.open(Quota())
        working, holding = await DeviceContext.on(device, account), await DeviceContext.on(device, account)
        await hold_something(holding)
        holding.send({"join": {}}, {"mark": {}})
        await working.do(allocate=sampling(A, 0)[0])
        working.send({"launch": sampling(A, 1 << 20)[1]})
        await until(lambda: device.report.utilization > 0.9)
        contexts = (await device.refresh()).contexts
        assert contexts[working.key].idle_seconds == 0
        assert contexts[working.key].busy_seconds > 0.8
        assert contexts[holding.key].idle_seconds > 0.8
        assert (contexts[holding.key].memory, contexts[holding.key].launches) == (MIB, 1)
        working.close(), holding.close()
        await until(lambda: holdings(account) == (0, 0, 0, 0))

    run(test())


def test_work_past_the_tenants_limit_is_not_read_until_there_is_room(run, pool):
    async def test():
        device, account = pool.devices[0], pool.accounts.open(Quota(queued_work=MIB))
        contexts = [await DeviceContext.on(device, account) for _ in range(3)]
        for context in contexts:
            await context.do(allocate=sampling(A, 0)[0])
        for context in contexts[:2]:
            context.send({"launch": sampling(A, 1 << 20)[1]}, *[{"mark": {}}] * 10_000)
            context.send({"inspect": {}, "at_once": True, "ticket": 1})
        await until(lambda: account.usage().queued_work > MIB)
        answered = asyncio.gather(*(context.result(1) for context in contexts[:2]))
        for _ in range(200):  # A context with nothing queued is still served.
            await contexts[2].do(mark={})
        assert account.usage().queued_work < MIB + 64 * KIB
        account.quota = Quota()
        await answered
        assert account.usage().queued_work > 8 * MIB
        for context in contexts:
            context.close()
        await until(lambda: holdings(account) == (0, 0, 0, 0))

    run(test())
