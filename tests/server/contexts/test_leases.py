"""A live client keeps its context, however long it is idle or stopped. One whose host has vanished does not."""

import asyncio
import subprocess
import time
from contextlib import ExitStack, contextmanager
from unittest.mock import Mock

import psutil
import pytest

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_devices.sharing.accounts import Accounts, Quota
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import Open
from mlupool_server.configuration import config
from mlupool_server.contexts.context import Contexts
from mlupool_server.contexts.placement import Placement
from mlupool_server.network.liveness import Liveness
from mlupool_server.tenancy.callers import Caller
from mlupool_server.tenancy.tenants import Tenant
from tests.support import programs, raw
from tests.support.hosts import in_own_network
from tests.support.outside import program
from tests.support.servers import CARRIERS, STREAM_CARRIERS, Server, eventually, frozen
from tests.support.tenants import Configured

HOLDER = """
    pool = mlupool.connect({})
    kept = pool.to_device([7])
    print(kept.numpy()[0])
    input()
    try:
        print(kept.numpy()[0])
    except mlupool.Unavailable as error:
        print(error)
"""
# A client that stops itself with more responses on their way than its socket can take in.
DOWNLOADER = f"""
    import grpc
    from tests.support import raw
    window = ("grpc.http2.lookahead_bytes", {64 * MIB})
    channel = grpc.insecure_channel(os.environ["MLUPOOL_ADDRESS"], [("grpc.enable_http_proxy", 0), window])
    context = raw.Context(channel)
    context.do(allocate={{"address": raw.A, "size": {2 * MIB}}})
    with mlupool.inject("latency", seconds=1, nth=1):
        context.send({{"launch": raw.abs_launch(raw.A, raw.A)}})
        context.send(*({{"read": raw.region(raw.A, {2 * MIB}), "ticket": 1 + n}} for n in range(30)))
        context.do(create_queue={{}}, queue=3)
    print(7)
    input()
    print(len(context.result(30).data[0]) and 7)
    os._exit(0)
"""


@contextmanager
def stopped(server, source, carrier):
    with programs.started(source, **server.environment(carrier)) as client:
        assert programs.next_line(client) == "7"
        server.await_carrier(carrier)
        with frozen(psutil.Process(client.pid)):
            yield client


@contextmanager
def downloading(server):
    """To the server this is a stopped client too: it sends no pings, and leaves its direct socket full."""
    with raw.Context(raw.attach_channel(server, "direct"), ordinal=0) as context:
        context.do(allocate={"address": raw.A, "size": 2 * MIB})
        context.send(*({"read": raw.region(raw.A, 2 * MIB), "ticket": 1 + n} for n in range(30)))
        yield context


def answer(client):
    psutil.Process(client.pid).resume()
    print(file=client.stdin, flush=True)
    return programs.next_line(client)


def status(server):
    return admin.status(Target.from_environment(server.address))


def unsent_bytes(server):
    """The most unsent bytes that any of the server's TCP sockets holds."""
    port = server.address.rpartition(":")[2]
    rows = subprocess.check_output([program("ss"), "-Htn", f"sport = :{port}"], text=True).splitlines()
    return max(int(row.split()[2]) for row in rows)


def idle_context(contexts, hours, **wish):
    caller = Caller(Tenant("a", config.TenantConfig(exclusive_devices=9), Accounts(1).open(Quota())), {})
    return asyncio.ensure_future(_aged(contexts.open(caller, "unix:", Open(**wish), False), hours))


async def _aged(opening, hours):
    context = await opening
    context.active_at -= 3600 * hours
    return context


@pytest.mark.parametrize(
    ("keys", "hours", "ended_alone", "ended_by_a_wait"),
    [({}, 0.9, 0, 0), ({}, 1000, 0, 1), ({"idle_seconds": 0}, 1000, 0, 0), ({"idle_seconds": 60}, 0.1, 3, 3)],
)
def test_an_idle_context_ends_at_an_operators_limit_or_to_make_way(keys, hours, ended_alone, ended_by_a_wait):
    async def scenario():
        contexts = Contexts(Placement([Mock(ordinal=n, report=Mock(utilization=0)) for n in range(3)], 9))
        holders = [await idle_context(contexts, hours, ordinal=n, exclusive=n > 0) for n in range(3)]

        def ended():
            contexts.end_idle(config.load(None, keys).idle_seconds, Liveness())
            return sum(bool(one.end_reason) for one in holders)

        assert ended() == ended_alone
        waiting = idle_context(contexts, 0, exclusive=True, wait_seconds=60)
        await asyncio.sleep(0)
        assert ended() == ended_by_a_wait
        if ended_by_a_wait:
            await waiting
        if ended_by_a_wait == 1:
            assert holders[1].end_reason.endswith(
                "no work for 3600 s, and another waited for its exclusive device"
            )

    asyncio.run(scenario())


@pytest.mark.parametrize(
    ("carrier", "is_held_back", "unread", "is_ended"),
    [
        ("direct", False, 0, True),
        ("direct", True, 0, False),
        ("direct", True, 2, True),
        ("grpc", True, 0, True),
    ],
)
def test_silence_that_the_server_itself_causes_is_not_a_stop(carrier, is_held_back, unread, is_ended):
    async def scenario():
        contexts = Contexts(Placement([Mock(ordinal=0, report=Mock(utilization=0))], 9))
        holder = await idle_context(contexts, 0, exclusive=True)
        waiting = idle_context(contexts, 0, exclusive=True, wait_seconds=60)
        await asyncio.sleep(0)
        holder.carrier, holder.ready = carrier, asyncio.Event() if is_held_back else None
        for _ in range(unread):
            holder.outbox.add(b"unread")
        for _ in range(2):  # The client's pings take a while to show, once the device has room again.
            contexts.end_idle(None, Mock(is_stopped=lambda _: True))
            holder.ready = None
        assert bool(holder.end_reason) == is_ended
        waiting.cancel()

    asyncio.run(scenario())


@pytest.mark.acceptance
def test_a_client_that_is_held_back_for_long_keeps_its_exclusive_device():
    with Server("--no-warm-up") as server, raw.channel_to(server) as channel, ExitStack() as stack:
        holder = stack.enter_context(raw.Context(raw.attach_channel(server, "direct"), exclusive=True))
        holder.do(allocate={"address": raw.A, "size": 2 * MIB})
        holder.send({"create_queue": {}, "queue": 3}, {"hold": {}, "queue": 3, "ticket": 1})
        for _ in range(64):
            holder.send({"write": {**raw.region(raw.A, 2 * MIB), "data": bytes(2 * MIB)}, "queue": 3})
        raw.refusal(lambda: raw.Context(channel, exclusive=True, wait_seconds=45))
        assert not server.events("context_ended")


@pytest.mark.acceptance
@pytest.mark.timeout(300)
@pytest.mark.parametrize("holders_carrier", STREAM_CARRIERS)
def test_a_stopped_client_keeps_its_context_unless_another_waits_for_its_device(tmp_path, holders_carrier):
    with ExitStack() as stack:
        tcp = stack.enter_context(Server("--no-warm-up", "--devices", "3"))
        unix = stack.enter_context(Server("--no-warm-up", listen=f"unix:{tmp_path}/pool"))
        awaited, idle = (
            HOLDER.format("device=1, exclusive=True"),
            mlupool.connect(tcp.address, device=2, exclusive=True),
        )
        in_the_way, kept = (
            stack.enter_context(stopped(tcp, awaited, holders_carrier)),
            stack.enter_context(idle).to_device([7]),
        )
        clients = [
            stack.enter_context(stopped(server, HOLDER.format("device=0"), carrier))
            for server in (tcp, unix)
            for carrier in CARRIERS
        ]
        clients.append(stack.enter_context(stopped(tcp, DOWNLOADER, "grpc")))
        eventually(lambda: unsent_bytes(tcp) > MIB, 90)
        channel = stack.enter_context(raw.channel_to(tcp))
        unread = stack.enter_context(downloading(tcp))
        time.sleep(45)
        assert len(status(tcp).contexts) == 7
        stack.enter_context(raw.Context(channel, welcomed=False, ordinal=2, wait_seconds=100))
        assert stack.enter_context(raw.Context(channel, ordinal=1, wait_seconds=20)).do(mark={}).time
        assert "was stopped for 30 s, and another waited for its exclusive device" in answer(in_the_way)
        time.sleep(35)
        assert [answer(client) for client in clients] == ["7"] * 7
        assert kept.numpy() == 7 and unread.result(30).data


@pytest.mark.acceptance
def test_a_client_that_is_stopped_between_a_ping_and_its_answer(tmp_path):
    """On waking it may find its own ping overdue before it reads the answer, and then it must resume."""
    with Server("--no-warm-up", listen=f"unix:{tmp_path}/pool") as server, ExitStack() as stack:
        source, environments = HOLDER.format(""), [server.environment(one) for one in STREAM_CARRIERS * 3]
        clients = [stack.enter_context(programs.started(source, **one)) for one in environments]
        assert [programs.next_line(client) for client in clients] == ["7"] * 6
        for _ in range(2):
            with ExitStack() as stop:
                with frozen(server.front):
                    time.sleep(3)
                    stop.enter_context(frozen(*(psutil.Process(client.pid) for client in clients)))
                time.sleep(6)
            time.sleep(1)
        assert [answer(client) for client in clients] == ["7"] * 6


def vanish():
    """Takes the network away from an idle client, a stopped one, and one with responses to read, on each carrier."""
    subprocess.run([program("ip"), "link", "set", "lo", "up"], check=True)
    remote = "\n    mlupool.transport.local.lifeline = lambda _: None" + HOLDER.format("")
    with Configured(lease_seconds=1) as server, ExitStack() as stack:
        for carrier in STREAM_CARRIERS:
            stack.enter_context(stopped(server, remote, carrier))
        time.sleep(12)  # Its host has acknowledged a ping, so nothing more is sent.
        stack.enter_context(stopped(server, DOWNLOADER, "grpc"))
        eventually(lambda: unsent_bytes(server) > MIB, 90)
        for carrier in STREAM_CARRIERS:
            stack.enter_context(stopped(server, remote, carrier))
        stack.enter_context(downloading(server))
        assert not server.events("context_ended")
        subprocess.run([program("ip"), "link", "set", "lo", "down"], check=True)
        eventually(lambda: len(server.events("context_ended")) == 6, 120)


@pytest.mark.acceptance
@pytest.mark.timeout(300)
def test_a_host_that_vanishes_is_noticed():
    in_own_network(vanish)
