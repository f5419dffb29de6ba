from importlib import import_module

import numpy as np
import pytest

import mlupool
from mlupool_devices.compiling import kernel_cache


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def pool(server):
    """A context for each module, as one that has used its float status takes other paths from then on."""
    with mlupool.connect(server.address, device=0) as connected:
        yield connected


@pytest.fixture(scope="session")
def kernel_module():
    """Imports a module of kernels into this process, from the cache that the servers use."""
    from numba import config

    with kernel_cache.folder() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(config, "CACHE_DIR", str(folder))
        yield import_module
