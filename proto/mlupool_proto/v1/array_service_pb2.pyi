from mlupool_proto.v1 import array_pb2 as _array_pb2
from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ArithmeticRequest(_message.Message):
    __slots__ = ("x", "y", "mode")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    y: _tensor_pb2.Tensor
    mode: _array_pb2.Operation
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[_Union[_array_pb2.Operation, str]] = ...) -> None: ...

class ArithmeticResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CompareRequest(_message.Message):
    __slots__ = ("x", "y", "mode")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    y: _tensor_pb2.Tensor
    mode: _array_pb2.Comparison
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[_Union[_array_pb2.Comparison, str]] = ...) -> None: ...

class CompareResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class WhereRequest(_message.Message):
    __slots__ = ("condition", "x", "y")
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    condition: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    y: _tensor_pb2.Tensor
    def __init__(self, condition: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class WhereResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CastRequest(_message.Message):
    __slots__ = ("x", "result_dtype", "strict")
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DTYPE_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    result_dtype: _enums_pb2.DataType
    strict: bool
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., result_dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., strict: _Optional[bool] = ...) -> None: ...

class CastResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ReduceRequest(_message.Message):
    __slots__ = ("x", "mode", "axes", "keepdims")
    X_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    KEEPDIMS_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    mode: _array_pb2.Reduction
    axes: _containers.RepeatedScalarFieldContainer[int]
    keepdims: bool
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[_Union[_array_pb2.Reduction, str]] = ..., axes: _Optional[_Iterable[int]] = ..., keepdims: _Optional[bool] = ...) -> None: ...

class ReduceResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ArgsortRequest(_message.Message):
    __slots__ = ("x", "axis")
    X_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    axis: int
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ...) -> None: ...

class ArgsortResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SliceRequest(_message.Message):
    __slots__ = ("x", "key")
    X_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    key: str
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., key: _Optional[str] = ...) -> None: ...

class SliceResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndexRequest(_message.Message):
    __slots__ = ("x", "indices", "key")
    X_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    indices: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    key: str
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., key: _Optional[str] = ...) -> None: ...

class IndexResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ConcatRequest(_message.Message):
    __slots__ = ("arrays", "axis")
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    arrays: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axis: int
    def __init__(self, arrays: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axis: _Optional[int] = ...) -> None: ...

class ConcatResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class StackRequest(_message.Message):
    __slots__ = ("arrays", "axis")
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    arrays: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    axis: int
    def __init__(self, arrays: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., axis: _Optional[int] = ...) -> None: ...

class StackResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MaskRequest(_message.Message):
    __slots__ = ("x", "mask")
    X_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MaskResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ArgwhereRequest(_message.Message):
    __slots__ = ("mask", "x", "axis")
    MASK_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    mask: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    axis: int
    def __init__(self, mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axis: _Optional[int] = ...) -> None: ...

class ArgwhereResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ReshapeRequest(_message.Message):
    __slots__ = ("x", "shape")
    X_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...

class ReshapeResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TransposeRequest(_message.Message):
    __slots__ = ("x", "axes")
    X_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class TransposeResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FullRequest(_message.Message):
    __slots__ = ("value", "shape")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    value: _tensor_pb2.Tensor
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...

class FullResponse(_message.Message):
    __slots__ = ("status", "reason", "result")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    result: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., result: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...
