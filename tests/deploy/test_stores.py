"""Calls that name a store, through the HAProxy configuration that we ship. No client here keeps a cookie."""

from contextlib import ExitStack

import pytest

from mlupool_proto.v1.admin_pb2 import GetStatusResponse
from tests.deploy.fleet import started
from tests.support import raw
from tests.support.tenants import bearer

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


def test_a_full_server_keeps_its_stores(fleet):
    before = servers_of_stores(fleet)
    assert set(before.values()) == set(fleet.servers)
    with ExitStack() as stack:
        for ready in 1, 0:
            stack.enter_context(fleet.connect())
            fleet.proxy.await_servers(ready=ready, live=2)
            assert servers_of_stores(fleet) == before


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
