"""FlowNet's comparison of two images, and its gradients."""

from enum import IntEnum

from mlupool_proto.declare import (
    Contiguous,
    DoneIf,
    Dtypes,
    Input,
    Need,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Unsigned,
    Vendor,
    term,
)
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator
from mlupool_proto.libraries.megdnn.types import FLOATS


@term
class CorrelationFormat(IntEnum):
    """The order of an image's axes."""

    NCHW = 0
    NHWC = 1


@term
def windows_along(extent: int, kernel_size: int, max_displacement: int, stride1: int, pad_size: int) -> int:
    border = max_displacement + (kernel_size - 1) // 2
    return -((2 * border - 2 * pad_size - extent) // stride1)


_SETTINGS = (
    Scalar(CorrelationFormat, "It must be NCHW.", default=CorrelationFormat.NCHW),
    Scalar(Unsigned, "The side of a window. An even one counts as one less.", default=Unsigned(1)),
    Scalar(Unsigned, "How far the window in data2 may lie from that in data1.", default=Unsigned(1)),
    Scalar(Unsigned, "The step between windows in data1.", default=Unsigned(1)),
    Scalar(Unsigned, "The step between displacements.", default=Unsigned(1)),
    Scalar(Unsigned, "The zeros around both images.", default=Unsigned(0)),
    Scalar(bool, "Whether to take products, and not absolute differences.", default=True),
)
_RESULT = {
    "Q": "(max_displacement // stride2 * 2 + 1) ** 2",
    "OH": "windows_along(H, kernel_size, max_displacement, stride1, pad_size)",
    "OW": "windows_along(W, kernel_size, max_displacement, stride1, pad_size)",
}
_INPUT_CHECKS = (
    Need("format == CorrelationFormat.NCHW"),
    Need("min(kernel_size, stride1, stride2) > 0"),
    Shapes("data1 data2"),
    Need("min(C, H, W) > 0"),
    Need(
        "windows_along(min(H, W), kernel_size, max_displacement, stride1, pad_size) > 0", "a window must fit"
    ),
)
_CHECKS = (
    Dtypes(),
    Shapes(),
    *(Need(f"{name} == {extent}") for name, extent in _RESULT.items()),
    Contiguous(),
    DoneIf("N == 0"),
    Pointers(),
)
_EXAMPLE = {"N": 2, "C": 16, "H": 32, "W": 32, "max_displacement": 2, "pad_size": 2}
_BACKWARD_FLOPS = "2 * Q * data1.count + diff.count * kernel_size**2"
_WORST_BACKWARD_FLOPS = f"{_BACKWARD_FLOPS} + 100 * Q * N * C * H"


class Correlation(MegDnnOperator):
    """Compares each window of one image with the windows near it in another.

    With g = max_displacement // stride2, channel (p + g) * (2g + 1) + q + g is for the window that lies p * stride2
    rows and q * stride2 columns further. It has the mean over the window and over all the images' channels.
    """

    names = ("CorrelationForward", "Correlation")

    data1 = Input(FLOATS, "N C H W", "The first images.")
    data2 = Input("data1", "N C H W", "The second images.")
    dst = Output("data1", "N Q OH OW", "A channel for each displacement.")
    format, kernel_size, max_displacement, stride1, stride2, pad_size, is_multiply = _SETTINGS

    input_checks, checks, deduce, example = _INPUT_CHECKS, _CHECKS, _RESULT, _EXAMPLE
    flops = "2 * dst.count * C * kernel_size**2"
    worst_flops = "2 * N * Q * OH * (OW + 50) * C * kernel_size**2"


class CorrelationBackwardData1(MegDnnOperator):
    """The gradient of Correlation with respect to data1."""

    by_hand = ("deduce_layout",)

    diff = Input(FLOATS, "N Q OH OW", "The gradient of the result.")
    data1 = Input("diff", "N C H W", "The first images.")
    data2 = Input("diff", "N C H W", "The second images.")
    grad1 = Output("diff", "N C H W", "The gradient of data1.")
    format, kernel_size, max_displacement, stride1, stride2, pad_size, is_multiply = _SETTINGS
    vendor = Vendor(
        real="The absolute difference of equal values has the derivative -1 for both.",
        right="It has 0, so that equal images have no gradient.",
    )

    input_checks, checks, example = _INPUT_CHECKS, _CHECKS, _EXAMPLE | _RESULT
    flops, worst_flops = _BACKWARD_FLOPS, _WORST_BACKWARD_FLOPS
    differences = (
        "It is the true gradient, as on MegDNN's CUDA back end. "
        "The CPU one swaps the two displacements when it reads data2.",
    )


class CorrelationBackwardData2(MegDnnOperator):
    """The gradient of Correlation with respect to data2."""

    by_hand = ("deduce_layout",)

    diff = Input(FLOATS, "N Q OH OW", "The gradient of the result.")
    data1 = Input("diff", "N C H W", "The first images.")
    data2 = Input("diff", "N C H W", "The second images.")
    grad2 = Output("diff", "N C H W", "The gradient of data2.")
    format, kernel_size, max_displacement, stride1, stride2, pad_size, is_multiply = _SETTINGS
    vendor = CorrelationBackwardData1.vendor

    input_checks, checks, example = _INPUT_CHECKS, _CHECKS, _EXAMPLE | _RESULT
    flops, worst_flops = _BACKWARD_FLOPS, _WORST_BACKWARD_FLOPS
