"""The exp and log of compiled loops."""

import re

import numba
import numpy as np
import pytest

from mlupool_devices.kernels.simd import transcendental

SPECIAL = np.float32(
    [0, -0.0, 1, -1, 1e-45, -1e-45, 88.72283, 88.72284, -103.9, -104, np.inf, -np.inf, np.nan]
)
EVERY_MAGNITUDE = np.arange(0, 1 << 32, 4099).astype(np.uint32).view(np.float32)


@pytest.fixture(scope="module", params=["exp", "log", "log1p"])
def functions(request):
    """A compiled loop over the function, and NumPy's function."""
    function = getattr(transcendental, request.param)

    @numba.njit("float32[::1](float32[::1])", error_model="numpy")
    def loop(x):
        y = np.empty(len(x), np.float32)
        for i in range(len(x)):
            y[i] = function(x[i])
        return y

    return loop, getattr(np, request.param)


def test_within_two_ulp(functions):
    loop, reference = functions
    x = np.concatenate([SPECIAL, EVERY_MAGNITUDE])
    with np.errstate(all="ignore"):
        actual, exact = loop(x), reference(x.astype(np.float64))
        rounded = exact.astype(np.float32)
    finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~finite], rounded[~finite])
    np.testing.assert_array_equal(np.signbit(actual[finite]), np.signbit(rounded[finite]))
    assert (abs(actual[finite] - exact[finite]) / np.spacing(abs(rounded[finite]))).max() <= 2


def test_a_loop_vectorizes_and_its_remainder_agrees(functions):
    loop, _ = functions
    assert re.search(r"llvm\.fmuladd\.(nx)?v\d+f32", loop.inspect_llvm(loop.signatures[0]))
    x = np.concatenate([SPECIAL, EVERY_MAGNITUDE[::500]])
    np.testing.assert_array_equal(loop(x), [loop(one)[0] for one in x[:, None]])
