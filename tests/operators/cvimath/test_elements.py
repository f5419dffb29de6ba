"""Small tensors are computed element by element, and large ones by a table of every value. Both are tested."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

from mlupool import cvimath
from tests.operators.checks import refused
from tests.operators.cvimath.references import EVERY_VALUE, LARGEST, B, assert_same, atan, between

IN_RANGE = between(2.0**-62, 2.0**64)


@pytest.fixture(params=[1, 9], ids=["small", "large"])
def apply(request, pool):
    """Runs an operator on some copies of float64 inputs, and gives the last copy's result."""

    def run(name, *inputs, **settings):
        copies = [np.tile(np.asarray(one).astype(bfloat16), (request.param, 1)) for one in inputs]
        return getattr(pool.cvimath, name)(*copies, **settings)[-1]

    return run


def test_roots_and_reciprocals_are_correctly_rounded(apply):
    x = np.append(IN_RANGE, 0)
    assert_same(apply("emit_sqrt", x, vendor=True), B(np.sqrt(x.clip(0))))
    assert_same(apply("emit_reciprocal", IN_RANGE, vendor=True), B(1 / IN_RANGE))
    assert_same(apply("emit_reciprocal", [0, -0.0, 1e-30, np.inf], vendor=True), [LARGEST] * 3 + [2.0**-64])


@np.errstate(all="ignore")
def test_arrays_get_the_true_function_of_every_value(apply):
    x = EVERY_VALUE.astype(np.float64)
    assert_same(apply("emit_sqrt", x), np.sqrt(x).astype(bfloat16).astype(np.float64))
    assert_same(apply("emit_reciprocal", x), (1 / x).astype(bfloat16).astype(np.float64))
    sigmoid = apply("emit_sigmoid", x).astype(np.float64)
    np.testing.assert_allclose(sigmoid, 1 / (1 + np.exp(-x)), rtol=0, atol=0.005)
    assert (np.nanmin(sigmoid), np.nanmax(sigmoid)) == (0, 1)
    np.testing.assert_allclose(apply("atan_emit", x).astype(np.float64), B(np.arctan(x)), rtol=0, atol=0.01)
    for mask, expected in zip(cvimath.CVM_MASK_TYPE, (x > 0, x >= 0, x == 0, x < 0, x <= 0), strict=True):
        assert_same(apply("emit_mask", x, mask=mask), expected)


@np.errstate(all="ignore")
@pytest.mark.parametrize(
    ("name", "unit", "bound"), [("atan2_merge_emit", 1, 0.025), ("atan2_fast_degree_emit", 180 / np.pi, 1.5)]
)
def test_arrays_get_the_angle_of_any_point(apply, random, name, unit, bound):
    y, x = random.choice(EVERY_VALUE, (2, 20000)).astype(np.float64)
    y[:5], x[:5] = B([[1e-30, -1e30, 1e30, 0, 1e-30], [1e-30, 1e-18, -1e30, -1e-30, 0]])
    result = apply(name, y, x).astype(np.float64)
    np.testing.assert_allclose(result, unit * np.arctan2(y + 0, x + 0), rtol=0, atol=bound)
    assert apply(name, y, x, vendor=True)[1] > 0


@pytest.mark.parametrize("end", [8, 12])
def test_sigmoid_interpolates_and_extrapolates(apply, end):
    def logistic(k):
        return 1 / (1 + np.exp(-k * end / 128))

    x, scale = between(2.0**-62, 2.0**30), cvimath.cvm_sigmoid_scale(-end, end)
    place = B(x * B(scale))
    k = np.trunc(place).clip(-128, 127)
    slope = np.where(k < 0, logistic(k) - logistic(k - 1), logistic(k + 1) - logistic(k))
    result = apply("emit_sigmoid", x, scale=scale, vendor=True)
    assert_same(result, B(B(logistic(k)) + B(place - k) * B(slope)))
    assert 0.002 < abs(result - 1 / (1 + np.exp(-x.clip(-end))))[abs(x) <= end].max() < 0.005
    assert result.max() > 1


def test_atan(apply):
    x = np.append(between(2.0**-100, 2.0**100), 0)
    result = apply("atan_emit", x)
    inside = (abs(x) >= 2.0**-62) | (x == 0)
    assert_same(result[inside], atan(x)[inside])
    assert abs(result - B(np.arctan(x))).max() < 0.01


@pytest.mark.parametrize(
    ("name", "unit", "bound"), [("atan2_merge_emit", 1, 0.02), ("atan2_fast_degree_emit", 180 / np.pi, 1.1)]
)
def test_atan2_in_every_quadrant_and_on_the_axes(apply, random, name, unit, bound):
    y, x = B(random.normal(0, 30, (2, 20000))) * (random.random((2, 20000)) < 0.9)
    half_turn = B(unit * np.pi)
    turn = np.where(y < 0, -half_turn, half_turn)
    angle = atan(B(y * B(1 / np.where(x, x, 1))), slope=False, unit=unit)
    expected = np.select([y == 0, x == 0], [half_turn * (x < 0), turn / 2], B(angle + turn * (x < 0)))
    result = apply(name, y, x)
    assert_same(result, expected)
    assert abs(result - unit * np.arctan2(y + 0, x + 0)).max() < bound


def test_masks(apply):
    x = np.append(between(1e-45, np.inf), [0, np.inf, -np.inf])
    for mask, expected in zip(cvimath.CVM_MASK_TYPE, (x > 0, x >= 0, x == 0, x < 0, x <= 0), strict=True):
        assert_same(apply("emit_mask", x, mask=mask), expected)
    assert_same(apply("emit_0_idx", x), x == 0)
    assert_same(apply("emit_neg_idx", x), x < 0)
    assert_same(apply("emit_pos_idx", x), x >= 0)
    assert_same(apply("emit_0_1_revert_input", x), B(abs(x - 1)))
    assert [apply("emit_mask", [-0.0], mask=mask, vendor=True).item() for mask in range(5)] == [0, 0, 1, 1, 1]


@pytest.mark.parametrize("side", [3, 130])
def test_a_channel_reads_its_own_lane_of_the_given_table(pool, side):
    table = np.zeros((1, 3, 32, 8), bfloat16)
    cvimath.cvm_gen_sqrt(table, table.shape)
    table *= np.array([1, 2, -8], bfloat16)[:, None, None]
    roots = pool.cvimath.emit_sqrt(np.full((2, 5, side, side), 9, bfloat16), table)
    assert_same(roots, np.broadcast_to(np.array([3, 6, -24, 3, 6])[:, None, None], roots.shape))


@pytest.mark.parametrize(
    ("name", "settings"), [("emit_sqrt", {}), *[("emit_mask", {"mask": mask}) for mask in range(5)]]
)
@pytest.mark.parametrize("vendor", [False, True])
def test_any_tables_give_the_same_bits_in_a_large_tensor_as_in_a_small_one(
    pool, random, name, settings, vendor
):
    settings = {**settings, "vendor": vendor}
    given = random.integers(1 << 16, size=(2, 1, 1, 32, 8), dtype=np.uint16).view(bfloat16)
    x = np.append(EVERY_VALUE, EVERY_VALUE[:37])
    small, large = (getattr(pool.cvimath, name)(one, *given, **settings) for one in (x, np.tile(x, 9)))
    np.testing.assert_array_equal(large.view(np.uint16), np.tile(small.view(np.uint16), 9))


def test_the_device_rounds_as_the_host_does(pool, random):
    """A product of two bf16 is exact in float32, so upsampling shows the rounding alone."""
    for factor in np.array([1, 1.5, -1.9921875, 3e30], bfloat16):
        inputs = EVERY_VALUE.reshape(1, 1, 1, -1), factor.reshape(1, 1, 1, 1)
        real, right = (pool.cvimath.upsample2d(*inputs, vendor=vendor).ravel() for vendor in (True, False))
        with np.errstate(all="ignore"):
            products = EVERY_VALUE.astype(np.float32) * np.float32(factor)
            assert_same(right, products.astype(bfloat16).astype(np.float64))
        np.testing.assert_array_equal(real.view(np.uint16), cvimath.convert_fp32_bf16(products))


def test_conversions_move_bits(pool, random):
    bits = random.integers(1 << 32, size=70001, dtype=np.uint32)
    halves = pool.cvimath.s2s_fp32_bf16(bits.view(np.float32))
    np.testing.assert_array_equal(halves.view(np.uint16), bits >> 16)
    np.testing.assert_array_equal(pool.cvimath.bf16_fp32(halves).view(np.uint32), bits & 0xFFFF0000)


def test_refusals(pool):
    x = np.ones(4, bfloat16)
    with refused("cvm_emit_sqrt: tbl_answer has shape (256,), but must have shape (1, L, 32, 8)"):
        pool.cvimath.emit_sqrt(x, np.ones(256, bfloat16))
    with refused("tbl_answer.count is 0"):
        pool.cvimath.emit_sqrt(x, np.ones((1, 0, 32, 8), bfloat16))
    with refused("tl_ifmap has dtype FLOAT, but here it must be BFLOAT16"):
        pool.cvimath.atan_emit(x.astype(np.float32))
    with refused("x has shape (3,)"):
        pool.cvimath.atan2_merge_emit(x, x[:3])
    with refused("mask is 5, but must be one of CVM_MASK_TYPE_GT_0"):
        pool.cvimath.emit_mask(x, mask=cvimath.CVM_MASK_MAX)
    with refused("scale is 0"):
        pool.cvimath.emit_sigmoid(x, scale=0)
