"""A result whose length depends on the data feeds further calls at once, and a whole chain takes one round trip."""

import numpy as np
import pytest

import mlupool
from benchmarks.transport.detection import frames, ours, sweeps
from mlupool.arrays import deduced
from mlupool.transport.link import Link
from tests.support.servers import STREAM_CARRIERS, frozen, use_carrier

BOXES = np.float32([[0, 0, 10, 10], [1, 1, 10, 10], [20, 20, 30, 30], [40, 0, 44, 9]])
SCORES = np.float32([0.8, 0.9, 0.7, 0.6])
KEPT = [1, 2, 3]
MAPS = np.random.default_rng(0).random((1, 100, 168, 8), np.float32)


@pytest.fixture(params=STREAM_CARRIERS)
def remote(request, server, monkeypatch):
    use_carrier(monkeypatch, request.param)
    with mlupool.connect(server.address, device=0) as pool:
        yield pool


@pytest.fixture
def round_trips(monkeypatch):
    """Counts the waits for a command that was made only after the wait before had begun."""
    wait, counted = Link.wait, []

    def counting(link, reply, *more):
        if not counted or reply.ticket > counted[-1]:
            counted.append(next(link.ids))
        return wait(link, reply, *more)

    def count(function, *arguments):
        counted.clear()
        with monkeypatch.context() as patch:
            patch.setattr(Link, "wait", counting)
            return function(*arguments), len(counted)

    return count


def keep_of(pool, **settings):
    return pool.ops.nms(pool.to_device(BOXES), SCORES, **settings)


def test_the_count_of_round_trips_sees_each_wait(remote, round_trips):
    assert round_trips(lambda: remote.ops.abs(remote.ops.abs([-1])))[1] == 2


@pytest.mark.parametrize("seed", range(3))
def test_the_detection_chain_takes_one_round_trip(remote, round_trips, seed):
    frame = boxes, scores = frames.frame(seed)
    found, count = round_trips(ours.on_arrays, remote, remote.to_device(MAPS), frame)
    assert count == 1

    keep = remote.ops.nms(boxes, scores, max_output_size=frames.MOST_KEPT)
    rois = np.pad(boxes[keep], ((0, 0), (1, 0)))
    bins = remote.ops.roi_align_forward(
        MAPS, rois, spatial_scale=1 / frames.STRIDE, sampling_ratio=frames.SAMPLES
    )
    np.testing.assert_array_equal(found.kept[:, 1:], boxes[keep])
    np.testing.assert_allclose(found.averages, bins.mean(axis=(1, 2)), rtol=1e-5)


@pytest.mark.parametrize("size", [0, 300, 20_000])
def test_seconds_front_end_takes_one_round_trip(remote, round_trips, size):
    points, filters = sweeps.points(0)[:size], list(map(remote.to_device, sweeps.FILTERS))
    (sites, values), count = round_trips(ours.front_end, remote, filters, points)
    assert count == 1

    voxels, cells, counts = remote.ops.voxelization(
        points, sweeps.VOXEL, sweeps.RANGE, max_points=sweeps.MOST_POINTS, max_voxels=sweeps.MOST_VOXELS
    )
    wanted, wanted_sites = voxels.sum(1) / np.float32(counts[:, None]), np.pad(cells, ((0, 0), (1, 0)))
    for weights, geometry in zip(sweeps.FILTERS, ({"sub_m": 1}, {"stride": 2, "pad": 1}), strict=True):
        pairs, wanted_sites, numbers = remote.ops.get_indice_pairs(
            wanted_sites, input_space=sweeps.GRID, **geometry
        )
        wanted = remote.ops.indice_convolution_forward(
            wanted, weights, pairs, indice_num=numbers, num_act_out=len(wanted_sites)
        )
    assert (len(sites) > 0) == (size > 0)
    np.testing.assert_array_equal(sites, wanted_sites)
    np.testing.assert_allclose(values, wanted, rtol=1e-5, atol=1e-4)


def test_small_results_come_along_with_the_first_that_is_read(remote, round_trips):
    def chain():
        keep = keep_of(remote)
        scores = remote.to_device(SCORES)[keep]
        return len(keep), scores.numpy().tolist(), keep.tolist()

    assert round_trips(chain) == ((3, SCORES[KEPT].tolist(), KEPT), 1)


LIKE_NUMPY = {
    "a row": lambda kept: kept[1],
    "a slice": lambda kept: kept[:2],
    "a slice past the end": lambda kept: kept[5:],
    "flattened": lambda kept: kept.reshape(-1),
    "pairs": lambda kept: kept.reshape(-1).reshape(-1, 2),
    "rows of seven": lambda kept: (kept[:, :1] * np.ones(7, np.float32)).ravel().reshape(-1, 7),
    "with a known length": lambda kept: kept + BOXES[:3],
    "outer": lambda kept: kept[:, None, 0] < kept[None, :, 1],
    "masked": lambda kept: kept[kept[:, 0] > 5],
    "a total": lambda kept: kept.sum() * 2,
    "sorted": lambda kept: kept[kept[:, 1].argsort()].T,
}


@pytest.mark.parametrize("name", LIKE_NUMPY)
def test_nothing_waits_until_it_is_read(fresh, server, name):
    with frozen(server.device()):
        result = LIKE_NUMPY[name](fresh.to_device(BOXES)[keep_of(fresh)])
        rank, dtype, text = result.ndim, result.dtype, repr(result)
    wanted = LIKE_NUMPY[name](BOXES[KEPT])
    assert (rank, dtype, result.shape) == (wanted.ndim, wanted.dtype, wanted.shape)
    assert text.count("?") == rank
    np.testing.assert_array_equal(result.numpy(), wanted)


def test_cond_take_does_not_wait(fresh, server):
    with frozen(server.device()):
        values, indices = fresh.megdnn.cond_take(fresh.to_device(SCORES), SCORES, mode="gt", val=0.75)
        roots = fresh.ops.sqrt(values)
    assert indices.tolist() == [0, 1]
    np.testing.assert_allclose(roots.numpy(), np.sqrt(SCORES[:2]))


def test_a_call_that_suits_only_the_real_length_waits_for_it(fresh):
    assert fresh.to_device(BOXES)[keep_of(fresh)].reshape(2, 6).tolist() == BOXES[KEPT].reshape(2, 6).tolist()


MISLEADING = {
    "a slice that looks empty": lambda kept, n: (kept[:, None] * kept[None, :])[1500:][0],
    "rows that look one wide": lambda kept, n: (
        (kept[:, None] * np.float32([1, 2])).ravel().reshape(n, -1)[:, 1]
    ),
    "a slice that looks full": lambda kept, n: kept[kept < 0][:1].reshape(0, 3),
}


@pytest.mark.parametrize("name", MISLEADING)
def test_a_wrong_guess_at_an_extent_refuses_nothing(fresh, name):
    x = np.arange(1502, dtype=np.float32)
    d = fresh.to_device(x)
    kept = d[d > 0]
    np.testing.assert_array_equal(MISLEADING[name](kept, kept.length).numpy(), MISLEADING[name](x[1:], 1501))


def test_a_shape_of_unknown_length_gives_the_right_rank(fresh):
    extents = fresh.to_device([2, 0, 3])
    zeros = fresh.zeros(extents[extents > 0])
    assert (zeros.ndim, zeros.T.shape) == (2, (3, 2))


def test_a_length_that_arrives_during_a_call_is_not_taken_for_that_of_later_arrays(fresh, monkeypatch):
    short, template = keep_of(fresh, max_output_size=2), deduced.template

    def as_if_another_thread_read_it(*arguments):
        len(short)
        return template(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(deduced, "template", as_if_another_thread_read_it)
        assert (short + 1).tolist() == [2, 3]
    assert (keep_of(fresh) + 1).tolist() == [2, 3, 4]


def test_a_chain_of_nothing_gives_empty_results(fresh):
    keep = keep_of(fresh, confidence_threshold=2)
    rois = fresh.to_device(np.pad(BOXES, ((0, 0), (1, 0))))[keep]
    means = fresh.ops.roi_align_forward(MAPS, rois).mean(axis=(1, 2))
    assert (means.numpy().shape, keep.shape, means.sum().item()) == ((0, 8), (0,), 0)


def test_a_mistake_that_no_length_could_mend_is_refused_at_the_call(fresh, server):
    with frozen(server.device()), pytest.raises(mlupool.Refused, match=r"mluOpLog: x has dtype INT32"):
        fresh.ops.log(keep_of(fresh))


def test_a_mistake_in_a_shape_is_told_with_the_real_one(fresh):
    with pytest.raises(mlupool.Refused, match=r"mluOpRoiAlignForward_v2: boxes .*\(3, 4\)"):
        fresh.ops.roi_align_forward(MAPS, fresh.to_device(BOXES)[keep_of(fresh)])


@pytest.mark.parametrize("read", [mlupool.DeviceArray.numpy, len])
def test_an_error_found_late_names_its_call_and_spoils_only_what_follows(fresh, read):
    kept = fresh.to_device(SCORES)[keep_of(fresh)]
    later = fresh.ops.sqrt(fresh.ops.div(kept, SCORES))
    with pytest.raises(mlupool.Refused, match=r"^mluOpDiv: .*\(4,\)"):
        read(later)
    assert kept.tolist() == SCORES[KEPT].tolist()


def test_a_length_is_an_integer_where_it_has_to_be(fresh):
    length = keep_of(fresh).length
    assert fresh.full((length, 2), 7).tolist() == [[7, 7]] * 3
    assert fresh.megdnn.fill(shape=(length,)).shape == (3,)
    assert list(range(length)) == [0, 1, 2]


@pytest.mark.parametrize(
    "use",
    [
        bool,
        "{}".format,
        lambda n: n == 0,
        lambda n: n != 3,
        lambda n: n > 2,
        lambda n: 10 - n,
        lambda n: n * n / 2,
    ],
)
@pytest.mark.parametrize(("threshold", "count"), [(0, 3), (2, 0)])
def test_a_length_compares_and_computes_as_its_integer(fresh, use, threshold, count):
    assert use(keep_of(fresh, confidence_threshold=threshold).length) == use(count)


def test_an_array_divides_by_a_length(fresh):
    assert (fresh.to_device([6.0]) / keep_of(fresh).length).tolist() == [2]


def test_a_setting_from_an_array_is_checked_on_the_device(fresh):
    assert keep_of(fresh, max_output_size=fresh.to_device([2])).tolist() == KEPT[:2]
    for wrong, reason in (([-1], "max_output_size"), ([1, 2], "max_output_size .*integer")):
        with pytest.raises(mlupool.Refused, match=f"mluOpNms: .*{reason}"):
            keep_of(fresh, max_output_size=fresh.to_device(wrong)).numpy()


@pytest.mark.parametrize("count", [100, 600_000, 3_000_000])
def test_a_result_of_any_size_is_read_whole(fresh, count):
    x = np.arange(count + 5, dtype=np.float32)
    for _ in range(2):
        d = fresh.to_device(x)
        np.testing.assert_array_equal(d[d >= 5].numpy(), x[5:])


def test_a_result_that_has_grown_is_read_whole(remote):
    for count in (10, 2_000_000, 10):
        d = remote.to_device(np.ones(count, np.float32))
        assert d[d > 0].numpy().sum() == count


def test_to_host_takes_only_its_own_arrays(fresh, pool):
    with pytest.raises(mlupool.Refused, match="another connection"):
        fresh.to_host(pool.to_device([1]))


def test_to_host_takes_whatever_operators_give(remote, round_trips):
    taken = remote.megdnn.cond_take(remote.to_device(SCORES), SCORES, mode="gt", val=0.75)
    (host, both, listed), count = round_trips(remote.to_host, SCORES, taken, [keep_of(remote)])
    assert (host is SCORES, type(both), count) == (True, type(taken), 1)
    assert [(type(one), one.tolist()) for one in (both[1], *listed)] == [
        (np.ndarray, [0, 1]),
        (np.ndarray, KEPT),
    ]
