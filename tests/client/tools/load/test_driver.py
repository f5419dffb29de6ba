"""The generator against sessions that need no pool."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

from mlupool.tools.load.driver import Driver
from mlupool.tools.load.samples import SAMPLE, Completion, Samples, WorkerUsage
from mlupool.tools.load.schedules import Load, Schedule
from mlupool.tools.load.tally import Tally
from mlupool.tools.load.workload import Outcome

WORKLOAD = SimpleNamespace(subject=SimpleNamespace(devices=["MLU590"]), mix=[("only", 1)])


def stage_of(load, *, to_send=0.0, to_answer=0.0, capacity=1000):
    def answer(done):
        time.sleep(to_answer)
        done(Outcome(time.monotonic()))

    def start(request, check, done):
        time.sleep(to_send)
        pool.submit(answer, done)

    tally = Tally(load, WORKLOAD)
    with ThreadPoolExecutor(1) as pool:
        session = SimpleNamespace(capacity=capacity, start=start)
        for report in Driver(session, Schedule(load, [1], 0, 0), time.monotonic() + load.warm_up, 60).run():
            tally.add(report)
    return tally.stage(load.duration)


def test_a_slow_sender_is_the_bottleneck():
    stage = stage_of(Load(0.3, rate=100), to_send=0.03)
    assert stage.generator.bottleneck and stage.split_ms.generator > 250


@pytest.mark.wall_clock
@pytest.mark.parametrize("capacity", [2, 1000])
def test_a_slow_pool_is_not_blamed_on_the_generator(capacity):
    stage = stage_of(Load(0.3, rate=100), to_answer=0.03, capacity=capacity)
    assert not stage.generator.bottleneck and stage.generator.held_back == (capacity == 2)
    assert stage.latency_ms.max > 600 and stage.throughput <= 34


@pytest.mark.parametrize(("completion", "blamed"), [(Completion.SUCCEEDED, True), (Completion.FAILED, False)])
def test_a_full_core_is_the_bottleneck_unless_the_pool_refuses(completion, blamed):
    tally, samples = Tally(Load(1, concurrency=1), WORKLOAD), np.zeros(10, SAMPLE)
    samples["completion"] = completion
    tally.add(Samples(samples, {}))
    tally.add(WorkerUsage(cpu=0.95, held_back=False))
    assert tally.stage(1).generator.bottleneck is blamed


def test_the_warm_up_is_not_measured():
    assert stage_of(Load(0.1, warm_up=0.1, rate=100)).requests == 10
