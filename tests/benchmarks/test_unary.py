"""The benchmark of unary calls, on the servers that need no peer. Nothing here judges a time."""

import pytest

from benchmarks import harness
from benchmarks.transport import unary
from benchmarks.transport.go_client import Sample
from benchmarks.transport.unary import echo, ours
from benchmarks.transport.unary.calls import CALLS


@pytest.fixture(scope="module")
def pool(go):
    with ours.serving(CALLS) as endpoint:
        yield endpoint


def with_small_call(server, **changes):
    return server._replace(exchanges={"4kib": server.exchanges["4kib"]._replace(**changes)})


@pytest.mark.parametrize("key", CALLS)
def test_mlupool_gives_the_expected_result(pool, key):
    assert min(unary.sample(pool, key, 0.01)) > 0


def test_the_echo_takes_only_the_small_calls(go):
    with echo.serving(CALLS) as server:
        assert list(server.exchanges) == ["4kib", "4kib-32"]
        assert min(unary.sample(server, "4kib-32", 0.01)) > 0


def test_a_wrong_result_is_not_timed(pool):
    negated = with_small_call(pool, decode=lambda reply: -pool.exchanges["4kib"].decode(reply))
    with pytest.raises(RuntimeError, match="wrong result"):
        unary.sample(negated, "4kib", 0.01)


def test_a_call_that_fails_is_not_timed(pool):
    with pytest.raises(harness.RunFailed, match="Unimplemented"):
        unary.sample(with_small_call(pool, method="/No/Such"), "4kib", 0.01)


@pytest.mark.parametrize(
    ("elapsed", "cpu", "verdict"), [(1.2, 2, "met"), (2, 1.2, "met"), (2, 2, "**missed**")]
)
def test_a_small_call_may_meet_either_target(elapsed, cpu, verdict):
    samples = {("4kib", name): [Sample(1, 1)] for name in unary.SERVERS}
    (row,) = unary.targets(samples | {("4kib", "mlupool"): [Sample(elapsed, cpu)]})
    assert row[-1].endswith(verdict)
