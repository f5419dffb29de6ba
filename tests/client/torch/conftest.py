"""These tests run in the environment that has torch, torchvision and mmcv."""

import logging

import pytest

pytest.importorskip("torch", reason="needs the environment of `make test-torch`")

import mlupool.torch


@pytest.fixture
def fallbacks(caplog):
    """A function that gives the reason for each call that went to the original since it was last called."""
    caplog.set_level(logging.INFO, "mlupool.torch")

    def take():
        found = [record.getMessage() for record in caplog.records if record.name == "mlupool.torch"]
        caplog.clear()
        return found

    return take


@pytest.fixture(scope="module")
def connected(server):
    mlupool.torch.connect(server.address, device=0)


@pytest.fixture
def installed(connected, fallbacks, caplog):
    """Sends the libraries to the pool. The test fails if a call goes to the original, and it does not ask why."""
    mlupool.torch.install()
    yield
    mlupool.torch.uninstall()
    assert [one.getMessage() for one in caplog.get_records("call") if one.name == "mlupool.torch"] == []
