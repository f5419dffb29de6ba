import os
import re
import signal
import subprocess

import numpy as np
import pytest
from hypothesis import settings

import mlupool
from mlupool import cnrt, observers
from mlupool.tools.sanitizer.events import Sanitizer
from tests.support.c_library import Libraries
from tests.support.commands import MLUPOOL
from tests.support.outside import program
from tests.support.servers import CARRIERS, Server

pytest.register_assert_rewrite("tests.operators.checks", "tests.operators.table")

# A shell starts a background job with SIGINT ignored, which the programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

for name in os.environ.keys() - {"MLUPOOL_CACHE", "MLUPOOL_VECTORS"}:
    if re.match("MLUPOOL_|MLUOP_|CNRT_|(MLU|CN)_VISIBLE_DEVICES", name):
        del os.environ[name]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def server():
    """Two devices, for the tests that do it no harm."""
    with Server("--devices", "2", "--threads", "2") as running:
        yield running


@pytest.fixture(scope="session", params=CARRIERS)
def carrier(request, server):
    """Points both APIs at the shared server, by each carrier in turn."""
    with server.as_default(request.param):
        yield request.param


@pytest.fixture(autouse=True)
def default_carrier(request, monkeypatch):
    """`carrier` stays in force after its last test, and must not choose for the tests that follow."""
    if "carrier" not in request.fixturenames:
        for name in CARRIERS["grpc"]:
            monkeypatch.delenv(name, raising=False)


@pytest.fixture
def no_address(monkeypatch):
    """For programs that must start their own server, though `carrier` may be in force."""
    monkeypatch.delenv("MLUPOOL_ADDRESS", raising=False)


@pytest.fixture(scope="session")
def pool(server):
    """A NumPy-style context, for tests to which the carrier makes no difference."""
    with mlupool.connect(server.address, device=0) as connected:
        yield connected


@pytest.fixture(scope="session")
def sdk(tmp_path_factory):
    """The folder that `mlupool sdk` wrote."""
    program("cc")
    folder = tmp_path_factory.mktemp("neuware")
    subprocess.run([*MLUPOOL, "sdk", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def libraries(sdk):
    """The C libraries, in this process. They share the C-style API's context."""
    return Libraries(sdk)


@pytest.fixture
def reported(runtime, monkeypatch, capsys):
    """Turns the sanitizer on, and gives a function for the first line of each new report."""
    monkeypatch.setattr(observers, "active", (Sanitizer(),))
    return lambda: re.findall(r"^mlupool sanitizer: ((?:error|warning): .*)", capsys.readouterr().err, re.M)


@pytest.fixture
def runtime(carrier):
    """The C-style API, with nothing held and device 0 current."""
    yield
    for device in (1, 0):
        assert cnrt.cnrtSetDevice(device) == cnrt.cnrtDeviceReset() == cnrt.cnrtSuccess
    cnrt.cnrtGetLastError()
