import numpy as np
import pytest

from mlupool_proto.declare.contents import sites
from tests.operators.checks import faults, refused


def reference(indices, input_space, filter_space=3, pad=0, stride=1, dilation=1, sub_m=0, transpose=0):
    taps = np.broadcast_to(filter_space, 3)
    space = (np.add(input_space, np.multiply(2, pad)) - np.multiply(dilation, taps - 1) - 1) // stride + 1
    if transpose:
        space = (
            np.subtract(input_space, 1) * stride - np.multiply(2, pad) + np.multiply(dilation, taps - 1) + 1
        )
    reached = []
    for tap in np.ndindex(*taps):
        cells, rest = np.divmod(indices[:, 1:] + np.int64(pad) - np.multiply(tap, dilation), stride)
        if transpose:
            cells, rest = indices[:, 1:] * np.int64(stride) - pad + np.multiply(tap, dilation), 0
        hits = ((rest == 0) & (cells >= 0) & (cells < space)).all(1).nonzero()[0]
        reached.append(
            dict(zip(hits, map(tuple, np.c_[indices[hits, 0], cells[hits]].tolist()), strict=True))
        )
    outputs = indices.tolist() if sub_m else sorted({site for one in reached for site in one.values()})
    numbers = {tuple(site): number for number, site in enumerate(outputs)}
    pairs = np.full((len(reached), 2, len(indices)), -1, np.int32)
    for rows, one in zip(pairs, reached, strict=True):
        found = [(index, numbers[site]) for index, site in one.items() if site in numbers]
        rows[:, : len(found)] = np.transpose(found)
    return pairs, np.int32(outputs).reshape(-1, 4), np.int32((pairs[:, 0] >= 0).sum(1))


def compare(pool, indices, batch_size, space, settings):
    result = pool.ops.get_indice_pairs(indices, batch_size=batch_size, input_space=space, **settings)
    for actual, expected in zip(result, reference(indices, space, **settings), strict=True):
        np.testing.assert_array_equal(actual, expected, strict=True)


each_geometry = pytest.mark.parametrize(
    "settings",
    [
        {},
        {"filter_space": 1},
        {"pad": 2},
        {"pad": 1, "stride": 2},
        {"filter_space": 2, "stride": 3},
        {"filter_space": [3, 1, 2], "pad": [2, 0, 1], "stride": [1, 2, 3], "dilation": [2, 1, 1]},
        {"sub_m": 1, "pad": 1},
        {"sub_m": 1, "filter_space": [1, 3, 5], "pad": [0, 1, 2]},
        {"sub_m": 1, "dilation": [1, 2, 3], "pad": [1, 2, 3]},
        {"transpose": 1, "dilation": [2, 1, 1]},
    ],
    ids=str,
)


@each_geometry
@pytest.mark.parametrize(("count", "grid"), [(1, (1, 3, 3, 3)), (120, (2, 3, 4, 5)), (2500, (2, 9, 30, 40))])
def test_against_the_definition(pool, random, count, grid, settings):
    compare(pool, sites(random, count, grid), grid[0], grid[1:], settings)


@pytest.mark.parametrize("pad", [0, 1, 3])
def test_a_strided_transposed_convolution(pool, random, pad):
    settings = {"transpose": 1, "stride": [2, 3, 1], "filter_space": [3, 2, 3], "pad": pad}
    compare(pool, sites(random, 200, (2, 7, 8, 9)), 2, (7, 8, 9), settings)


@each_geometry
@pytest.mark.parametrize(
    "grid", [(1, 1290, 1290, 1290), (4, 1 << 20, 1 << 20, 1 << 20), (1, 3, 3, 2**31 - 9)]
)
def test_a_huge_grid(pool, random, grid, settings):
    near = sites(random, 12, (1, 3, 3, 3))
    far = np.int32(grid) - 1 - near
    compare(pool, np.concatenate([far, near]), grid[0], grid[1:], settings)


def test_a_submanifold_filter_is_centred_unless_told_otherwise(pool, random):
    indices = sites(random, 30, (1, 4, 5, 6))
    result = pool.ops.get_indice_pairs(indices, input_space=[4, 5, 6], filter_space=[1, 3, 5], sub_m=1)
    assert result.indice_pairs[7].tolist() == [list(range(30))] * 2


@pytest.mark.parametrize("site", [[1, 0, 0, 0], [-1, 0, 0, 0], [0, 4, 0, 0], [0, 0, 0, -(2**31)]])
def test_a_site_outside_the_grid(pool, site):
    with faults(f"indices[1] is {site}, which is outside the input grid"):
        pool.ops.get_indice_pairs([[0, 1, 1, 1], site], input_space=4)


def test_nothing(pool):
    result = pool.ops.get_indice_pairs(np.empty((0, 4), np.int32), input_space=4)
    assert (result.indice_pairs.shape, result.out_indices.shape) == ((27, 2, 0), (0, 4))
    assert result.indice_num.tolist() == [0] * 27


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"stride": 2, "dilation": 2, "input_space": 9}, "stride is (2, 2, 2) and dilation is (2, 2, 2)"),
        ({"transpose": 1, "vendor": True}, "transpose is 1"),
        ({"sub_m": 1, "dilation": 2, "vendor": True}, "dilation is (2, 2, 2)"),
        ({"stride": 0}, "stride is (0, 0, 0)"),
        ({"filter_space": 5}, "output_space is (0, 0, 0)"),
        ({"pad": [1, 1]}, "pad has 2 entries, but must have 3"),
        ({"sub_m": 1, "stride": 2}, "stride is (2, 2, 2)"),
    ],
)
def test_refusals(pool, settings, reason):
    with refused(reason):
        pool.ops.get_indice_pairs([[0, 1, 1, 1]], **{"input_space": 4, **settings})
