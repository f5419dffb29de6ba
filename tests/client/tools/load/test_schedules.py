import numpy as np
import pytest

from mlupool.tools.load.histograms import Histogram
from mlupool.tools.load.schedules import Arrivals, Load, Schedule
from mlupool.tools.load.search import highest_rate


def columns(load, weights=(1,), seed=0, **share):
    return [
        np.concatenate(one) for one in zip(*Schedule(load, weights, 0.1, seed, **share).blocks(), strict=True)
    ]


def test_constant_arrivals_are_even_from_the_warm_up_on():
    due, _, _ = columns(Load(3, warm_up=1, rate=2000))
    np.testing.assert_allclose(due, np.arange(-2000, 6000) / 2000)


def test_poisson_gaps_are_exponential():
    gaps = np.diff(columns(Load(50, rate=1000, arrivals=Arrivals.POISSON))[0])
    assert gaps.mean() == pytest.approx(0.001, rel=0.02)
    assert (gaps > 0.002).mean() == pytest.approx(np.exp(-2), rel=0.05)


@pytest.mark.parametrize(("first", "last"), [(100, 5100), (5100, 100)])
def test_a_ramp_changes_its_rate_evenly(first, last):
    due, _, _ = columns(Load(5, warm_up=1, rate=last, arrivals=Arrivals.RAMP, ramp_from=first))
    wanted = [first, *(first + (last - first) * (np.arange(5) + 0.5) / 5)]
    np.testing.assert_allclose(np.histogram(due, range(-1, 6))[0], wanted, atol=1)


def test_bursts_keep_the_mean_rate():
    due, _, _ = columns(Load(2, warm_up=0.6, rate=100, arrivals=Arrivals.BURST, burst=50))
    np.testing.assert_allclose(due, np.repeat([-0.5, 0, 0.5, 1, 1.5], 50))


def test_requests_and_checks_come_in_their_shares():
    _, requests, checks = columns(Load(10, rate=5000), weights=[3, 1])
    assert (requests.mean(), checks.mean()) == pytest.approx((0.25, 0.1), rel=0.05)


def test_the_seed_alone_decides_the_traffic():
    load = Load(10, rate=1000, arrivals=Arrivals.POISSON)
    whole = columns(load, [1, 1])
    for worker in range(3):
        for mine, all in zip(columns(load, [1, 1], worker=worker, workers=3), whole, strict=True):
            np.testing.assert_array_equal(mine, all[worker::3])
    assert columns(load, [1, 1], seed=1)[0][0] != whole[0][0]


def test_a_histogram_keeps_three_digits_over_a_wide_range():
    seconds = np.random.default_rng(0).lognormal(-3, 2, 20_000)
    histogram = Histogram()
    for part in np.split(seconds, 4):
        histogram.record(part)
    wanted = 1000 * np.percentile(seconds, [50, 99, 100], method="inverted_cdf")
    assert histogram.at([50, 99, 100]) == pytest.approx(wanted, rel=0.002)


@pytest.mark.parametrize("limit", [7, 99, 100, 1234, 150_000])
def test_the_search_ends_within_five_percent_below_the_limit(limit):
    assert limit / 1.05 <= highest_rate(lambda rate: rate <= limit, 100, 1e6) <= limit


def test_the_search_is_bounded_both_ways():
    assert highest_rate(lambda _: False, 100, 1e6) is None
    assert highest_rate(lambda _: True, 100, 1000) == 1000
