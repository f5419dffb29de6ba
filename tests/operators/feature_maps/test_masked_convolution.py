import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import normal
from mlupool_proto.types.dtypes import INT32
from mlupool_proto.types.layouts import NCHW
from tests.operators.checks import faults
from tests.operators.feature_maps.samples import chosen_pixels
from tests.support.c_style import describe, download, handle_and_queue, ok, tensor


@pytest.mark.parametrize("channels", [1, 4, 7])
@pytest.mark.parametrize(("rows", "columns", "above", "left"), [(1, 1, 0, 0), (3, 2, 1, 4), (2, 5, -1, 2)])
def test_windows_are_cut_from_the_padded_map(pool, random, channels, rows, columns, above, left):
    feature, (ys, xs) = normal(random, 1, channels, 5, 6), random.integers(-2, 8, (2, 30), np.int32)
    padded = np.pad(feature[0], [(0, 0), (10, 10), (10, 10)])
    corners = zip(ys + 10 - above, xs + 10 - left, strict=True)
    expected = np.stack([padded[:, y : y + rows, x : x + columns].ravel() for y, x in corners], 1)
    result = pool.ops.masked_im2col_forward(
        feature, ys, xs, kernel_h=rows, kernel_w=columns, pad_h=above, pad_w=left
    )
    np.testing.assert_array_equal(result, expected)


def test_the_centres_of_the_windows_go_back_where_they_were(pool, random):
    feature, pixels = normal(random, 1, 5, 6, 7), chosen_pixels(random, 11, 6, 7)
    centres = pool.ops.masked_im2col_forward(feature, **pixels, kernel_w=5)[7::15]
    chosen = np.zeros((6, 7), bool)
    chosen[*pixels.values()] = True
    result = pool.ops.masked_col2im_forward(centres, **pixels, height=6, width=7)
    np.testing.assert_array_equal(result, feature * chosen)


def test_far_indices_do_not_wrap_around(pool):
    feature, far = np.ones((1, 1, 4, 4), np.float32), [-(2**31), 2**31 - 1]
    settings = {"kernel_h": 1, "kernel_w": 1, "pad_h": 2**31 - 1}
    assert pool.ops.masked_im2col_forward(feature, far, [0, 0], **settings).tolist() == [[0, 1]]


@pytest.mark.parametrize("pixel", [(-1, 0), (0, 3), (2, 0), (1, -1), (2**30, 0)])
def test_a_pixel_outside_the_map(pool, pixel):
    with faults(f"mask_h_idx[1] and mask_w_idx[1] are {pixel}, but must name a pixel of the 2 x 3 map"):
        pool.ops.masked_col2im_forward([[1, 2]], [0, pixel[0]], [0, pixel[1]], height=2, width=3)


def test_a_pixel_chosen_twice_takes_the_later_column(pool):
    assert pool.ops.masked_col2im_forward([[1, 2]], [0, 0], [1, 1], height=1, width=2).ravel().tolist() == [
        0,
        2,
    ]


def test_nothing(pool, random):
    none = chosen_pixels(random, 0, 2, 3)
    assert pool.ops.masked_im2col_forward(normal(random, 1, 2, 2, 3), **none).shape == (18, 0)
    assert pool.ops.masked_col2im_forward(normal(random, 1, 0), **none, height=1, width=2).tolist() == [
        [[[0, 0]]]
    ]


def test_no_pixels_still_clears_the_map(runtime):
    (handle, _), image = handle_and_queue(), tensor(np.ones((1, 2, 3, 3), np.float32), NCHW)
    none = describe([0], INT32), None
    ok(mluop.mluOpMaskedCol2imForward(handle, describe([2, 0]), None, *none, *none, 0, None, *image))
    ok(cnrt.cnrtSyncDevice())
    assert not download(image[1], 18).any()
