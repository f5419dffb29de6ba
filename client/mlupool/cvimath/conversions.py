"""Conversions to and from bf16: the header's on the device, and those that the library itself uses on the host."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlupool.cvimath.arguments import instance, named
from mlupool.cvimath.launching import at, launch
from mlupool.cvimath.tensors import cvk_context_t, cvk_tg_t, shape_of
from mlupool.launching.launches import MISSES, repeat
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.cvimath import bf16
from mlupool_proto.libraries.cvimath.elements.conversions import Bf16Fp32, S2sFp32Bf16
from mlupool_proto.libraries.cvimath.enums import CvkFmt
from mlupool_proto.types import elements
from mlupool_proto.types.dtypes import BFLOAT16, FLOAT
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Refused

__all__ = [
    "convert_bf16_fp32",
    "convert_bf16_s8",
    "convert_bf16_u8",
    "convert_fp32_bf16",
    "cvm_bf16_fp32",
    "cvm_s2s_fp32_bf16",
]


@named
def cvm_s2s_fp32_bf16(
    cvk_ctx: cvk_context_t,
    gaddr_fp32: int,
    fp32_shape: Sequence[int],
    gaddr_bf16: int,
    bf16_shape: Sequence[int],
    fmt: int,
) -> int:
    """Keeps the upper 16 bits of each float, and packs them. In both shapes, w is twice the floats in a row."""
    key = None
    try:
        key = (
            "cvimath.s2s_fp32_bf16",
            (tuple(fp32_shape[:]), tuple(bf16_shape[:]), fmt),
            type(cvk_ctx),
            not gaddr_fp32,
            not gaddr_bf16,
        )
        repeat(cvk_ctx.queue, key, gaddr_fp32, gaddr_bf16)
    except MISSES:
        interrupts.reraise()
        shapes = shape_of("fp32_shape", fp32_shape), shape_of("bf16_shape", bf16_shape)
        if shapes[0].w % 2 or prod(shapes[0]) != prod(shapes[1]):
            found = f"fp32_shape is {shapes[0][:]} and bf16_shape is {shapes[1][:]}"
            raise Refused(
                f"{found}, but both count the floats' halves, so they must agree and w be even"
            ) from None
        dims = *shapes[0][:3], shapes[0].w // 2
        tensors = {"gaddr_fp32": at(gaddr_fp32, FLOAT, dims), "gaddr_bf16": at(gaddr_bf16, BFLOAT16, dims)}
        launch(S2sFp32Bf16, cvk_ctx, key, {**tensors, "fmt": fmt})
    return 0


@named
def cvm_bf16_fp32(cvk_ctx: cvk_context_t, tg_bf16: cvk_tg_t, tg_fp32: cvk_tg_t) -> None:
    """Widens bf16 to float32. `tg_fp32` is declared as bf16 with twice the w, as in the header, or else as F32."""
    key = None
    try:
        key = "cvimath.bf16_fp32", (), type(cvk_ctx), tg_bf16.key, tg_fp32.key
        repeat(cvk_ctx.queue, key, tg_bf16.pointer, tg_fp32.pointer)
    except MISSES:
        interrupts.reraise()
        source, target = instance("tg_bf16", tg_bf16, cvk_tg_t), instance("tg_fp32", tg_fp32, cvk_tg_t)
        floats = _as_floats(source, target) if target.fmt == CvkFmt.CVK_FMT_BF16 else target
        launch(Bf16Fp32, cvk_ctx, key, {"tg_bf16": source, "tg_fp32": floats})


def _as_floats(source: cvk_tg_t, target: cvk_tg_t) -> Any:
    if target.shape[:] != (doubled := (*source.shape[:3], 2 * source.shape.w)):
        raise Refused(f"tg_fp32 has shape {target.shape[:]}, but as bf16 it must have {doubled}")
    if any(step % 4 for step in target.stride):
        raise Refused(f"tg_fp32 has stride {target.stride[:]}, but each must be a multiple of 4 bytes")
    return at(target.pointer, FLOAT, source.shape, (*(step // 4 for step in target.stride), 1))


def convert_fp32_bf16(fp32: ArrayLike) -> NDArray[np.uint16]:
    """The bits of each number in bf16, with ties to even. Overflow of either sign gives the largest positive value."""
    elements.check_unmasked(fp32, "fp32")
    return bf16.to_bits(fp32)


@named
def convert_bf16_fp32(data: ArrayLike) -> NDArray[np.float32]:
    """The values of some bf16, or of their bits."""
    elements.check_unmasked(data, "data")
    bits = np.asarray(data)
    if bits.dtype.name == "bfloat16":
        return bf16.from_bits(bits.view(np.uint16))
    if bits.dtype.kind not in "iu" and bits.size:
        raise Refused(f"data holds {bits.dtype}, but must hold bfloat16, or its bits as integers")
    return bf16.from_bits(elements.cast(bits, DataType.MLUOP_DTYPE_UINT16))


def convert_bf16_s8(data: ArrayLike) -> NDArray[np.int8]:
    """Rounds with ties to even, and saturates. NaN saturates by its sign."""
    return _nearest(data).clip(-128, 127).astype(np.int8)


def convert_bf16_u8(data: ArrayLike) -> NDArray[np.uint8]:
    """Rounds with ties to even, and saturates. NaN saturates by its sign."""
    return _nearest(data).clip(0, 255).astype(np.uint8)


def _nearest(data: ArrayLike) -> NDArray[np.float32]:
    numbers = convert_bf16_fp32(data)
    nearest: NDArray[np.float32] = np.rint(np.where(np.isnan(numbers), np.copysign(np.inf, numbers), numbers))
    return nearest
