"""`threads.spread`. Its threads last as long as their process, so the tests run in processes of their own."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from mlupool_devices.kernels import threads


@pytest.fixture(scope="module")
def process():
    with ProcessPoolExecutor(1, get_context("spawn"), threads.start, (3,)) as executor:
        yield lambda *call: executor.submit(*call).result()


def pieces_of(count, cost):
    pieces = []
    threads.spread(lambda start, stop: pieces.append(range(start, stop)), count, cost)
    return sorted(pieces, key=lambda piece: piece.start)


def visited_before_failing(count, wrong):
    visited = []

    def visit(start, stop):
        visited.extend(range(start, stop))
        if start <= wrong < stop:
            raise KeyError(wrong)

    with pytest.raises(KeyError):
        threads.spread(visit, count, 1 << 30)
    return sorted(visited)


@pytest.mark.parametrize("count", [2, 3, 7, 1000])
@pytest.mark.parametrize("cost", [threads.WORTH_SHARING, 1 << 40])
def test_pieces_cover_the_range_once(process, count, cost):
    pieces = process(pieces_of, count, cost)
    assert len(pieces) > 1 and all(pieces)
    assert [index for piece in pieces for index in piece] == list(range(count))


@pytest.mark.parametrize("wrong", [0, 500, 999])
def test_a_failure_is_raised_once_every_piece_has_ended(process, wrong):
    assert process(visited_before_failing, 1000, wrong) == list(range(1000))
