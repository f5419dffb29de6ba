"""What one tenant might do to a device, over many commands or contexts. Each must stay within `budgets`.

`python -m tests.faults.costly_programs [NAME ...]` runs them, and prints a verdict on each.
"""

import asyncio
import os
import socket
import struct
import sys
import traceback
from contextlib import ExitStack, suppress
from functools import cache

import numpy as np
import uvloop

from mlupool_devices.ipc import shared_files
from mlupool_devices.settings import Settings
from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.accounts import Quota
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.encoding import frames, wire
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import KIB, MAX_FIELDS, MAX_POSTPONED, MAX_TENSOR_LIST, MIB, STAGING_BYTES
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import CAUSE_OUT_OF_MEMORY, Call, Command
from tests.faults import budgets
from tests.support.device_contexts import DeviceContext, until
from tests.support.raw import A, B, C, abs_launch, deduced, floats, read_array, region

GIB = 1024 * MIB
PAGE = 4 * KIB
PROGRAMS = {}


def program(memory=None, host_memory=None):
    def register(function):
        PROGRAMS[function.__name__] = function, memory, host_memory
        return function

    return register


class Tenant:
    def __init__(self, pool, memory):
        self.device = pool.devices[0]
        self.account = pool.accounts.open(Quota(memory=memory, queued_work=budgets.QUEUED_WORK))
        self.cleanup = ExitStack()

    async def context(self):
        context = DeviceContext(self.device, *await self.device.connect(self.account, 0))
        self.cleanup.callback(context.close)
        return context

    async def is_at_rest(self):
        """Returns when the device has stopped taking in its commands."""
        before = None
        while before != (before := self.account.usage().queued_work):
            await asyncio.sleep(0.2)


def page_by_page(address, size):
    return {"address": address, "size": 1, "rows": size // PAGE, "pitch": PAGE}


@cache
def large_dispatch():
    """A call whose kernel writes little of a large output, and its inputs."""
    example = Example(catalog.find("moe_dispatch_forward"), {"capacity": 50_000})
    return example.checked(), example.arrays(np.random.default_rng(0))


@cache
def long_concat():
    inputs = {f"srcs[{index}]": (dtypes.FLOAT, (1,) * 7) for index in range(MAX_TENSOR_LIST)}
    return array_form(catalog.find("megdnn.concat")).deduce(inputs, {"axis": 0}, MLU590).encode_launch()


@program()
async def two_million_empty_operands(tenant):
    context = await tenant.context()
    call = wire.field(Command.CALL_FIELD_NUMBER, wire.field(Call.OPERANDS_FIELD_NUMBER, b"") * 2_000_000)
    context.send({"prepare": {"id": 0, "launch": abs_launch(A, A)}})
    context.channel.send(wire.entry(call + wire.command(ticket=1)))
    assert f"more than {MAX_FIELDS} fields" in (await context.result(1)).error.reason
    await context.do(mark={})


@program()
async def a_byte_from_each_page_of_5_gib(tenant):
    context = await tenant.context()
    await context.do(allocate={"address": A, "size": 5 * GIB})
    await context.do(write={**region(A + 4 * GIB, 1), "data": b"x"})
    (data,) = (await context.do(read={"region": page_by_page(A, 5 * GIB)})).data
    assert data == bytes(4 * GIB // PAGE) + b"x" + bytes(GIB // PAGE - 1)


@program()
async def a_byte_to_each_page_and_a_copy_of_them(tenant):
    context, size = await tenant.context(), 256 * MIB
    data = np.random.default_rng(0).bytes(size // PAGE)
    context.send(*({"allocate": {"address": address, "size": size}} for address in (A, B)))
    context.send({"write": {"region": page_by_page(A, size), "data": data}, "at_once": True, "ticket": 1})
    context.send({"copy": {"destination": page_by_page(B, size), "source": page_by_page(A, size)}})
    assert (await context.do(read={"region": page_by_page(B, size)})).data == [data]


@program()
async def watching_an_element_in_each_page(tenant):
    context, size = await tenant.context(), 384 * MIB
    desc = {**floats(size // PAGE), "strides": [PAGE // 4]}
    await context.do(allocate={"address": A, "size": size})
    await context.do(prepare={"id": 1, "launch": {"abs": {"x_desc": desc, "x": A, "y_desc": desc, "y": A}}})
    await context.do(watch={"relaunch": struct.pack("<4Q", 1, 0, A, A)})


@program()
async def a_call_that_must_clear_a_large_output(tenant):
    context, (call, arrays) = await tenant.context(), large_dispatch()
    assert call.outputs["dispatch"].partial and call.specs["dispatch"].bytes > 256 * MIB
    await context.do(prepare={"id": 1, "launch": call.to_launch()})
    operands = [
        {"data": arrays[name].tobytes()} if name in arrays else {"address": A + (index << 32)}
        for index, name in enumerate(call.specs)
    ]
    await context.do(call={"id": 1, "operands": operands})


@program(host_memory=1536 * MIB)
async def allocating_again_on_a_full_host(tenant):
    context, allocate = await tenant.context(), {"allocate": {"address": A, "size": 1536 * MIB}}
    context.send(allocate, {"fill": {**allocate["allocate"], "value": 1}}, {"free": A})
    await context.do(**allocate)


@program(memory=4 * MIB)
async def empty_allocations(tenant):
    for _ in range(2):
        context = await tenant.context()
        context.send(*({"allocate": {"address": A + 64 * index}} for index in range(600)))
        result = await context.ask(allocate={"address": B})
    assert result.error.cause == CAUSE_OUT_OF_MEMORY


@program()
async def long_prepared_launches(tenant):
    launch = long_concat()
    for _ in range(4):
        context = await tenant.context()
        for id in range(120):
            context.channel.send(wire.entry(wire.prepare(id, launch)))
            await context.do(mark={})


@program()
async def padded_prepared_launches(tenant):
    launch = Launch(**abs_launch(A, A)).SerializeToString() + wire.field(999, bytes(MIB))
    for _ in range(4):
        context = await tenant.context()
        for id in range(10):
            context.channel.send(wire.entry(wire.prepare(id, launch)))
        await context.do(mark={})
    assert "`queued_work`" in (await context.ask(call={"id": 9})).error.reason


@program()
async def poisoned_results(tenant):
    context = await tenant.context()
    for first in range(0, 300_000, 5000):
        context.send(
            {"call": {"id": 1, "operands": [{"address": A + 64 * (first + one)} for one in range(5000)]}}
        )
        await context.do(mark={})
    for address in (A, A + 64 * 299_999):
        assert "launch 1 is not prepared" in (await context.ask(read=region(address, 1))).error.reason
        await context.do(free=address)


@program()
async def floods_behind_holds(tenant):
    contexts = [await tenant.context() for _ in range(5)]
    batch = wire.entry(wire.command(write={**region(A, 100 * KIB), "data": bytes(100 * KIB)})) * 10

    async def flood(context):
        await context.do(allocate={"address": A, "size": MIB})
        await context.do(hold={})
        for _ in range(40):
            context.channel.send(batch)
            await context.channel.writable.wait()
            await asyncio.sleep(0)
        await tenant.is_at_rest()
        context.send({"release": (1 << 32) + 1})
        await context.do(mark={})

    await asyncio.gather(*map(flood, contexts))


@program()
async def commands_that_all_wake_together(tenant):
    context = await tenant.context()
    await context.do(hold={})
    context.send({"mark": {}, "ticket": 1}, *[{"wait_for": 1, "at_once": True}] * 11_000)
    await tenant.is_at_rest()


@program()
async def half_sent_batches(tenant):
    half = frames.frame(bytes(4 * MIB))[:-1]

    async def send():
        ours, theirs = socket.socketpair()
        tenant.cleanup.enter_context(ours).setblocking(False)
        key = tenant.device.adopt(tenant.account, 0, theirs, shared_files.create("staging", STAGING_BYTES))
        tenant.cleanup.callback(tenant.device.evict, key)
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.get_running_loop().sock_sendall(ours, half), 1)

    await asyncio.gather(*(send() for _ in range(60)))
    assert tenant.account.usage().queued_work >= budgets.QUEUED_WORK


@program()
async def kernels_that_end_while_the_device_polls(tenant):
    """They never wait for the event loop, so only the end of each slice lets others in."""
    context = await tenant.context()
    await context.do(allocate={"address": A, "size": 4 * MIB})
    await context.do(prepare={"id": 1, "launch": abs_launch(A, A, MIB // 4)})
    launch = {"relaunch": struct.pack("<4Q", 1, 0, A, A + MIB)}
    await context.do(**launch)
    context.send({"hold": {}, "ticket": 1}, *[launch] * 2500, {"release": 1})
    await context.do(mark={})
    context.send(*[launch] * 3500)
    await context.do(mark={})


@program()
async def forgetting_a_launch_that_fills_the_caches(tenant):
    tenant.account.quota = Quota()
    context = await tenant.context()
    await context.do(allocate={"address": A, "size": 4 * MIB})
    await context.do(prepare={"id": 1, "launch": abs_launch(A, A)})
    for start in range(A, A + 3 * MIB, 64 * KIB):
        pointers = range(start, start + 64 * KIB, 64)
        context.send(*({"relaunch": struct.pack("<4Q", 1, 0, x, x)} for x in [*pointers] * 2))
        await context.do(mark={})
    assert tenant.account.rows.total(ledger.CACHED) > 64 * MIB
    await context.do(forget=1)
    await context.do(free=A)
    assert tenant.account.rows.total(ledger.CACHED) < 33 * MIB


@program()
async def unread_responses(tenant):
    context = await tenant.context()
    await context.do(allocate={"address": C, "size": 2 * MIB})
    context.send(*({"read": region(C, 2 * MIB), "ticket": ticket} for ticket in range(1, 21)))
    await until(lambda: tenant.account.usage().queued_work > MIB)
    await context.result(20)
    await until(lambda: not tenant.account.usage().queued_work)


async def postpone(context, commands):
    """Sets the calls among the commands aside. They wait behind a hold, in batches of less than a MiB."""
    await context.do(allocate={"address": A, "size": 16})
    await context.do(**deduced("abs", [B], x=(A, dtypes.FLOAT, [4])))
    hold = await context.do(hold={})
    for start in range(0, len(commands), 16):
        context.send(*commands[start : start + 16])
        await asyncio.sleep(0)
    context.send({"postpone": {}}, {"release": hold.ticket})
    await context.do(mark={})


@program()
async def a_long_postponed_chain_at_two_addresses(tenant):
    """Each link frees its input, and the next takes that address. One such chain is read, and one dropped."""
    pair = [deduced("abs", [C], x=B), {"free": B}, deduced("abs", [B], x=C), {"free": C}]
    tenant.account.quota = Quota()
    for is_read in True, False:
        context, launches = await tenant.context(), tenant.account.rows.total(ledger.LAUNCHES)
        await postpone(context, pair * (MAX_POSTPONED // 2))
        await context.do(**read_array(B) if is_read else {"free": B})
        assert tenant.account.rows.total(ledger.LAUNCHES) - launches == 1 + MAX_POSTPONED * is_read
        assert not tenant.account.rows.total(ledger.RECORDS)


@program()
async def postponed_calls_that_share_many_inputs(tenant):
    context, inputs = await tenant.context(), range(A + PAGE, A + PAGE * (1 + MAX_TENSOR_LIST), PAGE)
    context.send(*({"allocate": {"address": one, "size": 4}} for one in inputs))
    sources = {f"srcs[{index}]": (one, dtypes.FLOAT, [1]) for index, one in enumerate(inputs)}
    await postpone(context, [deduced("megdnn.concat", [C + PAGE * one], **sources) for one in range(20)])
    assert tenant.account.rows.total(ledger.RECORDS)
    context.send(*({"free": one} for one in inputs))
    assert (await context.do(**read_array(C))).dims == [MAX_TENSOR_LIST]


@program()
async def more_postponed_calls_than_a_tenant_has_room_for(tenant):
    """Those that find no room run at once."""
    context, outputs = await tenant.context(), range(C, C + PAGE * 2 * MAX_POSTPONED, PAGE)
    await postpone(context, [deduced("abs", [one], x=B) for one in outputs])
    context.send({"free": B})
    for one in outputs[0], outputs[-1]:
        assert (await context.do(**read_array(one))).dims == [4]


@program()
async def ever_new_deductions(tenant):
    context = await tenant.context()
    await context.do(allocate={"address": A, "size": MIB})
    for start in range(0, 10_000, 100):
        calls = (deduced("abs", [B], x=(A, dtypes.FLOAT, [size, 0])) for size in range(start, start + 100))
        context.send(*(command for call in calls for command in (call, {"free": B})))
        await context.do(mark={})


async def _run(names):
    pools = {}
    large_dispatch(), long_concat()  # Making them is no part of the cost.
    for name in names:
        function, memory, host_memory = PROGRAMS[name]
        if host_memory not in pools:
            pools[host_memory] = budgets.pool_in_this_process(Settings(MLU590, 1, 60, host_memory))
        tenant = Tenant(pool := pools[host_memory], memory)
        try:
            async with budgets.within_budget(pool) as cost:
                with tenant.cleanup:
                    await asyncio.wait_for(function(tenant), 300)
                await budgets.settled(pool, tenant.account)
            print(f"{name}: passed, with {cost}", flush=True)
        except Exception:
            print(f"{name}: failed, with {traceback.format_exc()}", flush=True)
    os._exit(0)  # As a device does.


if __name__ == "__main__":
    with budgets.device_process():
        uvloop.run(_run(sys.argv[1:] or PROGRAMS))
