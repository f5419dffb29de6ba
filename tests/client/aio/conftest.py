import pytest

from tests.support.servers import CARRIERS, Server


@pytest.fixture(scope="package")
def _own_server():
    with Server("--no-warm-up") as running:
        yield running


@pytest.fixture(params=CARRIERS)
def own_server(request, _own_server):
    """A server that a test may freeze. It is the default, by each carrier in turn."""
    with _own_server.as_default(request.param):
        _own_server.carrier = request.param
        yield _own_server
