from mlupool_proto.v1 import megdnn_pb2 as _megdnn_pb2
from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PowCRequest(_message.Message):
    __slots__ = ("src", "exp")
    SRC_FIELD_NUMBER: _ClassVar[int]
    EXP_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    exp: float
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., exp: _Optional[float] = ...) -> None: ...

class PowCResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class AddUpdateRequest(_message.Message):
    __slots__ = ("dst", "delta", "alpha", "alpha_wide", "beta", "beta_wide", "bias", "bias_wide", "vendor")
    DST_FIELD_NUMBER: _ClassVar[int]
    DELTA_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    ALPHA_WIDE_FIELD_NUMBER: _ClassVar[int]
    BETA_FIELD_NUMBER: _ClassVar[int]
    BETA_WIDE_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    BIAS_WIDE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    dst: _tensor_pb2.Tensor
    delta: _tensor_pb2.Tensor
    alpha: float
    alpha_wide: float
    beta: float
    beta_wide: float
    bias: float
    bias_wide: float
    vendor: bool
    def __init__(self, dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., delta: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., alpha: _Optional[float] = ..., alpha_wide: _Optional[float] = ..., beta: _Optional[float] = ..., beta_wide: _Optional[float] = ..., bias: _Optional[float] = ..., bias_wide: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class AddUpdateResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CorrelationRequest(_message.Message):
    __slots__ = ("data1", "data2", "format", "kernel_size", "max_displacement", "stride1", "stride2", "pad_size", "is_multiply")
    DATA1_FIELD_NUMBER: _ClassVar[int]
    DATA2_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    STRIDE1_FIELD_NUMBER: _ClassVar[int]
    STRIDE2_FIELD_NUMBER: _ClassVar[int]
    PAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    IS_MULTIPLY_FIELD_NUMBER: _ClassVar[int]
    data1: _tensor_pb2.Tensor
    data2: _tensor_pb2.Tensor
    format: _megdnn_pb2.CorrelationFormat
    kernel_size: int
    max_displacement: int
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    def __init__(self, data1: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., format: _Optional[_Union[_megdnn_pb2.CorrelationFormat, str]] = ..., kernel_size: _Optional[int] = ..., max_displacement: _Optional[int] = ..., stride1: _Optional[int] = ..., stride2: _Optional[int] = ..., pad_size: _Optional[int] = ..., is_multiply: _Optional[bool] = ...) -> None: ...

class CorrelationResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CorrelationBackwardData1Request(_message.Message):
    __slots__ = ("diff", "data1", "data2", "format", "kernel_size", "max_displacement", "stride1", "stride2", "pad_size", "is_multiply", "vendor")
    DIFF_FIELD_NUMBER: _ClassVar[int]
    DATA1_FIELD_NUMBER: _ClassVar[int]
    DATA2_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    STRIDE1_FIELD_NUMBER: _ClassVar[int]
    STRIDE2_FIELD_NUMBER: _ClassVar[int]
    PAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    IS_MULTIPLY_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    diff: _tensor_pb2.Tensor
    data1: _tensor_pb2.Tensor
    data2: _tensor_pb2.Tensor
    format: _megdnn_pb2.CorrelationFormat
    kernel_size: int
    max_displacement: int
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    vendor: bool
    def __init__(self, diff: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data1: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., format: _Optional[_Union[_megdnn_pb2.CorrelationFormat, str]] = ..., kernel_size: _Optional[int] = ..., max_displacement: _Optional[int] = ..., stride1: _Optional[int] = ..., stride2: _Optional[int] = ..., pad_size: _Optional[int] = ..., is_multiply: _Optional[bool] = ..., vendor: _Optional[bool] = ...) -> None: ...

class CorrelationBackwardData1Response(_message.Message):
    __slots__ = ("status", "reason", "grad1")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD1_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad1: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad1: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CorrelationBackwardData2Request(_message.Message):
    __slots__ = ("diff", "data1", "data2", "format", "kernel_size", "max_displacement", "stride1", "stride2", "pad_size", "is_multiply", "vendor")
    DIFF_FIELD_NUMBER: _ClassVar[int]
    DATA1_FIELD_NUMBER: _ClassVar[int]
    DATA2_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_DISPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    STRIDE1_FIELD_NUMBER: _ClassVar[int]
    STRIDE2_FIELD_NUMBER: _ClassVar[int]
    PAD_SIZE_FIELD_NUMBER: _ClassVar[int]
    IS_MULTIPLY_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    diff: _tensor_pb2.Tensor
    data1: _tensor_pb2.Tensor
    data2: _tensor_pb2.Tensor
    format: _megdnn_pb2.CorrelationFormat
    kernel_size: int
    max_displacement: int
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    vendor: bool
    def __init__(self, diff: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data1: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., format: _Optional[_Union[_megdnn_pb2.CorrelationFormat, str]] = ..., kernel_size: _Optional[int] = ..., max_displacement: _Optional[int] = ..., stride1: _Optional[int] = ..., stride2: _Optional[int] = ..., pad_size: _Optional[int] = ..., is_multiply: _Optional[bool] = ..., vendor: _Optional[bool] = ...) -> None: ...

class CorrelationBackwardData2Response(_message.Message):
    __slots__ = ("status", "reason", "grad2")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD2_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad2: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ElemwiseRequest(_message.Message):
    __slots__ = ("src", "mode", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    mode: _megdnn_pb2.ElemwiseMode
    vendor: bool
    def __init__(self, src: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., mode: _Optional[_Union[_megdnn_pb2.ElemwiseMode, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ElemwiseResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FillRequest(_message.Message):
    __slots__ = ("value", "value_wide", "shape", "dst_dtype", "vendor")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    VALUE_WIDE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    DST_DTYPE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    value: float
    value_wide: float
    shape: _containers.RepeatedScalarFieldContainer[int]
    dst_dtype: _enums_pb2.DataType
    vendor: bool
    def __init__(self, value: _Optional[float] = ..., value_wide: _Optional[float] = ..., shape: _Optional[_Iterable[int]] = ..., dst_dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class FillResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EyeRequest(_message.Message):
    __slots__ = ("k", "dtype", "shape")
    K_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    k: int
    dtype: _megdnn_pb2.DTypeEnum
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, k: _Optional[int] = ..., dtype: _Optional[_Union[_megdnn_pb2.DTypeEnum, str]] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...

class EyeResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class LinspaceRequest(_message.Message):
    __slots__ = ("start", "stop", "endpoint", "num", "dst_dtype")
    START_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    ENDPOINT_FIELD_NUMBER: _ClassVar[int]
    NUM_FIELD_NUMBER: _ClassVar[int]
    DST_DTYPE_FIELD_NUMBER: _ClassVar[int]
    start: float
    stop: float
    endpoint: bool
    num: int
    dst_dtype: _enums_pb2.DataType
    def __init__(self, start: _Optional[float] = ..., stop: _Optional[float] = ..., endpoint: _Optional[bool] = ..., num: _Optional[int] = ..., dst_dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ...) -> None: ...

class LinspaceResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TypeCvtRequest(_message.Message):
    __slots__ = ("src", "dst_dtype", "src_scale", "src_zero_point", "dst_scale", "dst_zero_point", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
    DST_DTYPE_FIELD_NUMBER: _ClassVar[int]
    SRC_SCALE_FIELD_NUMBER: _ClassVar[int]
    SRC_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DST_SCALE_FIELD_NUMBER: _ClassVar[int]
    DST_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    dst_dtype: _enums_pb2.DataType
    src_scale: float
    src_zero_point: int
    dst_scale: float
    dst_zero_point: int
    vendor: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., dst_dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., src_scale: _Optional[float] = ..., src_zero_point: _Optional[int] = ..., dst_scale: _Optional[float] = ..., dst_zero_point: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class TypeCvtResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingOneHotRequest(_message.Message):
    __slots__ = ("src", "index", "axis")
    SRC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    index: _tensor_pb2.Tensor
    axis: int
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., index: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ...) -> None: ...

class IndexingOneHotResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingSetOneHotRequest(_message.Message):
    __slots__ = ("data", "index", "sub", "axis")
    DATA_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SUB_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    index: _tensor_pb2.Tensor
    sub: _tensor_pb2.Tensor
    axis: int
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., index: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sub: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ...) -> None: ...

class IndexingSetOneHotResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingRemapRequest(_message.Message):
    __slots__ = ("src", "map", "is_non_overlapping")
    SRC_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    IS_NON_OVERLAPPING_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    map: _tensor_pb2.Tensor
    is_non_overlapping: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., map: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., is_non_overlapping: _Optional[bool] = ...) -> None: ...

class IndexingRemapResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingRemapBackwardRequest(_message.Message):
    __slots__ = ("diff", "map", "is_non_overlapping", "grad_shape")
    DIFF_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    IS_NON_OVERLAPPING_FIELD_NUMBER: _ClassVar[int]
    GRAD_SHAPE_FIELD_NUMBER: _ClassVar[int]
    diff: _tensor_pb2.Tensor
    map: _tensor_pb2.Tensor
    is_non_overlapping: bool
    grad_shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, diff: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., map: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., is_non_overlapping: _Optional[bool] = ..., grad_shape: _Optional[_Iterable[int]] = ...) -> None: ...

class IndexingRemapBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingMultiAxisVecRequest(_message.Message):
    __slots__ = ("src", "index", "axes")
    SRC_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    index: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., index: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IndexingMultiAxisVecResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingSetMultiAxisVecRequest(_message.Message):
    __slots__ = ("data", "value", "index", "axes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    value: _tensor_pb2.Tensor
    index: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., index: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IndexingSetMultiAxisVecResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexingIncrMultiAxisVecRequest(_message.Message):
    __slots__ = ("data", "value", "index", "axes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    value: _tensor_pb2.Tensor
    index: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., index: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IndexingIncrMultiAxisVecResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MeshIndexingRequest(_message.Message):
    __slots__ = ("src", "desc", "axes")
    SRC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., desc: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class MeshIndexingResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetMeshIndexingRequest(_message.Message):
    __slots__ = ("data", "value", "desc", "axes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    value: _tensor_pb2.Tensor
    desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., desc: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class SetMeshIndexingResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IncrMeshIndexingRequest(_message.Message):
    __slots__ = ("data", "value", "desc", "axes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    value: _tensor_pb2.Tensor
    desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., desc: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class IncrMeshIndexingResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BatchedMeshIndexingRequest(_message.Message):
    __slots__ = ("src", "desc", "axes")
    SRC_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., desc: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class BatchedMeshIndexingResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BatchedSetMeshIndexingRequest(_message.Message):
    __slots__ = ("data", "value", "desc", "axes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    value: _tensor_pb2.Tensor
    desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., desc: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class BatchedSetMeshIndexingResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BatchedIncrMeshIndexingRequest(_message.Message):
    __slots__ = ("data", "value", "desc", "axes")
    DATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    DESC_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    value: _tensor_pb2.Tensor
    desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., desc: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class BatchedIncrMeshIndexingResponse(_message.Message):
    __slots__ = ("status", "reason", "updated")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    UPDATED_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    updated: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., updated: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RelayoutFormatRequest(_message.Message):
    __slots__ = ("src", "mode", "oc", "group", "src_scale", "src_zero_point", "dst_scale", "dst_dtype", "dst_zero_point", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    OC_FIELD_NUMBER: _ClassVar[int]
    GROUP_FIELD_NUMBER: _ClassVar[int]
    SRC_SCALE_FIELD_NUMBER: _ClassVar[int]
    SRC_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DST_SCALE_FIELD_NUMBER: _ClassVar[int]
    DST_DTYPE_FIELD_NUMBER: _ClassVar[int]
    DST_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    mode: _megdnn_pb2.RelayoutFormatMode
    oc: int
    group: int
    src_scale: float
    src_zero_point: int
    dst_scale: float
    dst_dtype: _enums_pb2.DataType
    dst_zero_point: int
    vendor: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[_Union[_megdnn_pb2.RelayoutFormatMode, str]] = ..., oc: _Optional[int] = ..., group: _Optional[int] = ..., src_scale: _Optional[float] = ..., src_zero_point: _Optional[int] = ..., dst_scale: _Optional[float] = ..., dst_dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., dst_zero_point: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class RelayoutFormatResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TransposeRequest(_message.Message):
    __slots__ = ("src",)
    SRC_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TransposeResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RelayoutRequest(_message.Message):
    __slots__ = ("src", "shape")
    SRC_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...

class RelayoutResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ParamPackConcatRequest(_message.Message):
    __slots__ = ("srcs", "offsets", "length")
    SRCS_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    srcs: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    offsets: _tensor_pb2.Tensor
    length: int
    def __init__(self, srcs: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., offsets: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., length: _Optional[int] = ...) -> None: ...

class ParamPackConcatResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PaddingRequest(_message.Message):
    __slots__ = ("src", "front_offset_dim0", "front_offset_dim1", "front_offset_dim2", "front_offset_dim3", "front_offset_dim4", "front_offset_dim5", "front_offset_dim6", "back_offset_dim0", "back_offset_dim1", "back_offset_dim2", "back_offset_dim3", "back_offset_dim4", "back_offset_dim5", "back_offset_dim6", "padding_val", "padding_val_wide", "padding_mode", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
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
    PADDING_VAL_WIDE_FIELD_NUMBER: _ClassVar[int]
    PADDING_MODE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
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
    padding_val_wide: float
    padding_mode: _megdnn_pb2.PaddingMode
    vendor: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., front_offset_dim0: _Optional[int] = ..., front_offset_dim1: _Optional[int] = ..., front_offset_dim2: _Optional[int] = ..., front_offset_dim3: _Optional[int] = ..., front_offset_dim4: _Optional[int] = ..., front_offset_dim5: _Optional[int] = ..., front_offset_dim6: _Optional[int] = ..., back_offset_dim0: _Optional[int] = ..., back_offset_dim1: _Optional[int] = ..., back_offset_dim2: _Optional[int] = ..., back_offset_dim3: _Optional[int] = ..., back_offset_dim4: _Optional[int] = ..., back_offset_dim5: _Optional[int] = ..., back_offset_dim6: _Optional[int] = ..., padding_val: _Optional[float] = ..., padding_val_wide: _Optional[float] = ..., padding_mode: _Optional[_Union[_megdnn_pb2.PaddingMode, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class PaddingResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PaddingBackwardRequest(_message.Message):
    __slots__ = ("src", "front_offset_dim0", "front_offset_dim1", "front_offset_dim2", "front_offset_dim3", "front_offset_dim4", "front_offset_dim5", "front_offset_dim6", "back_offset_dim0", "back_offset_dim1", "back_offset_dim2", "back_offset_dim3", "back_offset_dim4", "back_offset_dim5", "back_offset_dim6", "padding_val", "padding_val_wide", "padding_mode")
    SRC_FIELD_NUMBER: _ClassVar[int]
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
    PADDING_VAL_WIDE_FIELD_NUMBER: _ClassVar[int]
    PADDING_MODE_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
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
    padding_val_wide: float
    padding_mode: _megdnn_pb2.PaddingMode
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., front_offset_dim0: _Optional[int] = ..., front_offset_dim1: _Optional[int] = ..., front_offset_dim2: _Optional[int] = ..., front_offset_dim3: _Optional[int] = ..., front_offset_dim4: _Optional[int] = ..., front_offset_dim5: _Optional[int] = ..., front_offset_dim6: _Optional[int] = ..., back_offset_dim0: _Optional[int] = ..., back_offset_dim1: _Optional[int] = ..., back_offset_dim2: _Optional[int] = ..., back_offset_dim3: _Optional[int] = ..., back_offset_dim4: _Optional[int] = ..., back_offset_dim5: _Optional[int] = ..., back_offset_dim6: _Optional[int] = ..., padding_val: _Optional[float] = ..., padding_val_wide: _Optional[float] = ..., padding_mode: _Optional[_Union[_megdnn_pb2.PaddingMode, str]] = ...) -> None: ...

class PaddingBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ConcatRequest(_message.Message):
    __slots__ = ("srcs", "axis")
    SRCS_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    srcs: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axis: int
    def __init__(self, srcs: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axis: _Optional[int] = ...) -> None: ...

class ConcatResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SplitRequest(_message.Message):
    __slots__ = ("src", "axis", "sizes")
    SRC_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    axis: int
    sizes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ..., sizes: _Optional[_Iterable[int]] = ...) -> None: ...

class SplitResponse(_message.Message):
    __slots__ = ("status", "reason", "dsts")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DSTS_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dsts: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dsts: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ...) -> None: ...

class TileRequest(_message.Message):
    __slots__ = ("src", "times")
    SRC_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class TileResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RepeatRequest(_message.Message):
    __slots__ = ("src", "times")
    SRC_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class RepeatResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TileBackwardRequest(_message.Message):
    __slots__ = ("diff", "times")
    DIFF_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    diff: _tensor_pb2.Tensor
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, diff: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class TileBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RepeatBackwardRequest(_message.Message):
    __slots__ = ("diff", "times")
    DIFF_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    diff: _tensor_pb2.Tensor
    times: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, diff: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., times: _Optional[_Iterable[int]] = ...) -> None: ...

class RepeatBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ArgmaxRequest(_message.Message):
    __slots__ = ("src", "axis", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    axis: int
    vendor: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ArgmaxResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ArgminRequest(_message.Message):
    __slots__ = ("src", "axis", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    axis: int
    vendor: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ArgminResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CheckNonFiniteRequest(_message.Message):
    __slots__ = ("src",)
    SRC_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CheckNonFiniteResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CumsumRequest(_message.Message):
    __slots__ = ("src", "axis", "exclusive", "reverse")
    SRC_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    REVERSE_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    axis: int
    exclusive: bool
    reverse: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ..., exclusive: _Optional[bool] = ..., reverse: _Optional[bool] = ...) -> None: ...

class CumsumResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ReduceRequest(_message.Message):
    __slots__ = ("src", "mode", "axis", "data_type", "src_scale", "src_zero_point", "dst_scale", "dst_zero_point", "vendor")
    SRC_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    SRC_SCALE_FIELD_NUMBER: _ClassVar[int]
    SRC_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    DST_SCALE_FIELD_NUMBER: _ClassVar[int]
    DST_ZERO_POINT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    mode: _megdnn_pb2.ReduceMode
    axis: int
    data_type: _megdnn_pb2.ReduceDataType
    src_scale: float
    src_zero_point: int
    dst_scale: float
    dst_zero_point: int
    vendor: bool
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[_Union[_megdnn_pb2.ReduceMode, str]] = ..., axis: _Optional[int] = ..., data_type: _Optional[_Union[_megdnn_pb2.ReduceDataType, str]] = ..., src_scale: _Optional[float] = ..., src_zero_point: _Optional[int] = ..., dst_scale: _Optional[float] = ..., dst_zero_point: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ReduceResponse(_message.Message):
    __slots__ = ("status", "reason", "dst")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CondTakeRequest(_message.Message):
    __slots__ = ("data", "mask", "mode", "val", "val_wide", "eps", "vendor")
    DATA_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    VAL_FIELD_NUMBER: _ClassVar[int]
    VAL_WIDE_FIELD_NUMBER: _ClassVar[int]
    EPS_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    mode: _megdnn_pb2.CondTakeMode
    val: float
    val_wide: float
    eps: float
    vendor: bool
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[_Union[_megdnn_pb2.CondTakeMode, str]] = ..., val: _Optional[float] = ..., val_wide: _Optional[float] = ..., eps: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class CondTakeResponse(_message.Message):
    __slots__ = ("status", "reason", "values", "indices")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    values: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., values: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ArgsortRequest(_message.Message):
    __slots__ = ("src", "order")
    SRC_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    src: _tensor_pb2.Tensor
    order: _megdnn_pb2.ArgsortOrder
    def __init__(self, src: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., order: _Optional[_Union[_megdnn_pb2.ArgsortOrder, str]] = ...) -> None: ...

class ArgsortResponse(_message.Message):
    __slots__ = ("status", "reason", "dst", "indices")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DST_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dst: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dst: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ArgsortBackwardRequest(_message.Message):
    __slots__ = ("diff", "indices", "length")
    DIFF_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    diff: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    length: int
    def __init__(self, diff: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., length: _Optional[int] = ...) -> None: ...

class ArgsortBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TopKRequest(_message.Message):
    __slots__ = ("data", "k", "mode")
    DATA_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    data: _tensor_pb2.Tensor
    k: int
    mode: _megdnn_pb2.TopKMode
    def __init__(self, data: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., k: _Optional[int] = ..., mode: _Optional[_Union[_megdnn_pb2.TopKMode, str]] = ...) -> None: ...

class TopKResponse(_message.Message):
    __slots__ = ("status", "reason", "values", "indices")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    values: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., values: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...
