"""The point-wise spatial attention of PSANet."""

from mlupool_proto.declare import (
    BAD_PARAM,
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Layouts,
    Need,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Supported,
    Vendor,
    term,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.layouts import NHWC

_MASKS, _PAIRS = "N H W h_mask*w_mask", "N H W H*W"
_TYPE = "0 collects: a pixel's row holds its own mask. 1 distributes: it holds what every mask says of it."


@term
def psamask_bytes(height: int, width: int, mask_size: int, psa_type: int) -> int:
    """The least on-chip memory that the library can work in: for a row of pixels, or for 16 pixels."""

    def padded(count: int, unit: int) -> int:
        return count + -count % unit

    copies = 2 if psa_type else 1
    row = padded(width * mask_size, 32) + copies * padded(width, 16) * padded(height * width, 16)
    sixteen = 16 * (padded(mask_size, 32) + copies * padded(height * width, 32))
    return 4 * min(row, sixteen)


def _checks(input: str) -> tuple[Rule, ...]:
    return (
        Shapes(),
        Layouts(),
        Dtypes(),
        Contiguous(status=BAD_PARAM),
        Countable(status=BAD_PARAM),
        DoneIfEmpty(input),
        Pointers(),
        Supported(
            "psamask_bytes(H, W, h_mask * w_mask, psa_type) <= device.nram", "a core's memory", when="vendor"
        ),
        DoneIfEmpty(),
        Need("h_mask > 0 and w_mask > 0"),
    )


class PsamaskForward(Operator):
    """Lays each pixel's mask over the map, centred on that pixel, which gives a value for each pair of pixels.

    A mask's centre is at `(size - 1) // 2`. Pairs that no mask reaches are 0.
    """

    psa_type = Scalar(int, _TYPE, default=0)
    x = Input(FLOAT, _MASKS, "A mask for each pixel, row by row.", layout=NHWC)
    h_mask = Scalar(int, "The rows of a mask.")
    w_mask = Scalar(int, "The columns of a mask.")
    y = Output(FLOAT, _PAIRS, "The value of each pair.", layout=NHWC)
    vendor = Vendor(
        real="A few masks and their pairs must fit a core's memory.", right="They may have any size."
    )

    checks = _checks("x")
    gradients = {"x": "psamask_backward(grad_y)"}
    example = {"N": 1, "H": 12, "W": 12, "h_mask": "2 * H - 1", "w_mask": "2 * W - 1"}
    only_moves = True
    flops = "y.count"
    worst_flops = f"{flops} + 20 * N * H * H * W"
    differences = (
        "A psa_type other than 0 or 1 is a fault. The real library succeeds, and writes nothing.",
        "Negative mask sizes are refused. The real library takes two whose product is right.",
    )


class PsamaskBackward(Operator):
    """Gives the gradient of PsamaskForward's masks, which is 0 where they lie outside the map."""

    psa_type = Scalar(int, _TYPE, default=0)
    dy = Input(FLOAT, _PAIRS, "The gradient of each pair.", layout=NHWC)
    h_mask = PsamaskForward.h_mask
    w_mask = PsamaskForward.w_mask
    dx = Output(FLOAT, _MASKS, "The gradient of the masks.", layout=NHWC)
    vendor = PsamaskForward.vendor

    checks = _checks("dy")
    example = PsamaskForward.example
    only_moves = True
    flops = "dx.count"
    worst_flops = f"{flops} + 20 * N * H * H * W"
    differences = PsamaskForward.differences
