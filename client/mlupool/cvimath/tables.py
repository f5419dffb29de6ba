"""The generators of tables. Each fills host buffers of bf16, with 256 entries for each channel of `table_shape`."""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlupool.cnrt.pointers import Pointer
from mlupool.cvimath.arguments import elements, instance, named
from mlupool.cvimath.tensors import cvk_context_t, cvk_tl_shape_t, cvm_bytesize_of_fmt, shape_of
from mlupool_proto.declare.values import C_INT
from mlupool_proto.libraries.cvimath import tables
from mlupool_proto.libraries.cvimath.tables import HEIGHT, SIZE, WIDTH, Entries
from mlupool_proto.types.errors import Refused

__all__ = [
    "cvm_atan_fast_degree_tbl",
    "cvm_atan_fast_degree_y0",
    "cvm_atan_pos_neg",
    "cvm_atan_s_01",
    "cvm_atan_slope",
    "cvm_atan_tbl",
    "cvm_atan_y0",
    "cvm_gen_0_tbl",
    "cvm_gen_reciprocal",
    "cvm_gen_reciprocal_mantissa",
    "cvm_gen_sqrt",
    "cvm_gen_sqrt_mantissa",
    "cvm_lut_tbl_bytesize",
    "cvm_pos_neg_tbl",
    "cvm_reciprocal_tbl",
    "cvm_sigmoid_scale",
    "cvm_sigmoid_tbl",
    "cvm_sqrt_tbl",
    "cvm_table_shape",
]


@named
def cvm_table_shape(cvk_ctx: cvk_context_t) -> cvk_tl_shape_t:
    """A table has a channel for each lane."""
    return cvk_tl_shape_t(1, instance("cvk_ctx", cvk_ctx, cvk_context_t).npu_num, HEIGHT, WIDTH)


@named
def cvm_lut_tbl_bytesize(cvk_ctx: cvk_context_t, fmt: int) -> tuple[int, cvk_tl_shape_t]:
    """A table's bytes, and its shape."""
    shape = cvm_table_shape(cvk_ctx)
    return prod(shape) * cvm_bytesize_of_fmt(fmt), shape


@named
def cvm_gen_sqrt(table_data: Pointer, table_shape: Sequence[int]) -> None:
    """By exponent: the root of the greatest power of 4 that fits. Negative numbers get no entries."""
    _fill("table_data", table_data, table_shape, tables.SQRT)


@named
def cvm_gen_sqrt_mantissa(table_mantissa: Pointer, table_shape: Sequence[int]) -> None:
    """By low byte: the root of what that power of 4 leaves."""
    _fill("table_mantissa", table_mantissa, table_shape, tables.SQRT_MANTISSA)


@named
def cvm_sqrt_tbl(
    sqrt_table_data: Pointer, sqrt_table_data_mantissa: Pointer, table_shape: Sequence[int]
) -> None:
    """Both tables of `cvm_emit_sqrt`."""
    _fill("sqrt_table_data", sqrt_table_data, table_shape, tables.SQRT)
    _fill("sqrt_table_data_mantissa", sqrt_table_data_mantissa, table_shape, tables.SQRT_MANTISSA)


@named
def cvm_gen_reciprocal(table_data: Pointer, table_shape: Sequence[int]) -> None:
    """By exponent: the reciprocal of the greatest power of 4 that fits, with the number's sign."""
    _fill("table_data", table_data, table_shape, tables.RECIPROCAL)


@named
def cvm_gen_reciprocal_mantissa(table_mantissa: Pointer, table_shape: Sequence[int]) -> None:
    """By low byte: the reciprocal of what that power of 4 leaves."""
    _fill("table_mantissa", table_mantissa, table_shape, tables.RECIPROCAL_MANTISSA)


@named
def cvm_reciprocal_tbl(table_data: Pointer, table_mantissa: Pointer, table_shape: Sequence[int]) -> None:
    """Both tables of `cvm_emit_reciprocal`, which the arctangents need too."""
    _fill("table_data", table_data, table_shape, tables.RECIPROCAL)
    _fill("table_mantissa", table_mantissa, table_shape, tables.RECIPROCAL_MANTISSA)


@named
def cvm_gen_0_tbl(table_0: Pointer, table_shape: Sequence[int]) -> None:
    """1 in the first entry, and 0 in the others."""
    _fill("table_0", table_0, table_shape, tables.IS_ZERO)


@named
def cvm_pos_neg_tbl(table_pos_neg: Pointer, table_shape: Sequence[int]) -> None:
    """By exponent: 1 if the sign bit is clear, and otherwise -1."""
    _fill("table_pos_neg", table_pos_neg, table_shape, tables.SIGN)


@named
def cvm_atan_pos_neg(table_pos_neg: Pointer, table_shape: Sequence[int]) -> None:
    """Deprecated: call `cvm_pos_neg_tbl`."""
    _fill("table_pos_neg", table_pos_neg, table_shape, tables.SIGN)


@named
def cvm_atan_s_01(table_invert: Pointer, table_shape: Sequence[int]) -> None:
    """By exponent: 1 for a magnitude below 1, and otherwise -1."""
    _fill("table_invert", table_invert, table_shape, tables.INVERT)


@named
def cvm_atan_y0(table_data_y0: Pointer, table_shape: Sequence[int]) -> None:
    """For k from 0 to 101: atan(100 / k) in entry k, and atan(k / 100) in entry k + 102."""
    _fill("table_data_y0", table_data_y0, table_shape, tables.RADIANS)


@named
def cvm_atan_fast_degree_y0(table_data_y0: Pointer, table_shape: Sequence[int]) -> None:
    """As `cvm_atan_y0`, in degrees."""
    _fill("table_data_y0", table_data_y0, table_shape, tables.DEGREES)


@named
def cvm_atan_slope(table_slope: Pointer, table_shape: Sequence[int]) -> None:
    """For k from 0 to 100: the rise from atan(k / 100) to the next."""
    _fill("table_slope", table_slope, table_shape, tables.ATAN_SLOPE)


@named
def cvm_atan_tbl(
    table_data_atan_y0: Pointer,
    table_data_atan_slope: Pointer,
    table_data_atan_invert: Pointer,
    table_data_atan_pos_neg: Pointer,
    table_shape: Sequence[int],
) -> None:
    """The arctangent's own tables, in radians. The slope may be None, as `cvm_atan2_merge_emit` needs none."""
    _fill("table_data_atan_y0", table_data_atan_y0, table_shape, tables.RADIANS)
    if table_data_atan_slope is not None:
        _fill("table_data_atan_slope", table_data_atan_slope, table_shape, tables.ATAN_SLOPE)
    _fill("table_data_atan_invert", table_data_atan_invert, table_shape, tables.INVERT)
    _fill("table_data_atan_pos_neg", table_data_atan_pos_neg, table_shape, tables.SIGN)


@named
def cvm_atan_fast_degree_tbl(
    table_data_atan_y0: Pointer,
    table_data_atan_invert: Pointer,
    table_data_atan_pos_neg: Pointer,
    table_shape: Sequence[int],
) -> None:
    """The own tables of `cvm_atan2_fast_degree_emit`."""
    _fill("table_data_atan_y0", table_data_atan_y0, table_shape, tables.DEGREES)
    _fill("table_data_atan_invert", table_data_atan_invert, table_shape, tables.INVERT)
    _fill("table_data_atan_pos_neg", table_data_atan_pos_neg, table_shape, tables.SIGN)


@named
def cvm_sigmoid_scale(range_start: int, range_end: int) -> float:
    """The table's points in one unit: 256 over the length of the range."""
    return float(tables.sigmoid_scale(*_range(range_start, range_end)))


@named
def cvm_sigmoid_tbl(
    sigmoid_table_data: Pointer,
    sigmoid_table_data_slope: Pointer,
    table_shape: Sequence[int],
    range_start: int,
    range_end: int,
) -> None:
    """The tables of `cvm_emit_sigmoid`. Half starts at 0 and half at `range_start`, so a range should be symmetric."""
    values, slopes = tables.sigmoid(*_range(range_start, range_end))
    _fill("sigmoid_table_data", sigmoid_table_data, table_shape, values)
    _fill("sigmoid_table_data_slope", sigmoid_table_data_slope, table_shape, slopes)


def _range(start: int, end: int) -> tuple[int, int]:
    ends = C_INT.accept("range_start", start), C_INT.accept("range_end", end)
    if start == end:
        raise Refused(f"range_start and range_end are both {start}, but must differ")
    return ends


def _fill(name: str, buffer: Pointer, table_shape: Sequence[int], entries: Entries) -> None:
    """Every channel becomes a copy of the first, in which the entries past those given stay as they were."""
    shape = shape_of("table_shape", table_shape)
    if not shape.c or shape[2:] != (HEIGHT, WIDTH):
        raise Refused(f"table_shape is {shape[:]}, but must be (1, c, {HEIGHT}, {WIDTH}), with c at least 1")
    channels = elements(name, buffer, np.uint16, shape.c * SIZE, writable=True).reshape(-1, SIZE)
    channels[0, : len(entries)] = entries
    channels[1:] = channels[0]
