import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_array_equal

import mlupool
from tests.operators.checks import assert_close, refused
from tests.operators.cvimath.references import LARGEST, B, assert_same
from tests.operators.table import assert_identical, run, samples
from tests.support.servers import Server

shapes = pytest.mark.parametrize(
    ("m", "k", "n"),
    [(1, 1, 1), (3, 0, 2), (6, 8, 64), (7, 13, 65), (259, 3, 257), (5, 1024, 9), (13, 2051, 70)],
)


@shapes
def test_bf16_is_summed_in_float_and_rounded_once(pool, random, m, k, n):
    lhs, rhs = random.integers(-60, 60, (m, k)), random.integers(-60, 60, (k, n))
    assert_same(pool.cvimath.gemm(lhs.astype(bfloat16), rhs.astype(bfloat16)), B(lhs @ rhs))


def test_fractions_and_overflow(pool, random):
    lhs, rhs = B(random.normal(size=(20, 601))), B(random.normal(size=(601, 30)))
    lhs[0, 89] = np.inf  # The last stretch ends in half a word, just before this place.
    product = pool.cvimath.gemm(lhs.astype(bfloat16), rhs.astype(bfloat16)).astype(np.float64)
    assert_close(product[1:], lhs[1:] @ rhs, 2**-8)
    np.testing.assert_array_equal(product[0], np.inf * rhs[89])
    assert (pool.cvimath.gemm(lhs.astype(bfloat16), rhs.astype(bfloat16), vendor=True)[0] == LARGEST).all()


@shapes
@pytest.mark.parametrize(("dtype", "wide"), [(np.int8, np.int32), (np.uint8, np.uint32)])
def test_bytes_are_summed_exactly(pool, random, dtype, wide, m, k, n):
    lhs, rhs = (random.integers(256, size=shape).astype(dtype) for shape in ((m, k), (k, n)))
    expected = lhs.astype(wide) @ rhs.astype(wide)
    assert_array_equal(pool.cvimath.gemm(lhs, rhs), expected, strict=True)
    assert_array_equal(
        pool.cvimath.gemm(lhs, rhs, planes=True), [expected >> shift & 255 for shift in (0, 8, 16, 24)]
    )


def test_refusals(pool):
    square = np.ones((2, 2), bfloat16)
    with refused("rhs_gaddr has shape (1, 2), but must have shape (K, N), which here is (2, N)"):
        pool.cvimath.gemm(square, square[:1])
    with refused("rhs_gaddr has dtype UINT8, but here it must be INT8"):
        pool.cvimath.gemm(square.astype(np.int8), square.astype(np.uint8))
    with refused("only sums of bytes have planes"):
        pool.cvimath.gemm(square, square, planes=True)


@pytest.mark.acceptance
def test_a_processor_without_avx512_gives_the_same_bits(pool, random, tmp_path):
    plain = {"NUMBA_CPU_NAME": "generic", "MLUPOOL_CACHE": str(tmp_path)}
    fractions = {name: random.normal(size=(99, 99)).astype(bfloat16) for name in ("lhs_gaddr", "rhs_gaddr")}
    with Server(env=plain) as server, mlupool.connect(server.address) as other:
        for call in (fractions, *samples("cvimath.gemm", large=True)):
            assert_identical(run(other, "cvimath.gemm", call), run(pool, "cvimath.gemm", call))
