import pytest

from tests.support.servers import CARRIERS, Server


@pytest.fixture(scope="session")
def _freezable():
    with Server("--no-warm-up") as running:
        yield running


@pytest.fixture(params=CARRIERS)
def freezable(request, _freezable):
    """A server of one device that a test may freeze. It is the default, by each `carrier` in turn."""
    with _freezable.as_default(request.param):
        _freezable.carrier = request.param
        yield _freezable
