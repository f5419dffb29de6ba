from importlib import import_module

import pytest

import mlupool
from mlupool_devices.compiling import cache_folders


@pytest.fixture(scope="module")
def pool(server):
    """A context for each module, as one that has used its float status takes other paths from then on."""
    with mlupool.connect(server.address, device=0) as connected:
        yield connected


@pytest.fixture(scope="session")
def kernel_module():
    """Imports a module of kernels into this process, from the cache that the servers use."""
    with cache_folders.folder() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv(cache_folders.VARIABLE, str(folder))
        yield import_module
