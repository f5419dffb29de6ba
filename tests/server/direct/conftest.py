import pytest

from tests.support.tenants import Configured

TENANTS = {
    "a": {"queued_work": "64 MiB"},
    "b": {},
    "few": {"contexts": 2},
    "slow": {"calls_per_second": 0.001},
    "watcher": {"monitor": True},
}


@pytest.fixture(scope="session")
def guarded_server():
    with Configured(tenants=TENANTS, metrics="127.0.0.1:0", lease_seconds=60) as running:
        yield running


@pytest.fixture
def guarded(guarded_server):
    """A server with tenants, which must have nothing to complain of."""
    yield guarded_server
    assert not guarded_server.complaints()
