from types import SimpleNamespace

import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.support.c_style import describe, handle_and_queue, ok, upload


class Lane:
    """A queue, and Abs in it."""

    def __init__(self):
        self.handle, self.queue = handle_and_queue()

    def abs(self, x, y, desc=None):
        desc = desc or describe([4])
        ok(mluop.mluOpAbs(self.handle, desc, x, desc, y))

    def sync(self):
        ok(cnrt.cnrtQueueSync(self.queue))


@pytest.fixture
def on(reported):
    """Two queues, and 64 bytes each that are written (x) and that are not (y, z)."""
    y, z = ok(cnrt.cnrtMalloc(64)), ok(cnrt.cnrtMalloc(64))
    return SimpleNamespace(a=Lane(), b=Lane(), x=upload(np.ones(16, np.float32)), y=y, z=z)


@pytest.fixture
def kinds(reported):
    return lambda: [report.split(": ")[1] for report in reported()]
