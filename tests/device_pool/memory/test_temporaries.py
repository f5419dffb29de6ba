"""Runners' reservations on a made-up host, whose two devices have sleeping processes for runners."""

import math
import resource
import subprocess
from types import SimpleNamespace

import psutil
import pytest

from mlupool_devices.memory.headroom import Bound, Headroom
from mlupool_devices.memory.host_memory import HostMemory
from mlupool_devices.memory.temporaries import Need, Temporaries
from mlupool_devices.sharing.accounts import Accounts, Quota
from mlupool_devices.sharing.tenants import Tenants
from mlupool_proto.types.limits import MIB
from tests.support.servers import eventually

FREE = 4096 * MIB


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(Headroom, "bounds", lambda _: [Bound(2 * FREE, FREE)])
    accounts, sleepers = Accounts(2), []
    devices = [HostMemory(accounts.ledger.host_rows(), device, None) for device in (0, 1)]

    def kernel(device, size, account=None, at_least=0):
        """The reservation for a kernel that works in place on `size` bytes."""
        rows = (account or accounts.open(Quota())).rows
        sleepers.append(sleeper := psutil.Popen(["sleep", "60"], stdin=subprocess.DEVNULL))
        eventually(lambda: sleeper.status() == psutil.STATUS_SLEEPING)
        tenant = Tenants(accounts.ledger, device).find(rows.slot, rows.serial)
        temporaries = Temporaries(devices[device], tenant, sleeper.pid)
        temporaries.reserve(Need(size, repeatable=False, at_least=at_least))
        return temporaries

    def could_grow():
        """By how much the operating system would let all the runners grow."""
        return sum(one.rlimit(resource.RLIMIT_DATA)[0] - one.memory_info().data for one in sleepers)

    yield SimpleNamespace(devices=devices, accounts=accounts, kernel=kernel, could_grow=could_grow)
    for sleeper in sleepers:
        sleeper.kill()
        sleeper.wait()


def allocate_all(device):
    size = 0
    while device.reserve(32 * MIB):
        size += 32 * MIB
    return size


@pytest.mark.parametrize("device", [0, 1])
def test_all_runners_and_later_allocations_together_fit_the_host(host, device):
    for ordinal in 0, 1, 0:
        host.kernel(ordinal, FREE // 2)
    assert allocate_all(host.devices[device]) + host.could_grow() < FREE


def test_a_guess_gives_way_to_an_allocation_by_no_more_than_that_needs(host):
    temporaries = host.kernel(0, FREE * 3 // 4)
    assert host.devices[0].reserve(FREE // 2)
    assert FREE // 3 < temporaries.size <= host.could_grow() < FREE // 2


def test_an_allocation_that_cannot_fit_takes_nothing_from_a_kernel(host):
    size = (temporaries := host.kernel(0, MIB)).size
    assert not host.devices[0].reserve(FREE)
    assert temporaries.size == size


def test_a_kernel_that_wants_everything_leaves_room_for_a_small_one(host):
    host.kernel(0, MIB, at_least=100 * FREE)
    assert host.kernel(1, 64 * MIB).size > 64 * MIB


def test_a_kernel_that_cannot_be_tried_again_gets_several_times_its_guess(host):
    """BallQuery's tree takes three times its tensors, and an FFT in place a little more than its two."""
    assert host.kernel(0, FREE // 10).size > 3 * FREE // 10


def test_a_kernel_that_wants_everything_takes_nothing_that_a_running_one_needs(host):
    temporaries = host.kernel(0, MIB)
    assert temporaries.claim(64 * MIB)
    host.kernel(0, MIB, at_least=100 * FREE)
    assert 3 * 64 * MIB < temporaries.size < FREE // 12


def test_a_tenants_runners_share_its_quota_over_all_devices(host):
    account = host.accounts.open(Quota(memory=96 * MIB))
    both = [host.kernel(device, 200 * MIB, account) for device in (0, 1)]
    assert sum(one.size for one in both) == 256 * MIB
    assert math.isclose(host.could_grow(), 256 * MIB, rel_tol=0.05)
    for one in both:
        one.close()
    assert host.devices[0].temporaries() == 0
