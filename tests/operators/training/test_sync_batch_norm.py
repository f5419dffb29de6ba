import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import normal
from mlupool_proto.types.layouts import ARRAY, NC, NCHW, NLC
from tests.operators.checks import assert_close, assert_status, faults, refused
from tests.operators.training.references import batch_norm, channels, gradient, wide
from tests.operators.training.samples import positive
from tests.support.c_style import describe, download, handle_and_queue, ok, tensor

SHAPES = [(1, 1), (700, 3), (3, 11, 32), (2, 23, 25, 67), (2, 3, 2, 3, 130)]


def synchronized(pool, parts, **moving):
    """The statistics of a batch whose parts are on different devices."""
    means, invstds = zip(*map(pool.ops.sync_batch_norm_stats, parts), strict=True)
    counts = np.float32([len(channels(part)) for part in parts])
    return pool.ops.sync_batch_norm_gather_stats_with_counts(
        np.array(means), np.array(invstds), counts, **moving
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_statistics(pool, random, shape):
    x = normal(random, *shape) * positive(random, shape[-1]) + 1
    mean, invstd = pool.ops.sync_batch_norm_stats(x, eps=0.01)
    assert_close(mean, channels(x).mean(0))
    assert_close(invstd, (channels(x).var(0) + 0.01) ** -0.5)


@pytest.mark.parametrize(("offset", "outlier"), [(1e5, 0), (0, 300)])
def test_a_large_mean_or_an_outlier_does_not_spoil_the_variance(pool, random, offset, outlier):
    x = normal(random, 100_000, 3) + np.float32(offset)
    x[0] += outlier
    assert_close(pool.ops.sync_batch_norm_stats(x, eps=0).invstd, 1 / wide(x).std(0), 1e-4)


@pytest.mark.parametrize("scale", [1e-30, 1e-22, 1e19, 1e25, 5e37])
def test_statistics_of_any_magnitude(pool, random, scale):
    x = (normal(random, 600, 3) + 1) * np.float32([scale, 1, scale])
    exact = wide(x).mean(0), 1 / wide(x).std(0)
    parts = [pool.ops.sync_batch_norm_stats(part, eps=0) for part in np.split(x, 2)]
    pooled = pool.ops.sync_batch_norm_gather_stats_with_counts(*np.stack(parts, 1), [300, 300], eps=0)
    np.testing.assert_allclose(pool.ops.sync_batch_norm_stats(x, eps=0), exact, rtol=1e-5)
    np.testing.assert_allclose(pooled[:2], exact, rtol=1e-5)
    beside, alone = (pool.ops.sync_batch_norm_stats(one, eps=0) for one in (x, x[:, 1:2]))
    assert np.array(beside)[:, 1].tolist() == np.ravel(alone).tolist()


def test_a_subnormal_deviation_has_a_finite_inverse(pool):
    assert pool.ops.sync_batch_norm_stats([[0], [1e-42]], eps=0).invstd == np.finfo(np.float32).max


def test_what_is_not_finite_stays_in_its_channel(pool):
    mean, invstd = pool.ops.sync_batch_norm_stats([[np.inf, 1, 7, 0], [0, np.nan, 7, 1]], eps=0)
    np.testing.assert_array_equal([mean, invstd], [[np.inf, np.nan, 7, 0.5], [np.nan, np.nan, 0, 2]])


@pytest.mark.parametrize("cuts", [[], [1, 4], [0, 3, 3]], ids=["one device", "uneven", "idle devices"])
def test_the_devices_together_have_the_statistics_of_the_whole(pool, random, cuts):
    x = normal(random, 9, 4, 6) + 3 * normal(random, 9, 1, 6)
    old_mean, old_var = normal(random, 6), positive(random, 6)
    pooled = synchronized(pool, np.split(x, cuts), moving_mean=old_mean, moving_var=old_var, momentum=0.25)
    assert_close(pooled.mean, channels(x).mean(0))
    assert_close(pooled.invstd, (channels(x).var(0) + 1e-5) ** -0.5)
    assert_close(pooled.new_moving_mean, 0.75 * old_mean + 0.25 * channels(x).mean(0))
    assert_close(pooled.new_moving_var, 0.75 * old_var + 0.25 * channels(x).var(0, ddof=1))


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("eps", [0, 1e-5])
@pytest.mark.parametrize("junk", [0, 3, np.nan])
def test_an_empty_batch_leaves_the_moving_averages(pool, dtype, eps, junk):
    old, idle = dtype([[1, -2], [3, 4]]), np.full((3, 2), junk, np.float32)
    pooled = pool.ops.sync_batch_norm_gather_stats_with_counts(
        idle, idle, dtype([0] * 3), moving_mean=old[0], moving_var=old[1], eps=eps
    )
    np.testing.assert_array_equal(pooled, [[0, 0], [0, 0], *old])


@pytest.mark.parametrize(("eps", "invstd"), [(0, 0), (0.25, 2)])
def test_a_batch_of_one_leaves_the_moving_variance(pool, eps, invstd):
    parts = [
        pool.ops.sync_batch_norm_stats(x, eps=eps) for x in (np.float32([[6]]), np.ones((0, 1), np.float32))
    ]
    pooled = pool.ops.sync_batch_norm_gather_stats_with_counts(
        *np.stack(parts, 1), [1, 0], moving_mean=[2], moving_var=[5], momentum=0.5, eps=eps
    )
    assert np.ravel(pooled).tolist() == [6, invstd, 4, 5]


def test_devices_without_a_variance_pool_to_that_of_the_whole(pool):
    x = np.float32([[1, 7], [5, 7]])
    parts = [pool.ops.sync_batch_norm_stats(row[None], eps=0) for row in x]
    pooled = pool.ops.sync_batch_norm_gather_stats_with_counts(
        *np.stack(parts, 1), [1, 1], moving_mean=[0, 0], moving_var=[1, 1], momentum=1, eps=0
    )
    np.testing.assert_array_equal(pooled, [[3, 7], [0.5, 0], [3, 7], [8, 0]])
    assert pool.ops.sync_batch_norm_elemt(x, *pooled[:2]).tolist() == [[-1, 0], [1, 0]]


@pytest.mark.parametrize("sums", [0, 5])
def test_no_gradient_passes_through_the_statistics_of_nothing(pool, sums):
    dx = pool.ops.sync_batch_norm_backward_elemt_v2([[3]], [[1]], [0], [2], [sums], [sums], [0, 0])
    assert dx.tolist() == [[6]]


def test_a_bad_count_is_named(pool):
    for count in (-1.0, np.inf, np.nan):
        with faults(f"count_all[1] is {count}, but a count must be finite and not negative"):
            pool.ops.sync_batch_norm_gather_stats_with_counts([[0], [0]], [[1], [1]], [1, count])
    with faults("count[1] is -1"):
        pool.ops.sync_batch_norm_backward_elemt_v2([[3]], [[1]], [0], [2], [1], [1], [1, -1])


@pytest.mark.parametrize("shape", SHAPES[1:])
@pytest.mark.parametrize("names", [(), ("filter", "bias")])
def test_normalization(pool, random, shape, names):
    x, affine = normal(random, *shape) + 2, {name: normal(random, shape[-1]) for name in names}
    y = pool.ops.sync_batch_norm_elemt(x, *pool.ops.sync_batch_norm_stats(x), **affine)
    assert_close(y, batch_norm(x, **affine))


def test_large_results_are_those_of_their_halves(pool, random):
    """From 16 MiB, a result goes past the cache."""
    x, dy, statistics = normal(random, 90_000, 48), normal(random, 90_000, 48), normal(random, 4, 48)

    def results(rows):
        y = pool.ops.sync_batch_norm_elemt(x[rows], *statistics[:2])
        names = ("mean", "invstd", "mean_dy", "mean_dy_xmu")
        return y, pool.ops.sync_batch_norm_backward_elemt(
            dy[rows], x[rows], **dict(zip(names, statistics, strict=True))
        )

    np.testing.assert_array_equal(
        results(np.s_[:]), np.hstack([results(np.s_[:45_000]), results(np.s_[45_000:])])
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_backward_sums(pool, random, shape):
    dz, x, mean = normal(random, *shape), normal(random, *shape), normal(random, shape[-1])
    sums = pool.ops.sync_batch_norm_backward_reduce(dz, x, mean, mean, needs_input_grad1=False)
    assert sums.dfilter is None
    assert_close(sums.sum_dy, channels(dz).sum(0))
    assert_close(sums.sum_dy_xmu, (channels(dz) * (channels(x) - mean)).sum(0))


def test_backward_on_two_devices_against_finite_differences(pool, random):
    x, dy, filter = normal(random, 5, 3, 35) + 1, normal(random, 5, 3, 35), normal(random, 35)
    parts = list(zip(np.split(dy, [2]), np.split(x, [2]), strict=True))
    statistics = synchronized(pool, np.split(x, [2]))[:2]
    dfilter, dbias, *sums = sum(
        np.array(pool.ops.sync_batch_norm_backward_reduce(*part, *statistics)) for part in parts
    )
    assert_close(dfilter, gradient(lambda filter: (batch_norm(x, filter) * dy).sum(), filter))
    assert_close(dbias, gradient(lambda bias: (batch_norm(x, filter, bias) * dy).sum(), filter))

    expected = gradient(lambda x: (batch_norm(x, filter) * dy).sum(), x)
    for part, dx in zip(parts, np.split(expected, [2]), strict=True):
        given, means = (*part, *statistics), [total / 15 for total in sums]
        assert_close(pool.ops.sync_batch_norm_backward_elemt(*given, *means, filter=filter), dx)
        assert_close(pool.ops.sync_batch_norm_backward_elemt_v2(*given, *sums, [6, 9], filter=filter), dx)


def test_nothing_asked_for(pool):
    needs = {f"needs_input_grad{number}": False for number in range(3)}
    assert pool.ops.sync_batch_norm_backward_reduce([[1]], [[1]], [0], [1], **needs) == (None,) * 4


def test_a_filter_needs_a_bias(pool):
    with refused("(filter is None) == (bias is None)"):
        pool.ops.sync_batch_norm_elemt([[1]], [0], [1], [2])


def test_c_normalizes_in_place(runtime, random):
    x = normal(random, 40, 70)
    (handle, queue), activations = handle_and_queue(), tensor(x, NC)
    statistics = [*tensor(x[0]), *tensor(x[0])]
    ok(mluop.mluOpSyncBatchNormStats(handle, *activations, 1e-5, *statistics))
    ok(mluop.mluOpSyncBatchNormElemt(handle, *activations, *statistics, *[None] * 4, *activations))
    ok(cnrt.cnrtQueueSync(queue))
    assert_close(download(activations[1], x.shape), batch_norm(x))


def test_c_zeroes_the_sums_of_an_empty_part(runtime):
    handle, queue = handle_and_queue()
    mean, dbias = tensor(np.ones(3, np.float32)), tensor(np.ones(3, np.float32))
    empty = describe((0, 3), layout=NC), mean[1]
    outputs = None, None, *dbias, *[None] * 4
    ok(
        mluop.mluOpSyncBatchnormBackwardReduce(
            handle, *empty, *empty, *mean, *mean, *outputs, False, False, True
        )
    )
    ok(cnrt.cnrtQueueSync(queue))
    assert download(dbias[1], 3).tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("x_layout", "y_layout", "reason"),
    [(NCHW, NC, "x has layout NCHW"), (NC, ARRAY, "y has layout ARRAY"), (NC, NLC, "y.layout == x.layout")],
)
def test_channels_come_last(runtime, x_layout, y_layout, reason):
    x = np.ones((2, 3), np.float32)
    inputs = *tensor(x, x_layout), *tensor(x[0]), *tensor(x[0]), *[None] * 4
    assert_status(
        mluop.mluOpSyncBatchNormElemt(handle_and_queue()[0], *inputs, *tensor(x, y_layout)),
        "BAD_PARAM",
        reason,
    )
