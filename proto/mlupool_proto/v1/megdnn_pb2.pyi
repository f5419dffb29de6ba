from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CorrelationFormat(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CORRELATION_FORMAT_NCHW: _ClassVar[CorrelationFormat]
    CORRELATION_FORMAT_NHWC: _ClassVar[CorrelationFormat]

class ElemwiseMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ELEMWISE_MODE_RELU: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ABS: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ACOS: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ASIN: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_CEIL: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_COS: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_EXP: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_EXPM1: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FLOOR: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_LOG: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_LOG1P: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_NEGATE: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SIGMOID: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SIN: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_TANH: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ABS_GRAD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ADD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FLOOR_DIV: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_MAX: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_MIN: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_MOD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_MUL: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_POW: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SIGMOID_GRAD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SUB: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SWITCH_GT0: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_TANH_GRAD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_TRUE_DIV: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_LOG_SUM_EXP: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_LT: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_LEQ: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_EQ: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SHL: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SHR: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_COND_LEQ_MOV: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FUSE_MUL_ADD3: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FUSE_MUL_ADD4: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FUSE_ADD_RELU: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FUSE_ADD_SIGMOID: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FUSE_ADD_TANH: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FAST_TANH: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FAST_TANH_GRAD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ROUND: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_RMULH: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ATAN2: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ERF: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ERFINV: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ERFC: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_ERFCINV: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_H_SWISH: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_H_SWISH_GRAD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_FUSE_ADD_H_SWISH: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_NOT: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_AND: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_OR: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_XOR: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SILU: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_SILU_GRAD: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_GELU: _ClassVar[ElemwiseMode]
    ELEMWISE_MODE_GELU_GRAD: _ClassVar[ElemwiseMode]

class DTypeEnum(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DTYPE_ENUM_FLOAT32: _ClassVar[DTypeEnum]
    DTYPE_ENUM_UINT8: _ClassVar[DTypeEnum]
    DTYPE_ENUM_INT8: _ClassVar[DTypeEnum]
    DTYPE_ENUM_INT16: _ClassVar[DTypeEnum]
    DTYPE_ENUM_INT32: _ClassVar[DTypeEnum]
    DTYPE_ENUM_INTB1: _ClassVar[DTypeEnum]
    DTYPE_ENUM_INTB2: _ClassVar[DTypeEnum]
    DTYPE_ENUM_INTB4: _ClassVar[DTypeEnum]
    DTYPE_ENUM_BYTE: _ClassVar[DTypeEnum]
    DTYPE_ENUM_FLOAT16: _ClassVar[DTypeEnum]
    DTYPE_ENUM_UINTB4: _ClassVar[DTypeEnum]
    DTYPE_ENUM_BFLOAT16: _ClassVar[DTypeEnum]
    DTYPE_ENUM_BOOL: _ClassVar[DTypeEnum]
    DTYPE_ENUM_UINT16: _ClassVar[DTypeEnum]

class RelayoutFormatMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RELAYOUT_FORMAT_MODE_NHWC_NHWCD4: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NHWCD4_NHWC: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NHWC_NHWCD4I: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NHWCD4: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NHWCD4I: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NHWCD4I_NCHW: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NHWCD4_NCHW: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_DENSE: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_DENSEI: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_GROUP: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_GROUPI: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_CHAN: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_CHANI: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_DENSEI_DOT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_INTER_WEIGHT_GROUPI_DOT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW4_CHWN4: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_CHWN4_NCHW4: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW88_CONV_DENSE_WEIGHT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW88_CONV_CHAN_WEIGHT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW88_CONV_GROUP_WEIGHT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW88: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW88_NCHW: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW4_IC_SMALL: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW4_IC_SMALL_CONV_DENSE_WEIGHT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW4: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW4_NCHW: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW4_WEIGHT: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NCHW64: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW64_NCHW: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NCHW_NHWC: _ClassVar[RelayoutFormatMode]
    RELAYOUT_FORMAT_MODE_NHWC_NCHW: _ClassVar[RelayoutFormatMode]

class PaddingMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PADDING_MODE_REPLICATE: _ClassVar[PaddingMode]
    PADDING_MODE_REFLECT: _ClassVar[PaddingMode]
    PADDING_MODE_CONSTANT: _ClassVar[PaddingMode]

class ReduceMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REDUCE_MODE_SUM: _ClassVar[ReduceMode]
    REDUCE_MODE_SUM_SQR: _ClassVar[ReduceMode]
    REDUCE_MODE_PRODUCT: _ClassVar[ReduceMode]
    REDUCE_MODE_MIN: _ClassVar[ReduceMode]
    REDUCE_MODE_MAX: _ClassVar[ReduceMode]
    REDUCE_MODE_MEAN: _ClassVar[ReduceMode]

class ReduceDataType(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REDUCE_DATA_TYPE_DEFAULT: _ClassVar[ReduceDataType]
    REDUCE_DATA_TYPE_FLOAT_IO16XC32: _ClassVar[ReduceDataType]
    REDUCE_DATA_TYPE_FLOAT_O32XC32: _ClassVar[ReduceDataType]
    REDUCE_DATA_TYPE_FLOAT_O16XC32: _ClassVar[ReduceDataType]
    REDUCE_DATA_TYPE_QUINT_I8XO32: _ClassVar[ReduceDataType]
    REDUCE_DATA_TYPE_QINT_I8XO32: _ClassVar[ReduceDataType]

class CondTakeMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COND_TAKE_MODE_EQ: _ClassVar[CondTakeMode]
    COND_TAKE_MODE_NEQ: _ClassVar[CondTakeMode]
    COND_TAKE_MODE_LT: _ClassVar[CondTakeMode]
    COND_TAKE_MODE_LEQ: _ClassVar[CondTakeMode]
    COND_TAKE_MODE_GT: _ClassVar[CondTakeMode]
    COND_TAKE_MODE_GEQ: _ClassVar[CondTakeMode]

class ArgsortOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ARGSORT_ORDER_ASCENDING: _ClassVar[ArgsortOrder]
    ARGSORT_ORDER_DESCENDING: _ClassVar[ArgsortOrder]

class TopKMode(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TOP_KMODE_KTH_ONLY: _ClassVar[TopKMode]
    TOP_KMODE_VALUE_IDX_NOSORT: _ClassVar[TopKMode]
    TOP_KMODE_VALUE_IDX_SORTED: _ClassVar[TopKMode]
CORRELATION_FORMAT_NCHW: CorrelationFormat
CORRELATION_FORMAT_NHWC: CorrelationFormat
ELEMWISE_MODE_RELU: ElemwiseMode
ELEMWISE_MODE_ABS: ElemwiseMode
ELEMWISE_MODE_ACOS: ElemwiseMode
ELEMWISE_MODE_ASIN: ElemwiseMode
ELEMWISE_MODE_CEIL: ElemwiseMode
ELEMWISE_MODE_COS: ElemwiseMode
ELEMWISE_MODE_EXP: ElemwiseMode
ELEMWISE_MODE_EXPM1: ElemwiseMode
ELEMWISE_MODE_FLOOR: ElemwiseMode
ELEMWISE_MODE_LOG: ElemwiseMode
ELEMWISE_MODE_LOG1P: ElemwiseMode
ELEMWISE_MODE_NEGATE: ElemwiseMode
ELEMWISE_MODE_SIGMOID: ElemwiseMode
ELEMWISE_MODE_SIN: ElemwiseMode
ELEMWISE_MODE_TANH: ElemwiseMode
ELEMWISE_MODE_ABS_GRAD: ElemwiseMode
ELEMWISE_MODE_ADD: ElemwiseMode
ELEMWISE_MODE_FLOOR_DIV: ElemwiseMode
ELEMWISE_MODE_MAX: ElemwiseMode
ELEMWISE_MODE_MIN: ElemwiseMode
ELEMWISE_MODE_MOD: ElemwiseMode
ELEMWISE_MODE_MUL: ElemwiseMode
ELEMWISE_MODE_POW: ElemwiseMode
ELEMWISE_MODE_SIGMOID_GRAD: ElemwiseMode
ELEMWISE_MODE_SUB: ElemwiseMode
ELEMWISE_MODE_SWITCH_GT0: ElemwiseMode
ELEMWISE_MODE_TANH_GRAD: ElemwiseMode
ELEMWISE_MODE_TRUE_DIV: ElemwiseMode
ELEMWISE_MODE_LOG_SUM_EXP: ElemwiseMode
ELEMWISE_MODE_LT: ElemwiseMode
ELEMWISE_MODE_LEQ: ElemwiseMode
ELEMWISE_MODE_EQ: ElemwiseMode
ELEMWISE_MODE_SHL: ElemwiseMode
ELEMWISE_MODE_SHR: ElemwiseMode
ELEMWISE_MODE_COND_LEQ_MOV: ElemwiseMode
ELEMWISE_MODE_FUSE_MUL_ADD3: ElemwiseMode
ELEMWISE_MODE_FUSE_MUL_ADD4: ElemwiseMode
ELEMWISE_MODE_FUSE_ADD_RELU: ElemwiseMode
ELEMWISE_MODE_FUSE_ADD_SIGMOID: ElemwiseMode
ELEMWISE_MODE_FUSE_ADD_TANH: ElemwiseMode
ELEMWISE_MODE_FAST_TANH: ElemwiseMode
ELEMWISE_MODE_FAST_TANH_GRAD: ElemwiseMode
ELEMWISE_MODE_ROUND: ElemwiseMode
ELEMWISE_MODE_RMULH: ElemwiseMode
ELEMWISE_MODE_ATAN2: ElemwiseMode
ELEMWISE_MODE_ERF: ElemwiseMode
ELEMWISE_MODE_ERFINV: ElemwiseMode
ELEMWISE_MODE_ERFC: ElemwiseMode
ELEMWISE_MODE_ERFCINV: ElemwiseMode
ELEMWISE_MODE_H_SWISH: ElemwiseMode
ELEMWISE_MODE_H_SWISH_GRAD: ElemwiseMode
ELEMWISE_MODE_FUSE_ADD_H_SWISH: ElemwiseMode
ELEMWISE_MODE_NOT: ElemwiseMode
ELEMWISE_MODE_AND: ElemwiseMode
ELEMWISE_MODE_OR: ElemwiseMode
ELEMWISE_MODE_XOR: ElemwiseMode
ELEMWISE_MODE_SILU: ElemwiseMode
ELEMWISE_MODE_SILU_GRAD: ElemwiseMode
ELEMWISE_MODE_GELU: ElemwiseMode
ELEMWISE_MODE_GELU_GRAD: ElemwiseMode
DTYPE_ENUM_FLOAT32: DTypeEnum
DTYPE_ENUM_UINT8: DTypeEnum
DTYPE_ENUM_INT8: DTypeEnum
DTYPE_ENUM_INT16: DTypeEnum
DTYPE_ENUM_INT32: DTypeEnum
DTYPE_ENUM_INTB1: DTypeEnum
DTYPE_ENUM_INTB2: DTypeEnum
DTYPE_ENUM_INTB4: DTypeEnum
DTYPE_ENUM_BYTE: DTypeEnum
DTYPE_ENUM_FLOAT16: DTypeEnum
DTYPE_ENUM_UINTB4: DTypeEnum
DTYPE_ENUM_BFLOAT16: DTypeEnum
DTYPE_ENUM_BOOL: DTypeEnum
DTYPE_ENUM_UINT16: DTypeEnum
RELAYOUT_FORMAT_MODE_NHWC_NHWCD4: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NHWCD4_NHWC: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NHWC_NHWCD4I: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NHWCD4: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NHWCD4I: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NHWCD4I_NCHW: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NHWCD4_NCHW: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_DENSE: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_DENSEI: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_GROUP: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_GROUPI: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_CHAN: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_CHANI: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_DENSEI_DOT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_INTER_WEIGHT_GROUPI_DOT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW4_CHWN4: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_CHWN4_NCHW4: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW88_CONV_DENSE_WEIGHT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW88_CONV_CHAN_WEIGHT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW88_CONV_GROUP_WEIGHT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW88: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW88_NCHW: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW4_IC_SMALL: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW4_IC_SMALL_CONV_DENSE_WEIGHT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW4: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW4_NCHW: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW4_WEIGHT: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NCHW64: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW64_NCHW: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NCHW_NHWC: RelayoutFormatMode
RELAYOUT_FORMAT_MODE_NHWC_NCHW: RelayoutFormatMode
PADDING_MODE_REPLICATE: PaddingMode
PADDING_MODE_REFLECT: PaddingMode
PADDING_MODE_CONSTANT: PaddingMode
REDUCE_MODE_SUM: ReduceMode
REDUCE_MODE_SUM_SQR: ReduceMode
REDUCE_MODE_PRODUCT: ReduceMode
REDUCE_MODE_MIN: ReduceMode
REDUCE_MODE_MAX: ReduceMode
REDUCE_MODE_MEAN: ReduceMode
REDUCE_DATA_TYPE_DEFAULT: ReduceDataType
REDUCE_DATA_TYPE_FLOAT_IO16XC32: ReduceDataType
REDUCE_DATA_TYPE_FLOAT_O32XC32: ReduceDataType
REDUCE_DATA_TYPE_FLOAT_O16XC32: ReduceDataType
REDUCE_DATA_TYPE_QUINT_I8XO32: ReduceDataType
REDUCE_DATA_TYPE_QINT_I8XO32: ReduceDataType
COND_TAKE_MODE_EQ: CondTakeMode
COND_TAKE_MODE_NEQ: CondTakeMode
COND_TAKE_MODE_LT: CondTakeMode
COND_TAKE_MODE_LEQ: CondTakeMode
COND_TAKE_MODE_GT: CondTakeMode
COND_TAKE_MODE_GEQ: CondTakeMode
ARGSORT_ORDER_ASCENDING: ArgsortOrder
ARGSORT_ORDER_DESCENDING: ArgsortOrder
TOP_KMODE_KTH_ONLY: TopKMode
TOP_KMODE_VALUE_IDX_NOSORT: TopKMode
TOP_KMODE_VALUE_IDX_SORTED: TopKMode

class PowC(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "exp")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    EXP_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    exp: float
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., exp: _Optional[float] = ...) -> None: ...

class AddUpdate(_message.Message):
    __slots__ = ("dst_desc", "dst", "delta_desc", "delta", "alpha", "beta", "bias", "alpha_wide", "beta_wide", "bias_wide", "corrected")
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    DELTA_DESC_FIELD_NUMBER: _ClassVar[int]
    DELTA_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    ALPHA_WIDE_FIELD_NUMBER: _ClassVar[int]
    BETA_WIDE_FIELD_NUMBER: _ClassVar[int]
    BIAS_WIDE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    delta_desc: _tensor_pb2.TensorDescriptor
    delta: int
    alpha: float
    beta: float
    bias: float
    alpha_wide: float
    beta_wide: float
    bias_wide: float
    corrected: bool
    def __init__(self, dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., delta_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., delta: _Optional[int] = ..., alpha: _Optional[float] = ..., beta: _Optional[float] = ..., bias: _Optional[float] = ..., alpha_wide: _Optional[float] = ..., beta_wide: _Optional[float] = ..., bias_wide: _Optional[float] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Correlation(_message.Message):
    __slots__ = ("data1_desc", "data1", "data2_desc", "data2", "dst_desc", "dst", "format", "kernel_size", "max_displacement", "stride1", "stride2", "pad_size", "is_multiply")
    DATA1_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA1_FIELD_NUMBER: _ClassVar[int]
    DATA2_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA2_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    STRIDE1_FIELD_NUMBER: _ClassVar[int]
    STRIDE2_FIELD_NUMBER: _ClassVar[int]
    PAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    IS_MULTIPLY_FIELD_NUMBER: _ClassVar[int]
    data1_desc: _tensor_pb2.TensorDescriptor
    data1: int
    data2_desc: _tensor_pb2.TensorDescriptor
    data2: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    format: CorrelationFormat
    kernel_size: int
    max_displacement: int
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    def __init__(self, data1_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data1: _Optional[int] = ..., data2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data2: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., format: _Optional[_Union[CorrelationFormat, str]] = ..., kernel_size: _Optional[int] = ..., max_displacement: _Optional[int] = ..., stride1: _Optional[int] = ..., stride2: _Optional[int] = ..., pad_size: _Optional[int] = ..., is_multiply: _Optional[bool] = ...) -> None: ...

class CorrelationBackwardData1(_message.Message):
    __slots__ = ("diff_desc", "diff", "data1_desc", "data1", "data2_desc", "data2", "grad1_desc", "grad1", "format", "kernel_size", "max_displacement", "stride1", "stride2", "pad_size", "is_multiply", "corrected")
    DIFF_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    DATA1_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA1_FIELD_NUMBER: _ClassVar[int]
    DATA2_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA2_FIELD_NUMBER: _ClassVar[int]
    GRAD1_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD1_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    STRIDE1_FIELD_NUMBER: _ClassVar[int]
    STRIDE2_FIELD_NUMBER: _ClassVar[int]
    PAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    IS_MULTIPLY_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    diff_desc: _tensor_pb2.TensorDescriptor
    diff: int
    data1_desc: _tensor_pb2.TensorDescriptor
    data1: int
    data2_desc: _tensor_pb2.TensorDescriptor
    data2: int
    grad1_desc: _tensor_pb2.TensorDescriptor
    grad1: int
    format: CorrelationFormat
    kernel_size: int
    max_displacement: int
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    corrected: bool
    def __init__(self, diff_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff: _Optional[int] = ..., data1_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data1: _Optional[int] = ..., data2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data2: _Optional[int] = ..., grad1_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad1: _Optional[int] = ..., format: _Optional[_Union[CorrelationFormat, str]] = ..., kernel_size: _Optional[int] = ..., max_displacement: _Optional[int] = ..., stride1: _Optional[int] = ..., stride2: _Optional[int] = ..., pad_size: _Optional[int] = ..., is_multiply: _Optional[bool] = ..., corrected: _Optional[bool] = ...) -> None: ...

class CorrelationBackwardData2(_message.Message):
    __slots__ = ("diff_desc", "diff", "data1_desc", "data1", "data2_desc", "data2", "grad2_desc", "grad2", "format", "kernel_size", "max_displacement", "stride1", "stride2", "pad_size", "is_multiply", "corrected")
    DIFF_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    DATA1_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA1_FIELD_NUMBER: _ClassVar[int]
    DATA2_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA2_FIELD_NUMBER: _ClassVar[int]
    GRAD2_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD2_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    STRIDE1_FIELD_NUMBER: _ClassVar[int]
    STRIDE2_FIELD_NUMBER: _ClassVar[int]
    PAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    IS_MULTIPLY_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    diff_desc: _tensor_pb2.TensorDescriptor
    diff: int
    data1_desc: _tensor_pb2.TensorDescriptor
    data1: int
    data2_desc: _tensor_pb2.TensorDescriptor
    data2: int
    grad2_desc: _tensor_pb2.TensorDescriptor
    grad2: int
    format: CorrelationFormat
    kernel_size: int
    max_displacement: int
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    corrected: bool
    def __init__(self, diff_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff: _Optional[int] = ..., data1_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data1: _Optional[int] = ..., data2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data2: _Optional[int] = ..., grad2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad2: _Optional[int] = ..., format: _Optional[_Union[CorrelationFormat, str]] = ..., kernel_size: _Optional[int] = ..., max_displacement: _Optional[int] = ..., stride1: _Optional[int] = ..., stride2: _Optional[int] = ..., pad_size: _Optional[int] = ..., is_multiply: _Optional[bool] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Elemwise(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "mode", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    src: _containers.RepeatedScalarFieldContainer[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    mode: ElemwiseMode
    corrected: bool
    def __init__(self, src_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., src: _Optional[_Iterable[int]] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., mode: _Optional[_Union[ElemwiseMode, str]] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Fill(_message.Message):
    __slots__ = ("dst_desc", "dst", "value", "value_wide", "corrected")
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    VALUE_WIDE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    value: float
    value_wide: float
    corrected: bool
    def __init__(self, dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., value: _Optional[float] = ..., value_wide: _Optional[float] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Eye(_message.Message):
    __slots__ = ("dst_desc", "dst", "k", "dtype")
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    k: int
    dtype: DTypeEnum
    def __init__(self, dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., k: _Optional[int] = ..., dtype: _Optional[_Union[DTypeEnum, str]] = ...) -> None: ...

class Linspace(_message.Message):
    __slots__ = ("dst_desc", "dst", "start", "stop", "endpoint")
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    ENDPOINT_FIELD_NUMBER: _ClassVar[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    start: float
    stop: float
    endpoint: bool
    def __init__(self, dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., start: _Optional[float] = ..., stop: _Optional[float] = ..., endpoint: _Optional[bool] = ...) -> None: ...

class TypeCvt(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "src_scale", "src_zero_point", "dst_scale", "dst_zero_point", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    SRC_SCALE_FIELD_NUMBER: _ClassVar[int]
    SRC_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DST_SCALE_FIELD_NUMBER: _ClassVar[int]
    DST_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    src_scale: float
    src_zero_point: int
    dst_scale: float
    dst_zero_point: int
    corrected: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., src_scale: _Optional[float] = ..., src_zero_point: _Optional[int] = ..., dst_scale: _Optional[float] = ..., dst_zero_point: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class IndexingOneHot(_message.Message):
    __slots__ = ("src_desc", "src", "index_desc", "index", "dst_desc", "dst", "axis")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    index_desc: _tensor_pb2.TensorDescriptor
    index: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axis: int
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., index_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., index: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class IndexingSetOneHot(_message.Message):
    __slots__ = ("data_desc", "data", "index_desc", "index", "sub_desc", "sub", "axis")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SUB_DESC_FIELD_NUMBER: _ClassVar[int]
    SUB_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    index_desc: _tensor_pb2.TensorDescriptor
    index: int
    sub_desc: _tensor_pb2.TensorDescriptor
    sub: int
    axis: int
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., index_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., index: _Optional[int] = ..., sub_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., sub: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class IndexingRemap(_message.Message):
    __slots__ = ("src_desc", "src", "map_desc", "map", "dst_desc", "dst", "is_non_overlapping")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    MAP_DESC_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    IS_NON_OVERLAPPING_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    map_desc: _tensor_pb2.TensorDescriptor
    map: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    is_non_overlapping: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., map_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., map: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., is_non_overlapping: _Optional[bool] = ...) -> None: ...

class IndexingRemapBackward(_message.Message):
    __slots__ = ("diff_desc", "diff", "map_desc", "map", "grad_desc", "grad", "is_non_overlapping")
    DIFF_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    MAP_DESC_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    IS_NON_OVERLAPPING_FIELD_NUMBER: _ClassVar[int]
    diff_desc: _tensor_pb2.TensorDescriptor
    diff: int
    map_desc: _tensor_pb2.TensorDescriptor
    map: int
    grad_desc: _tensor_pb2.TensorDescriptor
    grad: int
    is_non_overlapping: bool
    def __init__(self, diff_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff: _Optional[int] = ..., map_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., map: _Optional[int] = ..., grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad: _Optional[int] = ..., is_non_overlapping: _Optional[bool] = ...) -> None: ...

class IndexingMultiAxisVec(_message.Message):
    __slots__ = ("src_desc", "src", "index_desc", "index", "dst_desc", "dst", "axes")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    index_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    index: _containers.RepeatedScalarFieldContainer[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., index_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., index: _Optional[_Iterable[int]] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IndexingSetMultiAxisVec(_message.Message):
    __slots__ = ("data_desc", "data", "value_desc", "value", "index_desc", "index", "axes")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    index_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    index: _containers.RepeatedScalarFieldContainer[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., index_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., index: _Optional[_Iterable[int]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IndexingIncrMultiAxisVec(_message.Message):
    __slots__ = ("data_desc", "data", "value_desc", "value", "index_desc", "index", "axes")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    index_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    index: _containers.RepeatedScalarFieldContainer[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., index_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., index: _Optional[_Iterable[int]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class MeshIndexing(_message.Message):
    __slots__ = ("src_desc", "src", "desc_desc", "desc", "dst_desc", "dst", "axes")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DESC_DESC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    desc_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    desc: _containers.RepeatedScalarFieldContainer[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., desc_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., desc: _Optional[_Iterable[int]] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class SetMeshIndexing(_message.Message):
    __slots__ = ("data_desc", "data", "value_desc", "value", "desc_desc", "desc", "axes")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_DESC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    desc_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    desc: _containers.RepeatedScalarFieldContainer[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., desc_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., desc: _Optional[_Iterable[int]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IncrMeshIndexing(_message.Message):
    __slots__ = ("data_desc", "data", "value_desc", "value", "desc_desc", "desc", "axes")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_DESC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    desc_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    desc: _containers.RepeatedScalarFieldContainer[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., desc_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., desc: _Optional[_Iterable[int]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class BatchedMeshIndexing(_message.Message):
    __slots__ = ("src_desc", "src", "desc_desc", "desc", "dst_desc", "dst", "axes")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DESC_DESC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    desc_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    desc: _containers.RepeatedScalarFieldContainer[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., desc_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., desc: _Optional[_Iterable[int]] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class BatchedSetMeshIndexing(_message.Message):
    __slots__ = ("data_desc", "data", "value_desc", "value", "desc_desc", "desc", "axes")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_DESC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    desc_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    desc: _containers.RepeatedScalarFieldContainer[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., desc_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., desc: _Optional[_Iterable[int]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class BatchedIncrMeshIndexing(_message.Message):
    __slots__ = ("data_desc", "data", "value_desc", "value", "desc_desc", "desc", "axes")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_DESC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    desc_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    desc: _containers.RepeatedScalarFieldContainer[int]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., desc_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., desc: _Optional[_Iterable[int]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class RelayoutFormat(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "mode", "oc", "group", "src_scale", "src_zero_point", "dst_scale", "dst_zero_point", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    OC_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    SRC_SCALE_FIELD_NUMBER: _ClassVar[int]
    SRC_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DST_SCALE_FIELD_NUMBER: _ClassVar[int]
    DST_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    mode: RelayoutFormatMode
    oc: int
    group: int
    src_scale: float
    src_zero_point: int
    dst_scale: float
    dst_zero_point: int
    corrected: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., mode: _Optional[_Union[RelayoutFormatMode, str]] = ..., oc: _Optional[int] = ..., group: _Optional[int] = ..., src_scale: _Optional[float] = ..., src_zero_point: _Optional[int] = ..., dst_scale: _Optional[float] = ..., dst_zero_point: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Transpose(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ...) -> None: ...

class Relayout(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ...) -> None: ...

class ParamPackConcat(_message.Message):
    __slots__ = ("srcs_desc", "srcs", "offsets_desc", "offsets", "dst_desc", "dst", "clears_tail")
    SRCS_DESC_FIELD_NUMBER: _ClassVar[int]
    SRCS_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_DESC_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    CLEARS_TAIL_FIELD_NUMBER: _ClassVar[int]
    srcs_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    srcs: _containers.RepeatedScalarFieldContainer[int]
    offsets_desc: _tensor_pb2.TensorDescriptor
    offsets: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    clears_tail: bool
    def __init__(self, srcs_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., srcs: _Optional[_Iterable[int]] = ..., offsets_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., offsets: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., clears_tail: _Optional[bool] = ...) -> None: ...

class Padding(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "front_offset_dim0", "front_offset_dim1", "front_offset_dim2", "front_offset_dim3", "front_offset_dim4", "front_offset_dim5", "front_offset_dim6", "back_offset_dim0", "back_offset_dim1", "back_offset_dim2", "back_offset_dim3", "back_offset_dim4", "back_offset_dim5", "back_offset_dim6", "padding_val", "padding_mode", "padding_val_wide", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM0_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM1_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM2_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM3_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM4_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM5_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM6_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM0_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM1_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM2_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM3_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM4_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM5_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM6_FIELD_NUMBER: _ClassVar[int]
    PADDING_VAL_FIELD_NUMBER: _ClassVar[int]
    PADDING_MODE_FIELD_NUMBER: _ClassVar[int]
    PADDING_VAL_WIDE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    front_offset_dim0: int
    front_offset_dim1: int
    front_offset_dim2: int
    front_offset_dim3: int
    front_offset_dim4: int
    front_offset_dim5: int
    front_offset_dim6: int
    back_offset_dim0: int
    back_offset_dim1: int
    back_offset_dim2: int
    back_offset_dim3: int
    back_offset_dim4: int
    back_offset_dim5: int
    back_offset_dim6: int
    padding_val: float
    padding_mode: PaddingMode
    padding_val_wide: float
    corrected: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., front_offset_dim0: _Optional[int] = ..., front_offset_dim1: _Optional[int] = ..., front_offset_dim2: _Optional[int] = ..., front_offset_dim3: _Optional[int] = ..., front_offset_dim4: _Optional[int] = ..., front_offset_dim5: _Optional[int] = ..., front_offset_dim6: _Optional[int] = ..., back_offset_dim0: _Optional[int] = ..., back_offset_dim1: _Optional[int] = ..., back_offset_dim2: _Optional[int] = ..., back_offset_dim3: _Optional[int] = ..., back_offset_dim4: _Optional[int] = ..., back_offset_dim5: _Optional[int] = ..., back_offset_dim6: _Optional[int] = ..., padding_val: _Optional[float] = ..., padding_mode: _Optional[_Union[PaddingMode, str]] = ..., padding_val_wide: _Optional[float] = ..., corrected: _Optional[bool] = ...) -> None: ...

class PaddingBackward(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "front_offset_dim0", "front_offset_dim1", "front_offset_dim2", "front_offset_dim3", "front_offset_dim4", "front_offset_dim5", "front_offset_dim6", "back_offset_dim0", "back_offset_dim1", "back_offset_dim2", "back_offset_dim3", "back_offset_dim4", "back_offset_dim5", "back_offset_dim6", "padding_val", "padding_mode", "padding_val_wide")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM0_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM1_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM2_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM3_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM4_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM5_FIELD_NUMBER: _ClassVar[int]
    FRONT_OFFSET_DIM6_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM0_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM1_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM2_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM3_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM4_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM5_FIELD_NUMBER: _ClassVar[int]
    BACK_OFFSET_DIM6_FIELD_NUMBER: _ClassVar[int]
    PADDING_VAL_FIELD_NUMBER: _ClassVar[int]
    PADDING_MODE_FIELD_NUMBER: _ClassVar[int]
    PADDING_VAL_WIDE_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    front_offset_dim0: int
    front_offset_dim1: int
    front_offset_dim2: int
    front_offset_dim3: int
    front_offset_dim4: int
    front_offset_dim5: int
    front_offset_dim6: int
    back_offset_dim0: int
    back_offset_dim1: int
    back_offset_dim2: int
    back_offset_dim3: int
    back_offset_dim4: int
    back_offset_dim5: int
    back_offset_dim6: int
    padding_val: float
    padding_mode: PaddingMode
    padding_val_wide: float
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., front_offset_dim0: _Optional[int] = ..., front_offset_dim1: _Optional[int] = ..., front_offset_dim2: _Optional[int] = ..., front_offset_dim3: _Optional[int] = ..., front_offset_dim4: _Optional[int] = ..., front_offset_dim5: _Optional[int] = ..., front_offset_dim6: _Optional[int] = ..., back_offset_dim0: _Optional[int] = ..., back_offset_dim1: _Optional[int] = ..., back_offset_dim2: _Optional[int] = ..., back_offset_dim3: _Optional[int] = ..., back_offset_dim4: _Optional[int] = ..., back_offset_dim5: _Optional[int] = ..., back_offset_dim6: _Optional[int] = ..., padding_val: _Optional[float] = ..., padding_mode: _Optional[_Union[PaddingMode, str]] = ..., padding_val_wide: _Optional[float] = ...) -> None: ...

class Concat(_message.Message):
    __slots__ = ("srcs_desc", "srcs", "dst_desc", "dst", "axis")
    SRCS_DESC_FIELD_NUMBER: _ClassVar[int]
    SRCS_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    srcs_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    srcs: _containers.RepeatedScalarFieldContainer[int]
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axis: int
    def __init__(self, srcs_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., srcs: _Optional[_Iterable[int]] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class Split(_message.Message):
    __slots__ = ("src_desc", "src", "dsts_desc", "dsts", "axis")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DSTS_DESC_FIELD_NUMBER: _ClassVar[int]
    DSTS_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dsts_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    dsts: _containers.RepeatedScalarFieldContainer[int]
    axis: int
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dsts_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., dsts: _Optional[_Iterable[int]] = ..., axis: _Optional[int] = ...) -> None: ...

class Tile(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "times")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class Repeat(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "times")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class TileBackward(_message.Message):
    __slots__ = ("diff_desc", "diff", "grad_desc", "grad", "times")
    DIFF_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    diff_desc: _tensor_pb2.TensorDescriptor
    diff: int
    grad_desc: _tensor_pb2.TensorDescriptor
    grad: int
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, diff_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff: _Optional[int] = ..., grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad: _Optional[int] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class RepeatBackward(_message.Message):
    __slots__ = ("diff_desc", "diff", "grad_desc", "grad", "times")
    DIFF_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    diff_desc: _tensor_pb2.TensorDescriptor
    diff: int
    grad_desc: _tensor_pb2.TensorDescriptor
    grad: int
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, diff_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff: _Optional[int] = ..., grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad: _Optional[int] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class Argmax(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "axis", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axis: int
    corrected: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axis: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Argmin(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "axis", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axis: int
    corrected: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axis: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class CheckNonFinite(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ...) -> None: ...

class Cumsum(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "axis", "exclusive", "reverse")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    REVERSE_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    axis: int
    exclusive: bool
    reverse: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., axis: _Optional[int] = ..., exclusive: _Optional[bool] = ..., reverse: _Optional[bool] = ...) -> None: ...

class Reduce(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "mode", "axis", "data_type", "src_scale", "src_zero_point", "dst_scale", "dst_zero_point", "corrected")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    SRC_SCALE_FIELD_NUMBER: _ClassVar[int]
    SRC_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DST_SCALE_FIELD_NUMBER: _ClassVar[int]
    DST_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    mode: ReduceMode
    axis: int
    data_type: ReduceDataType
    src_scale: float
    src_zero_point: int
    dst_scale: float
    dst_zero_point: int
    corrected: bool
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., mode: _Optional[_Union[ReduceMode, str]] = ..., axis: _Optional[int] = ..., data_type: _Optional[_Union[ReduceDataType, str]] = ..., src_scale: _Optional[float] = ..., src_zero_point: _Optional[int] = ..., dst_scale: _Optional[float] = ..., dst_zero_point: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class CondTake(_message.Message):
    __slots__ = ("data_desc", "data", "mask_desc", "mask", "values_desc", "values", "indices_desc", "indices", "mode", "val", "eps", "val_wide", "corrected")
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    VALUES_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    VAL_FIELD_NUMBER: _ClassVar[int]
    EPS_FIELD_NUMBER: _ClassVar[int]
    VAL_WIDE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    values_desc: _tensor_pb2.TensorDescriptor
    values: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    mode: CondTakeMode
    val: float
    eps: float
    val_wide: float
    corrected: bool
    def __init__(self, data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., values_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., values: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., mode: _Optional[_Union[CondTakeMode, str]] = ..., val: _Optional[float] = ..., eps: _Optional[float] = ..., val_wide: _Optional[float] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Argsort(_message.Message):
    __slots__ = ("src_desc", "src", "dst_desc", "dst", "indices_desc", "indices", "order")
    SRC_DESC_FIELD_NUMBER: _ClassVar[int]
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DESC_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    src_desc: _tensor_pb2.TensorDescriptor
    src: int
    dst_desc: _tensor_pb2.TensorDescriptor
    dst: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    order: ArgsortOrder
    def __init__(self, src_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., src: _Optional[int] = ..., dst_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dst: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., order: _Optional[_Union[ArgsortOrder, str]] = ...) -> None: ...

class ArgsortBackward(_message.Message):
    __slots__ = ("diff_desc", "diff", "indices_desc", "indices", "grad_desc", "grad")
    DIFF_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    diff_desc: _tensor_pb2.TensorDescriptor
    diff: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    grad_desc: _tensor_pb2.TensorDescriptor
    grad: int
    def __init__(self, diff_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad: _Optional[int] = ...) -> None: ...

class TopK(_message.Message):
    __slots__ = ("k", "data_desc", "data", "values_desc", "values", "indices_desc", "indices", "mode")
    K_FIELD_NUMBER: _ClassVar[int]
    DATA_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUES_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    k: int
    data_desc: _tensor_pb2.TensorDescriptor
    data: int
    values_desc: _tensor_pb2.TensorDescriptor
    values: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    mode: TopKMode
    def __init__(self, k: _Optional[int] = ..., data_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data: _Optional[int] = ..., values_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., values: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., mode: _Optional[_Union[TopKMode, str]] = ...) -> None: ...
