from mlupool_proto.v1 import step_pb2 as _step_pb2
from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import pool_pb2 as _pool_pb2
from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunRequest(_message.Message):
    __slots__ = ("steps", "outputs", "keep", "ttl_seconds", "packed", "id", "timeout_seconds")
    STEPS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    TTL_SECONDS_FIELD_NUMBER: _ClassVar[int]
    PACKED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    steps: _containers.RepeatedCompositeFieldContainer[_step_pb2.Step]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    keep: _containers.RepeatedScalarFieldContainer[str]
    ttl_seconds: float
    packed: bool
    id: int
    timeout_seconds: float
    def __init__(self, steps: _Optional[_Iterable[_Union[_step_pb2.Step, _Mapping]]] = ..., outputs: _Optional[_Iterable[str]] = ..., keep: _Optional[_Iterable[str]] = ..., ttl_seconds: _Optional[float] = ..., packed: _Optional[bool] = ..., id: _Optional[int] = ..., timeout_seconds: _Optional[float] = ...) -> None: ...

class RunResponse(_message.Message):
    __slots__ = ("status", "reason", "failed_step", "outputs", "kept", "id", "code", "times")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FAILED_STEP_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    failed_step: str
    outputs: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    kept: _containers.RepeatedCompositeFieldContainer[_tensor_pb2.Tensor]
    id: int
    code: int
    times: _pool_pb2.Times
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., failed_step: _Optional[str] = ..., outputs: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., kept: _Optional[_Iterable[_Union[_tensor_pb2.Tensor, _Mapping]]] = ..., id: _Optional[int] = ..., code: _Optional[int] = ..., times: _Optional[_Union[_pool_pb2.Times, _Mapping]] = ...) -> None: ...

class RunStreamRequest(_message.Message):
    __slots__ = ("requests",)
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[RunRequest]
    def __init__(self, requests: _Optional[_Iterable[_Union[RunRequest, _Mapping]]] = ...) -> None: ...

class RunStreamResponse(_message.Message):
    __slots__ = ("responses",)
    RESPONSES_FIELD_NUMBER: _ClassVar[int]
    responses: _containers.RepeatedCompositeFieldContainer[RunResponse]
    def __init__(self, responses: _Optional[_Iterable[_Union[RunResponse, _Mapping]]] = ...) -> None: ...

class StoreRequest(_message.Message):
    __slots__ = ("tensor", "ttl_seconds")
    TENSOR_FIELD_NUMBER: _ClassVar[int]
    TTL_SECONDS_FIELD_NUMBER: _ClassVar[int]
    tensor: _tensor_pb2.Tensor
    ttl_seconds: float
    def __init__(self, tensor: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., ttl_seconds: _Optional[float] = ...) -> None: ...

class StoreResponse(_message.Message):
    __slots__ = ("tensor",)
    TENSOR_FIELD_NUMBER: _ClassVar[int]
    tensor: _tensor_pb2.Tensor
    def __init__(self, tensor: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class StoreInPiecesRequest(_message.Message):
    __slots__ = ("tensor", "ttl_seconds")
    TENSOR_FIELD_NUMBER: _ClassVar[int]
    TTL_SECONDS_FIELD_NUMBER: _ClassVar[int]
    tensor: _tensor_pb2.Tensor
    ttl_seconds: float
    def __init__(self, tensor: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., ttl_seconds: _Optional[float] = ...) -> None: ...

class StoreInPiecesResponse(_message.Message):
    __slots__ = ("tensor",)
    TENSOR_FIELD_NUMBER: _ClassVar[int]
    tensor: _tensor_pb2.Tensor
    def __init__(self, tensor: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ReleaseRequest(_message.Message):
    __slots__ = ("stored",)
    STORED_FIELD_NUMBER: _ClassVar[int]
    stored: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, stored: _Optional[_Iterable[str]] = ...) -> None: ...

class ReleaseResponse(_message.Message):
    __slots__ = ("released",)
    RELEASED_FIELD_NUMBER: _ClassVar[int]
    released: int
    def __init__(self, released: _Optional[int] = ...) -> None: ...
