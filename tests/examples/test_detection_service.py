"""The aiohttp example answers every request rightly while its pool's server is killed and started again."""

import asyncio
import os
import runpy
import subprocess
import sys
from contextlib import contextmanager

import aiohttp
import numpy as np
import psutil
import pytest

from tests.support.loops import on_a_loop
from tests.support.outside import ROOT
from tests.support.servers import CARRIERS, Server, frozen

EXAMPLE = ROOT / "examples" / "detection_service.py"
CLIENTS = 50


@contextmanager
def service(environment):
    """Gives its process and its URL."""
    command = [sys.executable, "-u", EXAMPLE, "0"]
    with psutil.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().split()[3]
        finally:
            process.terminate()
    assert process.returncode == 0


def case(pool, features, seed):
    """A request, and its answer by separate calls on host arrays."""
    random = np.random.default_rng(seed)
    corners = random.uniform(0, 40, (30, 2))
    boxes = np.hstack([corners, corners + random.uniform(8, 20, (30, 2))]).astype(np.float32)
    scores = random.random(30, np.float32)
    keep = pool.ops.nms(boxes, scores, iou_threshold=0.5)
    crops = pool.ops.roi_align_forward(
        features, np.insert(boxes[keep], 0, 0, 1), pooled_height=7, pooled_width=7
    )
    return {"boxes": boxes.tolist(), "scores": scores.tolist()}, keep.tolist(), crops.mean(axis=(1, 2))


@pytest.mark.parametrize("carrier", CARRIERS)
@on_a_loop
async def test_it_serves_fifty_clients_through_a_restart(pool, carrier):
    features = runpy.run_path(EXAMPLE)["FEATURES"]
    cases = [case(pool, features, seed) for seed in range(CLIENTS)]

    async def ask(body, keep, means):
        async with session.post("/detect", json=body) as response:
            assert response.status == 200, await response.text()
            answer = await response.json()
        assert answer["keep"] == keep
        np.testing.assert_allclose(answer["means"], means, rtol=1e-5)

    async def ask_all_and_see_them_taken():
        requests = asyncio.gather(*(ask(*one) for one in cases))
        await asyncio.sleep(0)
        async with session.post("/detect", json={}) as response:  # Its loop is not blocked.
            assert response.status == 400
        return requests

    with Server("--no-warm-up") as server, service(server.environment(carrier)) as (process, url):
        async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(ask(*one) for one in cases))
            with frozen(server.device()):
                under_way = await ask_all_and_see_them_taken()
                server.kill()
            during_outage = await ask_all_and_see_them_taken()
            assert not under_way.done() and not during_outage.done()
            assert process.num_threads() < CLIENTS
            with await asyncio.to_thread(Server, "--no-warm-up", listen=server.address) as restarted:
                await asyncio.gather(under_way, during_outage)
                assert len(restarted.contexts()) == 1
