import pytest

from tests.support.servers import CARRIERS, Server


@pytest.fixture(scope="session")
def victim():
    """A server whose kernels and devices may be killed."""
    with Server("--devices", "2", "--threads", "1") as running:
        yield running


@pytest.fixture(params=CARRIERS)
def victims_carrier(request, victim):
    """Points both APIs at that server, by each carrier in turn."""
    with victim.as_default(request.param):
        yield request.param
