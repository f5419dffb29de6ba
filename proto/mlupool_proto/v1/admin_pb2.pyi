from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetStatusResponse(_message.Message):
    __slots__ = ("caller", "sees_all", "ready", "draining", "devices", "tenants", "contexts", "line")
    CALLER_FIELD_NUMBER: _ClassVar[int]
    SEES_ALL_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    DRAINING_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    TENANTS_FIELD_NUMBER: _ClassVar[int]
    CONTEXTS_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    caller: str
    sees_all: bool
    ready: bool
    draining: bool
    devices: _containers.RepeatedCompositeFieldContainer[DeviceStatus]
    tenants: _containers.RepeatedCompositeFieldContainer[TenantStatus]
    contexts: _containers.RepeatedCompositeFieldContainer[ContextStatus]
    line: _containers.RepeatedCompositeFieldContainer[WaitingContext]
    def __init__(self, caller: _Optional[str] = ..., sees_all: _Optional[bool] = ..., ready: _Optional[bool] = ..., draining: _Optional[bool] = ..., devices: _Optional[_Iterable[_Union[DeviceStatus, _Mapping]]] = ..., tenants: _Optional[_Iterable[_Union[TenantStatus, _Mapping]]] = ..., contexts: _Optional[_Iterable[_Union[ContextStatus, _Mapping]]] = ..., line: _Optional[_Iterable[_Union[WaitingContext, _Mapping]]] = ...) -> None: ...

class DeviceStatus(_message.Message):
    __slots__ = ("ordinal", "model", "up", "draining", "exclusive", "restarts", "utilization", "busy_seconds", "memory", "contexts", "launches", "one_shots")
    ORDINAL_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    UP_FIELD_NUMBER: _ClassVar[int]
    DRAINING_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    BUSY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    CONTEXTS_FIELD_NUMBER: _ClassVar[int]
    LAUNCHES_FIELD_NUMBER: _ClassVar[int]
    ONE_SHOTS_FIELD_NUMBER: _ClassVar[int]
    ordinal: int
    model: str
    up: bool
    draining: bool
    exclusive: bool
    restarts: int
    utilization: float
    busy_seconds: float
    memory: Allowance
    contexts: int
    launches: int
    one_shots: int
    def __init__(self, ordinal: _Optional[int] = ..., model: _Optional[str] = ..., up: _Optional[bool] = ..., draining: _Optional[bool] = ..., exclusive: _Optional[bool] = ..., restarts: _Optional[int] = ..., utilization: _Optional[float] = ..., busy_seconds: _Optional[float] = ..., memory: _Optional[_Union[Allowance, _Mapping]] = ..., contexts: _Optional[int] = ..., launches: _Optional[int] = ..., one_shots: _Optional[int] = ...) -> None: ...

class TenantStatus(_message.Message):
    __slots__ = ("name", "weight", "memory", "contexts", "queues", "handles", "queued_work", "exclusive_devices", "busy_seconds", "launches", "faults", "stored_tensors")
    NAME_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    CONTEXTS_FIELD_NUMBER: _ClassVar[int]
    QUEUES_FIELD_NUMBER: _ClassVar[int]
    HANDLES_FIELD_NUMBER: _ClassVar[int]
    QUEUED_WORK_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_DEVICES_FIELD_NUMBER: _ClassVar[int]
    BUSY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LAUNCHES_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    STORED_TENSORS_FIELD_NUMBER: _ClassVar[int]
    name: str
    weight: float
    memory: Allowance
    contexts: Allowance
    queues: Allowance
    handles: Allowance
    queued_work: Allowance
    exclusive_devices: Allowance
    busy_seconds: float
    launches: int
    faults: int
    stored_tensors: Allowance
    def __init__(self, name: _Optional[str] = ..., weight: _Optional[float] = ..., memory: _Optional[_Union[Allowance, _Mapping]] = ..., contexts: _Optional[_Union[Allowance, _Mapping]] = ..., queues: _Optional[_Union[Allowance, _Mapping]] = ..., handles: _Optional[_Union[Allowance, _Mapping]] = ..., queued_work: _Optional[_Union[Allowance, _Mapping]] = ..., exclusive_devices: _Optional[_Union[Allowance, _Mapping]] = ..., busy_seconds: _Optional[float] = ..., launches: _Optional[int] = ..., faults: _Optional[int] = ..., stored_tensors: _Optional[_Union[Allowance, _Mapping]] = ...) -> None: ...

class Allowance(_message.Message):
    __slots__ = ("used", "limit")
    USED_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    used: int
    limit: int
    def __init__(self, used: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class ContextStatus(_message.Message):
    __slots__ = ("id", "tenant", "peer", "devices", "exclusive", "connected", "age_seconds", "idle_seconds", "memory", "busy_seconds", "launches", "token", "subject", "carrier", "local")
    ID_FIELD_NUMBER: _ClassVar[int]
    TENANT_FIELD_NUMBER: _ClassVar[int]
    PEER_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    CONNECTED_FIELD_NUMBER: _ClassVar[int]
    AGE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    IDLE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    BUSY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LAUNCHES_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    CARRIER_FIELD_NUMBER: _ClassVar[int]
    LOCAL_FIELD_NUMBER: _ClassVar[int]
    id: str
    tenant: str
    peer: str
    devices: _containers.RepeatedScalarFieldContainer[int]
    exclusive: bool
    connected: bool
    age_seconds: float
    idle_seconds: float
    memory: int
    busy_seconds: float
    launches: int
    token: str
    subject: str
    carrier: str
    local: bool
    def __init__(self, id: _Optional[str] = ..., tenant: _Optional[str] = ..., peer: _Optional[str] = ..., devices: _Optional[_Iterable[int]] = ..., exclusive: _Optional[bool] = ..., connected: _Optional[bool] = ..., age_seconds: _Optional[float] = ..., idle_seconds: _Optional[float] = ..., memory: _Optional[int] = ..., busy_seconds: _Optional[float] = ..., launches: _Optional[int] = ..., token: _Optional[str] = ..., subject: _Optional[str] = ..., carrier: _Optional[str] = ..., local: _Optional[bool] = ...) -> None: ...

class WaitingContext(_message.Message):
    __slots__ = ("tenant", "devices", "model", "exclusive", "waited_seconds", "token", "subject")
    TENANT_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    WAITED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    tenant: str
    devices: int
    model: str
    exclusive: bool
    waited_seconds: float
    token: str
    subject: str
    def __init__(self, tenant: _Optional[str] = ..., devices: _Optional[int] = ..., model: _Optional[str] = ..., exclusive: _Optional[bool] = ..., waited_seconds: _Optional[float] = ..., token: _Optional[str] = ..., subject: _Optional[str] = ...) -> None: ...

class EvictContextRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class EvictContextResponse(_message.Message):
    __slots__ = ("tenant",)
    TENANT_FIELD_NUMBER: _ClassVar[int]
    tenant: str
    def __init__(self, tenant: _Optional[str] = ...) -> None: ...

class DrainDeviceRequest(_message.Message):
    __slots__ = ("device", "undo")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    device: int
    undo: bool
    def __init__(self, device: _Optional[int] = ..., undo: _Optional[bool] = ...) -> None: ...

class DrainDeviceResponse(_message.Message):
    __slots__ = ("contexts",)
    CONTEXTS_FIELD_NUMBER: _ClassVar[int]
    contexts: int
    def __init__(self, contexts: _Optional[int] = ...) -> None: ...
