"""The header's structs of arguments. None of its functions takes one."""

from dataclasses import dataclass

from mlupool.cvimath.tensors import cvk_tl_t
from mlupool_proto.libraries.cvimath.enums import CvkFmt

__all__ = ["cvm_tiu_atan2_param_t", "cvm_tiu_mask_param_t", "cvm_tiu_sigmoid_param_t", "cvm_tiu_sqrt_param_t"]


@dataclass(slots=True)
class cvm_tiu_atan2_param_t:
    a: cvk_tl_t | None = None
    b: cvk_tl_t | None = None
    res: cvk_tl_t | None = None
    buf1: cvk_tl_t | None = None
    buf2: cvk_tl_t | None = None
    buf3: cvk_tl_t | None = None
    buf4: cvk_tl_t | None = None
    buf5: cvk_tl_t | None = None
    buf6: cvk_tl_t | None = None
    y0: cvk_tl_t | None = None
    slope: cvk_tl_t | None = None
    invert: cvk_tl_t | None = None
    pos_neg_table: cvk_tl_t | None = None
    reciprocal_table_answer: cvk_tl_t | None = None
    reciprocal_table_answer_mantissa: cvk_tl_t | None = None
    sqrt_table_answer: cvk_tl_t | None = None
    sqrt_table_answer_mantissa: cvk_tl_t | None = None
    idx_0_table: cvk_tl_t | None = None
    fmt: int = CvkFmt.CVK_FMT_F32
    output_degree: bool = False


@dataclass(slots=True)
class cvm_tiu_mask_param_t:
    ifmap: cvk_tl_t | None = None
    ofmap: cvk_tl_t | None = None
    buf: cvk_tl_t | None = None
    buf2: cvk_tl_t | None = None
    buf3: cvk_tl_t | None = None
    pos_neg_table: cvk_tl_t | None = None
    idx_0_table: cvk_tl_t | None = None
    fmt: int = CvkFmt.CVK_FMT_F32


@dataclass(slots=True)
class cvm_tiu_sigmoid_param_t:
    scale: float = 0.0
    ifmap: cvk_tl_t | None = None
    buf: cvk_tl_t | None = None
    table_answer: cvk_tl_t | None = None
    table_answer_slope: cvk_tl_t | None = None
    ofmap: cvk_tl_t | None = None


@dataclass(slots=True)
class cvm_tiu_sqrt_param_t:
    a: cvk_tl_t | None = None
    res: cvk_tl_t | None = None
    buf: cvk_tl_t | None = None
    sqrt_table_answer: cvk_tl_t | None = None
    sqrt_table_answer_mantissa: cvk_tl_t | None = None
