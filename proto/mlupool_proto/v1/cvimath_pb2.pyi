from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CvmMaskType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CVM_MASK_TYPE_GT_0: _ClassVar[CvmMaskType]
    CVM_MASK_TYPE_GE_0: _ClassVar[CvmMaskType]
    CVM_MASK_TYPE_EQ_0: _ClassVar[CvmMaskType]
    CVM_MASK_TYPE_LT_0: _ClassVar[CvmMaskType]
    CVM_MASK_TYPE_LE_0: _ClassVar[CvmMaskType]

class CvkFmt(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CVK_FMT_F32: _ClassVar[CvkFmt]
    CVK_FMT_F16: _ClassVar[CvkFmt]
    CVK_FMT_I32: _ClassVar[CvkFmt]
    CVK_FMT_I16: _ClassVar[CvkFmt]
    CVK_FMT_I8: _ClassVar[CvkFmt]
    CVK_FMT_I4: _ClassVar[CvkFmt]
    CVK_FMT_I2: _ClassVar[CvkFmt]
    CVK_FMT_I1: _ClassVar[CvkFmt]
    CVK_FMT_U32: _ClassVar[CvkFmt]
    CVK_FMT_U16: _ClassVar[CvkFmt]
    CVK_FMT_U8: _ClassVar[CvkFmt]
    CVK_FMT_BF16: _ClassVar[CvkFmt]
    CVK_FMT_INVALID: _ClassVar[CvkFmt]
CVM_MASK_TYPE_GT_0: CvmMaskType
CVM_MASK_TYPE_GE_0: CvmMaskType
CVM_MASK_TYPE_EQ_0: CvmMaskType
CVM_MASK_TYPE_LT_0: CvmMaskType
CVM_MASK_TYPE_LE_0: CvmMaskType
CVK_FMT_F32: CvkFmt
CVK_FMT_F16: CvkFmt
CVK_FMT_I32: CvkFmt
CVK_FMT_I16: CvkFmt
CVK_FMT_I8: CvkFmt
CVK_FMT_I4: CvkFmt
CVK_FMT_I2: CvkFmt
CVK_FMT_I1: CvkFmt
CVK_FMT_U32: CvkFmt
CVK_FMT_U16: CvkFmt
CVK_FMT_U8: CvkFmt
CVK_FMT_BF16: CvkFmt
CVK_FMT_INVALID: CvkFmt

class S2sFp32Bf16(_message.Message):
    __slots__ = ("fp32_shape", "gaddr_fp32", "bf16_shape", "gaddr_bf16", "fmt")
    FP32_SHAPE_FIELD_NUMBER: _ClassVar[int]
    GADDR_FP32_FIELD_NUMBER: _ClassVar[int]
    BF16_SHAPE_FIELD_NUMBER: _ClassVar[int]
    GADDR_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    fp32_shape: _tensor_pb2.TensorDescriptor
    gaddr_fp32: int
    bf16_shape: _tensor_pb2.TensorDescriptor
    gaddr_bf16: int
    fmt: CvkFmt
    def __init__(self, fp32_shape: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., gaddr_fp32: _Optional[int] = ..., bf16_shape: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., gaddr_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ...) -> None: ...

class Bf16Fp32(_message.Message):
    __slots__ = ("tg_bf16_desc", "tg_bf16", "tg_fp32_desc", "tg_fp32")
    TG_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TG_BF16_FIELD_NUMBER: _ClassVar[int]
    TG_FP32_DESC_FIELD_NUMBER: _ClassVar[int]
    TG_FP32_FIELD_NUMBER: _ClassVar[int]
    tg_bf16_desc: _tensor_pb2.TensorDescriptor
    tg_bf16: int
    tg_fp32_desc: _tensor_pb2.TensorDescriptor
    tg_fp32: int
    def __init__(self, tg_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tg_bf16: _Optional[int] = ..., tg_fp32_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tg_fp32: _Optional[int] = ...) -> None: ...

class EmitSqrt(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tbl_answer_desc", "tbl_answer", "tbl_answer_mantissa_desc", "tbl_answer_mantissa", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_MANTISSA_DESC_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tbl_answer_desc: _tensor_pb2.TensorDescriptor
    tbl_answer: int
    tbl_answer_mantissa_desc: _tensor_pb2.TensorDescriptor
    tbl_answer_mantissa: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tbl_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tbl_answer: _Optional[int] = ..., tbl_answer_mantissa_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tbl_answer_mantissa: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class EmitReciprocal(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tbl_answer_desc", "tbl_answer", "tbl_answer_mantissa_desc", "tbl_answer_mantissa", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_MANTISSA_DESC_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tbl_answer_desc: _tensor_pb2.TensorDescriptor
    tbl_answer: int
    tbl_answer_mantissa_desc: _tensor_pb2.TensorDescriptor
    tbl_answer_mantissa: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tbl_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tbl_answer: _Optional[int] = ..., tbl_answer_mantissa_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tbl_answer_mantissa: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class EmitSigmoid(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_table_answer_desc", "tl_table_answer", "tl_table_answer_slope_desc", "tl_table_answer_slope", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "scale", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_SLOPE_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_SLOPE_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_table_answer_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer: int
    tl_table_answer_slope_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer_slope: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    scale: float
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_table_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer: _Optional[int] = ..., tl_table_answer_slope_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer_slope: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., scale: _Optional[float] = ..., corrected: _Optional[bool] = ...) -> None: ...

class AtanEmit(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_buf2", "tl_buf3", "tl_y0_buf_desc", "tl_y0_buf", "tl_slope_buf_desc", "tl_slope_buf", "tl_invert_buf_desc", "tl_invert_buf", "tl_pos_neg_buf_desc", "tl_pos_neg_buf", "tl_table_answer_desc", "tl_table_answer", "tl_table_answer_mantissa_desc", "tl_table_answer_mantissa", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_BUF3_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_SLOPE_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_SLOPE_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_buf2: int
    tl_buf3: int
    tl_y0_buf_desc: _tensor_pb2.TensorDescriptor
    tl_y0_buf: int
    tl_slope_buf_desc: _tensor_pb2.TensorDescriptor
    tl_slope_buf: int
    tl_invert_buf_desc: _tensor_pb2.TensorDescriptor
    tl_invert_buf: int
    tl_pos_neg_buf_desc: _tensor_pb2.TensorDescriptor
    tl_pos_neg_buf: int
    tl_table_answer_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer: int
    tl_table_answer_mantissa_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer_mantissa: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_buf3: _Optional[int] = ..., tl_y0_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_y0_buf: _Optional[int] = ..., tl_slope_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_slope_buf: _Optional[int] = ..., tl_invert_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_invert_buf: _Optional[int] = ..., tl_pos_neg_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[int] = ..., tl_table_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer: _Optional[int] = ..., tl_table_answer_mantissa_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer_mantissa: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Atan2MergeEmit(_message.Message):
    __slots__ = ("y_desc", "y", "x_desc", "x", "tl_buf", "tl_buf2", "tl_buf3", "tl_y0_buf_desc", "tl_y0_buf", "tl_invert_buf_desc", "tl_invert_buf", "tl_pos_neg_buf_desc", "tl_pos_neg_buf", "tl_table_answer_desc", "tl_table_answer", "tl_table_answer_mantissa_desc", "tl_table_answer_mantissa", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt", "corrected")
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_BUF3_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    tl_buf: int
    tl_buf2: int
    tl_buf3: int
    tl_y0_buf_desc: _tensor_pb2.TensorDescriptor
    tl_y0_buf: int
    tl_invert_buf_desc: _tensor_pb2.TensorDescriptor
    tl_invert_buf: int
    tl_pos_neg_buf_desc: _tensor_pb2.TensorDescriptor
    tl_pos_neg_buf: int
    tl_table_answer_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer: int
    tl_table_answer_mantissa_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer_mantissa: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    corrected: bool
    def __init__(self, y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_buf3: _Optional[int] = ..., tl_y0_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_y0_buf: _Optional[int] = ..., tl_invert_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_invert_buf: _Optional[int] = ..., tl_pos_neg_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[int] = ..., tl_table_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer: _Optional[int] = ..., tl_table_answer_mantissa_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer_mantissa: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Atan2FastDegreeEmit(_message.Message):
    __slots__ = ("y_desc", "y", "x_desc", "x", "tl_buf", "tl_buf2", "tl_buf3", "tl_y0_buf_desc", "tl_y0_buf", "tl_invert_buf_desc", "tl_invert_buf", "tl_pos_neg_buf_desc", "tl_pos_neg_buf", "tl_table_answer_desc", "tl_table_answer", "tl_table_answer_mantissa_desc", "tl_table_answer_mantissa", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt", "corrected")
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_BUF3_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    tl_buf: int
    tl_buf2: int
    tl_buf3: int
    tl_y0_buf_desc: _tensor_pb2.TensorDescriptor
    tl_y0_buf: int
    tl_invert_buf_desc: _tensor_pb2.TensorDescriptor
    tl_invert_buf: int
    tl_pos_neg_buf_desc: _tensor_pb2.TensorDescriptor
    tl_pos_neg_buf: int
    tl_table_answer_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer: int
    tl_table_answer_mantissa_desc: _tensor_pb2.TensorDescriptor
    tl_table_answer_mantissa: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    corrected: bool
    def __init__(self, y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_buf3: _Optional[int] = ..., tl_y0_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_y0_buf: _Optional[int] = ..., tl_invert_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_invert_buf: _Optional[int] = ..., tl_pos_neg_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[int] = ..., tl_table_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer: _Optional[int] = ..., tl_table_answer_mantissa_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_table_answer_mantissa: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Emit0Idx(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tbl_answer_desc", "tbl_answer", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_DESC_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tbl_answer_desc: _tensor_pb2.TensorDescriptor
    tbl_answer: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tbl_answer_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tbl_answer: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ...) -> None: ...

class EmitNegIdx(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_pos_neg_buf_desc", "tl_pos_neg_buf", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_pos_neg_buf_desc: _tensor_pb2.TensorDescriptor
    tl_pos_neg_buf: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_pos_neg_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ...) -> None: ...

class EmitPosIdx(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_pos_neg_buf_desc", "tl_pos_neg_buf", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_pos_neg_buf_desc: _tensor_pb2.TensorDescriptor
    tl_pos_neg_buf: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_pos_neg_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ...) -> None: ...

class Emit01RevertInput(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ...) -> None: ...

class EmitMask(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_buf2", "tl_buf3", "tl_pos_neg_table_desc", "tl_pos_neg_table", "tl_0_idx_table_desc", "tl_0_idx_table", "tl_ofmap_bf16_desc", "tl_ofmap_bf16", "fmt", "mask", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_BUF3_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_TABLE_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_TABLE_FIELD_NUMBER: _ClassVar[int]
    TL_0_IDX_TABLE_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_0_IDX_TABLE_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    FMT_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_buf2: int
    tl_buf3: int
    tl_pos_neg_table_desc: _tensor_pb2.TensorDescriptor
    tl_pos_neg_table: int
    tl_0_idx_table_desc: _tensor_pb2.TensorDescriptor
    tl_0_idx_table: int
    tl_ofmap_bf16_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap_bf16: int
    fmt: CvkFmt
    mask: CvmMaskType
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_buf3: _Optional[int] = ..., tl_pos_neg_table_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_pos_neg_table: _Optional[int] = ..., tl_0_idx_table_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_0_idx_table: _Optional[int] = ..., tl_ofmap_bf16_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap_bf16: _Optional[int] = ..., fmt: _Optional[_Union[CvkFmt, str]] = ..., mask: _Optional[_Union[CvmMaskType, str]] = ..., corrected: _Optional[bool] = ...) -> None: ...

class SetImageByU8mask(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_mask_desc", "tl_mask", "tl_ofmap_desc", "tl_ofmap")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_mask_desc: _tensor_pb2.TensorDescriptor
    tl_mask: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_mask: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ...) -> None: ...

class SetImageByU8maskDp(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_mask_desc", "tl_mask", "tl_kernel_desc", "tl_kernel", "tl_bias_desc", "tl_bias", "tl_ofmap_desc", "tl_ofmap")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_KERNEL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_KERNEL_FIELD_NUMBER: _ClassVar[int]
    TL_BIAS_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_BIAS_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_mask_desc: _tensor_pb2.TensorDescriptor
    tl_mask: int
    tl_kernel_desc: _tensor_pb2.TensorDescriptor
    tl_kernel: int
    tl_bias_desc: _tensor_pb2.TensorDescriptor
    tl_bias: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_mask: _Optional[int] = ..., tl_kernel_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_kernel: _Optional[int] = ..., tl_bias_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_bias: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ...) -> None: ...

class SetImageByTwoInfoI8(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf2", "tl_mask_desc", "tl_mask", "tl_update_tbl_desc", "tl_update_tbl", "threshold", "tl_ofmap_desc", "tl_ofmap")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf2: int
    tl_mask_desc: _tensor_pb2.TensorDescriptor
    tl_mask: int
    tl_update_tbl_desc: _tensor_pb2.TensorDescriptor
    tl_update_tbl: int
    threshold: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_mask: _Optional[int] = ..., tl_update_tbl_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_update_tbl: _Optional[int] = ..., threshold: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ...) -> None: ...

class SetImageByTwoInfoI8Dp(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_kernel_desc", "tl_kernel", "tl_mask_desc", "tl_mask", "tl_update_tbl_desc", "tl_update_tbl", "tl_threshold_desc", "tl_threshold", "tl_ofmap_desc", "tl_ofmap")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_KERNEL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_KERNEL_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    TL_THRESHOLD_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_kernel_desc: _tensor_pb2.TensorDescriptor
    tl_kernel: int
    tl_mask_desc: _tensor_pb2.TensorDescriptor
    tl_mask: int
    tl_update_tbl_desc: _tensor_pb2.TensorDescriptor
    tl_update_tbl: int
    tl_threshold_desc: _tensor_pb2.TensorDescriptor
    tl_threshold: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_kernel_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_kernel: _Optional[int] = ..., tl_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_mask: _Optional[int] = ..., tl_update_tbl_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_update_tbl: _Optional[int] = ..., tl_threshold_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_threshold: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ...) -> None: ...

class SetImageByTwoInfoU8(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_buf2", "tl_update_tbl_desc", "tl_update_tbl", "threshold", "tl_ofmap_desc", "tl_ofmap", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_buf2: int
    tl_update_tbl_desc: _tensor_pb2.TensorDescriptor
    tl_update_tbl: int
    threshold: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_update_tbl_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_update_tbl: _Optional[int] = ..., threshold: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class GenImageDiff(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_ifmap2_desc", "tl_ifmap2", "tl_buf", "tl_buf2", "tl_ofmap_desc", "tl_ofmap")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP2_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP2_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_ifmap2_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap2: int
    tl_buf: int
    tl_buf2: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_ifmap2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap2: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ...) -> None: ...

class BlendImageByTbl(_message.Message):
    __slots__ = ("tl_ifmap_desc", "tl_ifmap", "tl_buf", "tl_buf2", "tl_update_tbl_desc", "tl_update_tbl", "threshold", "w1", "w2", "tl_ofmap_desc", "tl_ofmap", "corrected")
    TL_IFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    W1_FIELD_NUMBER: _ClassVar[int]
    W2_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap_desc: _tensor_pb2.TensorDescriptor
    tl_ifmap: int
    tl_buf: int
    tl_buf2: int
    tl_update_tbl_desc: _tensor_pb2.TensorDescriptor
    tl_update_tbl: int
    threshold: int
    w1: int
    w2: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    corrected: bool
    def __init__(self, tl_ifmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ifmap: _Optional[int] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_update_tbl_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_update_tbl: _Optional[int] = ..., threshold: _Optional[int] = ..., w1: _Optional[int] = ..., w2: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class UpdateTblByThreshold(_message.Message):
    __slots__ = ("tl_mask_desc", "tl_mask", "tl_buf_desc", "tl_buf", "tl_buf2", "tl_buf3", "tl_update_tbl_desc", "tl_update_tbl", "threshold_a", "threshold_b", "tl_ofmap_desc", "tl_ofmap")
    TL_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_BUF2_FIELD_NUMBER: _ClassVar[int]
    TL_BUF3_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_A_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_B_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_mask_desc: _tensor_pb2.TensorDescriptor
    tl_mask: int
    tl_buf_desc: _tensor_pb2.TensorDescriptor
    tl_buf: int
    tl_buf2: int
    tl_buf3: int
    tl_update_tbl_desc: _tensor_pb2.TensorDescriptor
    tl_update_tbl: int
    threshold_a: int
    threshold_b: int
    tl_ofmap_desc: _tensor_pb2.TensorDescriptor
    tl_ofmap: int
    def __init__(self, tl_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_mask: _Optional[int] = ..., tl_buf_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_buf: _Optional[int] = ..., tl_buf2: _Optional[int] = ..., tl_buf3: _Optional[int] = ..., tl_update_tbl_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_update_tbl: _Optional[int] = ..., threshold_a: _Optional[int] = ..., threshold_b: _Optional[int] = ..., tl_ofmap_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_ofmap: _Optional[int] = ...) -> None: ...

class ReduceHwMul(_message.Message):
    __slots__ = ("mp_tl_mulsum_desc", "mp_tl_mulsum", "product_desc", "product", "corrected")
    MP_TL_MULSUM_DESC_FIELD_NUMBER: _ClassVar[int]
    MP_TL_MULSUM_FIELD_NUMBER: _ClassVar[int]
    PRODUCT_DESC_FIELD_NUMBER: _ClassVar[int]
    PRODUCT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    mp_tl_mulsum_desc: _tensor_pb2.TensorDescriptor
    mp_tl_mulsum: int
    product_desc: _tensor_pb2.TensorDescriptor
    product: int
    corrected: bool
    def __init__(self, mp_tl_mulsum_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mp_tl_mulsum: _Optional[int] = ..., product_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., product: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Upsample2d(_message.Message):
    __slots__ = ("tl_input_desc", "tl_input", "tl_weight_desc", "tl_weight", "tl_output_desc", "tl_output", "corrected")
    TL_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_INPUT_FIELD_NUMBER: _ClassVar[int]
    TL_WEIGHT_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    TL_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    TL_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    tl_input_desc: _tensor_pb2.TensorDescriptor
    tl_input: int
    tl_weight_desc: _tensor_pb2.TensorDescriptor
    tl_weight: int
    tl_output_desc: _tensor_pb2.TensorDescriptor
    tl_output: int
    corrected: bool
    def __init__(self, tl_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_input: _Optional[int] = ..., tl_weight_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_weight: _Optional[int] = ..., tl_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., tl_output: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Gemm(_message.Message):
    __slots__ = ("lhs_gaddr_desc", "lhs_gaddr", "rhs_gaddr_desc", "rhs_gaddr", "dest_gaddr_desc", "dest_gaddr", "planes", "corrected")
    LHS_GADDR_DESC_FIELD_NUMBER: _ClassVar[int]
    LHS_GADDR_FIELD_NUMBER: _ClassVar[int]
    RHS_GADDR_DESC_FIELD_NUMBER: _ClassVar[int]
    RHS_GADDR_FIELD_NUMBER: _ClassVar[int]
    DEST_GADDR_DESC_FIELD_NUMBER: _ClassVar[int]
    DEST_GADDR_FIELD_NUMBER: _ClassVar[int]
    PLANES_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    lhs_gaddr_desc: _tensor_pb2.TensorDescriptor
    lhs_gaddr: int
    rhs_gaddr_desc: _tensor_pb2.TensorDescriptor
    rhs_gaddr: int
    dest_gaddr_desc: _tensor_pb2.TensorDescriptor
    dest_gaddr: int
    planes: bool
    corrected: bool
    def __init__(self, lhs_gaddr_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., lhs_gaddr: _Optional[int] = ..., rhs_gaddr_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rhs_gaddr: _Optional[int] = ..., dest_gaddr_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dest_gaddr: _Optional[int] = ..., planes: _Optional[bool] = ..., corrected: _Optional[bool] = ...) -> None: ...
