"""Tokens and certificates, and how they change under running contexts."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

import mlupool
from mlupool import cnrt
from mlupool.transport.channels import Target
from tests.support import raw
from tests.support.c_style import fails, ok
from tests.support.servers import STREAM_CARRIERS, eventually, use_carrier
from tests.support.tenants import Authority, Configured, bearer, token_of, write_config

X = {"x": {"values": [-1]}}


@pytest.fixture(scope="module")
def shared():
    with Configured(tenants={"a": {}, "b": {}}) as server:
        yield server


def services(channel, metadata=()):
    stub = reflection_pb2_grpc.ServerReflectionStub(channel)
    request = reflection_pb2.ServerReflectionRequest(list_services="")
    (response,) = stub.ServerReflectionInfo(iter([request]), metadata=metadata)
    return [service.name for service in response.list_services_response.service]


def works(pool):
    return pool.to_device([7]).numpy() == 7


@pytest.mark.parametrize(
    "metadata",
    [[], bearer("c"), [("authorization", token_of("a"))], [("authorization", f"Basic {token_of('a')}")]],
    ids=["none", "unknown", "bare", "other scheme"],
)
def test_every_method_but_health_wants_a_token(shared, metadata):
    with raw.channel_to(shared) as channel:
        methods = raw.methods(channel, services(channel, bearer("a")), bearer("a"))
        guarded = [method for method in methods if "grpc.health" not in method]
        assert len(guarded) > 70
        for method in guarded:
            call = channel.stream_stream(method)(iter([b""]), metadata=metadata)
            assert raw.refusal(list, call)[0] == StatusCode.UNAUTHENTICATED, method
        assert health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest()).status == 1
    assert (
        raw.refusal(raw.Context, raw.attach_channel(shared, "direct"), metadata)[0]
        == StatusCode.UNAUTHENTICATED
    )


def test_a_token_admits_each_api_and_is_never_logged(shared, monkeypatch):
    with raw.channel_to(shared) as channel:
        assert raw.one_shot(channel, "Abs")(X, metadata=bearer("b")).y.values == [1]
    with shared.as_default():
        fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice, "there is no token: set MLUPOOL_TOKEN")
        monkeypatch.setenv("MLUPOOL_TOKEN", f" {token_of('a')}\r\n")
        ok(cnrt.cnrtMalloc(4))
        with pytest.raises(mlupool.Unavailable, match="the bearer token is no tenant's"):
            shared.connect("c")
        with pytest.raises(mlupool.Refused, match="the token has spaces"):
            shared.connect("“a”")
    assert "the-token-of" not in shared.log()


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
def test_a_secret_resumes_nothing_for_another_tenant(shared, carrier):
    with (
        raw.attach_channel(shared, carrier) as channel,
        raw.Context(channel, bearer("a"), resumable=True) as context,
    ):
        resume = {"secret": context.welcome.secret, "epoch": context.welcome.epoch}
        refusal = raw.refusal(lambda: raw.Context(channel, bearer("b"), resume=resume))
        assert refusal == (StatusCode.NOT_FOUND, "there is no such context")
        assert context.do(mark={}).time


@pytest.mark.parametrize(
    ("address", "variables", "encrypted"),
    [
        ("127.0.0.1:1", {}, False),
        ("localhost:1", {}, False),
        ("unix:pool", {"MLUPOOL_TLS": "1"}, False),
        ("127.0.0.1:1", {"MLUPOOL_TLS": "1"}, True),
        ("127.0.0.1.example:1", {}, True),
        ("pool.example:1", {}, True),
        ("unix-pool.example:1", {}, True),
        ("pool.example:1", {"MLUPOOL_TLS": "0"}, False),
    ],
)
def test_a_client_encrypts_whatever_leaves_its_host(monkeypatch, address, variables, encrypted):
    """A target connects to nothing until it is asked for a channel."""
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    target = Target.from_environment(address, "secret")
    assert bool(target.tls) == encrypted and "secret" not in repr(target)


def test_tenants_reload_under_running_contexts():
    with Configured(tenants={"a": {}, "b": {}}) as server, server.connect("a") as a, server.connect("b") as b:
        kept = a.to_device([7])
        for mistake, sentence in [({"a": {"weight": -1}}, "tenants.a.weight"), ({}, "open to all")]:
            server.reload(tenants=mistake)
            assert sentence in server.log() and works(b)

        server.reload(tenants={"a": {"contexts": 1}, "c": {}}, time_limit=5)
        eventually(lambda: "only a restart changes time_limit" in server.log())
        with pytest.raises(mlupool.Unavailable, match="the context is gone: its tenant was removed"):
            b.sync()
        with pytest.raises(mlupool.Unavailable, match="no tenant's"):
            server.connect("b")
        with pytest.raises(mlupool.Unavailable, match="its limit `contexts` is 1"):
            server.connect("a")
        assert works(server.connect("c")) and kept.numpy() == 7

        write_config(server.file, tenants={"a": {}, "d": {}}, warm_up=False)  # With no signal.
        eventually(lambda: server.log().count("reloaded") == 2)
        assert works(server.connect("d")) and kept.numpy() == 7


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
def test_tls_and_a_new_certificate(tmp_path, monkeypatch, carrier):
    old, new = Authority(tmp_path / "old"), Authority(tmp_path / "new")
    files = old.issue("127.0.0.1")
    use_carrier(monkeypatch, carrier)
    with Configured(tls=files, tenants={"a": {}}) as server:
        with pytest.raises(mlupool.Unavailable):
            server.connect("a")
        monkeypatch.setenv("MLUPOOL_CA", str(old.file))
        kept = server.connect("a").to_device([7])
        server.await_carrier(carrier, token_of("a"))

        for part, file in new.issue("127.0.0.1").items():
            file.replace(files[part])
        eventually(lambda: "reloaded" in server.log())
        with pytest.raises(mlupool.Unavailable, match=r"(?i)certificate|handshake"):
            server.connect("a")
        monkeypatch.setenv("MLUPOOL_CA", str(new.file))
        with server.connect("a") as pool:
            server.await_carrier(carrier, token_of("a"), count=2)
            assert works(pool) and kept.numpy() == 7

        files["key"].write_text("half a k")
        server.reload()
        assert "stays as it was" in server.log() and works(server.connect("a"))


def test_connections_share_the_tls_state_until_its_files_change(tmp_path, monkeypatch):
    """Making that anew crashes gRPC when handshakes overlap. A TLS session can be resumed only on the same state."""
    authority = Authority(tmp_path)
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
    client = ssl.create_default_context(cafile=authority.file)
    client.maximum_version = ssl.TLSVersion.TLSv1_2  # Its session is ready with the handshake.
    client.set_alpn_protocols(["h2"])

    def handshake(session=None):
        with client.wrap_socket(dial(), server_hostname="localhost", session=session) as secured:
            return secured.session, secured.session_reused

    def dial():
        return socket.create_connection(server.address.rsplit(":", 1))

    with (
        Configured(listen="localhost:0", tls=authority.issue("localhost"), tenants={"a": {}}) as server,
        server.connect("a") as pool,
        ThreadPoolExecutor(16) as threads,
    ):
        session, _ = handshake()
        server.reload()
        list(threads.map(lambda _: dial().close(), range(500)))
        assert handshake(session)[1] and works(pool)


def test_mutual_tls(tmp_path, monkeypatch):
    ours, theirs = Authority(tmp_path / "ours"), Authority(tmp_path / "theirs")
    tenants = {"a": {"tokens": [], "subjects": ["a.example", "Team A"], "contexts": 1}, "b": {}}
    monkeypatch.setenv("MLUPOOL_CA", str(ours.file))

    def connect(files, **options):
        monkeypatch.setenv("MLUPOOL_CERT", str(files["certificate"]))
        monkeypatch.setenv("MLUPOOL_KEY", str(files["key"]))
        return mlupool.connect(server.address, **options)

    with Configured(tls={**ours.issue("127.0.0.1"), "client_ca": ours.file}, tenants=tenants) as server:
        with pytest.raises(mlupool.Unavailable):
            server.connect("b")
        with pytest.raises(mlupool.Unavailable):
            connect(theirs.issue("a.example"))
        with connect(ours.issue("a.example")) as pool:
            assert works(pool)
            with pytest.raises(mlupool.Unavailable, match="tenant a has 1 contexts"):
                connect(ours.issue("x.example", common_name="Team A"))
        with pytest.raises(mlupool.Unavailable, match="the client's certificate is no tenant's"):
            connect(ours.issue("c.example"))
        assert works(connect(ours.issue("c.example"), token=token_of("b")))
        with Target.from_environment(server.address).channel() as channel, pytest.raises(grpc.RpcError):
            services(channel)
