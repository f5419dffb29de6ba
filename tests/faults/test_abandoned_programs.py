"""Programs, streams and uploads that are cancelled at any moment harm no other, and leave nothing behind."""

import random
import time

import numpy as np
import pytest

from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.support import raw
from tests.support.costs import staged_bytes
from tests.support.raw_programs import Programs, of, tensor
from tests.support.servers import Server, eventually


def chain(x, factor):
    return [
        {"name": "a", "abs": {"x": tensor(x)}},
        {"name": "m", "array_mask": {"x": of("a"), "mask": tensor(x < 0)}},
        {"name": "y", "array_arithmetic": {"x": of("m"), "y": factor, "mode": "OPERATION_MULTIPLY"}},
    ]


@pytest.mark.parametrize(
    "rounds", [60, pytest.param(600, marks=pytest.mark.acceptance)], ids=["quick", "long"]
)
def test_cancelling_at_random_moments(rounds):
    rng = random.Random(0)
    with Server() as server, raw.channel_to(server) as channel:
        programs = Programs(channel)
        two = programs.store(np.float32([2]))
        for _ in range(rounds):
            x = -np.arange(1, rng.choice([9, 30_000, MIB]), dtype=np.float32)
            steps = chain(x, rng.choice([two, {"values": [2]}]))
            request = {
                "steps": steps,
                "outputs": ["a", "y"],
                "keep": ["m"] * rng.randrange(2),
                "ttl_seconds": 0.01,
            }
            with programs.stream() as stream:
                stream.send(request, *[{"steps": steps[:1], "outputs": ["a"]}] * (40 if len(x) < 9 else 1))
                pieces = [{"tensor": tensor(x) | {"dims": [2, len(x)]}, "ttl_seconds": 0.01}] * 2
                calls = programs.run_call.future(request), programs.store_in_pieces(iter(pieces))
                time.sleep(rng.expovariate(100))  # This picks the moment, and waits for nothing.
                for call in calls:
                    call.cancel()
            assert np.array_equal(programs.arrays(*chain(x[:20_000], two), outputs=["y"])[0], -2 * x[:20_000])
        programs.release(two)

        def is_clean():
            (tenant,) = (status := admin.status(Target.from_environment(server.address, None))).tenants
            return not (tenant.memory.used or tenant.contexts.used or status.devices[0].one_shots)

        eventually(is_clean)
        eventually(lambda: staged_bytes(server) < 8 * MIB)
        assert not server.complaints(), server.log()
