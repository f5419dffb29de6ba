from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import launch_pb2 as _launch_pb2
from mlupool_proto.v1 import model_pb2 as _model_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Cause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CAUSE_UNSPECIFIED: _ClassVar[Cause]
    CAUSE_REFUSED: _ClassVar[Cause]
    CAUSE_FAULT: _ClassVar[Cause]
    CAUSE_OUT_OF_MEMORY: _ClassVar[Cause]
    CAUSE_MALFORMED: _ClassVar[Cause]
    CAUSE_UNAVAILABLE: _ClassVar[Cause]
    CAUSE_CANCELLED: _ClassVar[Cause]
CAUSE_UNSPECIFIED: Cause
CAUSE_REFUSED: Cause
CAUSE_FAULT: Cause
CAUSE_OUT_OF_MEMORY: Cause
CAUSE_MALFORMED: Cause
CAUSE_UNAVAILABLE: Cause
CAUSE_CANCELLED: Cause

class AttachRequest(_message.Message):
    __slots__ = ("open", "device", "reset", "commands", "received", "close")
    OPEN_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    open: Open
    device: int
    reset: bool
    commands: _containers.RepeatedCompositeFieldContainer[Command]
    received: int
    close: bool
    def __init__(self, open: _Optional[_Union[Open, _Mapping]] = ..., device: _Optional[int] = ..., reset: _Optional[bool] = ..., commands: _Optional[_Iterable[_Union[Command, _Mapping]]] = ..., received: _Optional[int] = ..., close: _Optional[bool] = ...) -> None: ...

class Envelope(_message.Message):
    __slots__ = ("device", "reset", "received", "close")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    device: int
    reset: bool
    received: int
    close: bool
    def __init__(self, device: _Optional[int] = ..., reset: _Optional[bool] = ..., received: _Optional[int] = ..., close: _Optional[bool] = ...) -> None: ...

class EncodedBatch(_message.Message):
    __slots__ = ("commands",)
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, commands: _Optional[_Iterable[bytes]] = ...) -> None: ...

class AttachResponse(_message.Message):
    __slots__ = ("welcome", "device", "results", "notice", "lost", "reset", "received", "refusal")
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    RESET_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    welcome: Welcome
    device: int
    results: _containers.RepeatedCompositeFieldContainer[Result]
    notice: str
    lost: Error
    reset: bool
    received: int
    refusal: Refusal
    def __init__(self, welcome: _Optional[_Union[Welcome, _Mapping]] = ..., device: _Optional[int] = ..., results: _Optional[_Iterable[_Union[Result, _Mapping]]] = ..., notice: _Optional[str] = ..., lost: _Optional[_Union[Error, _Mapping]] = ..., reset: _Optional[bool] = ..., received: _Optional[int] = ..., refusal: _Optional[_Union[Refusal, _Mapping]] = ...) -> None: ...

class Refusal(_message.Message):
    __slots__ = ("code", "reason", "try_elsewhere")
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TRY_ELSEWHERE_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: str
    try_elsewhere: bool
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[str] = ..., try_elsewhere: _Optional[bool] = ...) -> None: ...

class Open(_message.Message):
    __slots__ = ("protocol_version", "devices", "model", "exclusive", "wait_seconds", "ordinal", "resumable", "resume")
    PROTOCOL_VERSION_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXCLUSIVE_FIELD_NUMBER: _ClassVar[int]
    WAIT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    ORDINAL_FIELD_NUMBER: _ClassVar[int]
    RESUMABLE_FIELD_NUMBER: _ClassVar[int]
    RESUME_FIELD_NUMBER: _ClassVar[int]
    protocol_version: int
    devices: int
    model: str
    exclusive: bool
    wait_seconds: float
    ordinal: int
    resumable: bool
    resume: Resume
    def __init__(self, protocol_version: _Optional[int] = ..., devices: _Optional[int] = ..., model: _Optional[str] = ..., exclusive: _Optional[bool] = ..., wait_seconds: _Optional[float] = ..., ordinal: _Optional[int] = ..., resumable: _Optional[bool] = ..., resume: _Optional[_Union[Resume, _Mapping]] = ...) -> None: ...

class Resume(_message.Message):
    __slots__ = ("secret", "epoch", "received", "voluntary")
    SECRET_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    VOLUNTARY_FIELD_NUMBER: _ClassVar[int]
    secret: bytes
    epoch: str
    received: int
    voluntary: bool
    def __init__(self, secret: _Optional[bytes] = ..., epoch: _Optional[str] = ..., received: _Optional[int] = ..., voluntary: _Optional[bool] = ...) -> None: ...

class Welcome(_message.Message):
    __slots__ = ("devices", "local_socket", "secret", "context", "epoch", "lease_seconds", "received", "counts_queues", "counts_handles", "corrects", "direct", "sent", "deduces")
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    LOCAL_SOCKET_FIELD_NUMBER: _ClassVar[int]
    SECRET_FIELD_NUMBER: _ClassVar[int]
    CONTEXT_FIELD_NUMBER: _ClassVar[int]
    EPOCH_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    COUNTS_QUEUES_FIELD_NUMBER: _ClassVar[int]
    COUNTS_HANDLES_FIELD_NUMBER: _ClassVar[int]
    CORRECTS_FIELD_NUMBER: _ClassVar[int]
    DIRECT_FIELD_NUMBER: _ClassVar[int]
    SENT_FIELD_NUMBER: _ClassVar[int]
    DEDUCES_FIELD_NUMBER: _ClassVar[int]
    devices: _containers.RepeatedCompositeFieldContainer[Device]
    local_socket: str
    secret: bytes
    context: str
    epoch: str
    lease_seconds: float
    received: int
    counts_queues: bool
    counts_handles: bool
    corrects: bool
    direct: DirectSocket
    sent: int
    deduces: bool
    def __init__(self, devices: _Optional[_Iterable[_Union[Device, _Mapping]]] = ..., local_socket: _Optional[str] = ..., secret: _Optional[bytes] = ..., context: _Optional[str] = ..., epoch: _Optional[str] = ..., lease_seconds: _Optional[float] = ..., received: _Optional[int] = ..., counts_queues: _Optional[bool] = ..., counts_handles: _Optional[bool] = ..., corrects: _Optional[bool] = ..., direct: _Optional[_Union[DirectSocket, _Mapping]] = ..., sent: _Optional[int] = ..., deduces: _Optional[bool] = ...) -> None: ...

class DirectSocket(_message.Message):
    __slots__ = ("port", "file", "key_digest")
    PORT_FIELD_NUMBER: _ClassVar[int]
    FILE_FIELD_NUMBER: _ClassVar[int]
    KEY_DIGEST_FIELD_NUMBER: _ClassVar[int]
    port: int
    file: str
    key_digest: bytes
    def __init__(self, port: _Optional[int] = ..., file: _Optional[str] = ..., key_digest: _Optional[bytes] = ...) -> None: ...

class Device(_message.Message):
    __slots__ = ("model", "uuid", "figures", "timing")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    UUID_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    TIMING_FIELD_NUMBER: _ClassVar[int]
    model: str
    uuid: bytes
    figures: _model_pb2.DeviceModel
    timing: _model_pb2.Timing
    def __init__(self, model: _Optional[str] = ..., uuid: _Optional[bytes] = ..., figures: _Optional[_Union[_model_pb2.DeviceModel, _Mapping]] = ..., timing: _Optional[_Union[_model_pb2.Timing, str]] = ...) -> None: ...

class Claim(_message.Message):
    __slots__ = ("secret", "device", "lifeline")
    SECRET_FIELD_NUMBER: _ClassVar[int]
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    LIFELINE_FIELD_NUMBER: _ClassVar[int]
    secret: bytes
    device: int
    lifeline: bool
    def __init__(self, secret: _Optional[bytes] = ..., device: _Optional[int] = ..., lifeline: _Optional[bool] = ...) -> None: ...

class Command(_message.Message):
    __slots__ = ("queue", "at_once", "ticket", "timed", "shapes_only", "unasked", "allocate", "free", "write", "read", "copy", "fill", "launch", "create_queue", "destroy_queue", "mark", "wait_for", "join", "hold", "release", "inspect", "pace", "prepare", "forget", "relaunch", "call", "fail", "watch", "create_handle", "destroy_handle", "cancel", "postpone")
    QUEUE_FIELD_NUMBER: _ClassVar[int]
    AT_ONCE_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    SHAPES_ONLY_FIELD_NUMBER: _ClassVar[int]
    UNASKED_FIELD_NUMBER: _ClassVar[int]
    ALLOCATE_FIELD_NUMBER: _ClassVar[int]
    FREE_FIELD_NUMBER: _ClassVar[int]
    WRITE_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    FILL_FIELD_NUMBER: _ClassVar[int]
    LAUNCH_FIELD_NUMBER: _ClassVar[int]
    CREATE_QUEUE_FIELD_NUMBER: _ClassVar[int]
    DESTROY_QUEUE_FIELD_NUMBER: _ClassVar[int]
    MARK_FIELD_NUMBER: _ClassVar[int]
    WAIT_FOR_FIELD_NUMBER: _ClassVar[int]
    JOIN_FIELD_NUMBER: _ClassVar[int]
    HOLD_FIELD_NUMBER: _ClassVar[int]
    RELEASE_FIELD_NUMBER: _ClassVar[int]
    INSPECT_FIELD_NUMBER: _ClassVar[int]
    PACE_FIELD_NUMBER: _ClassVar[int]
    PREPARE_FIELD_NUMBER: _ClassVar[int]
    FORGET_FIELD_NUMBER: _ClassVar[int]
    RELAUNCH_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    FAIL_FIELD_NUMBER: _ClassVar[int]
    WATCH_FIELD_NUMBER: _ClassVar[int]
    CREATE_HANDLE_FIELD_NUMBER: _ClassVar[int]
    DESTROY_HANDLE_FIELD_NUMBER: _ClassVar[int]
    CANCEL_FIELD_NUMBER: _ClassVar[int]
    POSTPONE_FIELD_NUMBER: _ClassVar[int]
    queue: int
    at_once: bool
    ticket: int
    timed: bool
    shapes_only: bool
    unasked: bool
    allocate: Allocate
    free: int
    write: Write
    read: Read
    copy: Copy
    fill: Fill
    launch: _launch_pb2.Launch
    create_queue: CreateQueue
    destroy_queue: Nothing
    mark: Nothing
    wait_for: int
    join: Nothing
    hold: Nothing
    release: int
    inspect: Nothing
    pace: Nothing
    prepare: Prepare
    forget: int
    relaunch: bytes
    call: Call
    fail: str
    watch: Watch
    create_handle: Nothing
    destroy_handle: Nothing
    cancel: int
    postpone: Nothing
    def __init__(self, queue: _Optional[int] = ..., at_once: _Optional[bool] = ..., ticket: _Optional[int] = ..., timed: _Optional[bool] = ..., shapes_only: _Optional[bool] = ..., unasked: _Optional[bool] = ..., allocate: _Optional[_Union[Allocate, _Mapping]] = ..., free: _Optional[int] = ..., write: _Optional[_Union[Write, _Mapping]] = ..., read: _Optional[_Union[Read, _Mapping]] = ..., copy: _Optional[_Union[Copy, _Mapping]] = ..., fill: _Optional[_Union[Fill, _Mapping]] = ..., launch: _Optional[_Union[_launch_pb2.Launch, _Mapping]] = ..., create_queue: _Optional[_Union[CreateQueue, _Mapping]] = ..., destroy_queue: _Optional[_Union[Nothing, _Mapping]] = ..., mark: _Optional[_Union[Nothing, _Mapping]] = ..., wait_for: _Optional[int] = ..., join: _Optional[_Union[Nothing, _Mapping]] = ..., hold: _Optional[_Union[Nothing, _Mapping]] = ..., release: _Optional[int] = ..., inspect: _Optional[_Union[Nothing, _Mapping]] = ..., pace: _Optional[_Union[Nothing, _Mapping]] = ..., prepare: _Optional[_Union[Prepare, _Mapping]] = ..., forget: _Optional[int] = ..., relaunch: _Optional[bytes] = ..., call: _Optional[_Union[Call, _Mapping]] = ..., fail: _Optional[str] = ..., watch: _Optional[_Union[Watch, _Mapping]] = ..., create_handle: _Optional[_Union[Nothing, _Mapping]] = ..., destroy_handle: _Optional[_Union[Nothing, _Mapping]] = ..., cancel: _Optional[int] = ..., postpone: _Optional[_Union[Nothing, _Mapping]] = ...) -> None: ...

class Nothing(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Allocate(_message.Message):
    __slots__ = ("address", "size", "data", "zeroed")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    ZEROED_FIELD_NUMBER: _ClassVar[int]
    address: int
    size: int
    data: bytes
    zeroed: bool
    def __init__(self, address: _Optional[int] = ..., size: _Optional[int] = ..., data: _Optional[bytes] = ..., zeroed: _Optional[bool] = ...) -> None: ...

class Region(_message.Message):
    __slots__ = ("address", "size", "rows", "pitch")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    PITCH_FIELD_NUMBER: _ClassVar[int]
    address: int
    size: int
    rows: int
    pitch: int
    def __init__(self, address: _Optional[int] = ..., size: _Optional[int] = ..., rows: _Optional[int] = ..., pitch: _Optional[int] = ...) -> None: ...

class Write(_message.Message):
    __slots__ = ("region", "data", "staged_at")
    REGION_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    STAGED_AT_FIELD_NUMBER: _ClassVar[int]
    region: Region
    data: bytes
    staged_at: int
    def __init__(self, region: _Optional[_Union[Region, _Mapping]] = ..., data: _Optional[bytes] = ..., staged_at: _Optional[int] = ...) -> None: ...

class Read(_message.Message):
    __slots__ = ("region", "staged_at", "array")
    REGION_FIELD_NUMBER: _ClassVar[int]
    STAGED_AT_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    region: Region
    staged_at: int
    array: ArrayPart
    def __init__(self, region: _Optional[_Union[Region, _Mapping]] = ..., staged_at: _Optional[int] = ..., array: _Optional[_Union[ArrayPart, _Mapping]] = ...) -> None: ...

class ArrayPart(_message.Message):
    __slots__ = ("offset", "most")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MOST_FIELD_NUMBER: _ClassVar[int]
    offset: int
    most: int
    def __init__(self, offset: _Optional[int] = ..., most: _Optional[int] = ...) -> None: ...

class Copy(_message.Message):
    __slots__ = ("destination", "source")
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    destination: Region
    source: Region
    def __init__(self, destination: _Optional[_Union[Region, _Mapping]] = ..., source: _Optional[_Union[Region, _Mapping]] = ...) -> None: ...

class Fill(_message.Message):
    __slots__ = ("address", "size", "value")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    address: int
    size: int
    value: int
    def __init__(self, address: _Optional[int] = ..., size: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...

class CreateQueue(_message.Message):
    __slots__ = ("priority",)
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    priority: int
    def __init__(self, priority: _Optional[int] = ...) -> None: ...

class Prepare(_message.Message):
    __slots__ = ("id", "launch", "isolated", "on_arrays")
    ID_FIELD_NUMBER: _ClassVar[int]
    LAUNCH_FIELD_NUMBER: _ClassVar[int]
    ISOLATED_FIELD_NUMBER: _ClassVar[int]
    ON_ARRAYS_FIELD_NUMBER: _ClassVar[int]
    id: int
    launch: _launch_pb2.Launch
    isolated: bool
    on_arrays: bool
    def __init__(self, id: _Optional[int] = ..., launch: _Optional[_Union[_launch_pb2.Launch, _Mapping]] = ..., isolated: _Optional[bool] = ..., on_arrays: _Optional[bool] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("id", "operands", "staged_at", "deduce")
    ID_FIELD_NUMBER: _ClassVar[int]
    OPERANDS_FIELD_NUMBER: _ClassVar[int]
    STAGED_AT_FIELD_NUMBER: _ClassVar[int]
    DEDUCE_FIELD_NUMBER: _ClassVar[int]
    id: int
    operands: _containers.RepeatedCompositeFieldContainer[Operand]
    staged_at: int
    deduce: Deduce
    def __init__(self, id: _Optional[int] = ..., operands: _Optional[_Iterable[_Union[Operand, _Mapping]]] = ..., staged_at: _Optional[int] = ..., deduce: _Optional[_Union[Deduce, _Mapping]] = ...) -> None: ...

class Deduce(_message.Message):
    __slots__ = ("operator", "inputs", "settings", "bindings", "reports_launch")
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    BINDINGS_FIELD_NUMBER: _ClassVar[int]
    REPORTS_LAUNCH_FIELD_NUMBER: _ClassVar[int]
    operator: str
    inputs: _containers.RepeatedCompositeFieldContainer[DeducedInput]
    settings: _containers.RepeatedCompositeFieldContainer[Setting]
    bindings: _containers.RepeatedCompositeFieldContainer[Binding]
    reports_launch: bool
    def __init__(self, operator: _Optional[str] = ..., inputs: _Optional[_Iterable[_Union[DeducedInput, _Mapping]]] = ..., settings: _Optional[_Iterable[_Union[Setting, _Mapping]]] = ..., bindings: _Optional[_Iterable[_Union[Binding, _Mapping]]] = ..., reports_launch: _Optional[bool] = ...) -> None: ...

class DeducedInput(_message.Message):
    __slots__ = ("name", "dtype", "dims")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    DIMS_FIELD_NUMBER: _ClassVar[int]
    name: str
    dtype: _enums_pb2.DataType
    dims: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, name: _Optional[str] = ..., dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ..., dims: _Optional[_Iterable[int]] = ...) -> None: ...

class Setting(_message.Message):
    __slots__ = ("name", "integer", "real", "text", "integers")
    NAME_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    INTEGERS_FIELD_NUMBER: _ClassVar[int]
    name: str
    integer: int
    real: float
    text: str
    integers: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, name: _Optional[str] = ..., integer: _Optional[int] = ..., real: _Optional[float] = ..., text: _Optional[str] = ..., integers: _Optional[_Iterable[int]] = ...) -> None: ...

class Binding(_message.Message):
    __slots__ = ("array", "length", "entry")
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    array: DeducedInput
    length: bool
    entry: int
    def __init__(self, array: _Optional[_Union[DeducedInput, _Mapping]] = ..., length: _Optional[bool] = ..., entry: _Optional[int] = ...) -> None: ...

class Watch(_message.Message):
    __slots__ = ("relaunch", "inputs_watched")
    RELAUNCH_FIELD_NUMBER: _ClassVar[int]
    INPUTS_WATCHED_FIELD_NUMBER: _ClassVar[int]
    relaunch: bytes
    inputs_watched: bool
    def __init__(self, relaunch: _Optional[bytes] = ..., inputs_watched: _Optional[bool] = ...) -> None: ...

class Operand(_message.Message):
    __slots__ = ("address", "data")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    address: int
    data: bytes
    def __init__(self, address: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("ticket", "error", "data", "counts", "time", "free_memory", "busy_queues", "not_finite", "times", "work_time", "dims", "launch")
    TICKET_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    FREE_MEMORY_FIELD_NUMBER: _ClassVar[int]
    BUSY_QUEUES_FIELD_NUMBER: _ClassVar[int]
    NOT_FINITE_FIELD_NUMBER: _ClassVar[int]
    TIMES_FIELD_NUMBER: _ClassVar[int]
    WORK_TIME_FIELD_NUMBER: _ClassVar[int]
    DIMS_FIELD_NUMBER: _ClassVar[int]
    LAUNCH_FIELD_NUMBER: _ClassVar[int]
    ticket: int
    error: Error
    data: _containers.RepeatedScalarFieldContainer[bytes]
    counts: _containers.RepeatedScalarFieldContainer[int]
    time: int
    free_memory: int
    busy_queues: _containers.RepeatedScalarFieldContainer[int]
    not_finite: str
    times: Times
    work_time: int
    dims: _containers.RepeatedScalarFieldContainer[int]
    launch: _launch_pb2.Launch
    def __init__(self, ticket: _Optional[int] = ..., error: _Optional[_Union[Error, _Mapping]] = ..., data: _Optional[_Iterable[bytes]] = ..., counts: _Optional[_Iterable[int]] = ..., time: _Optional[int] = ..., free_memory: _Optional[int] = ..., busy_queues: _Optional[_Iterable[int]] = ..., not_finite: _Optional[str] = ..., times: _Optional[_Union[Times, _Mapping]] = ..., work_time: _Optional[int] = ..., dims: _Optional[_Iterable[int]] = ..., launch: _Optional[_Union[_launch_pb2.Launch, _Mapping]] = ...) -> None: ...

class Times(_message.Message):
    __slots__ = ("arrived", "started", "ended")
    ARRIVED_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    ENDED_FIELD_NUMBER: _ClassVar[int]
    arrived: int
    started: int
    ended: int
    def __init__(self, arrived: _Optional[int] = ..., started: _Optional[int] = ..., ended: _Optional[int] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("cause", "status", "reason")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    cause: Cause
    status: _enums_pb2.Status
    reason: str
    def __init__(self, cause: _Optional[_Union[Cause, str]] = ..., status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ...) -> None: ...
