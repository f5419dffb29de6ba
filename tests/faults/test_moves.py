"""A context's move from gRPC to the direct socket may fail at any step. That loses nothing, and repeats nothing."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import numpy as np
import pytest

import mlupool
from mlupool import mluop
from mlupool.transport import local, stream
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from tests.support import programs
from tests.support.c_style import download, handle_and_queue, ok, tensor
from tests.support.relay import Network, dropping, refusing
from tests.support.servers import eventually, use_carrier
from tests.support.tenants import Configured

STEPS = {
    "question": (b"OPTIONS", True, 0),
    "key": (b"OPTIONS", False, 0),
    "upgrade": (b"GET", True, 0),
    "101": (b"GET", False, 0),
    "resume": (b"GET", True, 1),
    "welcome": (b"GET", False, 1),
    "first request": (b"GET", True, 2),
}
"""A move's messages: the method that opens their connection, whether they go to the server, and their place."""


def at(step):
    method, to_server, number = STEPS[step]
    return lambda chunk: (
        chunk.opening.startswith(method) and (chunk.to_server, chunk.number) == (to_server, number)
    )


@pytest.fixture(scope="module")
def server():
    with Configured(lease_seconds=60, threads=1) as running:
        with running.as_default():  # With a cold cache, compiling the kernel would outlast the tests' waits.
            x = tensor(np.ones(1 << 15, np.float32))
            ok(mluop.mluOpDiv(handle_and_queue()[0], mluop.MLUOP_COMPUTATION_HIGH_PRECISION, *x, *x, *x))
            download(x[1], 1)
        yield running


@pytest.fixture(autouse=True)
def _remote(server, monkeypatch):
    """As if the server were on another host. A failed move is tried again soon, and every context must be closed."""
    use_carrier(monkeypatch, "direct")
    monkeypatch.setattr(local, "lifeline", lambda _: None)
    monkeypatch.setattr(stream, "_MOVE_PAUSES", (0, *[0.05] * 1000))
    yield
    eventually(lambda: not server.contexts())
    assert not server.complaints()


@pytest.fixture
def impatient(monkeypatch):
    """A client that soon gives up a move that has stalled."""
    monkeypatch.setattr(stream, "CONNECT_SECONDS", 0.5)


@pytest.fixture
def network(server):
    with Network(server) as relays:
        yield relays


class Work:
    """Launches and copies on a thread of its own, with results that show any that was lost or run twice."""

    def __init__(self):
        self.rounds = 0
        self.stop = Event()
        self.running = None

    def run(self):
        expected, divisor = np.ones(1 << 15, np.float32), np.full(1 << 15, 1 + 2**-20, np.float32)
        (handle, _), x, y = handle_and_queue(), tensor(expected), tensor(divisor)
        while not self.stop.is_set():
            for _ in range(20):
                ok(mluop.mluOpDiv(handle, mluop.MLUOP_COMPUTATION_HIGH_PRECISION, *x, *y, *x))
                expected /= divisor
            assert download(x[1], len(expected)).tobytes() == expected.tobytes()
            self.rounds += 1

    def goes_on(self):
        """Returns once a round that began after this call has ended."""
        enough = self.rounds + 2
        eventually(lambda: self.rounds >= enough or self.running.done(), 30)
        if self.running.done():
            self.running.result()


@contextmanager
def working(server, network):
    """A busy context that is still on gRPC, as the direct port hangs up until the block begins."""
    work = Work()
    with ThreadPoolExecutor(1) as thread, server.as_default("direct", through=network):
        try:
            with network.direct.closed():
                work.running = thread.submit(work.run)
                work.goes_on()
            yield work
            work.goes_on()
        finally:
            work.stop.set()
        work.running.result(30)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("broken", ["direct", "half-open", "grpc", "both"])
def test_a_cut_at_any_step(server, network, step, broken):
    with network.direct.holding(at(step)) as hold, working(server, network) as work:
        assert hold.reached.wait(20)
        {"grpc": network.grpc, "both": network}.get(broken, network.direct).cut(
            tell_server=broken != "half-open"
        )
        hold.released.set()
        work.goes_on()
        server.await_carrier("direct")


@pytest.mark.parametrize("step", list(STEPS)[:-1])  # After the welcome, a stall is like any other.
def test_a_stall_at_any_step(server, network, impatient, step):
    with network.direct.holding(at(step)) as hold, working(server, network) as work:
        assert hold.reached.wait(20)
        tried = network.direct.connections
        eventually(lambda: network.direct.connections > tried)
        work.goes_on()
        hold.released.set()
        server.await_carrier("direct")


@pytest.mark.parametrize("step", list(STEPS)[:5])
def test_no_call_waits_for_a_move_that_the_server_has_not_made(server, network, monkeypatch, step):
    monkeypatch.setattr(stream, "CONNECT_SECONDS", 1000)
    with network.direct.holding(at(step)) as hold, working(server, network) as work:
        assert hold.reached.wait(20)
        work.goes_on()
        server.await_carrier("grpc")
        hold.released.set()
        server.await_carrier("direct")
    assert network.grpc.connections == 1


@pytest.mark.parametrize("meanwhile", ["grpc", "direct"])
def test_a_resume_that_arrives_after_the_client_gave_it_up(server, network, impatient, meanwhile):
    """It takes the context to a connection that is closed, with counts that are long out of date."""
    caught = []

    def first_resume(chunk):
        if is_caught := at("resume")(chunk) and not caught:
            caught.append(chunk.connection)
        return is_caught

    def later_attempts(chunk):
        return meanwhile == "grpc" and caught and chunk.connection > caught[0]

    with (
        network.direct.holding(first_resume) as late,
        network.direct.holding(later_attempts) as others,
        working(server, network) as work,
    ):
        assert late.reached.wait(20)
        eventually(lambda: network.direct.connections > caught[0] + 1)
        server.await_carrier(meanwhile)
        # Enough for the server to drop its copies of the responses that the resume asks for.
        for _ in range(20):
            work.goes_on()
        before = network.grpc.connections
        late.released.set()
        eventually(lambda: network.grpc.connections > before)
        work.goes_on()
        others.released.set()
        server.await_carrier("direct")


@pytest.mark.parametrize("to_server", [True, False], ids=["requests", "responses"])
def test_what_is_stuck_on_grpc_is_sent_again_on_the_direct_socket(server, network, to_server):
    with (
        network.direct.holding(at("resume")) as move,
        working(server, network) as work,
        network.grpc.holding(lambda chunk: chunk.to_server == to_server) as stuck,
    ):
        assert move.reached.wait(20) and stuck.reached.wait(20)
        move.released.set()
        work.goes_on()
        assert network.grpc.connections == 1


def test_a_broken_direct_socket_returns_the_context_to_grpc_until_it_can_move_again(server, network):
    with working(server, network) as work:
        for _ in range(3):
            server.await_carrier("direct")
            eventually(lambda: (network.grpc.open_connections, network.direct.open_connections) == (0, 1))
            with network.direct.down():
                server.await_carrier("grpc")
                work.goes_on()


@pytest.mark.parametrize("step", STEPS)
def test_a_context_that_is_closed_at_any_step_does_not_wait_out_its_lease(server, network, step):
    with ThreadPoolExecutor(1) as thread, network.direct.holding(at(step)) as hold:
        connection = Connection(Target.from_environment(network.address))
        assert hold.reached.wait(20)
        closing = thread.submit(connection.close)
        eventually(lambda: connection.lost)
    closing.result()
    eventually(lambda: not (server.contexts() or network.direct.open_connections))


@pytest.mark.parametrize("step", ["upgrade", "resume"])
def test_a_program_that_exits_during_a_move_does_so_quietly(server, network, step):
    source = "mlupool.transport.local.lifeline = lambda _: None; pool = mlupool.connect(); input()"
    with (
        network.direct.holding(at(step)) as hold,
        programs.started(source, MLUPOOL_ADDRESS=network.address) as client,
    ):
        assert hold.reached.wait(30)
        print(file=client.stdin, flush=True)
        assert programs.finish(client, 20) == ([], "")


@pytest.mark.parametrize("obstacle", [refusing, dropping])
def test_with_the_direct_port_out_of_reach_all_stays_on_grpc(server, monkeypatch, obstacle):
    # So that a call that waited for the move would hang.
    monkeypatch.setattr(stream, "CONNECT_SECONDS", 1000)
    monkeypatch.setattr(stream, "_MOVE_PAUSES", (0, 0))
    with Network(server, obstacle) as network, mlupool.connect(network.address) as pool:
        kept = pool.to_device([-7.0])
        assert pool.ops.abs(kept).numpy() == 7
        server.await_carrier("grpc")
        network.cut()
        assert kept.numpy() == -7


@pytest.mark.wall_clock
@pytest.mark.parametrize("obstacle", [refusing, dropping])
def test_a_direct_port_out_of_reach_costs_no_time(server, obstacle):
    with Network(server, obstacle) as network:
        start = time.monotonic()
        with mlupool.connect(network.address) as pool:
            assert pool.to_device([7]).numpy() == 7
        assert time.monotonic() - start < 0.9
