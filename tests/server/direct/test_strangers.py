"""Whoever has not proved who it is gets nothing from the direct socket, and costs it a bounded time and memory."""

import select
import socket
import ssl
import time
from contextlib import ExitStack, suppress

import pytest

import mlupool
from mlupool_proto.protocol.resending import TELL_HEADER
from mlupool_proto.types.limits import KIB, MIB
from mlupool_server.direct.listener import _MOST_STRANGERS
from tests.support import raw, raw_direct
from tests.support.costs import cost_to
from tests.support.raw_direct import dial, read_answer, upgrade_request
from tests.support.relay import OTHER_HOST, Network
from tests.support.servers import eventually, use_carrier
from tests.support.tenants import Authority, Configured, bearer, token_of

UPGRADE = upgrade_request(bearer("a"))


def answer_to(server, request, tls=None):
    """The status, or None if the server hangs up."""
    with suppress(ConnectionError, ssl.SSLError), dial(server, tls) as connection:
        connection.sendall(request)
        return read_answer(connection)[0]
    return None


def has_ended(connection):
    """Whether the server has closed a connection, and not only its own side of it. Sends a byte to find out."""
    try:
        connection.send(b"x")
    except ConnectionError:
        return True
    return False


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        pytest.param(UPGRADE, 101, id="a tenant"),
        pytest.param(upgrade_request(), 401, id="no token"),
        pytest.param(upgrade_request() + raw_direct.framed(raw.OPEN), 401, id="without waiting"),
        pytest.param(upgrade_request([(TELL_HEADER, "1")]), 401, id="asking for the refusal as a message"),
        pytest.param(UPGRADE.replace(b"-of-a", b"-of-\xff\0"), 401, id="bytes for a token"),
        pytest.param(UPGRADE.replace(b"GET", b"POST"), 400, id="method"),
        pytest.param(UPGRADE.replace(b"Attach", b"Other"), 400, id="path"),
        pytest.param(UPGRADE.replace(b"Upgrade: mlupool", b"Upgrade: websocket"), 400, id="protocol"),
        pytest.param(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 400, id="gRPC"),
        pytest.param(b"\r\n\r\n", 400, id="empty"),
        pytest.param(upgrade_request([*bearer("a"), ("long", "x" * 16 * KIB)]), None, id="long head"),
    ],
)
def test_only_a_tenants_upgrade_is_accepted(guarded, request_, status):
    opened = len(guarded.events("context_opened"))
    assert answer_to(guarded, request_) == status
    assert len(guarded.events("context_opened")) == opened


@pytest.mark.parametrize(
    "said", [b"", b"x" * 15 * KIB, upgrade_request()], ids=["silent", "half a head", "refused"]
)
def test_a_crowd_is_bounded_and_keeps_no_tenant_out(guarded, monkeypatch, said):
    use_carrier(monkeypatch, "direct")
    before = guarded.front.num_fds()
    with ExitStack() as stack:
        with cost_to(guarded.front) as cost:
            for _ in range(2 * _MOST_STRANGERS):
                stack.enter_context(dial(guarded)).sendall(said)
            assert answer_to(guarded, UPGRADE) == 101  # So all before it have been accepted.
            eventually(lambda: guarded.front.num_fds() <= before + _MOST_STRANGERS, 5)
        assert cost.memory < 32 * MIB
        with guarded.connect("b"):
            guarded.await_carrier("direct", token_of("b"))
    eventually(lambda: guarded.front.num_fds() <= before, 5)


@pytest.mark.wall_clock
def test_a_stranger_has_ten_seconds_however_it_spends_them(guarded, secured):
    with ExitStack() as stack:
        servers = guarded, guarded, secured.server
        dribbling, refused, shaking_hands = (stack.enter_context(dial(server)) for server in servers)
        silent, start = stack.enter_context(dial(guarded)), time.monotonic()
        refused.sendall(upgrade_request())
        shaking_hands.sendall(b"\x16\x03\x01\x3f\xff")  # The header of a long record.
        while not all([has_ended(one) for one in (dribbling, refused, shaking_hands)]):  # noqa: C419
            assert time.monotonic() < start + 15
            time.sleep(0.1)
        assert select.select([silent], [], [], 5)[0]


class Secured:
    """A server with mutual TLS, whose tenant `a` has a certificate and `b` a token."""

    def __init__(self, folder):
        self.ours, self.theirs = Authority(folder / "ours"), Authority(folder / "theirs")
        self.tls = {**self.ours.issue("127.0.0.1"), "client_ca": self.ours.file}
        tenants = {"a": {"tokens": [], "subjects": ["a.example", "Team A"]}, "b": {}}
        self.server = Configured(tls=self.tls, tenants=tenants)

    def answer(self, files, metadata=()):
        client = ssl.create_default_context(cafile=self.ours.file)
        if files:
            client.load_cert_chain(files["certificate"], files["key"])
        return answer_to(self.server, upgrade_request(metadata), client)


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    secured = Secured(tmp_path_factory.mktemp("tls"))
    with secured.server:
        yield secured
        assert not secured.server.complaints()


def test_mutual_tls_is_as_strict_as_on_grpc(secured):
    ours, theirs, answer = secured.ours, secured.theirs, secured.answer
    assert answer(ours.issue("a.example")) == answer(ours.issue("x.example", common_name="Team A")) == 101
    assert answer(ours.issue("c.example"), bearer("b")) == 101
    assert answer(ours.issue("c.example")) == answer(ours.issue("a.example"), bearer("c")) == 401
    assert answer(None) == answer(None, bearer("b")) == 401
    assert answer(theirs.issue("a.example")) is answer(theirs.issue("a.example"), bearer("b")) is None
    assert answer(ours.issue("a.example", expiry=time.time() - 3600)) is None
    assert answer_to(secured.server, upgrade_request(bearer("b"))) is None  # In the clear.


def test_a_reload_changes_whose_certificates_are_accepted(secured):
    ours, theirs = (authority.issue("a.example") for authority in (secured.ours, secured.theirs))
    secured.server.reload(tls={**secured.tls, "client_ca": secured.theirs.file})
    try:
        assert (secured.answer(ours), secured.answer(theirs)) == (None, 101)
    finally:
        secured.server.reload()


def test_a_client_sends_nothing_to_a_direct_port_with_a_certificate_that_it_does_not_trust(
    secured, monkeypatch, tmp_path
):
    def overhear():
        connection, _ = network.direct.accept()
        connection.settimeout(20)
        with (
            suppress(ssl.SSLError, ConnectionError),
            impostor.wrap_socket(connection, server_side=True) as tls,
        ):
            return tls.recv(1 << 16)
        return b""

    authority, impostor = Authority(tmp_path), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
    with (
        Configured(tls=authority.issue(OTHER_HOST), tenants={"a": {}}) as server,
        Network(server, socket.create_server) as network,
    ):
        network.direct.settimeout(20)
        for files in (secured.theirs.issue(OTHER_HOST), authority.issue("other.example")):
            impostor.load_cert_chain(files["certificate"], files["key"])
            with mlupool.connect(network.address, token=token_of("a")) as pool:
                assert not overhear() and pool.to_device([7]).numpy() == 7
