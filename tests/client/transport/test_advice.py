"""A newcomer's failed connection says what to change. The advice follows gRPC's wording, so each case is real."""

import socket

import pytest

import mlupool
from mlupool.cli import admin
from mlupool.transport.advice import with_advice
from tests.support.tenants import Authority, Configured


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="module")
def encrypted(authority):
    with Configured(tls=authority.issue("localhost")) as server:
        yield server


def advised(address, remedy):
    for call in (mlupool.connect, lambda address: admin.evict("1", address)):
        with pytest.raises(mlupool.Unavailable, match=remedy):
            call(address)


def test_in_the_clear_to_a_server_with_tls(encrypted):
    advised(encrypted.address, "may want TLS")


def test_with_tls_to_a_server_without(server, monkeypatch):
    monkeypatch.setenv("MLUPOOL_TLS", "1")
    advised(server.address, "MLUPOOL_TLS=0")


def test_an_unknown_authority(encrypted, monkeypatch):
    monkeypatch.setenv("MLUPOOL_TLS", "1")
    advised(encrypted.address, "set MLUPOOL_CA")


def test_a_name_that_the_certificate_lacks(encrypted, authority, monkeypatch):
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
    advised(encrypted.address, "one of the names in the server's certificate")


def test_no_server():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        advised(f"127.0.0.1:{closed.getsockname()[1]}", "is `mlupool serve` running")


def test_a_url(server):
    advised(f"http://{server.address}", "not a URL")


def test_no_port():
    """With gRPC's sentence for it, as port 443 is not this test's to call."""
    reason = "UNKNOWN: ipv4:127.0.0.1:443: Failed to connect to remote host: Connection refused"
    assert "no port means 443" in with_advice(reason)
