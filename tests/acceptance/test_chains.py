"""Memory stays flat over 200,000 chains whose shapes keep changing, in the client and in all server processes."""

import numpy as np
import psutil
import pytest

import mlupool
from mlupool_proto.types.limits import MIB
from tests.support.servers import Server, resident

pytestmark = pytest.mark.acceptance

CHAINS, WARM_UP = 200_000, 40_000


@pytest.mark.timeout(1500)
def test_memory_stays_flat():
    random = np.random.default_rng(0)
    corners = random.uniform(0, 200, (4000, 2))
    rois = np.float32(np.hstack([np.zeros((4000, 1)), corners, corners + random.uniform(10, 60, (4000, 2))]))
    scores = random.random(4000, np.float32)
    with Server() as server, server.as_default("direct"), mlupool.connect() as pool:
        maps = pool.to_device(np.ones((1, 34, 34, 8), np.float32))

        def run(count):
            for start, size in random.integers((0, 1), (3700, 300), (count, 2)):
                part = pool.to_device(rois[start : start + size])
                keep = pool.ops.nms(part[:, 1:], scores[start : start + size])
                means = pool.ops.roi_align_forward(maps, part[keep], spatial_scale=1 / 8).mean(axis=(1, 2))
                assert np.allclose(means.numpy(), 1) and len(keep) == len(means)

        def held():
            processes = {"client": [psutil.Process()], "front": [server.front]}
            processes |= {"device": [server.device()], "runner": server.runners()}
            return {name: sum(map(resident, some)) / MIB for name, some in processes.items()}

        run(WARM_UP)
        free, before = pool.memory_info(), held()
        run(CHAINS - WARM_UP)
        after = held()
        print(before, after)
        assert pool.memory_info() == free
        assert all(after[name] < before[name] + 16 for name in before), (before, after)
