import array
import ctypes
import mmap
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import ml_dtypes
import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool.transport.transfers import INLINE_BYTES
from mlupool_proto.types.limits import MIB, STAGING_BYTES
from tests.support.c_style import (
    download,
    fails,
    handle_and_queue,
    held,
    in_threads,
    ok,
    pattern,
    placed,
    queue_on,
    tensor,
    upload,
    upload_to,
)
from tests.support.servers import eventually, frozen

pytestmark = pytest.mark.usefixtures("runtime")

UP, DOWN, ACROSS = cnrt.cnrtMemcpyHostToDev, cnrt.cnrtMemcpyDevToHost, cnrt.cnrtMemcpyDevToDev
INVALID = cnrt.cnrtErrorArgsInvalid
HOST = None
# The direction, and the devices of the destination and the source.
ROUTES = {
    "up": (UP, 0, HOST),
    "up to the other device": (UP, 1, HOST),
    "down": (DOWN, HOST, 0),
    "down from the other device": (DOWN, HOST, 1),
    "within a device": (ACROSS, 0, 0),
    "within the other device": (ACROSS, 1, 1),
    "between devices": (ACROSS, 0, 1),
    "peer": (cnrt.cnrtMemcpyPeerToPeer, 1, 0),
}
routes = pytest.mark.parametrize("route", ROUTES)
small_and_large = pytest.mark.parametrize("size", [100, 3 * MIB])


class Place:
    """Bytes on the host or on a device."""

    def __init__(self, device, data):
        self.device, self.data = device, data.copy()
        self.pointer = None if device is HOST else upload_to(device, data)

    def at(self, offset):
        return self.data[offset:] if self.device is HOST else self.pointer + offset

    def read(self):
        return self.data if self.device is HOST else download(self.pointer, self.data.size, np.uint8)


def check_copy(devices, copy, width, height=1, pitches=(0, 0)):
    """Copies from the middle of one buffer to the middle of another, whose other bytes must stay."""
    before, data = (pattern(width + (height - 1) * pitch + 20, seed) for seed, pitch in enumerate(pitches))
    target, source = Place(devices[0], before), Place(devices[1], data)
    copy(target.at(7), source.at(3))
    for row in range(height):
        before[7 + row * pitches[0] :][:width] = data[3 + row * pitches[1] :][:width]
    assert np.array_equal(target.read(), before)
    assert np.array_equal(source.read(), data)


def synced(status, queue):
    ok(status)
    ok(cnrt.cnrtQueueSync(queue))


@routes
@pytest.mark.parametrize("size", [1, INLINE_BYTES, INLINE_BYTES + 1, STAGING_BYTES + MIB + 1])
def test_linear_copies(route, size):
    (direction, *devices), queue = ROUTES[route], queue_on(0)
    check_copy(devices, lambda *ends: ok(cnrt.cnrtMemcpy(*ends, size, direction)), size)
    check_copy(
        devices, lambda *ends: synced(cnrt.cnrtMemcpyAsync(*ends, size, queue, direction), queue), size
    )


def test_queued_copies_of_a_chunk_never_wait_for_a_held_queue():
    queue, data = queue_on(0), pattern(2 * MIB)
    pointer = upload(np.zeros_like(data))
    with held(queue):
        for _ in range(12):
            ok(cnrt.cnrtMemcpyAsync(pointer, data, data.size, queue, cnrt.cnrtMemcpyHostToDev))
    ok(cnrt.cnrtQueueSync(queue))
    assert np.array_equal(download(pointer, data.size, np.uint8), data)


@contextmanager
def behind_a_step(queue, server):
    """Until the block ends, the queue waits for the other device, which takes a step of the client."""
    other = queue_on(1)
    ok(cnrt.cnrtSetDevice(1))
    notifier = ok(cnrt.cnrtNotifierCreate())
    with frozen(server.device(1)):
        ok(cnrt.cnrtPlaceNotifier(notifier, other))
        ok(cnrt.cnrtQueueWaitNotifier(notifier, queue, 0))
        yield


def test_many_threads_copy_chunks_behind_a_step_of_the_client(server):
    """More than the device would take in, so that it could never read the end of that step."""
    queue, data = queue_on(0), pattern(2 * MIB)
    pointer = upload(np.zeros_like(data))
    with behind_a_step(queue, server):
        in_threads(lambda _: ok(cnrt.cnrtMemcpyAsync(pointer, data, data.size, queue, UP)), range(40))
    ok(cnrt.cnrtQueueSync(queue))
    assert np.array_equal(download(pointer, data.size, np.uint8), data)


def test_hundreds_of_threads_copy_inline_behind_a_step_of_the_client(server):
    queue, data = queue_on(0), pattern(INLINE_BYTES)
    pointer = upload(np.zeros_like(data))
    with ThreadPoolExecutor(400) as threads, behind_a_step(queue, server):
        copies = [
            threads.submit(cnrt.cnrtMemcpyAsync, pointer, data, data.size, queue, UP) for _ in range(400)
        ]
        assert wait(copies, timeout=1).not_done, "nothing held the threads back"
    assert {copy.result() for copy in copies} == {cnrt.cnrtSuccess}
    ok(cnrt.cnrtQueueSync(queue))
    assert np.array_equal(download(pointer, data.size, np.uint8), data)


@routes
@pytest.mark.parametrize(("width", "height"), [(5, 1), (5, 7), (1001, 2500), (2 * MIB + 1, 2)])
def test_copies_of_rows(route, width, height):
    (direction, *devices), queue, pitches = ROUTES[route], queue_on(0), (width + 11, width + 2)

    def arguments(dst, src):
        return dst, pitches[0], src, pitches[1], width, height, direction

    for copy in (
        lambda *ends: ok(cnrt.cnrtMemcpy2D(*arguments(*ends))),
        lambda *ends: synced(cnrt.cnrtMemcpy2DAsync(*arguments(*ends), queue), queue),
    ):
        check_copy(devices, copy, width, height, pitches)


@pytest.mark.parametrize("devices", [(0, HOST), (HOST, 0), (0, 0), (0, 1), (HOST, HOST)], ids=str)
def test_no_direction_follows_the_pointers(devices):
    check_copy(devices, lambda *ends: ok(cnrt.cnrtMemcpy(*ends, 9, cnrt.cnrtMemcpyNoDirection)), 9)


def test_host_to_host_only_blocks():
    direction = cnrt.cnrtMemcpyHostToHost
    check_copy((HOST, HOST), lambda *ends: ok(cnrt.cnrtMemcpy(*ends, 9, direction)), 9)
    check_copy((HOST, HOST), lambda d, s: ok(cnrt.cnrtMemcpy2D(d, 4, s, 5, 3, 2, direction)), 3, 2, (4, 5))
    fails(cnrt.cnrtMemcpyAsync(bytearray(1), b"a", 1, None, direction), cnrt.cnrtErrorMemcpyDirectionInvalid)


@pytest.mark.parametrize("size", [9, 16 * MIB + 1])
def test_peer_copies(size):
    check_copy((1, 0), lambda dst, src: ok(cnrt.cnrtMemcpyPeer(dst, 1, src, 0, size)), size)
    queue = queue_on(1)
    check_copy(
        (0, 1), lambda dst, src: synced(cnrt.cnrtMemcpyPeerAsync(dst, 0, src, 1, size, queue), queue), size
    )


def test_a_peer_copy_must_name_the_devices_of_its_pointers():
    here, there = upload_to(0, pattern(8)), upload_to(1, pattern(8))
    fails(
        cnrt.cnrtMemcpyPeer(there, 0, here, 0, 8), cnrt.cnrtErrorDevice, "dst is on device 1, but dstDev is 0"
    )
    fails(cnrt.cnrtMemcpyPeerAsync(there, 1, here, 1, 8, None), cnrt.cnrtErrorDevice, "srcDev is 1")
    fails(cnrt.cnrtMemcpyPeer(there, 2, here, 0, 8), cnrt.cnrtErrorDeviceInvalid, "dstDev is 2")


@pytest.mark.parametrize(("to", "start"), [(5, 0), (0, 5)])
@pytest.mark.parametrize("size", [100, 9 * MIB])
def test_an_overlapping_copy_on_a_device_moves_the_bytes(to, start, size):
    data = pattern(size + 5)
    pointer = upload(data)
    ok(cnrt.cnrtMemcpy(pointer + to, pointer + start, size, ACROSS))
    assert np.array_equal(download(pointer + to, size, np.uint8), data[start:][:size])


def test_host_memory_is_any_contiguous_buffer():
    data = pattern(16)
    for buffer in (
        bytearray(16),
        memoryview(bytearray(20))[4:],
        array.array("f", [0] * 4),
        (ctypes.c_int16 * 8)(),
        mmap.mmap(-1, 16),
        np.zeros((2, 2), ">i4"),
        np.zeros((), np.complex128),
        np.zeros(8, ml_dtypes.bfloat16),
        np.zeros(2, "i2,u2,f4"),
    ):
        back = ok(cnrt.cnrtMalloc(16))
        ok(cnrt.cnrtMemcpy(buffer, upload(data), 16, DOWN))
        ok(cnrt.cnrtMemcpy(back, buffer, 16, UP))
        assert np.array_equal(download(back, 16, np.uint8), data), buffer


def test_nothing_to_copy_or_set_needs_no_pointers():
    ok(cnrt.cnrtMemcpy(None, None, 0, UP))
    ok(cnrt.cnrtMemcpyAsync_V3(None, None, 0, None, DOWN))
    ok(cnrt.cnrtMemset(None, 1, 0))
    ok(cnrt.cnrtMemsetAsync(None, 1, 0, None))


def test_a_bad_end_is_named_at_the_call_and_harms_nothing():
    pointer, stale, host = upload(pattern(16)), upload(pattern(16)), np.zeros(32, np.uint8)
    ok(cnrt.cnrtFree(stale))
    for dst, src, size, direction, reason in [
        (None, host, 4, UP, "dst is NULL"),
        (pointer, None, 4, UP, "src is NULL"),
        (stale, host, 4, UP, f"dst is {stale:#x}, which is in no live allocation"),
        (host, 0x7F00_0000_0000, 4, DOWN, "src is 0x7f0000000000"),
        (pointer, host, 17, UP, "dst needs bytes 0 to 17 .* has 16"),
        (host, pointer + 13, 4, DOWN, "src needs bytes 13 to 17"),
        (host, pointer - 1, 4, DOWN, "src is .* no live allocation"),
        (host[:3], pointer, 4, DOWN, "dst has 3 bytes, but needs 4"),
        (b"abcd", pointer, 4, DOWN, "dst is read-only"),
        (pointer, host[::2], 4, UP, "src must be a C-contiguous"),
        (np.zeros(1, object), pointer, 4, DOWN, "dst must be .* of numbers"),
        (pointer, [1, 2], 2, UP, "src must be a host buffer"),
        (host, pointer, 4, UP, "dst is host memory, but must point to device memory"),
        (pointer, pointer, 4, DOWN, "dst is the address"),
        (pointer, host, -1, UP, "bytes is -1"),
    ]:
        fails(cnrt.cnrtMemcpy(dst, src, size, direction), INVALID, reason)
        fails(cnrt.cnrtMemcpyAsync(dst, src, size, None, direction), INVALID, reason)
    fails(cnrt.cnrtMemcpy(pointer, host, 4, 6), cnrt.cnrtErrorMemcpyDirectionInvalid, "direction is 6")
    assert np.array_equal(download(pointer, 16, np.uint8), pattern(16))


@pytest.mark.parametrize(
    ("dpitch", "spitch", "width", "height", "reason"),
    [
        (3, 4, 4, 2, "dpitch is 3"),
        (4, 3, 4, 2, "spitch is 3"),
        (4, 4, 0, 2, "width is 0"),
        (4, 4, 4, 0, "height is 0"),
        (13, 4, 4, 2, "dst needs bytes 0 to 17"),
        (4, 13, 4, 2, "src has 16 bytes, but needs 17"),
    ],
)
def test_bad_rows_are_refused(dpitch, spitch, width, height, reason):
    fails(
        cnrt.cnrtMemcpy2D(upload(pattern(16)), dpitch, pattern(16), spitch, width, height, UP),
        INVALID,
        reason,
    )


def test_one_row_needs_no_room_for_its_pitch():
    check_copy((0, HOST), lambda dst, src: ok(cnrt.cnrtMemcpy2D(dst, 2**64 - 1, src, 2**63, 4, 1, UP)), 4)


@pytest.mark.parametrize("size", [1, 5 * MIB])
def test_fills_set_bytes_to_the_low_bits(size):
    pointer, queue = upload(np.zeros(2 * size + 2, np.uint8)), queue_on(0)
    ok(cnrt.cnrtMemset(pointer + 1, 0x1234, size))
    synced(cnrt.cnrtMemsetAsync(np.int64(pointer + 1 + size), -2, size, queue), queue)
    expected = np.repeat(np.uint8([0, 0x34, 0xFE, 0]), [1, size, size, 1])
    assert np.array_equal(download(pointer, expected.size, np.uint8), expected)


def test_bad_fills_are_refused():
    pointer = upload(pattern(8))
    fails(cnrt.cnrtMemset(pointer + 1, 0, 8), INVALID, "ptr needs bytes 1 to 9")
    fails(cnrt.cnrtMemsetAsync(None, 0, 8, None), INVALID, "ptr is NULL")
    fails(cnrt.cnrtMemsetAsync(pointer, 0, 8, queue_on(1)), cnrt.cnrtErrorDevice, "ptr is on device 0")


@small_and_large
def test_host_buffers_are_read_and_written_when_the_queue_gets_there(size):
    queue, pointer = queue_on(0), ok(cnrt.cnrtMalloc(size))
    source, target = np.full(size, 1, np.uint8), np.zeros(size, np.uint8)
    with held(queue):
        ok(cnrt.cnrtMemcpyAsync(pointer, source, size, queue, UP))
        ok(cnrt.cnrtMemcpyAsync(target, pointer, size, queue, DOWN))
        assert cnrt.cnrtQueueQuery(queue) == cnrt.cnrtErrorNotReady
        assert not target.any()
        source[:] = 2
    ok(cnrt.cnrtQueueSync(queue))
    assert (target == 2).all()


@small_and_large
def test_one_host_buffer_is_refilled_and_read_by_host_functions(size):
    queue, pointer, buffer, seen = queue_on(0), ok(cnrt.cnrtMalloc(3 * size)), np.zeros(size, np.uint8), []
    for part in range(3):
        ok(cnrt.cnrtInvokeHostFunc(queue, buffer.fill, part + 1))
        ok(cnrt.cnrtMemcpyAsync(pointer + part * size, buffer, size, queue, UP))
    for part in range(3):
        ok(cnrt.cnrtMemcpyAsync(buffer, pointer + part * size, size, queue, DOWN))
        ok(cnrt.cnrtInvokeHostFunc(queue, lambda _: seen.append((buffer.min(), buffer.max())), None))
    ok(cnrt.cnrtQueueSync(queue))
    assert seen == [(1, 1), (2, 2), (3, 3)]


@small_and_large
@pytest.mark.parametrize("second", ["same queue", 0, 1])
def test_a_download_feeds_an_upload_through_a_host_buffer(size, second):
    data, buffer, first = pattern(size), np.zeros(size, np.uint8), queue_on(0)
    queue = first if second == "same queue" else queue_on(second)
    source, target = upload(data), upload_to(int(second == 1), buffer)
    ok(cnrt.cnrtMemcpyAsync(buffer, source, size, first, DOWN))
    ok(cnrt.cnrtQueueWaitNotifier(placed(first), queue, 0))
    synced(cnrt.cnrtMemcpyAsync(target, buffer, size, queue, UP), queue)
    assert np.array_equal(download(target, size, np.uint8), data)


@small_and_large
def test_blocking_copies_come_after_queued_work(size):
    data, buffer, queue = pattern(3 * MIB), np.zeros(3 * MIB, np.uint8), queue_on(0)
    first, second = upload(buffer), upload(buffer)
    ok(cnrt.cnrtMemcpyAsync(first, data, data.size, queue, UP))
    ok(cnrt.cnrtMemcpyAsync(buffer, first, data.size, queue, DOWN))
    ok(cnrt.cnrtMemcpy(second, buffer, size, UP))
    assert np.array_equal(download(second, size, np.uint8), data[:size])


def test_a_flood_of_copies_with_no_sync_arrives_whole():
    data, queue = pattern((3000, 1024)), queue_on(0)
    pointer, back = ok(cnrt.cnrtMalloc(1024)), np.zeros_like(data)
    for source, target in zip(data, back, strict=True):
        ok(cnrt.cnrtMemcpyAsync(pointer, source, 1024, queue, UP))
        ok(cnrt.cnrtMemcpyAsync(target, pointer, 1024, queue, DOWN))
    ok(cnrt.cnrtQueueSync(queue))
    assert np.array_equal(back, data)


@pytest.mark.parametrize("carrier", ["grpc"], indirect=True)
@pytest.mark.parametrize("size", [INLINE_BYTES, 2 * MIB])
def test_downloads_behind_a_slow_launch_do_not_pile_up_in_the_stream_until_the_sync(size):
    (handle, queue), x = handle_and_queue(), tensor(np.float32([1]))
    data, earlier, last = pattern(size), np.zeros(size, np.uint8), np.zeros(size, np.uint8)
    pointer = upload(data)
    with mlupool.inject("latency", seconds=0.5):
        ok(mluop.mluOpAbs(handle, *x, *x))
        for target in [*[earlier] * 100, last]:
            ok(cnrt.cnrtMemcpyAsync(target, pointer, size, queue, DOWN))
        eventually(lambda: np.array_equal(last, data))
        ok(cnrt.cnrtQueueSync(queue))
