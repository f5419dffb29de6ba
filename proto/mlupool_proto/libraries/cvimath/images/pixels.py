"""Functions of each byte of an image, for a model of a scene's background."""

from mlupool_proto.declare import Input, Output, Overwrites, Vendor
from mlupool_proto.libraries.cvimath.operators import INT8, UINT8, Byte, CvimathOperator, Scratch

_BYTES = (UINT8, INT8)
_MASK = "Each 0 or 1. Any other value is a fault."
_A_MASK = {"tl_mask": "random.integers(2, size=shape)"}
_BIAS = "An int16 for each channel: the low bytes, and then the high ones."
_PAINTED = "The image, which keeps its old pixels elsewhere."


def _all_u8(status: int, names: str) -> tuple[int, str]:
    return status, " == ".join([*(f"{name}.dtype" for name in names.split()), "UINT8"])


class _OnPixels(CvimathOperator):
    context = "ctx"
    flops = "4 * tl_ofmap.count"
    worst_flops = flops


class SetImageByU8mask(_OnPixels):
    """Copies the pixels that a mask selects."""

    tl_ifmap = Input(UINT8, "*S", "The new pixels.")
    tl_buf = Scratch()
    tl_mask = Input(_BYTES, "*S", _MASK)
    tl_ofmap = Input(UINT8, "*S", "The image.")
    new_ofmap = Overwrites("tl_ofmap", _PAINTED)

    statuses = (_all_u8(-1, "tl_ifmap tl_buf tl_ofmap"),)
    example = _A_MASK


class SetImageByU8maskDp(_OnPixels):
    """Copies the pixels that a mask selects. A depthwise convolution makes the opposite mask."""

    tl_ifmap = Input(UINT8, "N C H W", "The new pixels.")
    tl_mask = Input(_BYTES, "N C H W", _MASK)
    tl_kernel = Input((INT8, UINT8), "1 C 1 1", "All -1.")
    tl_bias = Input((INT8, UINT8), "2 C 1 1", f"{_BIAS} All 1.")
    tl_ofmap = Input(UINT8, "N C H W", "The image.")
    new_ofmap = Overwrites("tl_ofmap", _PAINTED)

    statuses = (_all_u8(-1, "tl_ifmap tl_ofmap"),)
    example = {**_A_MASK, "tl_kernel": "-1", "tl_bias": "[[[[1]]], [[[0]]]]"}
    inferred = ("With any constants, a pixel is the low byte of new * mask + old * (kernel * mask + bias).",)
    differences = ("The chip destroys `tl_ifmap` and `tl_mask`.",)


class SetImageByTwoInfoI8(_OnPixels):
    """Copies the pixels where the mask is 1 and i8(tl_update_tbl) < threshold."""

    tl_ifmap = Input(UINT8, "*S", "The new pixels.")
    tl_buf2 = Scratch()
    tl_mask = Input(UINT8, "*S", _MASK)
    tl_update_tbl = Input(UINT8, "*S", "A signed byte for each pixel.")
    threshold = Byte("The least value that keeps the old pixel.")
    tl_ofmap = Input(UINT8, "*S", "The image.")
    new_ofmap = Overwrites("tl_ofmap", _PAINTED)

    statuses = (
        _all_u8(-1, "tl_ifmap tl_buf2 tl_update_tbl"),
        _all_u8(-2, "tl_mask"),
        _all_u8(-3, "tl_ofmap"),
    )
    example = {**_A_MASK, "threshold": 4}
    differences = ("The chip destroys `tl_mask` and `tl_update_tbl`.",)


class SetImageByTwoInfoI8Dp(_OnPixels):
    """Copies the pixels where the mask is 1 and tl_kernel * i8(tl_update_tbl) + tl_threshold < 0."""

    tl_ifmap = Input(UINT8, "N C H W", "The new pixels.")
    tl_kernel = Input((INT8, UINT8), "1 C 1 1", "All 1.")
    tl_mask = Input(UINT8, "N C H W", _MASK)
    tl_update_tbl = Input(UINT8, "N C H W", "A signed byte for each pixel.")
    tl_threshold = Input((INT8, UINT8), "2 C 1 1", f"Minus the threshold. {_BIAS}")
    tl_ofmap = Input(UINT8, "N C H W", "The image.")
    new_ofmap = Overwrites("tl_ofmap", _PAINTED)

    statuses = (
        _all_u8(-1, "tl_ifmap tl_ofmap tl_update_tbl"),
        _all_u8(-2, "tl_mask"),
        (-3, "tl_update_tbl.dims[2] >= 2"),
    )
    example = {**_A_MASK, "tl_kernel": "1", "tl_threshold": "[[[[-4]]], [[[-1]]]]"}
    inferred = ("A kernel other than 1 only enters that comparison.",)
    differences = ("The chip destroys every input, the constants too.",)


class SetImageByTwoInfoU8(_OnPixels):
    """Copies the pixels where tl_update_tbl >= threshold."""

    tl_ifmap = Input(UINT8, "*S", "The new pixels.")
    tl_buf = Scratch()
    tl_buf2 = Scratch()
    tl_update_tbl = Input(UINT8, "*S", "An unsigned byte for each pixel.")
    threshold = Byte("The least value that selects a pixel.")
    tl_ofmap = Input(UINT8, "*S", "The image.")
    new_ofmap = Overwrites("tl_ofmap", _PAINTED)
    vendor = Vendor(
        real="The source compares with threshold - 1 in 8 bits, so a threshold of 0 selects nothing.",
        right="It selects every pixel.",
    )

    statuses = (_all_u8(-1, "tl_ifmap tl_buf tl_update_tbl"), _all_u8(-2, "tl_buf2"), _all_u8(-3, "tl_ofmap"))
    example = {"threshold": 4}


class GenImageDiff(_OnPixels):
    """Takes the absolute difference of two images."""

    tl_ifmap = Input(UINT8, "*S", "One image.")
    tl_ifmap2 = Input(UINT8, "*S", "The other.")
    tl_buf = Scratch()
    tl_buf2 = Scratch()
    tl_ofmap = Output(UINT8, "*S", "The differences.")

    statuses = (_all_u8(-1, "tl_ifmap tl_ifmap2 tl_ofmap"), _all_u8(-2, "tl_buf tl_buf2"))
    differences = ("The chip destroys `tl_ifmap2`.",)


class BlendImageByTbl(_OnPixels):
    """Sets the pixels where i8(tl_update_tbl) > threshold to (w1 * old + w2 * new) >> 8."""

    tl_ifmap = Input(UINT8, "*S", "The new pixels.")
    tl_buf = Scratch()
    tl_buf2 = Scratch()
    tl_update_tbl = Input(UINT8, "*S", "A signed byte for each pixel.")
    threshold = Byte("The greatest value that keeps the old pixel.")
    w1 = Byte("The weight of the old pixel, out of 256.")
    w2 = Byte("The weight of the new one.")
    tl_ofmap = Input(UINT8, "*S", "The image.")
    new_ofmap = Overwrites("tl_ofmap", _PAINTED)
    vendor = Vendor(real="A sum that passes 16 bits is taken to wrap around.", right="It gives 255.")

    statuses = (_all_u8(-1, "tl_ifmap tl_buf tl_ofmap tl_buf2 tl_update_tbl"),)
    example = {"threshold": 4, "w1": 192, "w2": 64}
    differences = ("The chip destroys `tl_update_tbl`.",)


class UpdateTblByThreshold(_OnPixels):
    """Counts for how long each pixel has been at or above a threshold.

    Where tl_update_tbl >= threshold_a, the counter rises by 1, up to 127. Elsewhere it drops by 1, or to 0 if it is
    below threshold_b.
    """

    tl_mask = Output(UINT8, "*S", "1 where tl_update_tbl >= threshold_a, and otherwise 0.")
    tl_buf = Output(UINT8, "*S", "The mask again.", optional=True, wanted="False", hidden=True)
    tl_buf2 = Scratch("tl_ofmap")
    tl_buf3 = Scratch("tl_ofmap")
    tl_update_tbl = Input(UINT8, "*S", "An unsigned byte for each pixel.")
    threshold_a = Byte("The least value that raises a counter.")
    threshold_b = Byte("The least counter that drops by only 1.")
    tl_ofmap = Input(UINT8, "*S", "The counters, which are signed bytes.")
    new_ofmap = Overwrites("tl_ofmap", "The new counters.")

    statuses = (_all_u8(-1, "tl_ofmap tl_buf"),)
    example = {"threshold_a": 4, "threshold_b": 3}
    differences = (
        "The header puts the mask in `tl_mask`, and the source in `tl_buf`. The C function here fills both.",
        "The chip destroys `tl_update_tbl`.",
    )
