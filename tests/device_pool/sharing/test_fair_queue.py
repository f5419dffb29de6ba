"""The order of turns, with made-up times."""

from collections import Counter
from types import SimpleNamespace

import pytest

from mlupool_devices.sharing.fair_queue import FairQueue


class TenantUsage:
    def __init__(self, slot, weight, seconds=0.001):
        self.rows, self.weight, self.seconds = SimpleNamespace(slot=slot), weight, seconds


def serve(queue, turns):
    """The seconds that each tenant gets, if each asks again as soon as it has been served."""
    had = Counter()
    for _ in range(turns):
        tenant = queue.pop()
        queue.charge(tenant, tenant.seconds)
        had[tenant] += tenant.seconds
        queue.push(tenant, tenant)
    return had


def queue_of(*tenants):
    queue = FairQueue()
    for tenant in tenants:
        queue.push(tenant, tenant)
    return queue


def test_time_goes_by_weight_whatever_the_number_and_length_of_the_items():
    one, two, four = TenantUsage(0, 1, 0.02), TenantUsage(1, 2), TenantUsage(2, 4, 0.003)
    had = serve(queue_of(*[one] * 50, two, four), 5000)
    assert [had[two] / had[one], had[four] / had[one]] == pytest.approx([2, 4], rel=0.02)


def test_an_idle_tenant_goes_next_but_has_saved_up_nothing():
    busy, late = TenantUsage(0, 1), TenantUsage(1, 1)
    serve(queue := queue_of(busy), 10_000)
    queue.push(late, late)
    assert queue.first() is late
    assert serve(queue, 2000)[late] == pytest.approx(1, rel=0.03)


def test_a_new_weight_counts_from_the_next_turn():
    first, second = TenantUsage(0, 1), TenantUsage(1, 1)
    serve(queue := queue_of(first, second), 1000)
    second.weight = 3
    assert serve(queue, 1000)[second] == pytest.approx(0.75, rel=0.01)
