"""Plans a depthwise convolution that cuts each channel into bands, so that more lanes work. It is all on the host."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.cnrt.pointers import Pointer
from mlupool.cvimath.arguments import CHIP_FORMATS, at_least, elements, instance, named, one_of
from mlupool.cvimath.tensors import (
    align_up,
    cvk_context_t,
    cvk_tg_shape_t,
    cvk_tg_stride_t,
    cvk_tl_shape_t,
    cvk_tl_stride_t,
    cvm_bytesize_of_fmt,
)
from mlupool_proto.declare.values import C_BOOL
from mlupool_proto.types.errors import Refused

__all__ = ["Reshaped", "cvm_reshape_channel_bias", "cvm_reshape_channel_same", "cvm_reshape_channel_weight"]


class Reshaped(NamedTuple):
    """The status of `cvm_reshape_channel_same`, and its out-parameters, which are None if it is -1."""

    status: int
    tl_load_shape: cvk_tl_shape_t | None = None
    new_tl_ifmap_stride: cvk_tl_stride_t | None = None
    new_tg_ifmap_shape: cvk_tg_shape_t | None = None
    new_tg_ifmap_stride: cvk_tg_stride_t | None = None
    new_tl_weight_shape: cvk_tl_shape_t | None = None
    new_tl_bias_shape: cvk_tl_shape_t | None = None
    new_tl_ofmap_shape: cvk_tl_shape_t | None = None


@named
def cvm_reshape_channel_same(
    cvk_ctx: cvk_context_t,
    ic: int,
    ih: int,
    iw: int,
    kh: int,
    kw: int,
    pad_right: int,
    pad_left: int,
    stride_h: int,
    stride_w: int,
    fmt: int,
    eu_align: int,
) -> Reshaped:
    """Takes the most bands that have a lane each, and a height that is a multiple of `stride_h`.

    Neighbouring bands share kh - stride_h rows. The status is -1 if not even whole channels will do.
    """
    chip = instance("cvk_ctx", cvk_ctx, cvk_context_t)
    ic, ih, iw, kh, kw = at_least(1, ic=ic, ih=ih, iw=iw, kh=kh, kw=kw)
    stride_h, stride_w = at_least(1, stride_h=stride_h, stride_w=stride_w)
    padded = iw + sum(at_least(0, pad_right=pad_right, pad_left=pad_left))
    row = iw * (size := _size_of(fmt))
    alignment = chip.eu_num if C_BOOL.accept("eu_align", eu_align) else 1
    bands = next(
        (count for count in range(min(ih, chip.npu_num // ic), 0, -1) if not ih % (count * stride_h)), 0
    )
    if not bands:
        return Reshaped(-1)
    if kw > padded:
        raise Refused(f"kw is {kw}, but a row has only {padded} elements with its padding")

    channels, height = ic * bands, ih // bands
    loaded = cvk_tl_shape_t(1, channels, height + kh - stride_h, iw)
    plane = align_up(loaded.h * row, alignment)
    return Reshaped(
        0,
        loaded,
        cvk_tl_stride_t(plane, plane, row, size),  # No lane has a second channel.
        loaded,
        cvk_tg_stride_t(channels * height * row, height * row, row),
        cvk_tl_shape_t(1, channels, kh, kw),
        cvk_tl_shape_t(2, channels, 1, 1),
        cvk_tl_shape_t(1, channels, height // stride_h, (padded - kw) // stride_w + 1),
    )


@named
def cvm_reshape_channel_bias(
    bias: Pointer, ni: int, ci: int, hi: int, wi: int, old_bias_c: int, fmt: int
) -> NDArray[np.uint8]:
    """The bytes of ci * hi * wi biases, each twice the size of `fmt`, with every old channel repeated in a row."""
    ci, hi, wi, old_bias_c = at_least(1, ci=ci, hi=hi, wi=wi, old_bias_c=old_bias_c)
    if ni not in (1, 2):
        raise Refused(f"ni is {ni!r:.80}, but must be 1 or 2")
    return _repeated("bias", bias, 1, old_bias_c, ci, hi * wi * 2 * _size_of(fmt))


@named
def cvm_reshape_channel_weight(
    weight: Pointer, ni: int, ci: int, hi: int, wi: int, old_weight_c: int, fmt: int
) -> NDArray[np.uint8]:
    """The bytes of a weight of shape (ni, ci, hi, wi), with every old channel repeated in a row."""
    ni, ci, hi, wi, old_weight_c = at_least(1, ni=ni, ci=ci, hi=hi, wi=wi, old_weight_c=old_weight_c)
    return _repeated("weight", weight, ni, old_weight_c, ci, hi * wi * _size_of(fmt))


def _size_of(fmt: int) -> int:
    return cvm_bytesize_of_fmt(one_of(fmt, CHIP_FORMATS))


def _repeated(name: str, buffer: Pointer, batch: int, old: int, new: int, size: int) -> NDArray[np.uint8]:
    if new % old:
        raise Refused(f"ci is {new}, but must be a multiple of old_{name}_c, which is {old}")
    return (
        elements(name, buffer, np.uint8, batch * old * size).reshape(-1, size).repeat(new // old, 0).ravel()
    )
