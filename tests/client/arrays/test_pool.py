"""Device arrays, and the life of a context."""

import copy
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest

import mlupool
from mlupool import mluop
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MAX_PREPARED, MAX_READ_BYTES, MIB
from tests.operators.checks import faults, refused
from tests.support import raw
from tests.support.servers import Server, eventually

MAPS = np.ones((1, 4, 4, 2), np.float32)
BAD_BOX = [[5, 0, 0, 1, 1]]


@pytest.fixture(scope="module")
def alone():
    """A server whose free memory no other test changes."""
    with Server("--model", "MLU370-X4") as server:
        yield server


def used(pool):
    free, total = pool.memory_info()
    return total - free


@pytest.mark.parametrize(
    "size", [0, 1, *(edge + step for edge in (MIB // 16, MIB // 4, MIB // 2) for step in (0, 1)), 6 * MIB + 1]
)
def test_sizes_on_both_sides_of_each_limit(fresh, size):
    x = -np.arange(size, dtype=np.int32)
    np.testing.assert_array_equal(fresh.ops.abs(x), -x, strict=True)
    np.testing.assert_array_equal(fresh.ops.abs(fresh.to_device(x)).numpy(), -x, strict=True)


def test_small_inputs_with_large_results_and_the_reverse(fresh):
    np.testing.assert_array_equal(fresh.ops.fft([2.0], n=1 << 20), np.full((1 << 19) + 1, 2))
    assert fresh.ops.fft(np.ones(1 << 20, np.float32), n=2).tolist() == [2, 0]


@pytest.mark.parametrize("size", [3, MIB])
def test_arrays_share_no_memory_with_the_device_or_each_other(fresh, size):
    x = np.full(size, 4, np.float32)
    on_device, first = fresh.to_device(x), fresh.ops.sqrt(x)
    x[:] = 9
    second = fresh.ops.sqrt(x)
    on_device.numpy()[:] = second[:] = 0
    assert (first == 2).all() and (on_device.numpy() == 4).all()


def test_host_arrays_of_a_chunk_take_one_round_trip_over_grpc(server):
    x = np.full(MAX_READ_BYTES // 4, 6, np.float32)
    with server.as_default("direct"), mlupool.connect(device=0) as pool:
        with mock.patch.object(Link, "wait", autospec=True, side_effect=Link.wait) as wait:
            assert (pool.ops.div(x, x / 2) == 2).all()
        assert wait.call_count == 1


def test_a_call_reports_that_its_host_array_had_no_room(alone, carrier):
    with (
        mlupool.connect(alone.address) as pool,
        raw.channel_to(alone) as channel,
        raw.Context(channel) as other,
    ):
        other.do(allocate={"address": raw.A, "size": pool.memory_info()[0] - MIB})
        with pytest.raises(mlupool.OutOfMemory):
            pool.megdnn.check_non_finite(np.ones(MAX_READ_BYTES // 4, np.float32))
        assert pool.ops.abs([-1.0]) == 1


def test_a_device_array_describes_itself(pool):
    array = pool.ops.abs(pool.to_device(np.ones((2, 3), np.float16)))
    assert (len(array), array.ndim, array.size, array.nbytes) == (2, 2, 6, 12)
    assert repr(array) == "DeviceArray(shape=(2, 3), dtype=float16)"
    assert np.asarray(array).tolist() == copy.deepcopy(array).numpy().tolist() == [[1] * 3] * 2
    assert pool.to_device(array).numpy().dtype == np.float16
    assert pool.to_device(2.5).numpy()[()] == 2.5


@pytest.mark.parametrize("room", [5, 200_000])
def test_a_trimmed_result_feeds_the_next_call(fresh, room):
    boxes = [[0, 0, 4, 4], [0, 0, 4, 4], [9, 9, 16, 16]]
    planes = fresh.ops.nms(fresh.to_device(np.float32(boxes)), [1, 4, 9], output_mode=2, max_output_size=room)
    assert planes.shape == (5, 2)
    assert fresh.ops.sqrt(planes).numpy().tolist() == [[3, 2], [3, 0], [3, 0], [4, 2], [4, 2]]
    np.testing.assert_array_equal(
        fresh.ops.nms(boxes, [1, 4, 9], output_mode=2, max_output_size=room), planes
    )


def test_an_empty_result_stays_on_the_device(fresh):
    none = fresh.ops.nms(
        fresh.to_device(np.ones((2, 4), np.float32)), [0, 0], output_mode=1, confidence_threshold=0
    )
    assert fresh.ops.roi_align_forward(MAPS, none).numpy().shape == (0, 7, 7, 2)


@pytest.mark.parametrize("bins", [2, 600], ids=["small", "large"])
def test_a_failure_spoils_only_what_depends_on_it(fresh, bins):
    maps = fresh.to_device(MAPS)
    bad = fresh.ops.roi_align_forward(maps, BAD_BOX, pooled_height=bins, pooled_width=bins)
    downstream, unrelated = fresh.ops.sqrt(fresh.ops.abs(bad)), fresh.ops.abs(maps)
    fresh.sync()
    for array in (downstream, bad, bad):
        with faults("mluOpRoiAlignForward_v2: boxes[0] has batch index 5") as caught:
            array.numpy()
        assert caught.value.status is mluop.MLUOP_STATUS_EXECUTION_FAILED
    np.testing.assert_array_equal(unrelated.numpy(), MAPS)


def test_out_of_memory(alone):
    with (
        mlupool.connect(alone.address) as pool,
        raw.channel_to(alone) as channel,
        raw.Context(channel) as other,
    ):
        _, total = pool.memory_info()
        with pytest.raises(mlupool.OutOfMemory, match=f"the device has {total}") as caught:
            pool.to_device(np.broadcast_to(np.uint8(0), total + 1))
        assert caught.value.status is mluop.MLUOP_STATUS_ALLOC_FAILED

        other.do(allocate={"address": raw.A, "size": total - 3 * 10**8})

        # A result has room for all that may be kept.
        def eighty_megabytes():
            return pool.ops.nms(
                pool.to_device(np.ones((1, 4), np.float32)), [1], output_mode=2, max_output_size=4 * 10**6
            )

        held = [eighty_megabytes() for _ in range(3)]
        with pytest.raises(mlupool.OutOfMemory, match="mluOpNms: cannot allocate 80000000 bytes"):
            eighty_megabytes().numpy()
        held.pop()
        assert eighty_megabytes().numpy().tolist() == [[1]] * 5


def test_an_array_is_freed_with_its_last_reference(alone):
    with mlupool.connect(alone.address) as pool:
        eventually(lambda: used(pool) == 0)
        x = np.ones(MIB, np.float32)
        kept = other_name = pool.ops.sqrt(pool.ops.abs(pool.to_device(x)))
        pool.ops.abs(x)
        pool.ops.roi_align_forward(pool.to_device(MAPS), BAD_BOX)
        with faults("batch index"):
            pool.ops.roi_align_forward(MAPS, BAD_BOX, pooled_height=600, pooled_width=600)
        del kept
        assert used(pool) == other_name.nbytes
        del other_name
        assert used(pool) == 0


@pytest.mark.parametrize("end", ["closed", "dropped"])
def test_a_context_frees_all_that_it_held(alone, end):
    with mlupool.connect(alone.address) as watcher:
        pool = mlupool.connect(alone.address)
        held = [pool.ops.abs(pool.to_device(np.ones(MIB, np.float32)))]
        if end == "closed":
            pool.sync()
            assert used(watcher) >= 4 * MIB
            pool.close()
        else:
            del pool
            assert held.pop().numpy().all()
        eventually(lambda: used(watcher) == 0)


def test_a_closed_pool(fresh):
    x = np.ones(3, np.float32)
    small, large = fresh.to_device(x), fresh.to_device(np.ones(MIB))
    calls = [small.numpy, large.numpy, fresh.sync, fresh.memory_info, lambda: fresh.to_device(x)]
    calls += [lambda value=value: fresh.ops.abs(value) for value in (x, x[:0], small)]
    for call in calls:
        call()
    fresh.close()
    fresh.close()
    for call in [*calls, lambda: fresh.ops.sqrt(small)]:
        with pytest.raises(mlupool.Unavailable, match="the connection was closed"):
            call()


def test_an_array_of_another_pool(pool, fresh):
    for _ in ("checked", "remembered"):
        with refused("mluOpDiv: y is a device array of another connection; pass its .numpy()"):
            pool.ops.div(pool.to_device([1.0]), fresh.to_device([2.0]))
    assert pool.ops.abs(pool.to_device(fresh.to_device([-2.0]))).numpy() == 2


@pytest.mark.parametrize(("device", "rule"), [(-1, "must be from 0"), (2, "the pool has devices 0 to 1")])
def test_a_device_that_is_not_there(server, device, rule):
    with refused(f"device is {device}, but {rule}"):
        mlupool.connect(server.address, device=device)


def test_many_threads(fresh):
    def work(seed):
        random = np.random.default_rng(seed)
        for size in random.choice([1, 7, 1000, 100_000, 400_000], 25):
            x = np.full(size, -(seed**2), np.float32)
            assert (fresh.ops.abs(x) == seed**2).all()
            with faults("batch index"):
                fresh.ops.roi_align_forward(MAPS, BAD_BOX)
            assert (fresh.ops.sqrt(fresh.ops.abs(fresh.to_device(x))).numpy() == seed).all()

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(work, range(1, 9)))


def test_more_shapes_than_a_device_keeps_prepared(fresh):
    x = -np.arange(MAX_PREPARED + 500, dtype=np.float32)
    for size in [*range(1, len(x)), 1]:
        assert fresh.ops.abs(x[:size])[-1] == size - 1


@pytest.mark.parametrize("kind", [float, np.float32])
def test_a_setting_of_minus_zero_is_not_taken_for_an_earlier_zero(pool, kind):
    filled = [np.asarray(pool.megdnn.fill(value=kind(value), shape=[1]))[0] for value in (0.0, -0.0)]
    assert np.signbit(filled).tolist() == [False, True]


def test_an_output_that_the_caller_never_sees_may_be_large(fresh):
    older, points = fresh.to_device([7]), 1 << 18
    voxels = np.zeros((points, 3), np.int32)
    voxels[:, 0] = np.arange(points) % 2
    result = fresh.ops.dynamic_point_to_voxel_forward(np.float32(voxels[:, :1]), voxels)
    assert result.voxel_feats.tolist() == [[0], [1]] and older.numpy() == 7


@pytest.mark.parametrize("on_device", [False, True])
def test_a_call_that_the_device_refuses_spoils_only_its_results(fresh, monkeypatch, on_device):
    older, x = fresh.to_device([7]), np.float32([-1])
    x = fresh.to_device(x) if on_device else x
    with monkeypatch.context() as patch:
        patch.setattr(wire, "prepare", lambda id, *_, prepare=wire.prepare: prepare(id, b""))
        with pytest.raises(mlupool.Malformed):
            np.asarray(fresh.ops.abs(x))
    assert np.asarray(fresh.ops.abs(x)) == 1 and older.numpy() == 7


def test_a_server_that_has_only_the_vendors_results_is_not_asked_for_others(server):
    with mlupool.connect(server.address) as pool:
        pool._memory.welcome.ClearField("corrects")
        boxes, scores = [[0, 0, 1, 1], [2, 2, 3, 3]], [-1, 1]
        for call in (lambda: pool.ops.nms(boxes, scores), lambda: pool.megdnn.argmax([1, 2])):
            with pytest.raises(mlupool.Refused, match="upgrade the server, or pass vendor=True"):
                call()
        with pytest.raises(mlupool.Refused, match="would ignore loose_corners"):
            pool.ops.box_iou_rotated([[0, 0, 1, 1, 0]], [[0, 0, 1, 1, 0]], loose_corners=True)
        assert pool.ops.nms(boxes, scores, vendor=True).tolist() == [1]
        assert pool.ops.abs([-1]).tolist() == [1]
