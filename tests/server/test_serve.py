"""`mlupool serve`: its options, its standard services, and how it ends."""

import resource
import signal
import socket
import subprocess
from contextlib import ExitStack

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

import mlupool
from mlupool_proto.types.limits import MAX_CONTEXTS
from mlupool_proto.types.models import MODELS
from mlupool_proto.v1.pool_pb2 import CAUSE_UNAVAILABLE
from mlupool_server.configuration.errors import BadConfig
from mlupool_server.network.listening import listen_at
from tests.support import long_kernels, programs, raw
from tests.support.hosts import needs_ipv6
from tests.support.servers import SERVE, Server, eventually, is_gone

SERVICES = ["mlupool.v1.PoolService", "mlupool.v1.MluOpService"]


def complaint(*options):
    listen = [] if "--listen" in options else ["--listen", "127.0.0.1:0"]
    ended = subprocess.run([*SERVE, *listen, *options], capture_output=True, text=True, timeout=30)
    assert ended.returncode and not ended.stdout and "Traceback" not in ended.stderr, ended
    return ended.stderr


@pytest.mark.parametrize(
    ("option", "value", "sentence"),
    [
        ("--devices", "0", "devices[0].count: Input should be greater than or equal to 1"),
        ("--model", "MLU1", "'MLU1' is none of MLU370-X4, MLU590"),
        ("--threads", "many", "invalid int value: 'many'"),
        ("--time-limit", "nan", "time_limit: Input should be a finite number"),
        ("--config", "none.toml", "none.toml: No such file"),
        ("--listen", "50051", "an address is host:port or unix:path"),
        ("--listen", "tcp://127.0.0.1:0", "an address is host:port or unix:path"),
        ("--listen", "127.0.0.1:65536", "an address is host:port or unix:path"),
        ("--listen", "0.0.0.0:0", "beyond loopback"),
        ("--listen", "unix:", "a socket's path has 1 to 107 bytes"),
        pytest.param("--listen", "unix:" + "x" * 108, "a socket's path has 1 to 107 bytes", id="long path"),
    ],
)
def test_a_bad_option_is_named(option, value, sentence):
    assert sentence in complaint(option, value)


@pytest.mark.parametrize(("option", "value"), [("--devices", "1"), ("--inject", "failed-launch")])
def test_a_second_value_does_not_replace_the_first(option, value):
    assert f"{option}: is given twice" in complaint("--check", option, value, option, value)


@pytest.mark.parametrize("option", ["--listen", "--metrics"])
@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_name_is_refused_if_any_of_its_addresses_is_taken(option, host):
    needs_ipv6()
    with socket.create_server((host, 0), family=socket.getaddrinfo(host, 0)[0][0]) as other:
        address = f"localhost:{other.getsockname()[1]}"
        assert f"cannot listen on {address}: it is in use" in complaint("--no-warm-up", option, address)


def test_a_name_is_held_on_all_its_addresses():
    needs_ipv6()
    with Server("--no-warm-up", "--metrics", "localhost:0", listen="localhost:0") as server:
        for address in (server.address, server.http):
            for host in ("127.0.0.1", "::1"):
                socket.create_connection((host, int(address.rpartition(":")[2]))).close()


@pytest.mark.parametrize("wildcard", ["0.0.0.0", "[::]"])
def test_a_wildcard_is_refused_if_one_family_is_taken(wildcard):
    needs_ipv6()
    other = socket.create_server(("::1", 0), family=socket.AF_INET6)
    with other, pytest.raises(BadConfig, match="it is in use"):
        listen_at(pytest.fail, f"{wildcard}:{other.getsockname()[1]}")


def test_one_of_two_servers_that_start_together_gets_a_unix_socket(tmp_path):
    command = [*SERVE, "--no-warm-up", "--listen", "unix:pool"]
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as one, subprocess.Popen(command, **options) as other:
        lines = [server.stdout.readline() for server in (one, other)]
        for server in (one, other):
            server.send_signal(signal.SIGINT)
        assert sorted(lines) == ["", "listening on unix:pool\n"]
        assert "another server is listening" in one.stderr.read() + other.stderr.read()


def test_another_programs_unix_socket_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as other:
        other.bind("pool")
        assert "it is in use" in complaint("--listen", "unix:pool")
    assert [file.name for file in tmp_path.iterdir()] == ["pool"]


def test_a_port_in_use_is_refused(server):
    assert f"cannot listen on {server.address}: it is in use" in complaint("--listen", server.address)


def test_a_unix_socket_replaces_a_stale_one_but_not_a_live_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind("pool")
    with Server(listen="unix:pool") as server:
        assert "another server is listening" in complaint("--listen", "unix:pool")
        with mlupool.connect(server.address) as pool:
            assert pool.to_device([1, 2]).numpy().tolist() == [1, 2]
    assert not list(tmp_path.iterdir())


def test_a_file_is_not_replaced_by_the_socket(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "notes").write_text("mine")
    assert "cannot listen on unix:notes" in complaint("--listen", "unix:notes")
    assert file.read_text() == "mine"


def test_devices_have_the_model_that_is_asked_for_and_memory_of_their_own(pool):
    assert pool.model == "MLU590"
    total = MODELS["MLU370-X4"].memory
    with Server("--devices", "3", "--model", "mlu370-x4") as server, ExitStack() as stack:
        pools = [stack.enter_context(mlupool.connect(server.address, device=index)) for index in range(3)]
        kept = pools[1].to_device([1.0])
        assert [one.model for one in pools] == ["MLU370-X4"] * 3
        assert [one.memory_info() == (total, total) for one in pools] == [True, False, True]
        assert kept.numpy() == 1
        with pytest.raises(mlupool.Refused, match="devices 0 to 2"):
            mlupool.connect(server.address, device=3)


def test_health(channel):
    check = health_pb2_grpc.HealthStub(channel).Check
    for name in ["", *SERVICES]:
        assert check(health_pb2.HealthCheckRequest(service=name)).status == 1
    assert raw.refusal(check, health_pb2.HealthCheckRequest(service="other"))[0] == grpc.StatusCode.NOT_FOUND


def test_reflection_describes_every_service(channel):
    database = ProtoReflectionDescriptorDatabase(channel)
    assert {*SERVICES, "grpc.health.v1.Health"} <= set(database.get_services())
    for name in SERVICES:
        assert database.FindFileContainingSymbol(name).service[0].name == name.rpartition(".")[2]


@pytest.mark.parametrize(
    ("number", "carrier"),
    [(signal.SIGINT, "grpc"), (signal.SIGINT, "direct"), (signal.SIGINT, "local"), (signal.SIGKILL, "local")],
)
def test_a_signal_ends_every_process_and_tells_the_clients(number, carrier):
    source = """
        from tests.support.long_kernels import start_endless
        idle, pool = mlupool.connect(device=1), mlupool.connect(device=0)
        result = start_endless(pool)
        print("started")
        try:
            result.numpy()
        except mlupool.Unavailable as error:
            print(error.reason)
    """
    with (
        Server("--devices", "2") as server,
        programs.started(source, **server.environment(carrier)) as client,
    ):
        assert programs.next_line(client) == "started"
        long_kernels.busy_runner(server)
        family = server.front.children(recursive=True)
        assert len(family) >= 3  # The devices and a runner, and whatever warms the cache.
        server.process.send_signal(number)
        assert server.process.wait(10) == (-number if number == signal.SIGKILL else 0)
        eventually(lambda: all(map(is_gone, family)))
        (reason,), errors = programs.finish(client)
        assert "is gone" in reason
        assert not programs.complaints(errors) and not server.complaints()


def limited(soft, hard):
    return Server(under=["prlimit", f"--nofile={soft}:{hard}"])


def test_every_context_fits_whatever_the_soft_limit_on_open_files():
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard < 4 * MAX_CONTEXTS:
        pytest.skip("the hard limit on open files is too low")
    with limited(256, hard) as server, raw.channel_to(server) as channel, ExitStack() as stack:
        contexts = [stack.enter_context(raw.Context(channel)) for _ in range(MAX_CONTEXTS)]
        assert all(context.do(mark={}).time for context in contexts)
        reason = (
            f"tenant anyone has {MAX_CONTEXTS} contexts and one-shot calls, and its limit `contexts` is 1024"
        )
        assert raw.refusal(raw.Context, channel) == (grpc.StatusCode.RESOURCE_EXHAUSTED, reason)
        contexts[0].half_close()
        assert list(contexts[0].responses) == []
        assert stack.enter_context(raw.Context(channel)).do(mark={}).time


def test_at_the_hard_limit_on_open_files_only_new_contexts_are_refused():
    with limited(64, 64) as server, raw.channel_to(server) as channel, raw.Context(channel) as first:
        first.do(allocate={"address": raw.A, "size": 4, "data": b"kept"})
        before = server.front.num_fds()
        with ExitStack() as stack:

            def first_response():
                (context := stack.enter_context(raw.Context(channel))).send({"mark": {}, "ticket": 1})
                return next(context.responses)

            lost = next(one.lost for one in (first_response() for _ in range(64)) if not one.results)
            assert lost.cause == CAUSE_UNAVAILABLE and "Too many open files" in lost.reason
            assert first.read(raw.A, 4) == b"kept"
        eventually(lambda: server.front.num_fds() == before)
