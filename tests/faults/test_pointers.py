"""What hardware would hide is a fault at the next sync, and no context sees another's bytes."""

import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.types.limits import KIB, MIB
from tests.support import raw
from tests.support.c_style import (
    describe,
    download,
    fails,
    handle_and_queue,
    held,
    ok,
    placed,
    queue_on,
    tensor,
    upload,
    upload_to,
)

pytestmark = pytest.mark.usefixtures("runtime")

FAULT = cnrt.cnrtErrorQueue
FOREIGN = "in none of this context's allocations"
sizes = pytest.mark.parametrize("count", [4, 1 << 19], ids=["inline", "runner"])


def stale(ones):
    ok(cnrt.cnrtFree(pointer := upload(ones)))
    upload(ones)  # It gets the same block.
    return pointer


def from_before_a_reset(ones):
    pointer = upload(ones)
    ok(cnrt.cnrtDeviceReset())
    upload(ones)
    return pointer


@sizes
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (stale, "in an allocation that was freed"),
        (from_before_a_reset, FOREIGN),
        (lambda ones: upload_to(1, ones), FOREIGN),
        (lambda ones: ones.ctypes.data, FOREIGN),
        (lambda _: 2**64 - 1, FOREIGN),
        (lambda ones: upload(ones) - 4, FOREIGN),
        (lambda ones: upload(ones) + ones.nbytes + 4, FOREIGN),
        (lambda ones: upload(ones) + 4, "needs bytes 4 to"),
        (lambda ones: upload(ones.view(np.uint8)[:-1]), "needs bytes 0 to"),
    ],
    ids=["stale", "reset", "other device", "host", "last", "before", "after", "shifted", "a byte short"],
)
def test_a_bad_pointer_is_named(make, reason, count):
    for name in "xy":
        bad = make(ones := np.ones(count, np.float32))
        (handle, queue), (desc, good) = handle_and_queue(), tensor(ones)
        x, y = (bad, good) if name == "x" else (good, bad)
        ok(mluop.mluOpAbs(handle, desc, x, desc, y))
        fails(cnrt.cnrtQueueSync(queue), FAULT, f"mluOpAbs: {name} .*{reason}")
        ok(cnrt.cnrtDeviceReset())


def test_another_contexts_pointer_is_a_fault_and_its_bytes_stay(pool):
    theirs, (handle, queue), x = pool.to_device([-7.0]), handle_and_queue(), tensor(np.float32([1]))
    pool.sync()
    ok(mluop.mluOpAbs(handle, *x, x[0], theirs.address))
    fails(cnrt.cnrtQueueSync(queue), FAULT, FOREIGN)
    assert theirs.numpy() == -7


@pytest.mark.parametrize(
    ("stride", "start", "reason"),
    [(2, 0, None), (-2, 24, None), (2, 4, "4 to 32"), (-2, 20, "-4 to 24"), (2**62, 0, "0 to")],
)
def test_strides_may_reach_the_ends_of_an_allocation_and_no_further(stride, start, reason):
    (handle, queue), x, y = handle_and_queue(), upload(-np.arange(7, dtype="f")), tensor(np.zeros(4, "f"))
    ok(mluop.mluOpAbs(handle, describe([4], strides=[stride]), x + start, *y))
    if reason:
        fails(cnrt.cnrtQueueSync(queue), FAULT, f"x needs bytes {reason}")
    else:
        assert download(y[1], 4).tolist() == list(range(7))[::stride]


@pytest.mark.parametrize(
    ("allocated", "stated", "reason"),
    [
        (48, 48, None),
        (48, 47, "workspace_size is 47, but its query gives 48"),
        (47, 48, "workspace needs bytes 0 to 48 .* which has 47"),
        (None, 0, "workspace_size is 0, but its query gives 48"),
    ],
)
def test_a_workspace_must_be_as_large_as_its_query_says(allocated, stated, reason):
    handle, queue = handle_and_queue()
    inputs = [np.ones((2, 3), "f"), np.ones(3, "f"), np.float32([0, 0, 0, 2, 2, 2])]
    outputs = [np.zeros((1, 1, 3), "f"), np.zeros((1, 3), "i"), np.zeros(1, "i"), np.zeros(1, "i")]
    before, after = ([part for array in arrays for part in tensor(array)] for arrays in (inputs, outputs))
    workspace = allocated and ok(cnrt.cnrtMalloc(allocated))
    ok(mluop.mluOpVoxelization(handle, *before, 1, 1, 3, True, workspace, stated, *after))
    if reason:
        fails(cnrt.cnrtQueueSync(queue), FAULT, f"mluOpVoxelization: {reason}")
    else:
        assert download(after[-1], 1, np.int32) == 1


@sizes
def test_the_first_fault_sticks_to_its_device_until_a_reset(pool, count):
    (handle, queue), (desc, x) = handle_and_queue(), tensor(host := np.ones(count, np.float32))
    other, elsewhere, copy = ok(cnrt.cnrtQueueCreate()), queue_on(1), np.zeros_like(host)
    with held(queue):
        ok(mluop.mluOpAbs(handle, desc, x + 4, desc, x))
        ok(mluop.mluOpAbs(handle, desc, x, desc, x + 8))
        ok(cnrt.cnrtMemcpyAsync(copy, x, copy.nbytes, queue, cnrt.cnrtMemcpyDevToHost))
        notifier = placed(queue)
        ok(cnrt.cnrtQueueSync(other))
    for call, *arguments in [
        (cnrt.cnrtQueueSync, queue),
        (cnrt.cnrtQueueSync, other),
        (cnrt.cnrtQueueQuery, other),
        (cnrt.cnrtWaitNotifier, notifier),
        (cnrt.cnrtSyncDevice,),
        (cnrt.cnrtMemset, x, 0, 4),
        (cnrt.cnrtMemcpy, x, host, host.nbytes, cnrt.cnrtMemcpyHostToDev),
        (cnrt.cnrtMemcpy, copy, x, copy.nbytes, cnrt.cnrtMemcpyDevToHost),
    ]:
        fails(call(*arguments), FAULT, f"{call.__name__}: mluOpAbs: x needs bytes 4 to")
        assert cnrt.cnrtGetLastError() == FAULT
    assert not copy.any()
    ok(cnrt.cnrtQueueSync(elsewhere))
    assert pool.ops.abs([-1.0]) == 1
    ok(cnrt.cnrtFree(x))
    ok(cnrt.cnrtDeviceReset())
    ok(cnrt.cnrtSyncDevice())


@pytest.mark.parametrize("size", [1, 4 * KIB + 1, 3 * MIB, 33 * MIB])
def test_fresh_memory_shows_nothing_of_another_context(server, size):
    """The other context frees its bytes, or ends with them, just before each allocation."""

    def assert_fresh():
        for _ in range(2):
            assert not download(ok(cnrt.cnrtMalloc(size)), size, np.uint8).any()

    with raw.channel_to(server) as channel, raw.Context(channel) as other:
        for address in (raw.A, raw.B):
            other.do(allocate={"address": address, "size": size})
            other.do(fill={"address": address, "size": size, "value": 0xAB})
        other.do(free=raw.A)
        assert_fresh()
        other.send({"mark": {}, "ticket": 1}, reset=True)
        other.result(1)
        assert_fresh()


def test_scattered_pages_of_a_huge_block_are_cleared_for_its_next_owner():
    size, places = 40 << 30, [0, 17 * MIB, (1 << 32) + 5, (40 << 30) - 1]
    for _ in range(3):
        pointer = ok(cnrt.cnrtMalloc(size))
        for place in places:
            assert download(pointer + place, 1, np.uint8) == 0
            ok(cnrt.cnrtMemset(pointer + place, 0xAB, 1))
        ok(cnrt.cnrtDeviceReset())
