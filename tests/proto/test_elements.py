"""Conversions that must give the same result with every version of ml_dtypes."""

import numpy as np
import pytest

from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Refused


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("number", "nearest"),
    [
        (1 + 2**-8, 1),
        (1 + 2**-8 + 2**-40, 1 + 2**-7),
        (1 + 3 * 2**-8, 1 + 2**-6),
        (1 + 3 * 2**-8 - 2**-40, 1 + 2**-7),
        (2**30 + 2**22 + 1, 2**30 + 2**23),
        (2**62 + 2**54 + 1, 2**62 + 2**55),
        (2**-134 + 2**-170, 2**-133),
        (1e-300, 0.0),
        (2.0**128 - 2.0**119 - 2.0**80, 2.0**128 - 2.0**120),
        (np.inf, np.inf),
        (np.nan, np.nan),
    ],
)
def test_a_number_is_rounded_to_bfloat16_once(number, nearest, sign):
    rounded = elements.cast(np.array(sign * number), dtypes.BFLOAT16)
    np.testing.assert_equal(float(rounded), sign * nearest)


@pytest.mark.parametrize("number", [2.0**128 - 2.0**119, -1e300])
def test_a_number_beyond_bfloat16_is_refused(number):
    with pytest.raises(Refused, match="does not fit bfloat16"):
        elements.cast(np.array([number]), dtypes.BFLOAT16)


def test_complex_halves_have_a_numpy_type():
    numbers = np.float16([1, -2, 0.5, np.inf]).view(dtypes.to_numpy(dtypes.COMPLEX_HALF))
    assert dtypes.from_numpy(numbers.dtype) == dtypes.COMPLEX_HALF
    assert elements.astype(numbers[::-1], np.complex128).tolist() == [complex(0.5, np.inf), 1 - 2j]
