from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TensorDescriptor(_message.Message):
    __slots__ = ("layout", "dtype", "dims", "strides", "onchip_dtype")
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    DIMS_FIELD_NUMBER: _ClassVar[int]
    STRIDES_FIELD_NUMBER: _ClassVar[int]
    ONCHIP_DTYPE_FIELD_NUMBER: _ClassVar[int]
    layout: _enums_pb2.TensorLayout
    dtype: _enums_pb2.DataType
    dims: _containers.RepeatedScalarFieldContainer[int]
    strides: _containers.RepeatedScalarFieldContainer[int]
    onchip_dtype: _enums_pb2.DataType
    def __init__(self, layout: _Optional[_Union[_enums_pb2.TensorLayout, str]] = ..., dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., dims: _Optional[_Iterable[int]] = ..., strides: _Optional[_Iterable[int]] = ..., onchip_dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ...) -> None: ...

class Tensor(_message.Message):
    __slots__ = ("dtype", "dims", "values", "data", "result_of", "stored")
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    DIMS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    RESULT_OF_FIELD_NUMBER: _ClassVar[int]
    STORED_FIELD_NUMBER: _ClassVar[int]
    dtype: _enums_pb2.DataType
    dims: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedScalarFieldContainer[float]
    data: bytes
    result_of: str
    stored: str
    def __init__(self, dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., dims: _Optional[_Iterable[int]] = ..., values: _Optional[_Iterable[float]] = ..., data: _Optional[bytes] = ..., result_of: _Optional[str] = ..., stored: _Optional[str] = ...) -> None: ...
