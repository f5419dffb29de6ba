from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Binding(_message.Message):
    __slots__ = ("setting", "elements_of", "length_of", "entry")
    SETTING_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_OF_FIELD_NUMBER: _ClassVar[int]
    LENGTH_OF_FIELD_NUMBER: _ClassVar[int]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    setting: str
    elements_of: str
    length_of: str
    entry: int
    def __init__(self, setting: _Optional[str] = ..., elements_of: _Optional[str] = ..., length_of: _Optional[str] = ..., entry: _Optional[int] = ...) -> None: ...
