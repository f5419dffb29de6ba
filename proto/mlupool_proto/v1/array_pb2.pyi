from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Operation(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OPERATION_ADD: _ClassVar[Operation]
    OPERATION_SUBTRACT: _ClassVar[Operation]
    OPERATION_MULTIPLY: _ClassVar[Operation]
    OPERATION_DIVIDE: _ClassVar[Operation]
    OPERATION_FLOOR_DIVIDE: _ClassVar[Operation]
    OPERATION_REMAINDER: _ClassVar[Operation]
    OPERATION_POWER: _ClassVar[Operation]
    OPERATION_BITWISE_AND: _ClassVar[Operation]
    OPERATION_BITWISE_OR: _ClassVar[Operation]
    OPERATION_BITWISE_XOR: _ClassVar[Operation]
    OPERATION_NEGATIVE: _ClassVar[Operation]
    OPERATION_ABSOLUTE: _ClassVar[Operation]
    OPERATION_INVERT: _ClassVar[Operation]

class Comparison(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    COMPARISON_EQUAL: _ClassVar[Comparison]
    COMPARISON_NOT_EQUAL: _ClassVar[Comparison]
    COMPARISON_LESS: _ClassVar[Comparison]
    COMPARISON_LESS_EQUAL: _ClassVar[Comparison]
    COMPARISON_GREATER: _ClassVar[Comparison]
    COMPARISON_GREATER_EQUAL: _ClassVar[Comparison]

class Reduction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REDUCTION_SUM: _ClassVar[Reduction]
    REDUCTION_MEAN: _ClassVar[Reduction]
    REDUCTION_MIN: _ClassVar[Reduction]
    REDUCTION_MAX: _ClassVar[Reduction]
    REDUCTION_ARGMIN: _ClassVar[Reduction]
    REDUCTION_ARGMAX: _ClassVar[Reduction]
    REDUCTION_ANY: _ClassVar[Reduction]
    REDUCTION_ALL: _ClassVar[Reduction]
OPERATION_ADD: Operation
OPERATION_SUBTRACT: Operation
OPERATION_MULTIPLY: Operation
OPERATION_DIVIDE: Operation
OPERATION_FLOOR_DIVIDE: Operation
OPERATION_REMAINDER: Operation
OPERATION_POWER: Operation
OPERATION_BITWISE_AND: Operation
OPERATION_BITWISE_OR: Operation
OPERATION_BITWISE_XOR: Operation
OPERATION_NEGATIVE: Operation
OPERATION_ABSOLUTE: Operation
OPERATION_INVERT: Operation
COMPARISON_EQUAL: Comparison
COMPARISON_NOT_EQUAL: Comparison
COMPARISON_LESS: Comparison
COMPARISON_LESS_EQUAL: Comparison
COMPARISON_GREATER: Comparison
COMPARISON_GREATER_EQUAL: Comparison
REDUCTION_SUM: Reduction
REDUCTION_MEAN: Reduction
REDUCTION_MIN: Reduction
REDUCTION_MAX: Reduction
REDUCTION_ARGMIN: Reduction
REDUCTION_ARGMAX: Reduction
REDUCTION_ANY: Reduction
REDUCTION_ALL: Reduction

class Arithmetic(_message.Message):
    __slots__ = ("x_desc", "x", "y_desc", "y", "result_desc", "result", "mode")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    mode: Operation
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., mode: _Optional[_Union[Operation, str]] = ...) -> None: ...

class Compare(_message.Message):
    __slots__ = ("x_desc", "x", "y_desc", "y", "result_desc", "result", "mode")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    mode: Comparison
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., mode: _Optional[_Union[Comparison, str]] = ...) -> None: ...

class Where(_message.Message):
    __slots__ = ("condition_desc", "condition", "x_desc", "x", "y_desc", "y", "result_desc", "result")
    CONDITION_DESC_FIELD_NUMBER: _ClassVar[int]
    CONDITION_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    condition_desc: _tensor_pb2.TensorDescriptor
    condition: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    def __init__(self, condition_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., condition: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ...) -> None: ...

class Cast(_message.Message):
    __slots__ = ("x_desc", "x", "result_desc", "result", "strict")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    strict: bool
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., strict: _Optional[bool] = ...) -> None: ...

class Reduce(_message.Message):
    __slots__ = ("x_desc", "x", "result_desc", "result", "mode", "axes", "keepdims")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    KEEPDIMS_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    mode: Reduction
    axes: _containers.RepeatedScalarFieldContainer[int]
    keepdims: bool
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., mode: _Optional[_Union[Reduction, str]] = ..., axes: _Optional[_Iterable[int]] = ..., keepdims: _Optional[bool] = ...) -> None: ...

class Argsort(_message.Message):
    __slots__ = ("x_desc", "x", "result_desc", "result", "axis")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    axis: int
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class Slice(_message.Message):
    __slots__ = ("x_desc", "x", "result_desc", "result", "key")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    key: str
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., key: _Optional[str] = ...) -> None: ...

class Index(_message.Message):
    __slots__ = ("x_desc", "x", "indices_desc", "indices", "result_desc", "result", "key")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    indices_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    indices: _containers.RepeatedScalarFieldContainer[int]
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    key: str
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., indices_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., indices: _Optional[_Iterable[int]] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., key: _Optional[str] = ...) -> None: ...

class Concat(_message.Message):
    __slots__ = ("arrays_desc", "arrays", "result_desc", "result", "axis")
    ARRAYS_DESC_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    arrays_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    arrays: _containers.RepeatedScalarFieldContainer[int]
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    axis: int
    def __init__(self, arrays_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., arrays: _Optional[_Iterable[int]] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class Stack(_message.Message):
    __slots__ = ("arrays_desc", "arrays", "result_desc", "result", "axis")
    ARRAYS_DESC_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    arrays_desc: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.TensorDescriptor]
    arrays: _containers.RepeatedScalarFieldContainer[int]
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    axis: int
    def __init__(self, arrays_desc: _Optional[_Iterable[_Union[_tensor_pb2.TensorDescriptor, _Mapping]]] = ..., arrays: _Optional[_Iterable[int]] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class Mask(_message.Message):
    __slots__ = ("x_desc", "x", "mask_desc", "mask", "result_desc", "result")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ...) -> None: ...

class Argwhere(_message.Message):
    __slots__ = ("mask_desc", "mask", "x_desc", "x", "result_desc", "result", "axis")
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    axis: int
    def __init__(self, mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., axis: _Optional[int] = ...) -> None: ...

class Reshape(_message.Message):
    __slots__ = ("x_desc", "x", "result_desc", "result", "shape")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...

class Transpose(_message.Message):
    __slots__ = ("x_desc", "x", "result_desc", "result", "axes")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    AXES_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    axes: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., axes: _Optional[_Iterable[int]] = ...) -> None: ...

class Full(_message.Message):
    __slots__ = ("value_desc", "value", "result_desc", "result", "shape")
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    RESULT_DESC_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    result_desc: _tensor_pb2.TensorDescriptor
    result: int
    shape: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., result_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., result: _Optional[int] = ..., shape: _Optional[_Iterable[int]] = ...) -> None: ...
