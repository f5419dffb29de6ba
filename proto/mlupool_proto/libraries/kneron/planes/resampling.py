"""Operators that take or place every n-th row and column."""

from mlupool_proto.declare import Input, Ints, Lengths, Need, Output, Scalar, Shapes, Unsigned
from mlupool_proto.libraries.kneron.operators import KneronOperator, known_mode
from mlupool_proto.types.dtypes import FLOAT

_NONE, _EVERY = Unsigned(0), Unsigned(1)


class DownSample(KneronOperator):
    """Pads with zeros, and keeps every n-th row and column."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(
        FLOAT,
        "N C (H+top_pad+bottom_pad-offsets[0]+stride_h-1)//stride_h "
        "(W+left_pad+right_pad-offsets[1]+stride_w-1)//stride_w",
        "The rows and columns that are kept.",
    )
    top_pad = Scalar(Unsigned, "The rows of zeros above.", default=_NONE)
    bottom_pad = Scalar(Unsigned, "The rows of zeros below.", default=_NONE)
    left_pad = Scalar(Unsigned, "The columns of zeros before.", default=_NONE)
    right_pad = Scalar(Unsigned, "The columns of zeros after.", default=_NONE)
    stride_h = Scalar(Unsigned, "The step between kept rows.", default=_EVERY)
    stride_w = Scalar(Unsigned, "The step between kept columns.", default=_EVERY)
    offsets = Ints("The first row and column to keep, counted from the padded edge.", "2", default=0)

    input_checks = (
        Shapes("x"),
        Lengths(),
        Need("stride_h >= 1"),
        Need("stride_w >= 1"),
        Need("0 <= offsets[0] <= H + top_pad + bottom_pad"),
        Need("0 <= offsets[1] <= W + left_pad + right_pad"),
    )
    only_moves = True
    flops = "y.count"
    worst_flops = flops
    example = {"stride_h": 2, "stride_w": 2}
    documented = (
        "A draft of Kneron's operator page calls pooling with a 1x1 kernel and a stride pure down-sampling.",
        "Kneron's chips pad only with zeros.",
    )
    inferred = (
        "Nothing is averaged.",
        "`offsets` is (row, column), from the padded edge. What a negative one means is unknown, so it is refused.",
    )


class SpaceToDepth(KneronOperator):
    """Moves each square block of pixels into channels."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(FLOAT, "N C*blocksize**2 H//blocksize W//blocksize", "The smaller images.")
    blocksize = Scalar(int, "The side of a block, b.")
    mode = Scalar(
        str,
        "Where pixel (i, j) of a block in channel c goes: to channel (i*b + j)*C + c for 'DCR' or an empty "
        "string, and to (c*b + i)*b + j for 'CRD'.",
        default="DCR",
    )

    input_checks = (
        Shapes("x"),
        known_mode("DCR", "CRD", ""),
        Need("1 <= blocksize <= 2**15"),
        Need("H % blocksize == W % blocksize == 0"),
    )
    example = {"blocksize": 2}
    only_moves = True
    flops = "x.count"
    worst_flops = flops
    documented = (
        "ONNX's SpaceToDepth has this shape and the order 'DCR'. Its DepthToSpace has the modes 'DCR' and 'CRD'.",
        "Kneron's chips support blocks of 2 and 4. Other sizes work here.",
    )
    inferred = ("`mode` takes the names of DepthToSpace's modes.",)


class UpsampleZeroFill(KneronOperator):
    """Spreads the pixels apart, with zeros between them."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(
        FLOAT, "N C H*upsample_scale[0] W*upsample_scale[1]", "Each pixel is the first of a block of zeros."
    )
    upsample_scale = Ints("The rows and columns of a block.", "2")

    input_checks = (Lengths(), Need("min(upsample_scale) >= 1"))
    only_moves = True
    flops = "y.count"
    worst_flops = flops
    example = {"upsample_scale": 2}
    inferred = (
        "It is the insertion of zeros that turns a transposed convolution into a plain one.",
        "The zeros after the last row and column are kept.",
    )
