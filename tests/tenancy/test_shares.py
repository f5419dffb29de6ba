"""Tenants that all want more get a device's time by weight. Their work is queued first, and counted afterwards."""

import struct
from bisect import bisect
from contextlib import ExitStack

import pytest

from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.support import raw
from tests.support.c_style import in_threads
from tests.support.raw import A, B, abs_launch
from tests.support.raw_kernels import sampling
from tests.support.tenants import Configured, bearer, token_of

pytestmark = pytest.mark.wall_clock

WEIGHTS = {"one": 1, "two": 2, "four": 4}
STEPS = 300

ALLOCATION, KERNEL = sampling(A, 256)
TINY_COUNT = 32_768
SET_UP = [
    {"allocate": ALLOCATION},
    {"allocate": {"address": B, "size": 32 * MIB}},
    {"fill": {"address": B, "size": 32 * MIB}},
    {"prepare": {"id": 1, "launch": abs_launch(B, B, TINY_COUNT)}},
    {"launch": abs_launch(B, B)},
    {"launch": KERNEL},
]
# Each takes a few milliseconds.
STEP = {
    "kernels": [{"launch": KERNEL}],
    "tiny launches": [{"relaunch": struct.pack("<4Q", 1, 0, B, B)}] * 200,
    "fills": [{"fill": {"address": B, "size": 32 * MIB}}],
    "copies": [
        {
            "copy": {
                "destination": {"address": B + at, "size": MIB},
                "source": {"address": B + at + MIB, "size": MIB},
            }
        }
        for at in range(0, 32 * MIB, 2 * MIB)
    ],
}


@pytest.fixture(scope="module")
def server():
    with Configured(tenants={name: {"weight": one} for name, one in WEIGHTS.items()}, threads=1) as running:
        yield running


@pytest.fixture
def context_of(server):
    def open_context(tenant):
        context = stack.enter_context(
            raw.Context(stack.enter_context(raw.channel_to(server)), bearer(tenant))
        )
        for command in SET_UP:
            context.do(**command)
        return context

    with ExitStack() as stack:
        yield open_context


@pytest.fixture
def contexts(context_of):
    """By tenant. The lightest has three, and the heaviest comes last."""
    return [(tenant, context_of(tenant)) for tenant in ["one", "one", *WEIGHTS]]


def queue_steps(contexts, work, steps):
    """The end of each step has a ticket, from 1 up."""
    step = raw.AttachRequest(commands=STEP[work]).SerializeToString()
    marks = [raw.AttachRequest(commands=[{"mark": {}, "ticket": 1 + one}]) for one in range(steps)]
    batches = [step + mark.SerializeToString() for mark in marks]
    for first in range(0, steps, 50):
        for _, context in contexts:
            context.requests.put(b"".join(batches[first : first + 50]))


def steps_done(ends):
    """Takes when each tenant's steps ended, and counts them while all had work."""
    start, stop = ends["four"][len(ends["four"]) // 4], ends["four"][-1]
    return {tenant: bisect(times, stop) - bisect(times, start) for tenant, times in ends.items()}


def assert_by_weight(had):
    """The margin is for a busy host; a benchmark has the figures."""
    assert 2.6 < had["four"] / had["one"] < 6.2, had
    assert 1.35 < had["four"] / had["two"] < 3, had


@pytest.mark.parametrize("work", ["fills", "copies"])
def test_the_time_for_moving_bytes_goes_by_weight(server, contexts, work):
    """Not the bytes moved: the tenant with the most turns can keep its own in the CPU's cache."""
    targets = {tenant: Target.from_environment(server.address, token_of(tenant)) for tenant in WEIGHTS}

    def seconds_after(step):
        contexts[-1][1].result(step)
        return {tenant: admin.status(target).tenants[0].busy_seconds for tenant, target in targets.items()}

    queue_steps(contexts, work, 8 * STEPS)
    before, after = seconds_after(STEPS // 2), seconds_after(4 * STEPS)
    assert_by_weight({tenant: after[tenant] - before[tenant] for tenant in WEIGHTS})


@pytest.mark.parametrize("work", ["kernels", "tiny launches"])
def test_queued_work_goes_by_weight_however_many_contexts_a_tenant_opens(contexts, work):
    queue_steps(contexts, work, STEPS)
    last = contexts[-1][1]
    ends = {"one": [], "two": [], "four": [last.result(1 + one).time for one in range(STEPS)]}
    for tenant, context in contexts[:-1]:
        for one in range(STEPS):
            ends[tenant].append(time := context.result(1 + one).time)
            if time > ends["four"][-1]:
                break
    assert_by_weight(steps_done({tenant: sorted(times) for tenant, times in ends.items()}))


def test_tenants_that_wait_for_each_kernel_go_by_weight(context_of):
    ends, launch = {tenant: [] for tenant in WEIGHTS}, sampling(A, 512)[1]

    def launch_and_wait(tenant, context):
        while len(ends["four"]) < 120:
            ends[tenant].append(context.do(launch=launch, timed=True).times.ended)

    in_threads(launch_and_wait, WEIGHTS, [context_of(tenant) for tenant in WEIGHTS])
    assert_by_weight(steps_done(ends))


def test_a_light_tenant_waits_for_one_kernel_and_not_for_the_line(context_of):
    light, flooders = context_of("one"), [context_of("four") for _ in range(8)]
    for flooder in flooders:
        flooder.send(*({"launch": sampling(A, 512)[1], "ticket": 1 + one, "timed": True} for one in range(6)))
    flooders[-1].result(1)
    times = light.do(launch=KERNEL, timed=True).times
    starts = [flooder.result(1 + one).times.started for flooder in flooders for one in range(1, 6)]
    assert max(starts) > times.ended
    assert sum(times.arrived < start < times.started for start in starts) <= 1
