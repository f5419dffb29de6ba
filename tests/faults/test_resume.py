"""A broken connection costs time and nothing else, until the lease ends."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import count
from threading import Event

import numpy as np
import psutil
import pytest
from grpc import StatusCode

import mlupool
from mlupool import cnrt, mluop
from mlupool.transport import local, stream
from mlupool_proto.types.limits import MAX_UNCONFIRMED_BYTES, MIB
from tests.support import programs, raw
from tests.support.c_style import download, fails, handle_and_queue, ok, tensor
from tests.support.relay import OTHER_HOST, Network
from tests.support.servers import CARRIERS, STREAM_CARRIERS, eventually, frozen, use_carrier
from tests.support.tenants import Authority, Configured, token_of

REMOTE = "mlupool.transport.local.lifeline = lambda _: None"


@pytest.fixture(params=STREAM_CARRIERS)
def remote(request, monkeypatch):
    """As if the server were on another host, by each carrier that reaches it there."""
    return use_from_afar(monkeypatch, request.param)


@pytest.fixture(params=CARRIERS)
def near_or_remote(request, monkeypatch):
    use_carrier(monkeypatch, request.param)
    return request.param if request.param == "local" else use_from_afar(monkeypatch, request.param)


def use_from_afar(monkeypatch, carrier):
    use_carrier(monkeypatch, carrier)
    monkeypatch.setattr(local, "lifeline", lambda _: None)
    return carrier


@pytest.fixture(scope="module")
def brief():
    with Configured(lease_seconds=1, idle_seconds=3) as server:
        yield server


@pytest.fixture
def eager(monkeypatch):
    """A client that moves to the direct socket after every break, and never backs off."""
    monkeypatch.setattr(stream, "_MOVE_PAUSES", (0,) * 10_000)


def carried(network, carrier):
    """How many connections a carrier has had. A move takes two, as it first asks for the socket's key."""
    return network.direct.connections // 2 if carrier == "direct" else network.grpc.connections


@contextmanager
def cut_at_random(network):
    def cut():
        pauses = random.Random(0)
        while not stop.wait(pauses.uniform(0.005, 0.08)):
            network.cut()

    stop = Event()
    with ThreadPoolExecutor(1) as thread:
        cutting = thread.submit(cut)
        try:
            yield
        finally:
            stop.set()
    cutting.result()


def is_empty(server):
    with mlupool.connect(server.address, device=0) as pool:
        return len(set(pool.memory_info())) == 1


def test_each_launch_runs_once_however_often_the_connection_breaks(victim, remote, eager):
    expected, divisor = np.ones(8, np.float32), np.full(8, 1 + 2**-16, np.float32)
    with Network(victim) as network, victim.as_default(remote, through=network):
        (handle, _), x, y = handle_and_queue(), tensor(expected), tensor(divisor)
        with cut_at_random(network):
            while carried(network, remote) < 25:
                for _ in range(300):
                    ok(mluop.mluOpDiv(handle, mluop.MLUOP_COMPUTATION_HIGH_PRECISION, *x, *y, *x))
                    expected /= divisor
                assert download(x[1], 8).tobytes() == expected.tobytes()


def test_bulk_bytes_and_resets_survive(victim, remote, eager):
    data = np.random.default_rng(0).integers(0, 1 << 30, 3 * MIB, np.int32)
    with Network(victim) as network, victim.as_default(remote, through=network):
        ok(cnrt.cnrtSyncDevice())
        with cut_at_random(network):
            while carried(network, remote) < 15:
                assert np.array_equal(download(tensor(data)[1], len(data), np.int32), data)
                ok(cnrt.cnrtDeviceReset())


def test_bulk_bytes_survive_with_tls(remote, eager, tmp_path, monkeypatch):
    authority, data = Authority(tmp_path), np.random.default_rng(0).integers(0, 1 << 30, MIB, np.int32)
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
    with (
        Configured(tls=authority.issue(OTHER_HOST, "127.0.0.1")) as server,
        Network(server) as network,
        mlupool.connect(network.address) as pool,
    ):
        for _ in range(5):
            kept = pool.to_device(data)
            server.await_carrier(remote)
            # It lets a few chunks of the download through, so the cut comes in the middle of a message.
            chunks = count()
            with (
                ThreadPoolExecutor(1) as thread,
                getattr(network, remote).holding(
                    lambda chunk, chunks=chunks: not chunk.to_server and next(chunks) == 5
                ) as hold,
            ):
                result = thread.submit(kept.numpy)
                assert hold.reached.wait(20)
                network.cut()
            assert np.array_equal(result.result(), data)
        assert not server.complaints()


def test_a_drop_of_seconds(victim, near_or_remote):
    with (
        Network(victim) as network,
        mlupool.connect(network.address) as pool,
        ThreadPoolExecutor(1) as thread,
    ):
        kept = pool.to_device([-7.0])
        victim.await_carrier(near_or_remote)
        with network.down():
            result = thread.submit(pool.ops.abs(kept).numpy)
            time.sleep(2)
        assert result.result() == 7
        eventually(lambda: network.grpc.connections == 2)
        victim.await_carrier(near_or_remote)
        assert kept.numpy() == -7


def test_a_resume_replaces_a_stream_that_the_server_thinks_alive(victim, remote):
    with Network(victim) as network, mlupool.connect(network.address) as pool:
        kept = pool.to_device([7])
        victim.await_carrier(remote)
        network.cut(tell_server=False)
        assert kept.numpy() == 7


def test_a_connection_that_stalls_is_replaced(victim, remote):
    """Nothing but its unanswered pings tells the client."""
    with Network(victim) as network, mlupool.connect(network.address) as pool:
        kept = pool.to_device([-7.0])
        victim.await_carrier(remote)
        with getattr(network, remote).stalling():
            assert pool.ops.abs(kept).numpy() == 7


def test_contexts_resume_though_their_tenant_has_used_up_its_rate(remote):
    with Configured(tenants={"a": {}}) as server, Network(server) as network, ExitStack() as stack:
        pools = [stack.enter_context(mlupool.connect(network.address, token=token_of("a"))) for _ in range(3)]
        kept = [pool.to_device([7]) for pool in pools]
        server.await_carrier(remote, token_of("a"), count=3)
        server.reload(tenants={"a": {"calls_per_second": 0.001}})
        network.cut()
        assert [array.numpy() for array in kept] == [7, 7, 7]


def test_after_the_lease_every_call_says_that_the_context_is_gone(brief, remote):
    with Network(brief) as network, brief.as_default(remote, through=network):
        (handle, queue), x = handle_and_queue(), tensor(np.float32([1]))
        brief.await_carrier(remote)
        with network.down():
            fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorNoDevice, "is gone, or out of reach")
            eventually(lambda: is_empty(brief))
        fails(mluop.mluOpAbs(handle, *x, *x), mluop.MLUOP_STATUS_NOT_INITIALIZED, "is gone")
        fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice, "is gone")
        ok(cnrt.cnrtDeviceReset())
        ok(cnrt.cnrtMalloc(4))


def test_a_restart_is_told_from_an_ended_lease(victim, brief, remote):
    with Network(victim) as network, mlupool.connect(network.address, device=1) as pool:
        victim.await_carrier(remote)
        network.grpc.target = brief.address
        network.cut()
        with pytest.raises(mlupool.Unavailable, match="the context is gone: the server has restarted"):
            pool.sync()
    with raw.attach_channel(brief, remote) as channel:
        with raw.Context(channel, resumable=True) as context:
            context.do(allocate={"address": raw.A, "size": 4})
        eventually(lambda: is_empty(brief))
        resume = {"secret": context.welcome.secret, "epoch": context.welcome.epoch}
        refusal = raw.refusal(lambda: raw.Context(channel, resume=resume))
        assert refusal == (StatusCode.NOT_FOUND, "its lease ended 1 s after its connection broke")


def test_a_remote_client_that_closes_does_not_wait_out_its_lease(remote):
    with Configured(lease_seconds=1000) as server:
        with mlupool.connect(server.address) as pool:
            kept = pool.to_device([7])
            assert kept.numpy() == 7
            server.await_carrier(remote)
        eventually(lambda: is_empty(server))


@pytest.mark.parametrize("fate", ["killed", "stalled"])
def test_a_remote_client_that_dies_or_outstays_the_idle_limit_loses_its_lease(brief, fate, remote):
    source = f"{REMOTE}; upload(pattern(1 << 20)); ok(cnrt.cnrtSyncDevice()); print('holding'); input()"
    with programs.started(source, **brief.environment(remote)) as client:
        assert programs.next_line(client) == "holding"
        brief.await_carrier(remote)
        if fate == "killed":
            client.kill()
        with frozen(*[] if fate == "killed" else [psutil.Process(client.pid)]):
            eventually(lambda: is_empty(brief), 20)


def test_only_an_idle_context_loses_its_lease(brief, near_or_remote):
    with mlupool.connect(brief.address) as busy, mlupool.connect(brief.address) as idle:
        total = busy.memory_info()[1]
        kept = idle.to_device([7])
        idle.sync()
        eventually(lambda: busy.memory_info()[0] == total, 20)
        with pytest.raises(mlupool.Unavailable, match="its lease ended after 3 s with no work"):
            kept.numpy()


def test_a_client_that_confirms_nothing_gets_no_more(victim, remote):
    with raw.attach_channel(victim, remote) as channel, raw.Context(channel, resumable=True) as context:
        context.do(allocate={"address": raw.A, "size": 2 * MIB})
        fit = MAX_UNCONFIRMED_BYTES // (2 * MIB)
        context.send(*({"read": raw.region(raw.A, 2 * MIB), "ticket": 1 + n} for n in range(fit + 1)))
        context.result(fit)
        resume = {"secret": context.welcome.secret, "epoch": context.welcome.epoch}
        code, reason = raw.refusal(lambda: raw.Context(channel, resume={**resume, "received": fit + 2}))
        assert (code, reason) == (
            StatusCode.INVALID_ARGUMENT,
            f"received is {fit + 2}, but {fit + 1} messages were sent",
        )
        context.send(received=fit)
        assert len(context.result(fit + 1).data[0]) == 2 * MIB
        context.send(close=True)
        assert list(context.responses) == []


def test_a_reset_does_not_keep_out_the_report_that_makes_room_for_its_answer(victim, remote):
    with raw.attach_channel(victim, remote) as channel, raw.Context(channel, resumable=True) as context:
        context.do(allocate={"address": raw.A, "size": 2 * MIB})
        fit = MAX_UNCONFIRMED_BYTES // (2 * MIB)
        context.send(*({"read": raw.region(raw.A, 2 * MIB), "ticket": 1 + n} for n in range(fit)))
        context.result(fit)
        for _ in range(2):
            context.send(reset=True)
        context.send(received=fit)
        assert next(context.responses).reset
        context.send(close=True)


def test_an_interrupt_and_an_exit_while_the_network_is_down(victim, remote):
    source = f"""
        {REMOTE}
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        pool = mlupool.connect()
        kept = pool.to_device([7])
        print(kept.numpy()[0])
        input()
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            kept.numpy()
        except KeyboardInterrupt:
            print("interrupted")
        print(kept.numpy()[0])
        input()
    """
    with (
        Network(victim) as network,
        programs.started(source, MLUPOOL_ADDRESS=network.address, **CARRIERS[remote]) as client,
    ):
        assert programs.next_line(client) == "7"
        victim.await_carrier(remote)
        with network.down():
            print(file=client.stdin, flush=True)
            assert programs.next_line(client) == "interrupted"
        assert programs.next_line(client) == "7"
        victim.await_carrier(remote)
        with network.down():
            print(file=client.stdin, flush=True)
            assert programs.finish(client, 8) == ([], "")
