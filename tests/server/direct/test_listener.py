"""Where the direct socket listens, and when it does not."""

import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

import mlupool
from mlupool.transport import stream
from mlupool_proto.protocol import upgrade
from tests.support import programs, raw, raw_direct
from tests.support.hosts import OTHER_USER, needs_other_user
from tests.support.relay import Network
from tests.support.servers import SERVE, Server, use_carrier
from tests.support.tenants import Configured, token_of, write_config


@pytest.fixture(autouse=True)
def _direct(monkeypatch):
    use_carrier(monkeypatch, "direct")


def listening(server):
    return {
        tuple(one.laddr) for one in server.front.net_connections("tcp") if one.status == psutil.CONN_LISTEN
    }


def is_offered(server):
    with raw.channel_to(server) as channel, raw.Context(channel) as context:
        return context.welcome.HasField("direct")


def complaint(tmp_path, **keys):
    write_config(file := tmp_path / "pool.toml", warm_up=False, **keys)
    ended = subprocess.run([*SERVE, "--config", file], capture_output=True, text=True, timeout=30)
    assert ended.returncode and not ended.stdout and "Traceback" not in ended.stderr, ended
    return ended.stderr


def test_it_is_on_by_default_and_only_on_the_host_of_listen(server):
    assert len(listening(server)) == 2 and ("127.0.0.1", server.direct_port) in listening(server)
    with mlupool.connect(server.address):
        server.await_carrier("direct")


@pytest.mark.parametrize("keys", [{"direct": False}, {"behind_tls_proxy": True}], ids=str)
def test_a_server_with_none(keys):
    with Configured(**keys) as server, mlupool.connect(server.address) as pool:
        assert len(listening(server)) == 1 and not is_offered(server)
        assert pool.to_device([7]).numpy() == 7
        server.await_carrier("grpc")


def test_behind_a_proxy_it_takes_the_port_that_it_is_given():
    with socket.socket() as reserved:  # With this option, it keeps the port for a listener that has it too.
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        with Configured(behind_tls_proxy=True, direct_port=port) as server, mlupool.connect(server.address):
            assert server.direct_port == port
            server.await_carrier("direct")


def test_a_port_in_use_is_refused(server, tmp_path):
    reason = f"direct_port: cannot listen on 127.0.0.1:{server.direct_port}: it is in use"
    assert reason in complaint(tmp_path, listen="127.0.0.1:0", direct_port=server.direct_port)


def test_a_unix_socket_has_one_beside_it_until_the_server_ends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind("pool.direct")
    with Server("--no-warm-up", listen="unix:pool") as server, mlupool.connect(server.address) as pool:
        server.await_carrier("direct")
        assert pool.to_device([7]).numpy() == 7 and not listening(server)
        assert (tmp_path / "pool.direct").stat().st_mode == (tmp_path / "pool").stat().st_mode
    assert not list(tmp_path.iterdir())


def test_another_user_is_kept_out_once_grpcs_unix_socket_keeps_it_out():
    needs_other_user()
    source = f"""
        from types import SimpleNamespace
        from tests.support import raw_direct
        os.setuid({OTHER_USER})
        with raw_direct.dial(SimpleNamespace(address=os.environ["MLUPOOL_ADDRESS"])) as connection:
            try:
                connection.sendall(raw_direct.upgrade_request())
            except BrokenPipeError:
                pass
            print(raw_direct.read_answer(connection)[0])
    """
    with (
        TemporaryDirectory() as folder,
        Server("--no-warm-up", listen=f"unix:{folder}/pool", umask=0) as server,
    ):
        Path(folder).chmod(0o755)
        assert programs.run(source, **server.environment())[0] == ["101"]
        Path(folder, "pool").chmod(0o700)
        assert programs.run(source, **server.environment())[0] == ["None"]


@pytest.mark.parametrize("squatter", ["file", "socket"])
def test_whatever_has_that_name_already_is_left_alone(tmp_path, monkeypatch, squatter):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as other:
        if squatter == "file":
            (tmp_path / "pool.direct").write_text("mine")
        else:
            other.bind("pool.direct")
            other.listen()
        before = os.lstat("pool.direct")
        with Server("--no-warm-up", listen="unix:pool") as server:
            assert not is_offered(server)
        assert os.path.samestat(os.lstat("pool.direct"), before)


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 204 No Content\r\n\r\n",
        f"HTTP/1.1 204 No Content\r\n{upgrade.KEY_HEADER}: {'0' * 32}\r\n\r\n".encode(),
        b"HTTP/1.1 101 Switching Protocols\r\n\r\n",
        b"\xff" * 20_000,
    ],
    ids=["no key", "wrong key", "101", "noise"],
)
def test_an_impostor_on_the_offered_port_gets_no_token(guarded, monkeypatch, answer):
    """A tunnel may carry gRPC's port alone, and leave the other's number to anybody on the client's side."""

    def overhear():
        with network.direct.accept()[0] as connection:
            connection.settimeout(20)
            heard = connection.recv(1 << 16)
            connection.sendall(answer)
            return heard + raw_direct.receive(connection, 1 << 16)

    monkeypatch.setattr(stream, "_MOVE_PAUSES", (0, 0))
    with Network(guarded, socket.create_server) as network, ThreadPoolExecutor(1) as thread:
        network.direct.settimeout(20)
        heard = [thread.submit(overhear) for _ in range(2)]
        with mlupool.connect(network.address, token=token_of("a")) as pool:
            assert all(one.result().startswith(b"OPTIONS ") for one in heard)
            assert not any(token_of("a").encode() in one.result() for one in heard)
            assert pool.to_device([7]).numpy() == 7
