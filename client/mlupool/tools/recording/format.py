"""The bytes of a recording, which recording.proto describes."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Self, TypeVar
from zlib import crc32

from google.protobuf.message import DecodeError, Message

from mlupool.errors import FileError
from mlupool_proto.types.limits import MAX_BATCH_BYTES
from mlupool_proto.v1.recording_pb2 import Record, RecordingHeader

M = TypeVar("M", bound=Message)

MAGIC = b"\x89mlupool\r\n\x1a\n"
VERSION = 2

_NUMBER = struct.Struct("<I")
_HEAD = struct.Struct("<III")
_LARGEST_FRAME = 2 * MAX_BATCH_BYTES


def opening(header: RecordingHeader) -> bytes:
    return MAGIC + _NUMBER.pack(VERSION) + frame(header)


def frame(message: Message) -> bytes:
    payload = message.SerializeToString()
    return _HEAD.pack(len(payload), crc32(_NUMBER.pack(len(payload))), crc32(payload)) + payload


def is_recording(path: Path) -> bool:
    """Checks only the start of MAGIC, so that a recording whose line ends were converted is reported as damaged."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(start := file.read(8)) and MAGIC.startswith(start)


class Reader:
    """Gives the records up to where the file was cut off, if it was. Raises FileError for damage."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO = path.open("rb")
        self.cut = False
        try:
            self.header = self._header()
        except BaseException:
            self._file.close()
            raise

    def __iter__(self) -> Iterator[Record]:
        while (record := self._next(Record)) is not None:
            yield record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def damaged(self, how: str) -> FileError:
        return FileError(f"{self._path} is damaged near byte {self._file.tell()}: {how}")

    def _header(self) -> RecordingHeader:
        start = self._file.read(len(MAGIC) + _NUMBER.size)
        if not MAGIC.startswith(start[: len(MAGIC)]):
            raise self.damaged("it does not start as a recording does; was it copied as text?")
        if len(start) == len(MAGIC) + _NUMBER.size:
            if not 1 <= (version := _NUMBER.unpack_from(start, len(MAGIC))[0]) <= VERSION:
                raise FileError(
                    f"{self._path} has format {version}, but this mlupool reads formats 1 to {VERSION}"
                )
            if (header := self._next(RecordingHeader)) is not None:
                return header
        raise FileError(f"{self._path} was cut off before its first call")

    def _next(self, kind: type[M]) -> M | None:
        if len(head := self._file.read(_HEAD.size)) < _HEAD.size:
            self.cut = bool(head)
            return None
        size, size_check, check = _HEAD.unpack(head)
        if size_check != crc32(head[: _NUMBER.size]) or size > _LARGEST_FRAME:
            self._end_in_zeros(head, "a record's length is wrong")
        elif len(payload := self._file.read(size)) < size:
            self.cut = True
        elif crc32(payload) != check:
            self._end_in_zeros(payload, "a record's checksum is wrong")
        else:
            try:
                return kind.FromString(payload)
            except DecodeError:
                raise self.damaged("a record cannot be decoded") from None
        return None

    def _end_in_zeros(self, broken: bytes, how: str) -> None:
        """A host that loses power can leave zeros where the end of a file was. Anything else is damage."""
        damage, rest = self.damaged(how), self._file.read(_LARGEST_FRAME)
        if not (rest and broken.endswith(b"\0")):
            raise damage
        while rest:
            if rest.strip(b"\0"):
                raise damage
            rest = self._file.read(_LARGEST_FRAME)
        self.cut = True
