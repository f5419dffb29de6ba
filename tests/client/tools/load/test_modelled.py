"""Load on pools whose service time is known."""

import pytest

from tests.support.tenants import Configured


def pool_taking(seconds, devices=1, **keys):
    model = {"fixed": {"launch_overhead": seconds}}
    return Configured(timing="only", models=model, devices=[{"model": "fixed", "count": devices}], **keys)


@pytest.mark.wall_clock
@pytest.mark.parametrize(
    ("service", "rate", "duration", "seed"),
    [
        (0.02, 30, 8, 0),
        *(pytest.param(0.005, rate, 60, 17, marks=pytest.mark.acceptance) for rate in (60, 140)),
    ],
)
def test_waits_agree_with_the_md1_formula(load, service, rate, duration, seed):
    """So few arrivals need not be typical, but in an ideal queue these seeds' wait within 3% of the formula."""
    with pool_taking(service) as pool:
        ran = load(
            f"abs --set S=8 --arrivals poisson --rate {rate} --duration {duration} --seed {seed}", pool
        )
    busy = rate * service
    assert ran.stage["split_ms"]["queueing"] / 1000 == pytest.approx(
        busy * service / (2 * (1 - busy)), rel=0.1
    )
    assert ran.stage["split_ms"]["execution"] / 1000 == pytest.approx(service, rel=0.01)
    assert ran.stage["utilization"] == pytest.approx(ran.stage["offered_rate"] * service, rel=0.05)
    assert ran.stage["pool_utilization"] == pytest.approx(ran.stage["utilization"], rel=0.1)


@pytest.fixture(scope="module")
def four_devices():
    with pool_taking(0.1, devices=4) as pool:
        yield pool


def test_the_search_finds_what_the_devices_can_take(load, four_devices):
    """They take 40/s. Above that the wait grows, by 100 ms within a stage at about 46/s."""
    ran = load("abs --find-rate --p99 200 --rate 27 --duration 0.8", four_devices)
    assert ran.status == 0, ran.output
    assert 25 <= ran.report["highest_rate"] <= 52
    assert f"Highest rate with p99 at most 200 ms, no errors: {ran.report['highest_rate']:g}/s." in ran.output


@pytest.mark.parametrize("what", ["nms --one-shot", "abs --set S=[50000,50000]", "bulk-copies"])
def test_a_timing_only_pool_is_asked_for_shapes_only(load, four_devices, what):
    ran = load(f"{what} --rate 10 --check 1", four_devices)
    assert ran.status == 0, ran.output
    assert (ran.stage["requests"], ran.stage["checked"]) == (3, 0)
    assert "Results were not checked: the pool is timing-only." in ran.output


def test_injected_failures_are_errors_and_no_throughput(load):
    with pool_taking(0.0001, inject=["failed-launch rate=0.25"]) as pool:
        ran = load("abs --rate 400 --duration 0.5 --max-errors 10", pool)
    (failure,) = ran.stage["failures"]
    assert ran.status == 3 and "injected" in failure["example"]
    assert 25 < failure["count"] == ran.stage["errors"] < 75
    assert ran.stage["throughput"] <= 2 * (200 - failure["count"])
