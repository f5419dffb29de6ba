"""Three servers behind Debian's HAProxy, with the configuration that we ship."""

import ctypes
import signal
import socket
import ssl
import struct
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from textwrap import dedent

import numpy as np
import psutil
import pytest

import mlupool
from mlupool.transport.attachment import first_request
from mlupool.transport.channels import Target
from mlupool.transport.dialling import dial, wait_for
from mlupool_proto.protocol import upgrade
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.pool_pb2 import DirectSocket, Open
from tests.deploy.fleet import probe, started
from tests.support import programs, raw
from tests.support.relay import Relay
from tests.support.servers import CARRIERS, eventually, frozen
from tests.support.tenants import bearer, token_of

ROOM = 2
DIVISOR = np.full(64, 1 + 2**-16, np.float32)
SO_ATTACH_FILTER = 26


class Job:
    """A context with a value that shows a launch that was lost or run twice."""

    def __init__(self, pool):
        self.pool, self.host = pool, pool.model
        self._expected = np.random.default_rng(0).random(64, np.float32)
        self._value, self._divisor = pool.to_device(self._expected), pool.to_device(DIVISOR)
        self.check()

    def launch(self):
        for _ in range(20):
            self._value = self.pool.ops.div(self._value, self._divisor)
            self._expected = self._expected / DIVISOR

    def check(self):
        self.launch()
        assert self._value.numpy().tobytes() == self._expected.tobytes()


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    with started(tmp_path_factory.mktemp("fleet"), 3, contexts=ROOM, lease_seconds=5) as fleet:
        yield fleet


@pytest.fixture
def fleet(three):
    """Waits for the last test's contexts, which may stay until their leases end."""
    three.await_no_contexts()
    three.proxy.await_servers(ready=3, live=3)
    return three


@pytest.fixture(params=["direct", "grpc"])
def carrier(request, monkeypatch):
    """The one on which this process's contexts settle."""
    monkeypatch.setenv("MLUPOOL_DIRECT", CARRIERS[request.param]["MLUPOOL_DIRECT"])
    return request.param


@pytest.fixture
def jobs(fleet):
    with ExitStack() as stack:
        yield lambda count, **wish: [Job(stack.enter_context(fleet.connect(**wish))) for _ in range(count)]


def one_shots(fleet, count=9):
    """How many servers answer calls on one connection."""
    x, cookies = -np.random.default_rng(1).random(1000, np.float32), set()
    with fleet.channel() as channel:
        for _ in range(count):
            request = {"x": raw.packed(x)}
            response, call = raw.one_shot(channel, "Abs").with_call(request, metadata=bearer("a"))
            assert response.y.data == np.abs(x).tobytes()
            cookies.add(dict(call.initial_metadata())["set-cookie"])
    return len(cookies)


def client_program(source, address):
    """A program that stands for one on another host."""
    remote = "import mlupool.transport.local; mlupool.transport.local.lifeline = lambda _: None\n"
    return programs.started(
        remote + dedent(source), MLUPOOL_ADDRESS=address, MLUPOOL_TOKEN=token_of("a"), **CARRIERS["direct"]
    )


def say_go(program):
    program.stdin.write("\n")
    program.stdin.flush()


@contextmanager
def bare_tunnel(fleet):
    """A direct socket with a new context, on which only the test sends anything."""
    framed = dial(Target.from_environment(fleet.proxy.address, token_of("a")), DirectSocket(), 30).framed
    with framed.socket:
        framed.send(first_request(Open()))
        wait_for(framed, framed.pop, time.monotonic() + 30)
        yield framed


def ping(framed, deadline):
    framed.send(b"")
    wait_for(framed, lambda: framed.pop() is not None, deadline)


def test_contexts_and_one_shot_calls_spread(fleet, jobs, carrier):
    assert one_shots(fleet) == 3
    spread = jobs(3)
    assert {job.host for job in spread} == set(fleet.servers)
    for job in spread:
        fleet.await_carrier(job.pool, carrier)
        job.check()


@pytest.mark.parametrize(
    ("method", "path", "protocol"),
    [
        ("GET", "/metrics", None),
        ("GET", "/ready", None),
        ("GET", "/metrics", upgrade.PROTOCOL),
        ("GET", upgrade.PATH, None),
        ("GET", upgrade.PATH, "websocket"),
        ("OPTIONS", upgrade.PATH, upgrade.PROTOCOL),
    ],
)
def test_the_proxy_itself_refuses_other_requests_in_http_1(fleet, method, path, protocol):
    headers = [("host", "pool"), *([("connection", "upgrade"), ("upgrade", protocol)] if protocol else [])]
    tls, host = ssl.create_default_context(cafile=fleet.authority.file), fleet.proxy.host
    with tls.wrap_socket(socket.create_connection((host, 50051), 30), server_hostname=host) as connection:
        connection.sendall(upgrade.encode_head(f"{method} {path} HTTP/1.1", headers))
        answer = b"".join(iter(lambda: connection.recv(4096), b""))
    assert answer.startswith(b"HTTP/1.1 400 ")
    assert b"mlupool" not in answer, "a server answered"


def test_a_forked_childs_contexts_spread_wait_and_resume(fleet):
    source = f"""
        mlupool.connect().close()
        if os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        pools = [mlupool.connect() for _ in range({3 * ROOM})]
        kept = [pool.to_device([number]) for number, pool in enumerate(pools)]
        print(*(pool.model for pool in pools))
        input()
        try:
            mlupool.connect(wait=0.2)
        except mlupool.Unavailable as error:
            print(error)
        input()
        print(*(array.numpy()[0] for array in kept))
    """
    with (
        Relay(fleet.proxy.address) as relay,
        client_program(source, relay.address.replace("127.0.0.1", "localhost")) as program,
    ):
        assert Counter(programs.next_line(program).split()) == dict.fromkeys(fleet.servers, ROOM)
        fleet.proxy.await_servers(ready=0, live=3)
        say_go(program)
        assert "its limit, after a wait of 0.2 s" in programs.next_line(program)
        relay.cut()
        say_go(program)
        assert programs.finish(program)[0] == ["0 1 2 3 4 5"]
    fleet.await_no_contexts()


def test_a_server_that_was_full_takes_its_turn_at_once(fleet):
    for _ in range(4):
        with ExitStack() as stack:
            for _ in range(3 * ROOM):
                stack.enter_context(fleet.connect())
            fleet.proxy.await_servers(ready=0, live=3)
        fleet.proxy.await_servers(ready=3, live=3)
        assert one_shots(fleet, 3) == 3


def test_a_ping_is_answered_at_once(fleet):
    """An answer that left after its client had vanished would stop the proxy's TCP keepalive."""
    with bare_tunnel(fleet) as framed:
        deadline = time.monotonic() + 15
        for _ in range(30):
            ping(framed, deadline)


def test_servers_with_no_direct_port_keep_their_contexts_on_grpc(tmp_path):
    with started(tmp_path, 1, direct_port=0) as fleet, fleet.connect() as pool:
        assert not pool._memory.welcome.HasField("direct")
        Job(pool)
        fleet.await_carrier(pool, "grpc")


def test_bulk_bytes_and_refusals_pass(fleet, carrier):
    data = np.random.default_rng(0).integers(0, 1 << 30, 8 * MIB, np.int32)
    with fleet.connect() as pool:
        fleet.await_carrier(pool, carrier)
        assert np.array_equal(pool.to_device(data).numpy(), data)
    with pytest.raises(mlupool.Unavailable, match="token"):
        mlupool.connect(fleet.proxy.address, token="of-nobody")


def test_a_renewed_certificate_disturbs_no_context(fleet, jobs):
    (job,) = jobs(1)
    issued = fleet.authority.issue(fleet.proxy.host, "localhost", expiry=3_000_000_000)
    issued["key"].rename(f"{issued['certificate']}.key")
    eventually(lambda: "3000000000" in probe(fleet.proxy.host, "/metrics/certificate")[1])
    for one in job, *jobs(1):
        one.check()


def test_a_client_that_does_not_read_holds_up_no_other(fleet, jobs):
    with fleet.channel() as channel, raw.Context(channel, bearer("a")) as deaf:
        deaf.do(allocate={"address": raw.A, "size": 2 * MIB})
        deaf.send(*({"read": raw.region(raw.A, 2 * MIB), "ticket": 1 + n} for n in range(40)))
        (neighbour,) = jobs(1, model=deaf.welcome.devices[0].model)
        neighbour.check()


def test_a_full_servers_new_contexts_land_elsewhere(fleet, jobs):
    full, *others = fleet.servers
    with ExitStack() as stack:
        for _ in range(ROOM):  # The proxy will hear of these only at its next check.
            channel = stack.enter_context(raw.channel_to(fleet.servers[full]))
            stack.enter_context(raw.Context(channel, bearer("a")))
        assert Counter(job.host for job in jobs(2 * ROOM)) == dict.fromkeys(others, ROOM)


def test_with_no_room_anywhere_contexts_wait_and_the_rest_goes_on(fleet, jobs, carrier):
    running = jobs(3 * ROOM)
    fleet.proxy.await_servers(ready=0, live=3)
    assert one_shots(fleet) > 1
    with pytest.raises(mlupool.Unavailable, match=r"its limit, after a wait of 0\.2 s"):
        fleet.connect(wait=0.2)

    for job in running:
        fleet.await_carrier(job.pool, carrier)
    fleet.proxy.kill()
    for job in running:
        job.launch()
    fleet.proxy.start()
    for job in running:
        job.check()
        fleet.await_carrier(job.pool, carrier)


def test_a_resumed_context_finds_its_draining_server_through_another_proxy(fleet, jobs, carrier):
    other = fleet.add_proxy()
    with Relay(fleet.proxy.address) as relay:
        with mlupool.connect(relay.address.replace("127.0.0.1", "localhost"), token=token_of("a")) as pool:
            job = Job(pool)
            fleet.await_carrier(pool, carrier)
            fleet.servers[job.host].process.terminate()
            assert job.host not in {new.host for new in jobs(3)}
            for proxy in (fleet.proxy, other):
                proxy.await_servers(ready=1, live=3, draining=1)
            assert one_shots(fleet) == 1
            for proxy in (fleet.proxy, other, fleet.proxy):
                relay.target = proxy.address
                job.launch()
                relay.cut()
                job.check()
                fleet.await_carrier(pool, carrier)
        assert fleet.servers[job.host].process.wait(4) == 0
    other.kill()
    fleet.replace(job.host)


@pytest.mark.parametrize(
    "carrier", ["direct", pytest.param("grpc", marks=pytest.mark.acceptance)], indirect=True
)
def test_killing_a_server_harms_only_its_own_contexts(fleet, jobs, carrier):
    victim, *others = jobs(3)
    for job in (victim, *others):
        fleet.await_carrier(job.pool, carrier)
        job.launch()
    fleet.servers[victim.host].process.kill()
    fleet.servers[victim.host].process.wait()
    assert one_shots(fleet) == 2
    for job in others + jobs(2):
        job.check()
    with pytest.raises(mlupool.Unavailable, match="is gone"):
        victim.check()
    new = fleet.replace(victim.host)
    fleet.proxy.await_servers(ready=1, live=3)
    assert jobs(1)[0].host == new


@pytest.mark.acceptance
def test_a_context_in_line_moves_when_its_server_drains(tmp_path):
    with started(tmp_path, 1, contexts=1) as fleet, fleet.connect() as first, ThreadPoolExecutor() as threads:
        old = fleet.servers[first.model]
        waiting = threads.submit(fleet.connect, wait=100)
        eventually(lambda: fleet.status(first.model).line)
        new = fleet.add_server()
        fleet.proxy.await_servers(ready=1, live=2)
        old.process.terminate()
        with waiting.result() as second:
            assert Job(second).host == new


@pytest.mark.acceptance
def test_servers_that_speak_tls_and_one_that_freezes(tmp_path, carrier):
    with started(tmp_path, 1, inner_tls=True, lease_seconds=2) as fleet, fleet.connect() as pool:
        fleet.await_carrier(pool, carrier)
        job = Job(pool)
        with frozen(fleet.servers[job.host].front), pytest.raises(mlupool.Unavailable, match="out of reach"):
            job.check()


@pytest.mark.acceptance
def test_a_reloaded_proxy_ends_and_its_tunnels_move_to_the_new_one(fleet, jobs):
    (job,), old = jobs(1), fleet.proxy.process
    fleet.await_carrier(job.pool, "direct")
    fleet.proxy.start()
    old.send_signal(signal.SIGUSR1)
    job.check()
    old.wait(60)
    job.check()
    fleet.await_carrier(job.pool, "direct")


def drop_all_packets(connection):
    """The socket's host no longer answers for it, not even with a reset."""
    return_nothing = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))  # One BPF instruction.
    connection.setsockopt(
        socket.SOL_SOCKET, SO_ATTACH_FILTER, struct.pack("HP", 1, ctypes.addressof(return_nothing))
    )


@pytest.mark.acceptance
def test_a_tunnel_outlasts_a_stopped_client_and_not_a_vanished_one(tmp_path):
    source = """
        kept = mlupool.connect().to_device([7])
        print(kept.numpy()[0])
        input()
        print(kept.numpy()[0])
    """
    with (
        started(tmp_path, 1, lease_seconds=1) as fleet,
        client_program(source, fleet.proxy.address) as program,
    ):
        (host,) = fleet.servers
        assert programs.next_line(program) == "7"
        eventually(lambda: [one.carrier for one in fleet.status(host).contexts] == ["direct"], 60)
        with frozen(psutil.Process(program.pid)), bare_tunnel(fleet) as framed:
            ping(framed, time.monotonic() + 30)
            assert len(fleet.status(host).contexts) == 2
            drop_all_packets(framed.socket)
            eventually(lambda: fleet.servers[host].events("context_ended"), 60)
        say_go(program)
        assert programs.finish(program)[0] == ["7"]
