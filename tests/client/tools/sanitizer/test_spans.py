from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from mlupool.tools.sanitizer.spans import strided

axes = st.lists(st.tuples(st.integers(0, 24), st.integers(1, 4)), max_size=3)
layouts = st.tuples(st.integers(0, 20), st.integers(1, 4), axes)


def both_ways(start, run, axes):
    places = product(range(run), *[[step * index for index in range(extent)] for step, extent in axes])
    return strided(run, axes).shifted(start), {start + sum(place) for place in places}


def members(spans):
    return {byte for low, high in spans.edges().reshape(-1, 2) for byte in range(low, high)}


@given(layouts, layouts, layouts)
@settings(max_examples=200)
def test_spans_behave_as_sets(first, second, third):
    (a, x), (b, y), (c, z) = both_ways(*first), both_ways(*second), both_ways(*third)
    for spans, expected in [
        (a, x),
        (a & b, x & y),
        (a | b, x | y),
        (a - b, x - y),
        (c - (a | b), z - (x | y)),
    ]:
        assert members(spans) == expected
        assert bool(spans) == bool(expected)


def test_neighbours_become_one_run():
    assert str(strided(4, [(8, 100)]) | strided(4, [(8, 100)]).shifted(4)) == "bytes 0 to 800"


def test_too_many_runs_are_not_followed():
    assert strided(4, [(8, 1 << 40)]) is None
    assert strided(4, [(1 << 62, 4)]) is None
