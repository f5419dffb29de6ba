"""Three servers behind Debian's HAProxy, with the configuration that we ship."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.deploy.fleet import Fleet, probe
from tests.support import raw
from tests.support.relay import Relay
from tests.support.servers import eventually, frozen
from tests.support.tenants import bearer, token_of

ROOM = 2
DIVISOR = np.full(64, 1 + 2**-16, np.float32)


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


@contextmanager
def started(folder, servers, **keys):
    with pytest.MonkeyPatch.context() as patch, Fleet(folder, **keys) as fleet:
        patch.setenv("MLUPOOL_CA", str(fleet.authority.file))
        yield fleet.start(servers)


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    with started(tmp_path_factory.mktemp("fleet"), 3, contexts=ROOM, lease_seconds=5) as fleet:
        yield fleet


@pytest.fixture
def fleet(three):
    three.proxy.await_servers(ready=3, live=3)
    return three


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


def test_contexts_and_one_shot_calls_spread(fleet, jobs):
    assert one_shots(fleet) == 3
    assert {job.host for job in jobs(3)} == set(fleet.servers)


def test_bulk_bytes_and_refusals_pass(fleet):
    data = np.random.default_rng(0).integers(0, 1 << 30, 8 * MIB, np.int32)
    with fleet.connect() as pool:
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


def test_with_no_room_anywhere_contexts_wait_and_the_rest_goes_on(fleet, jobs):
    running = jobs(3 * ROOM)
    fleet.proxy.await_servers(ready=0, live=3)
    assert one_shots(fleet) > 1
    with pytest.raises(mlupool.Unavailable, match=r"its limit, after a wait of 0\.2 s"):
        fleet.connect(wait=0.2)

    fleet.proxy.kill()
    for job in running:
        job.launch()
    fleet.proxy.start()
    for job in running:
        job.check()


def test_a_resumed_context_finds_its_draining_server_through_another_proxy(fleet, jobs):
    other = fleet.add_proxy()
    with Relay(fleet.proxy.address) as relay:
        with mlupool.connect(relay.address.replace("127.0.0.1", "localhost"), token=token_of("a")) as pool:
            job = Job(pool)
            fleet.servers[job.host].process.terminate()
            assert job.host not in {new.host for new in jobs(3)}
            for proxy in (fleet.proxy, other):
                proxy.await_servers(ready=1, live=3)
            assert one_shots(fleet) == 1
            for proxy in (fleet.proxy, other, fleet.proxy):
                relay.target = proxy.address
                job.launch()
                relay.cut()
                job.check()
        assert fleet.servers[job.host].process.wait(4) == 0
    other.kill()
    fleet.replace(job.host)


def test_killing_a_server_harms_only_its_own_contexts(fleet, jobs):
    victim, *others = jobs(3)
    for job in (victim, *others):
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
        eventually(lambda: admin.status(Target(old.address, tuple(bearer("a")), None)).line)
        new = fleet.add_server()
        fleet.proxy.await_servers(ready=1, live=2)
        old.process.terminate()
        with waiting.result() as second:
            assert Job(second).host == new


@pytest.mark.acceptance
def test_servers_that_speak_tls_and_one_that_freezes(tmp_path):
    with started(tmp_path, 1, inner_tls=True, lease_seconds=2) as fleet, fleet.connect() as pool:
        job = Job(pool)
        with frozen(fleet.servers[job.host].front), pytest.raises(mlupool.Unavailable, match="out of reach"):
            job.check()
