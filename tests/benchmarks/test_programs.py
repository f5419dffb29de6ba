"""The benchmark of programs, on our server alone. Nothing here judges a time."""

import numpy as np
import pytest

from benchmarks.transport import programs, references
from benchmarks.transport.detection.frames import BINS, MOST_KEPT, OVERLAP, SAMPLES, STRIDE, features, frame
from benchmarks.transport.go_client import Sample
from benchmarks.transport.programs import ours


@pytest.fixture(scope="module")
def pool(go):
    with ours.serving() as endpoint:
        yield endpoint


def test_the_chain_gives_the_references_result_and_a_wrong_one_is_not_timed(pool):
    (chain,), found = pool.chains.values(), {}
    assert min(programs.sample_chain(pool, chain, range(1, 3), found)) > 0
    boxes, scores = frame(2)
    keep = references.nms(boxes, scores, OVERLAP)[:MOST_KEPT]
    assert np.array_equal(found[2].keep, keep)
    inside = (boxes[keep] >= 0).all(axis=1) & (boxes[keep, 2:] <= (1344, 800)).all(axis=1)
    regions = np.pad(boxes[keep][inside], [(0, 0), (1, 0)])
    bins = references.roi_align(features(), regions, BINS, 1 / STRIDE, SAMPLES)
    np.testing.assert_allclose(found[2].averages[inside], bins.mean(axis=(1, 2)), atol=1e-4)

    found[2] = found[2]._replace(averages=-found[2].averages)
    with pytest.raises(AssertionError, match="ProgramService/Run"):
        programs.sample_chain(pool, chain, range(2, 3), found)


def test_the_streams_give_the_right_results_and_a_wrong_one_is_not_timed(pool):
    for stream in pool.streams.values():
        assert min(programs.sample_stream(pool, stream, 0.01)) > 0
    negated = stream._replace(decode=lambda reply: [(number, -y) for number, y in stream.decode(reply)])
    with pytest.raises(RuntimeError, match="wrong result"):
        programs.sample_stream(pool, negated, 0.01)


@pytest.mark.parametrize(("elapsed", "verdict"), [(1, "met"), (1.1, "**missed**")])
def test_the_target_is_against_the_peers_best_form(elapsed, verdict):
    times = {(programs.OURS, "ours"): elapsed, (programs.PEER, "slow"): 9, (programs.PEER, "fast"): 2}
    (row,) = programs.targets({(programs.STREAM, *key): [Sample(one, 1)] for key, one in times.items()})
    assert row[-1].endswith(verdict)
