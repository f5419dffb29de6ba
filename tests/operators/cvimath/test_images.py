from functools import reduce

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal

from tests.operators.checks import faults, refused
from tests.operators.cvimath.references import LARGEST, B, assert_same

SHAPE = 2, 3, 47, 53

every_type = pytest.mark.parametrize("dtype", [bfloat16, np.int8, np.uint8])
thresholds = pytest.mark.parametrize("threshold", [0, 1, 60, 127, 128, 255])


@pytest.fixture
def images(random):
    """New pixels, a mask, a table and old pixels."""
    return [random.integers(top, size=SHAPE, dtype=np.uint8) for top in (256, 2, 256, 256)]


def bias_of(numbers):
    return np.array(numbers, "<i2").view(np.int8).reshape(-1, 2).T.reshape(2, -1, 1, 1)


def in_type(numbers, dtype):
    return B(numbers) if dtype is bfloat16 else np.clip(numbers, np.iinfo(dtype).min, np.iinfo(dtype).max)


def test_masks_select(pool, images):
    new, mask, _, old = images
    expected, kernel = np.where(mask, new, old), np.full((1, 3, 1, 1), -1, np.int8)
    assert_array_equal(pool.cvimath.set_image_by_u8mask(new, mask, old), expected)
    assert_array_equal(
        pool.cvimath.set_image_by_u8mask_dp(new, mask, kernel, bias_of([1] * 3), old), expected
    )
    assert_array_equal(
        pool.cvimath.set_image_by_u8mask_dp(new, mask, kernel * 0, bias_of([0] * 3), old), new * mask
    )


@thresholds
def test_thresholds_select(pool, images, threshold):
    new, mask, tbl, old = images
    signed, ops = tbl.view(np.int8).astype(int), pool.cvimath
    below = ops.set_image_by_two_info_i8(new, mask, tbl, old, threshold=threshold)
    assert_array_equal(below, np.where(mask & (signed < threshold), new, old))
    each = np.array([threshold, -5, 300])
    below = ops.set_image_by_two_info_i8_dp(
        new, np.ones((1, 3, 1, 1), np.int8), mask, tbl, bias_of(-each), old
    )
    assert_array_equal(below, np.where(mask & (signed < each[:, None, None]), new, old))
    reached = ops.set_image_by_two_info_u8(new, tbl, old, threshold=threshold)
    assert_array_equal(reached, np.where(tbl >= threshold, new, old))
    reached = ops.set_image_by_two_info_u8(new, tbl, old, threshold=threshold, vendor=True)
    assert_array_equal(reached, np.where(tbl >= threshold, new, old) if threshold else old)


@thresholds
@pytest.mark.parametrize(("w1", "w2"), [(192, 64), (255, 255)])
@pytest.mark.parametrize("vendor", [False, True])
def test_blend(pool, images, threshold, w1, w2, vendor):
    new, _, tbl, old = images
    mixed = (w1 * old.astype(int) + w2 * new.astype(int)) // 256
    mixed = mixed % 256 if vendor else mixed.clip(max=255)
    blended = pool.cvimath.blend_image_by_tbl(new, tbl, old, threshold=threshold, w1=w1, w2=w2, vendor=vendor)
    assert_array_equal(blended, np.where(tbl.view(np.int8).astype(int) > threshold, mixed, old))


def test_difference(pool, images):
    first, *_, second = images
    assert_array_equal(pool.cvimath.gen_image_diff(first, second), abs(first.astype(int) - second))


@thresholds
def test_counters(pool, images, threshold):
    *_, tbl, old = images
    counter = old.view(np.int8).astype(int)
    mask, counted = pool.cvimath.update_tbl_by_threshold(tbl, old, threshold_a=140, threshold_b=threshold)
    fallen = np.where(counter < threshold, 0, counter - 1)
    assert_array_equal(counted.view(np.int8), np.where(tbl < 140, fallen, np.minimum(counter + 1, 127)))
    assert_array_equal(mask, tbl >= 140)


def test_a_bad_mask_or_threshold_is_named(pool, images):
    new, mask, tbl, old = images
    with refused("threshold is 256"):
        pool.cvimath.set_image_by_two_info_i8(new, mask, tbl, old, threshold=256)
    mask[1, 2, 3, 4] = 255
    with faults("tl_mask has an element that is neither 0 nor 1"):
        pool.cvimath.set_image_by_u8mask(new, mask, old)


@every_type
@pytest.mark.parametrize("width", [1, 2, 7, 12, 301])
def test_a_product_rounds_in_every_round(pool, random, dtype, width):
    def halved(row, _):
        kept, (first, second) = row[: len(row) % 2], row[len(row) % 2 :].reshape(2, -1)
        return np.append(kept, in_type(first * second, dtype))

    if dtype is bfloat16:
        x = B(random.normal(1, 0.2, (1, 40, 1, width)))
    else:
        x = in_type(random.choice([1] * width + [2, 3, 11, 100, -1], (1, 40, 1, width)), dtype)
    expected = [reduce(halved, range(9), row) for row in x[0, :, 0]]
    products = pool.cvimath.reduce_hw_mul(x.astype(dtype))
    assert_array_equal(products.astype(np.float64), np.reshape(expected, (1, -1, 1, 1)))


@pytest.mark.parametrize("width", [2, 256])
def test_a_product_that_overflows_keeps_its_sign_except_on_the_chip(pool, width):
    x = np.ones((1, 1, 1, width), bfloat16)
    x[..., [0, width // 2]] = 1e30, -1e30
    products = [pool.cvimath.reduce_hw_mul(x, vendor=vendor).item() for vendor in (False, True)]
    assert products == [-np.inf, LARGEST]


@every_type
@pytest.mark.parametrize("block", [(1, 1), (2, 2), (3, 1), (2, 5)])
def test_upsampling(pool, random, dtype, block):
    x = in_type(random.integers(-128, 256, (2, 3, 4, 70)), dtype)
    enlarged = x.repeat(block[0], 2).repeat(block[1], 3)
    for weight in (np.ones((1, 3, *block)), random.integers(-1, 3, (1, 3, *block))):
        typed = weight.astype(bfloat16 if dtype is bfloat16 else np.int8)
        result = pool.cvimath.upsample2d(x.astype(dtype), typed)
        expected = in_type(enlarged * np.tile(weight[..., ::-1, ::-1], (4, 70)), dtype)
        (assert_same if dtype is bfloat16 else assert_array_equal)(result, expected)
