"""Memory stays flat over 200,000 programs whose shapes keep changing, some of which fail or keep an output."""

import numpy as np
import pytest

import mlupool
from mlupool_proto.types.limits import MIB
from tests.support import chains, raw
from tests.support.raw_programs import Programs, array, of
from tests.support.servers import Server, eventually, resident

pytestmark = pytest.mark.acceptance

PROGRAMS, WARM_UP, AT_ONCE = 200_000, 40_000, 20


@pytest.mark.timeout(1800)
def test_memory_stays_flat():
    random = np.random.default_rng(0)
    boxes, scores = chains.frame(0, 4000)
    with Server() as server, raw.channel_to(server) as channel, mlupool.connect(server.address) as pool:
        programs = Programs(channel)
        maps = programs.store(np.ones((1, 42, 42, 8), np.float32), ttl_seconds=86_400)
        free = pool.memory_info()

        def request(id):
            start, size = random.integers((0, 1), (3700, 300))
            steps = chains.detection(maps, boxes[start : start + size], scores[start : start + size])
            steps += [{"array_index": {"x": of("keep"), "indices": [{"values": [1000]}]}}] * (id == 1)
            return {
                "steps": steps,
                "outputs": ["means"],
                "keep": ["rois"] * (id < 3),
                "ttl_seconds": 0.1,
                "id": id,
            }

        def run(count):
            with programs.stream() as stream:
                for _ in range(count // AT_ONCE):
                    stream.send(*map(request, range(1, AT_ONCE)))
                    alone = programs.run_call(request(0))
                    for response in alone, *(next(stream) for _ in range(1, AT_ONCE)):
                        assert bool(response.status) == (response.id == 1), response.reason
                        assert response.status or np.allclose(array(response.outputs[0]), 1)
            eventually(lambda: pool.memory_info() == free)

        def held():
            processes = {"front": [server.front], "device": [server.device()], "runner": server.runners()}
            return {name: sum(map(resident, some)) / MIB for name, some in processes.items()}

        run(WARM_UP)
        before = held()
        run(PROGRAMS - WARM_UP)
        after = held()
        print(before, after)
        assert all(after[name] < before[name] + 16 for name in before), (before, after)
