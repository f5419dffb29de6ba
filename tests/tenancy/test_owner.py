"""With no tenants, anyone may use a pool, and only the server's own user may evict, drain and inject."""

import asyncio
import os
import socket
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path
from unittest.mock import AsyncMock, Mock

import pytest
from grpc import StatusCode

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.protocol import owner_keys
from mlupool_proto.v1.admin_pb2 import DrainDeviceRequest
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.owner import Owner
from tests.support import programs, raw
from tests.support.hosts import OTHER_USER, needs_ipv6, needs_other_user
from tests.support.servers import Server

DRAIN = "/mlupool.v1.AdminService/DrainDevice"
UNDO = DrainDeviceRequest(undo=True).SerializeToString()


@pytest.fixture(scope="module", params=["127.0.0.1:0", "[::1]:0", "unix:"])
def open_to_all(request):
    needs_other_user()
    if "::" in request.param:
        needs_ipv6()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        listen = f"unix:{folder}/pool" if request.param == "unix:" else request.param
        with Server("--no-warm-up", listen=listen, umask=0 if request.param == "unix:" else -1) as server:
            yield server
            assert not server.complaints()


@contextmanager
def other_user(server, source):
    """The program has `target`, and `refusal` to print what a call raises."""
    prelude = f"""
        from mlupool import admin, injecting
        from mlupool.transport.channels import Target
        def refusal(call):
            try:
                print("allowed:", call())
            except mlupool.Error as error:
                print(error)
        with mlupool.connect() as pool:  # Loads all the code, which the other user may be unable to read.
            pool.to_device([7]).numpy()
        target = Target.from_environment()
        os.setuid({OTHER_USER})
    """
    with programs.started(prelude + source, **server.environment()) as program:
        yield program


def test_another_user_may_work_and_look_but_not_step_in(open_to_all):
    source = """
        pool = mlupool.connect()
        kept = pool.to_device([7])
        victim = admin.status(target).contexts[0].id
        refusal(lambda: admin.evict(target, victim))
        refusal(lambda: admin.drain(target, 0))
        refusal(lambda: admin.drain(target, 0, undo=True))
        for method, fields in [("Inject", {"injection": {"mishap": 3}}), ("ClearInjections", {})]:
            refusal(lambda: injecting.unary.call(target, injecting.injection_pb2, method, **fields))
        print(kept.numpy()[0])
        input()
        refusal(kept.numpy)
    """
    target = Target.from_environment(open_to_all.address)
    with mlupool.connect(open_to_all.address) as pool, other_user(open_to_all, source) as other:
        kept = pool.to_device([7])
        for _ in range(5):
            assert f"only its own user (uid {os.geteuid()})" in programs.next_line(other)
        assert programs.next_line(other) == "7" and kept.numpy() == 7

        admin.evict(target, admin.status(target).contexts[-1].id)
        print(file=other.stdin, flush=True)
        assert "it was evicted" in programs.next_line(other)


def test_its_own_user_needs_only_a_stock_client(open_to_all):
    with raw.channel_to(open_to_all) as channel:
        assert channel.unary_unary(DRAIN).future(UNDO).code() == StatusCode.OK


@pytest.mark.parametrize("how", ["stays", "closes its socket", "ends its call"])
def test_a_caller_that_hangs_up_is_not_taken_for_the_owner(how):
    """A closed TCP socket shows as root's, and a call that has ended may have come by a connection that is gone."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        client, (accepted, (host, port)) = socket.create_connection(listener.getsockname()), listener.accept()
    rpc = Mock(peer=lambda: f"ipv4:{host}:{port}", invocation_metadata=tuple)
    rpc.send_initial_metadata = AsyncMock(side_effect=RuntimeError if how == "ends its call" else None)
    with client, accepted, nullcontext() if how == "stays" else pytest.raises(Refusal, match="its own user"):
        if how == "closes its socket":
            client.close()
        asyncio.run(Owner(None).check(rpc))


def test_a_client_sends_no_file_but_a_key_of_its_own_user(tmp_path):
    (secret := tmp_path / f"real{owner_keys.SUFFIX}").write_text("ab" * 32)
    (tmp_path / f"link{owner_keys.SUFFIX}").symlink_to(secret)
    os.mkfifo(tmp_path / f"pipe{owner_keys.SUFFIX}")
    assert owner_keys.metadata(f"unix:{tmp_path}/real") == ((owner_keys.HEADER, "ab" * 32),)
    for name in ("link", "pipe", "none"):
        assert not any(key for _, key in owner_keys.metadata(f"unix:{tmp_path}/{name}"))
