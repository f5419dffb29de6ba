import numpy as np
import pytest

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries.mluop.boxes.prior_box import PriorBox
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.models import MLU370_X4, MLU590
from tests.operators.checks import assert_close, faults, refused

VARIANCES = [0.125, 0.25, 0.5, 1]
GRID = {"height": 7, "width": 11, "im_height": 210, "im_width": 440}


def sides(min_sizes, ratios, max_sizes, squares_first):
    for k, size in enumerate(min_sizes):
        square = [[np.sqrt(size * max_sizes[k])] * 2] if max_sizes else []
        boxes = {ratio: [size * np.sqrt(ratio), size / np.sqrt(ratio)] for ratio in ratios}
        yield from [boxes.pop(1), *square, *boxes.values()] if squares_first else [*boxes.values(), *square]


@pytest.mark.parametrize("max_sizes", [None, [], [60, 150]])
@pytest.mark.parametrize("ratios", [[1], [2, 0.5, 1, 3]])
@pytest.mark.parametrize("squares_first", [False, True])
@pytest.mark.parametrize("clip", [False, True])
def test_against_float64(pool, max_sizes, ratios, squares_first, clip):
    settings = {"step_h": 31.5, "step_w": 39, "offset": 0.25, "min_max_aspect_ratios_order": squares_first}
    output, var = pool.ops.prior_box([30, 90], ratios, VARIANCES, max_sizes, **GRID, **settings, clip=clip)
    centres = (np.indices((7, 11, 1))[1::-1].transpose(1, 2, 3, 0) + 0.25) * [39, 31.5]
    reach = np.array(list(sides([30, 90], ratios, max_sizes, squares_first))) / 2
    expected = np.concatenate([centres - reach, centres + reach], -1) / [440, 210, 440, 210]
    assert_close(output, expected.clip(0, 1) if clip else expected, 1e-6)
    np.testing.assert_array_equal(var, np.broadcast_to(VARIANCES, output.shape))


def test_by_default_the_cells_tile_the_image(pool):
    boxes = pool.ops.prior_box([10], [1], VARIANCES, height=1, width=2, im_height=10, im_width=20).output
    assert boxes.reshape(2, 4).tolist() == [[0, 0, 0.5, 1], [0.5, 0, 1, 1]]


@pytest.mark.parametrize(("ratios", "ones"), [([2, 0.5], 0), ([1, 2, 1], 2)])
def test_min_max_order_needs_the_ratio_one_once(pool, ratios, ones):
    with faults(f"the ratio 1 {ones} times"):
        pool.ops.prior_box([30], ratios, VARIANCES, **GRID, min_max_aspect_ratios_order=True)


def test_max_sizes_pair_with_min_sizes(pool):
    with refused("X (an extent of max_sizes) is 1 and M (an extent of min_sizes) is 2"):
        pool.ops.prior_box([30, 60], [1], VARIANCES, [90], **GRID)


@pytest.mark.parametrize(("model", "most"), [(MLU370_X4, 2900), (MLU590, 2100)])
def test_the_most_priors_depend_on_the_device(model, most):
    def check(priors):
        lengths = {"min_sizes": priors, "aspect_ratios": 1, "variances": 4}
        return array_form(PriorBox).deduce({name: (FLOAT, (n,)) for name, n in lengths.items()}, GRID, model)

    assert check(most).output.dims == (7, 11, most, 4)
    with pytest.raises(Refused, match=f"P <= {most}"):
        check(most + 1)


def test_nothing(pool):
    assert pool.ops.prior_box([], [1], VARIANCES, **GRID).output.shape == (7, 11, 0, 4)
    assert pool.ops.prior_box([30], [1], VARIANCES, **GRID | {"height": 0}).var.shape == (0, 11, 1, 4)
