"""A change of storage format."""

from mlupool_proto.declare import Input, Need, Output, Scalar
from mlupool_proto.libraries.kneron.operators import KneronOperator
from mlupool_proto.types.dtypes import FLOAT

HCW, HWC = 0, 2
_RAW_FLOAT = 10
_FORMATS = "the formats that Kneron's host API numbers"


class Cast(KneronOperator):
    """Changes the order of the channels, rows and columns, and keeps the values."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(
        FLOAT,
        {f"out_channel_seq == {HCW}": "N H C W", f"out_channel_seq == {HWC}": "N H W C", "else": "N C H W"},
        "The images in the new order.",
    )
    in_format = Scalar(int, "The storage format of x, which changes no value.", default=_RAW_FLOAT)
    out_format = Scalar(int, "The storage format of y, which changes no value.", default=_RAW_FLOAT)
    out_channel_seq = Scalar(int, "The order of y: 0 for HCW, 1 or 3 for CHW, 2 for HWC.", default=3)

    input_checks = (
        Need("0 <= in_format <= 17", _FORMATS),
        Need("0 <= out_format <= 17", _FORMATS),
        Need("0 <= out_channel_seq <= 3", "the orders that Kneron's host API numbers"),
    )
    only_moves = True
    flops = "x.count"
    worst_flops = flops
    documented = (
        "No Kneron chip supports ONNX's Cast.",
        "The host API numbers storage formats from 0 to 17, with 10 for raw float, and channel orders as "
        "0 HCW, 1 CHW, 2 HWC and 3 default.",
    )
    inferred = (
        "The attributes use those numbers, and not ONNX's codes for types.",
        "A format is a way to store a feature map on the chip, so float tensors keep their values.",
    )
