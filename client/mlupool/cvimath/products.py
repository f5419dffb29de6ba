"""The product of two matrices, and that of a channel's elements."""

from collections.abc import Sequence

import numpy as np

from mlupool.cnrt.pointers import Pointer
from mlupool.cvimath.arguments import CHIP_FORMATS, at_least, elements, instance, named, one_of
from mlupool.cvimath.launching import at, launch
from mlupool.cvimath.tensors import DTYPES, cvk_context_t, cvk_tl_t
from mlupool.launching.launches import MISSES, repeat
from mlupool_proto.declare.values import C_INTS
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.cvimath.enums import CvkFmt
from mlupool_proto.libraries.cvimath.images.planes import ReduceHwMul
from mlupool_proto.libraries.cvimath.matrices.gemm import Gemm
from mlupool_proto.types.errors import Refused

__all__ = ["cvm_combin_gemm_i8", "cvm_gemm", "cvm_reduce_hw_mul"]

_PLANES = 4
_UNSLICED = 1, 1, 1, 0
_WHOLE_PLANES, _ROW_SLICES = (0, 2), (1, 3)


@named
def cvm_gemm(
    cvk_ctx: cvk_context_t,
    lhs_gaddr: int,
    rhs_gaddr: int,
    dest_gaddr: int,
    in_row: int,
    in_col: int,
    out_col: int,
    fmt: int,
) -> tuple[int, int, int, int]:
    """Multiplies a matrix of shape (in_row, in_col) by one of (in_col, out_col).

    For BF16 the result is bf16. For I8 and U8 it is four planes of bytes, which `cvm_combin_gemm_i8` joins. Gives
    that function's first argument: the slices of the three extents, and the strategy.
    """
    key = None
    try:
        key = (
            "cvimath.gemm",
            (in_row, in_col, out_col, fmt),
            type(cvk_ctx),
            not lhs_gaddr,
            not rhs_gaddr,
            not dest_gaddr,
        )
        repeat(cvk_ctx.queue, key, lhs_gaddr, rhs_gaddr, dest_gaddr)
    except MISSES:
        interrupts.reraise()
        m, k, n = at_least(0, in_row=in_row, in_col=in_col, out_col=out_col)
        dtype, planes = DTYPES[one_of(fmt, CHIP_FORMATS)], fmt != CvkFmt.CVK_FMT_BF16
        dest = (
            at(dest_gaddr, DTYPES[CvkFmt.CVK_FMT_U8], (_PLANES, m, n))
            if planes
            else at(dest_gaddr, dtype, (m, n))
        )
        operands = {"lhs_gaddr": at(lhs_gaddr, dtype, (m, k)), "rhs_gaddr": at(rhs_gaddr, dtype, (k, n))}
        launch(Gemm, cvk_ctx, key, {**operands, "dest_gaddr": dest, "planes": planes})
    return _UNSLICED


@named
def cvm_combin_gemm_i8(
    cvm_gemm_strategy: Sequence[int], cvm_output: Pointer, i32_R: Pointer, M: int, N: int
) -> int:
    """Fills `i32_R` with the M by N words whose bytes are in the planes of `cvm_output`, which a chip may have made."""
    numbers: tuple[int, ...] = C_INTS.accept("cvm_gemm_strategy", cvm_gemm_strategy) or ()
    if len(numbers) != 4 or min(numbers[:3]) < 1 or numbers[3] not in _WHOLE_PLANES + _ROW_SLICES:
        raise Refused(
            f"cvm_gemm_strategy is {numbers!r:.80}, but must be three counts and a strategy from 0 to 3"
        )
    M, N = at_least(0, M=M, N=N)
    planes = elements("cvm_output", cvm_output, np.uint8, _PLANES * M * N)
    words = elements("i32_R", i32_R, np.uint32, M * N, writable=True)
    slices = numbers[0] if numbers[3] in _ROW_SLICES else 1
    rows, longer = divmod(M, slices)
    start = 0
    for count, size in ((longer, (rows + 1) * N), (slices - longer, rows * N)):
        stop = start + count * size
        source = planes[_PLANES * start : _PLANES * stop].reshape(count, _PLANES, size)
        words[start:stop] = sum(
            source[:, plane].ravel().astype(np.uint32) << 8 * plane for plane in range(_PLANES)
        )
        start = stop
    return 0


@named
def cvm_reduce_hw_mul(cvk_ctx: cvk_context_t, mp_tl_mulsum: cvk_tl_t) -> int:
    """Puts the product of each channel's elements in the first of them."""
    key = None
    try:
        key = "cvimath.reduce_hw_mul", (), type(cvk_ctx), mp_tl_mulsum.key
        repeat(cvk_ctx.queue, key, mp_tl_mulsum.pointer, mp_tl_mulsum.pointer)
    except MISSES:
        interrupts.reraise()
        spec = instance("mp_tl_mulsum", mp_tl_mulsum, cvk_tl_t).spec
        firsts = at(mp_tl_mulsum.pointer, spec.dtype, (1, spec.dims[1], 1, 1), spec.strides)
        launch(ReduceHwMul, cvk_ctx, key, {"mp_tl_mulsum": mp_tl_mulsum, "product": firsts})
    return 0
