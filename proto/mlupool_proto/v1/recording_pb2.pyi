from mlupool_proto.v1 import launch_pb2 as _launch_pb2
from mlupool_proto.v1 import pool_pb2 as _pool_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RecordingHeader(_message.Message):
    __slots__ = ("has_data", "started")
    HAS_DATA_FIELD_NUMBER: _ClassVar[int]
    STARTED_FIELD_NUMBER: _ClassVar[int]
    has_data: bool
    started: int
    def __init__(self, has_data: _Optional[bool] = ..., started: _Optional[int] = ...) -> None: ...

class Record(_message.Message):
    __slots__ = ("time", "link", "omitted", "opened", "sent", "result", "closed", "deduced")
    TIME_FIELD_NUMBER: _ClassVar[int]
    LINK_FIELD_NUMBER: _ClassVar[int]
    OMITTED_FIELD_NUMBER: _ClassVar[int]
    OPENED_FIELD_NUMBER: _ClassVar[int]
    SENT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    DEDUCED_FIELD_NUMBER: _ClassVar[int]
    time: int
    link: int
    omitted: _containers.RepeatedScalarFieldContainer[int]
    opened: Opened
    sent: Sent
    result: _pool_pb2.Result
    closed: _pool_pb2.Nothing
    deduced: Deduced
    def __init__(self, time: _Optional[int] = ..., link: _Optional[int] = ..., omitted: _Optional[_Iterable[int]] = ..., opened: _Optional[_Union[Opened, _Mapping]] = ..., sent: _Optional[_Union[Sent, _Mapping]] = ..., result: _Optional[_Union[_pool_pb2.Result, _Mapping]] = ..., closed: _Optional[_Union[_pool_pb2.Nothing, _Mapping]] = ..., deduced: _Optional[_Union[Deduced, _Mapping]] = ...) -> None: ...

class Opened(_message.Message):
    __slots__ = ("device", "model")
    DEVICE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    device: int
    model: str
    def __init__(self, device: _Optional[int] = ..., model: _Optional[str] = ...) -> None: ...

class Deduced(_message.Message):
    __slots__ = ("ticket", "launch", "size")
    TICKET_FIELD_NUMBER: _ClassVar[int]
    LAUNCH_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    ticket: int
    launch: _launch_pb2.Launch
    size: int
    def __init__(self, ticket: _Optional[int] = ..., launch: _Optional[_Union[_launch_pb2.Launch, _Mapping]] = ..., size: _Optional[int] = ...) -> None: ...

class Sent(_message.Message):
    __slots__ = ("commands",)
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedCompositeFieldContainer[_pool_pb2.Command]
    def __init__(self, commands: _Optional[_Iterable[_Union[_pool_pb2.Command, _Mapping]]] = ...) -> None: ...
