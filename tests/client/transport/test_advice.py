"""A newcomer's failed connection says what to change. The advice follows gRPC's wording, so each case is real."""

import socket
import ssl
from contextlib import suppress
from threading import Thread

import pytest

import mlupool
from mlupool import cnrt, kneron
from mlupool.cli import admin
from mlupool.transport.advice import with_advice
from tests.support.c_style import fails
from tests.support.tenants import Authority, Configured


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def encrypted(authority):
    with Configured(tls=authority.issue("localhost")) as server:
        yield server


def advised(address, remedy, kind=mlupool.Unavailable):
    for call in (mlupool.connect, lambda address: admin.evict("1", address)):
        with pytest.raises(kind, match=remedy) as caught:
            call(address)
        assert type(caught.value) is kind


def test_in_the_clear_to_a_server_with_tls(encrypted):
    advised(encrypted.address, "may want TLS")


def test_with_tls_to_a_server_without(server, monkeypatch):
    monkeypatch.setenv("MLUPOOL_TLS", "1")
    advised(server.address, "MLUPOOL_TLS=0")


def test_an_unknown_authority(encrypted, monkeypatch):
    monkeypatch.setenv("MLUPOOL_TLS", "1")
    advised(encrypted.address, "set MLUPOOL_CA", mlupool.Denied)


def test_a_name_that_the_certificate_lacks(encrypted, authority, monkeypatch):
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
    advised(encrypted.address, "one of the names in the server's certificate", mlupool.Denied)


def test_no_server():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        advised(f"127.0.0.1:{closed.getsockname()[1]}", "is `mlupool serve` running")


@pytest.mark.parametrize("scheme", ["http", "grpc", "tcp", "GRPC"])
def test_a_url(server, scheme):
    advised(f"{scheme}://{server.address}/", f"not a URL; write {server.address} without {scheme.lower()}://")


def test_other_forms_of_address(server, tmp_path, monkeypatch):
    advised(f"grpcs://user:secret@{server.address}", f"write {server.address} without .* MLUPOOL_TLS=1")
    advised(f"{tmp_path}/socket", f"write unix:{tmp_path}/socket")
    monkeypatch.setenv("MLUPOOL_TLS", "0")
    mlupool.connect(f"dns:///{server.address}").close()


def test_a_token_or_a_certificate_that_is_refused(authority, tmp_path, monkeypatch):
    tls = {**authority.issue("127.0.0.1"), "client_ca": authority.file}
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))

    def present(files):
        monkeypatch.setenv("MLUPOOL_CERT", str(files["certificate"]))
        monkeypatch.setenv("MLUPOOL_KEY", str(files["key"]))

    with Configured(tls=tls, tenants={"a": {}}) as server:
        advised(server.address, "unless MLUPOOL_CERT and MLUPOOL_KEY", mlupool.Denied)
        present(foreign := Authority(tmp_path).issue("a.example"))
        advised(server.address, "from the authority that it trusts", mlupool.Denied)
        present({**(ours := authority.issue("a.example")), "key": foreign["key"]})
        advised(server.address, "MLUPOOL_KEY must name the key", mlupool.Denied)
        present(ours)
        advised(server.address, "certificate is no tenant's", mlupool.Denied)
        monkeypatch.setenv("MLUPOOL_TOKEN", "wrong")
        advised(server.address, "token is no tenant's", mlupool.Denied)
        with pytest.raises(mlupool.Denied), mlupool.inject("latency", address=server.address, seconds=1):
            pass
        with server.as_default():
            fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice, "token is no tenant's")
            with pytest.raises(mlupool.Denied):
                kneron.KneronInvsqrt(kneron.KneronInvsqrtAttribute(), *[kneron.C_Tensor(1 << 62, [1])] * 2)


def test_a_server_that_hangs_up_after_the_handshake_has_denied_nothing(authority, monkeypatch):
    files, context = authority.issue("127.0.0.1"), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(files["certificate"], files["key"])
    context.set_alpn_protocols(["h2"])
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))

    def hang_up():
        with suppress(OSError):
            while True:
                with context.wrap_socket(listener.accept()[0], server_side=True) as connection:
                    connection.recv(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=hang_up, daemon=True).start()
        advised(f"127.0.0.1:{listener.getsockname()[1]}", "the server hung up, and may be restarting")
        listener.shutdown(socket.SHUT_RDWR)


def test_no_port():
    """With gRPC's sentence for it, as port 443 is not this test's to call."""
    reason = "UNKNOWN: ipv4:127.0.0.1:443: Failed to connect to remote host: Connection refused"
    assert "no port means 443" in with_advice(reason)
