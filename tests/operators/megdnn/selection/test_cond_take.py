from operator import eq, ge, gt, le, lt, ne

import numpy as np
import pytest

from tests.operators.checks import refused


def test_many_blocks(pool, random):
    data = random.standard_normal((3, 200_001), np.float32)
    values, indices = pool.megdnn.cond_take(data, data, mode="lt", val=0.3)
    np.testing.assert_array_equal(indices, np.flatnonzero(data < np.float32(0.3)))
    np.testing.assert_array_equal(values, data[data < np.float32(0.3)])


@pytest.mark.parametrize("mode", ["eq", "neq", "lt", "leq", "gt", "geq"])
def test_nan_passes_only_neq(pool, mode):
    assert len(pool.megdnn.cond_take([1], [np.nan], mode=mode).values) == (mode == "neq")


def test_val_takes_the_type_of_a_float_mask_and_for_the_vendor_of_any(pool):
    assert pool.megdnn.cond_take([7, 8], np.float16([0.1, 0.2]), val=0.1).values.tolist() == [7]
    assert pool.megdnn.cond_take([7, 8], [-1, -2], val=-1.9, vendor=True).values.tolist() == [7]
    with refused("val is nan"):
        pool.megdnn.cond_take([7], [1], val=np.nan, vendor=True)


@pytest.mark.parametrize("dtype", [np.int32, np.int8, bool])
@pytest.mark.parametrize("val", [-1.5, -0.5, 0, 0.5, 1, 2, 1e10, np.inf, np.nan])
def test_an_integer_mask_is_compared_with_the_number_itself(pool, dtype, val):
    mask = np.arange(-2, 3).astype(dtype)
    for mode, compare in zip(["eq", "neq", "lt", "leq", "gt", "geq"], [eq, ne, lt, le, gt, ge], strict=True):
        expected = [index for index, one in enumerate(mask.tolist()) if compare(one, val)]
        assert pool.megdnn.cond_take(mask, mask, mode=mode, val=val).indices.tolist() == expected


@pytest.mark.parametrize(("vendor", "equal", "unequal"), [(False, [0], [1]), (True, [], [0, 1])])
def test_infinity_equals_itself_except_for_the_vendor(pool, vendor, equal, unequal):
    mask = np.float32([np.inf, -np.inf])
    for mode, expected in ("eq", equal), ("neq", unequal):
        assert (
            pool.megdnn.cond_take(mask, mask, mode=mode, val=np.inf, vendor=vendor).indices.tolist()
            == expected
        )
