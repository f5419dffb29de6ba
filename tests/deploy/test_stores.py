"""Calls that name a store, through the HAProxy configuration that we ship. No client here keeps a cookie."""

from contextlib import ExitStack

import grpc
import pytest

from mlupool_proto.v1 import program_pb2 as pb
from mlupool_proto.v1.admin_pb2 import GetStatusResponse
from tests.deploy.fleet import started
from tests.support import raw
from tests.support.commands import invoke
from tests.support.outside import ROOT
from tests.support.tenants import bearer, token_of

NAMES = [f"store-{number}" for number in range(60)]


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with started(tmp_path_factory.mktemp("fleet"), 2, contexts=1) as fleet:
        yield fleet


def servers_of_stores(fleet, proxy=None):
    with fleet.channel(proxy) as channel:
        status = channel.unary_unary("/mlupool.v1.AdminService/GetStatus", None, GetStatusResponse.FromString)
        return {
            name: status(b"", metadata=(*bearer("a"), ("mlupool-store", name))).devices[0].model
            for name in NAMES
        }


def absolute(tensor, **fields):
    return pb.RunRequest(steps=[{"name": "y", "abs": {"x": tensor}}], outputs=["y"], packed=False, **fields)


def call(fleet, store, method, request):
    """Makes one call on a connection of its own. A list of requests makes it a streaming one."""
    kind = {"RunStream": "stream_stream", "StoreInPieces": "stream_unary"}.get(method, "unary_unary")
    with fleet.channel() as channel:
        rpc = getattr(channel, kind)(
            f"/mlupool.program.v1.ProgramService/{method}",
            lambda message: message.SerializeToString(),
            getattr(pb, f"{method}Response").FromString,
        )
        given = iter(request) if isinstance(request, list) else request
        response = rpc(given, metadata=(*bearer("a"), ("mlupool-store", store)))
        return list(response) if method == "RunStream" else response


def test_stored_tensors_are_found_again_by_every_kind_of_call_and_after_the_proxy_restarts(fleet):
    names = {server: name for name, server in servers_of_stores(fleet).items()}.values()
    pieces = [{"dims": [2], "values": [-3]}, {"values": [-4]}]
    stored = {
        name: (
            call(fleet, name, "Store", pb.StoreRequest(tensor={"values": [-1, -2]})).tensor,
            call(
                fleet, name, "StoreInPieces", [pb.StoreInPiecesRequest(tensor=one) for one in pieces]
            ).tensor,
        )
        for name in names
    }
    fleet.proxy.kill()
    fleet.proxy.start()
    fleet.proxy.await_servers(ready=2, live=2)
    for name, (whole, joined) in stored.items():
        assert call(fleet, name, "Run", absolute(whole)).outputs[0].values == [1, 2]
        messages = [pb.RunStreamRequest(requests=[absolute(joined, id=number)]) for number in range(5)]
        answers = [one for message in call(fleet, name, "RunStream", messages) for one in message.responses]
        assert {one.id: one.outputs[0].values for one in answers} == {number: [3, 4] for number in range(5)}
        assert (
            call(fleet, name, "Release", pb.ReleaseRequest(stored=[whole.stored, joined.stored])).released
            == 2
        )
        code, reason = raw.refusal(call, fleet, name, "Run", absolute(whole))
        assert code == grpc.StatusCode.NOT_FOUND and "is gone" in reason


def test_load_sends_programs_through_the_proxy(fleet, monkeypatch):
    monkeypatch.setenv("MLUPOOL_TOKEN", token_of("a"))
    options = "--stores=6", "--rate=40", "--duration=0.5", "--warm-up=0", "--check=1"
    done = invoke(
        "load", str(ROOT / "examples/load/regions.toml"), f"--address={fleet.proxy.address}", *options
    )
    assert done.exit_code == 0, done.output
    fleet.proxy.await_servers(ready=2, live=2)


def test_a_full_server_keeps_its_stores(fleet):
    before = servers_of_stores(fleet)
    assert set(before.values()) == set(fleet.servers)
    with ExitStack() as stack:
        for ready in 1, 0:
            stack.enter_context(fleet.connect())
            fleet.proxy.await_servers(ready=ready, live=2)
            assert servers_of_stores(fleet) == before
        tensor = call(fleet, "full", "Store", pb.StoreRequest(tensor={"values": [-1]})).tensor
        assert call(fleet, "full", "Run", absolute(tensor)).outputs[0].values == [1]


def test_proxies_agree_and_only_the_stores_of_a_server_that_comes_or_drains_move(fleet):
    first, second = fleet.servers
    of_two = servers_of_stores(fleet)
    third = fleet.add_server()
    fleet.proxy.await_servers(ready=3, live=3)
    of_three = servers_of_stores(fleet)
    assert {of_three[name] for name in NAMES if of_three[name] != of_two[name]} == {third}

    other = fleet.add_proxy(order=[third, second, first])
    assert servers_of_stores(fleet, other) == of_three

    with raw.channel_to(fleet.servers[third]) as channel, raw.Context(channel, bearer("a")):
        fleet.servers[third].process.terminate()
        for proxy in fleet.proxy, other:
            proxy.await_servers(ready=2, live=3, draining=1)
            assert servers_of_stores(fleet, proxy) == of_two
    for proxy in fleet.proxy, other:
        proxy.await_servers(ready=2, live=2)
        assert servers_of_stores(fleet, proxy) == of_two
