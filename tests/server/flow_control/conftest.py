import pytest

from tests.support import raw
from tests.support.tenants import Configured


@pytest.fixture(scope="package")
def shared():
    tenants = {"a": {"queued_work": "128 MiB"}, "b": {}, "few": {"contexts": 2}}
    with Configured(tenants=tenants) as running:
        yield running


@pytest.fixture
def channel(shared):
    with raw.channel_to(shared) as opened:
        yield opened
