"""Fills host buffers with tables of bf16, 256 entries for each channel. The plain functions are generated."""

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

__all__ = ["cvm_atan_tbl", "cvm_lut_tbl_bytesize", "cvm_sigmoid_scale", "cvm_sigmoid_tbl", "cvm_table_shape"]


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
def cvm_atan_tbl(
    table_data_atan_y0: Pointer,
    table_data_atan_slope: Pointer,
    table_data_atan_invert: Pointer,
    table_data_atan_pos_neg: Pointer,
    table_shape: Sequence[int],
) -> None:
    """The arctangent's own tables, in radians. The slope may be None, as `cvm_atan2_merge_emit` needs none."""
    fill("table_data_atan_y0", table_data_atan_y0, table_shape, tables.RADIANS)
    if table_data_atan_slope is not None:
        fill("table_data_atan_slope", table_data_atan_slope, table_shape, tables.ATAN_SLOPE)
    fill("table_data_atan_invert", table_data_atan_invert, table_shape, tables.INVERT)
    fill("table_data_atan_pos_neg", table_data_atan_pos_neg, table_shape, tables.SIGN)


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
    fill("sigmoid_table_data", sigmoid_table_data, table_shape, values)
    fill("sigmoid_table_data_slope", sigmoid_table_data_slope, table_shape, slopes)


def _range(start: int, end: int) -> tuple[int, int]:
    ends = C_INT.accept("range_start", start), C_INT.accept("range_end", end)
    if start == end:
        raise Refused(f"range_start and range_end are both {start}, but must differ")
    return ends


def fill(name: str, buffer: Pointer, table_shape: Sequence[int], entries: Entries) -> None:
    """Every channel becomes a copy of the first, in which the entries past those given stay as they were."""
    shape = shape_of("table_shape", table_shape)
    if not shape.c or shape[2:] != (HEIGHT, WIDTH):
        raise Refused(f"table_shape is {shape[:]}, but must be (1, c, {HEIGHT}, {WIDTH}), with c at least 1")
    channels = elements(name, buffer, np.uint16, shape.c * SIZE, writable=True).reshape(-1, SIZE)
    channels[0, : len(entries)] = entries
    channels[1:] = channels[0]
