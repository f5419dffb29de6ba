import numpy as np
import pytest

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.contents import normal
from mlupool_proto.libraries.mluop.feature_maps.psamask import PsamaskForward
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.models import MLU370_X4, MLU590
from tests.operators.checks import faults, refused
from tests.operators.feature_maps.references import assert_gradients


def reference(x, psa_type, h_mask, w_mask, **_):
    batch, height, width, _ = x.shape
    pairs = np.zeros((batch, height, width, height, width))
    for y, z, i, j in np.ndindex(height, width, h_mask, w_mask):
        v, u = y + i - (h_mask - 1) // 2, z + j - (w_mask - 1) // 2
        if 0 <= v < height and 0 <= u < width:
            pairs[:, y, z, v, u] = x[:, y, z, i * w_mask + j]
    return (pairs.transpose(0, 3, 4, 1, 2) if psa_type else pairs).reshape(batch, height, width, -1)


@pytest.mark.parametrize("psa_type", [0, 1])
@pytest.mark.parametrize(
    ("size", "mask"),
    [
        ((3, 4), (1, 1)),
        ((3, 4), (5, 7)),
        ((3, 4), (4, 6)),
        ((3, 4), (8, 10)),
        ((2, 41), (3, 81)),
        ((2, 41), (2, 3)),
    ],
)
def test_against_float64(pool, random, size, mask, psa_type):
    settings = {"psa_type": psa_type, "h_mask": mask[0], "w_mask": mask[1]}
    x, dy = (normal(random, 2, *size, rows * columns) for rows, columns in (mask, size))
    np.testing.assert_array_equal(pool.ops.psamask_forward(x, **settings), reference(x, **settings))
    dx = pool.ops.psamask_backward(dy, **settings)
    assert_gradients(reference, {"x": x, "grad_output": dy, **settings}, {"x": dx}, random)


def test_settings_that_mean_nothing(pool, random):
    x = normal(random, 1, 2, 2, 4)
    with faults("psa_type is 2, but must be 0 (collect) or 1 (distribute)"):
        pool.ops.psamask_forward(x, psa_type=2, h_mask=2, w_mask=2)
    with refused("h_mask > 0 and w_mask > 0"):
        pool.ops.psamask_backward(x, h_mask=-2, w_mask=-2)


@pytest.mark.parametrize(
    ("device", "psa_type", "most"),
    [
        (MLU590, 0, 6144 - 1024),
        (MLU590, 1, 6144 - 2048),
        (MLU370_X4, 0, 10240 - 1024),
        (MLU370_X4, 1, 10240 - 2048),
    ],
)
def test_a_mask_must_fit_the_devices_cores(device, psa_type, most):
    def check(size):
        settings = {"psa_type": psa_type, "h_mask": 1, "w_mask": size, "vendor": True}
        array_form(PsamaskForward).deduce({"x": (FLOAT, (1, 32, 32, size))}, settings, device)

    check(most)
    with pytest.raises(Refused, match="nram") as error:
        check(most + 1)
    assert error.value.status.name == "MLUOP_STATUS_NOT_SUPPORTED"


def test_nothing(pool, random):
    assert pool.ops.psamask_forward(normal(random, 0, 2, 3, 4), h_mask=2, w_mask=2).shape == (0, 2, 3, 6)
