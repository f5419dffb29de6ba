"""The types of C parameters: how each is spelled, taken from a caller and put in a message."""

import ctypes
import operator
from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from typing import Any, SupportsIndex

from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.limits import MAX_HOST_ARRAY, MAX_RANK, MAX_STRING, MAX_TENSOR_LIST
from mlupool_proto.types.tensors import TensorSpec
from mlupool_proto.v1 import tensor_pb2

_DIMS = tensor_pb2.TensorDescriptor.DIMS_FIELD_NUMBER


class Int64(int):
    """Declares an `int64_t` parameter. A plain `int` declares one of 32 bits."""


class Unsigned(int):
    """Declares a `uint32_t` parameter."""


class Double(float):
    """Declares a `double` parameter. A plain `float` declares one of 32 bits."""


class OpenArray:
    """A C array, which has no length. The check that works out the length slices off that many entries."""

    __iter__ = None

    def __getitem__(self, first: slice) -> tuple[int, ...]:
        raise NotImplementedError


def unchanged(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class ValueType:
    """A type of C parameter. `proto` and `python` are its names in generated code."""

    proto: str
    python: str
    convert: Callable[[Any], Any]
    """Converts what a caller passed. Raises TypeError or ValueError, saying what was expected."""
    encode: Callable[[Any], bytes] | None = None
    """For a field that holds messages: encodes one of them."""
    decode: Callable[[Any], Any] = unchanged
    is_message: bool = False
    enum: type[IntEnum] | None = None

    def accept(self, name: str, value: object) -> Any:
        try:
            return self.convert(value)
        except (TypeError, ValueError, OverflowError) as error:
            interrupts.reraise()
            raise Refused(f"{name} is {value!r:.80}, but {error}") from None


def _integer(low: int, high: int) -> Callable[[Any], int]:
    def convert(value: SupportsIndex) -> int:
        try:
            number = operator.index(value)
        except TypeError:
            interrupts.reraise()
            raise TypeError("must be an integer") from None
        if not low <= number < high:
            raise ValueError(f"must be from {low} to {high - 1}")
        return number

    return convert


def _double(value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError("must be a number")
    return float(value)


def _float(value: object) -> float:
    return ctypes.c_float(_double(value)).value


def _string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("must be a string")
    if len(value) > MAX_STRING or not value.isprintable():
        raise ValueError(f"must have at most {MAX_STRING} characters, all printable")
    return value


def _bool(value: object) -> bool:
    if value not in (0, 1):
        raise TypeError("must be true or false")
    return bool(value)


def _array(element: Callable[[Any], int], code: str) -> Callable[[Any], tuple[int, ...] | OpenArray | None]:
    """`code` is the `array` module's name for the type that `element` converts to."""

    def convert(values: Iterable[Any] | OpenArray | None) -> tuple[int, ...] | OpenArray | None:
        if (type(values) is tuple or type(values) is list) and len(values) <= MAX_HOST_ARRAY:
            try:
                return tuple(array(code, values))
            except (TypeError, OverflowError):  # The slower way below says what is wrong.
                interrupts.reraise()
        if values is None or isinstance(values, OpenArray):
            return values
        if isinstance(values, (set, frozenset, dict)):
            raise TypeError(f"must be a sequence of integers, and not a {type(values).__name__}")
        try:
            numbers = tuple(map(element, values))
        except (TypeError, ValueError) as error:
            interrupts.reraise()
            raise TypeError(f"must be a sequence of integers ({error})") from None
        if len(numbers) > MAX_HOST_ARRAY:
            raise ValueError(f"must have at most {MAX_HOST_ARRAY} entries")
        return numbers

    return convert


def _decode_array(values: list[int]) -> tuple[int, ...]:
    if len(values) > MAX_HOST_ARRAY:
        raise Malformed(f"an array has {len(values)} entries, above the limit of {MAX_HOST_ARRAY}")
    return tuple(values)


@lru_cache(maxsize=256)
def _encode_tensor(spec: TensorSpec) -> bytes:
    """Joins encoded pieces, as a new shape is mostly made of types and extents that were seen before."""
    encoded = _encode_types(spec.layout, spec.dtype, spec.onchip_dtype)
    if dims := b"".join(map(_encode_extent, spec.dims)):
        encoded += wire.opening(_DIMS, len(dims)) + dims
    if not spec.contiguous:
        encoded += tensor_pb2.TensorDescriptor(strides=spec.strides).SerializeToString()
    return encoded


@lru_cache(maxsize=256)
def _encode_types(layout: Any, dtype: Any, onchip_dtype: Any) -> bytes:
    return tensor_pb2.TensorDescriptor(
        layout=layout, dtype=dtype, onchip_dtype=onchip_dtype
    ).SerializeToString()


@lru_cache(maxsize=4096)
def _encode_extent(extent: int) -> bytes:
    """An int64 as a varint. The slice drops the field's tag and length."""
    return tensor_pb2.TensorDescriptor(dims=[extent]).SerializeToString()[2:]


def _decode_tensor(message: tensor_pb2.TensorDescriptor) -> TensorSpec:
    dims, strides = message.dims[:], message.strides
    if len(dims) > MAX_RANK or (strides and len(strides) != len(dims)):
        raise Malformed(
            f"a descriptor has {len(dims)} dims and {len(strides)} strides, "
            f"but must have at most {MAX_RANK} dims, and as many strides or none"
        )
    return TensorSpec(
        message.layout, message.dtype, tuple(dims), tuple(strides) if strides else None, message.onchip_dtype
    )


def check_list_length(name: str, length: int) -> None:
    if not 1 <= length <= MAX_TENSOR_LIST:
        raise Refused(f"{name} has {length} tensors, but must have 1 to {MAX_TENSOR_LIST}")


def _decode_tensors(messages: Sequence[tensor_pb2.TensorDescriptor]) -> tuple[TensorSpec, ...]:
    check_list_length("a list", len(messages))
    return tuple(map(_decode_tensor, messages))


_unsigned = _integer(0, 1 << 64)

C_INT = ValueType("int32", "int", _integer(-(1 << 31), 1 << 31))
C_INT64 = ValueType("int64", "int", _integer(-(1 << 63), 1 << 63))
C_SIZE = ValueType("uint64", "int", _unsigned)
C_FLOAT = ValueType("float", "float", _float)
C_UINT = ValueType("uint32", "int", _integer(0, 1 << 32))
C_DOUBLE = ValueType("double", "float", _double)
C_STRING: ValueType = ValueType(
    "string", "str", _string, decode=lambda text: C_STRING.accept("a string", text)
)
C_BOOL = ValueType("bool", "bool", _bool)
C_INTS = ValueType("repeated int32", "Sequence[int] | None", _array(C_INT.convert, "i"), decode=_decode_array)
C_INT64S = ValueType(
    "repeated int64", "Sequence[int] | None", _array(C_INT64.convert, "q"), decode=_decode_array
)
POINTER = ValueType("fixed64", "int | None", lambda value: 0 if value is None else _unsigned(value))
TENSOR = ValueType(
    "TensorDescriptor", "TensorDescriptor | None", unchanged, _encode_tensor, _decode_tensor, is_message=True
)
POINTERS = ValueType("repeated fixed64", "Sequence[int]", unchanged, decode=_decode_array)
TENSORS = ValueType(
    "repeated TensorDescriptor", "Sequence[TensorDescriptor]", unchanged, _encode_tensor, _decode_tensors
)

_SCALARS = {
    int: C_INT,
    Int64: C_INT64,
    Unsigned: C_UINT,
    float: C_FLOAT,
    Double: C_DOUBLE,
    bool: C_BOOL,
    str: C_STRING,
}


def scalar_type(kind: type) -> ValueType:
    if issubclass(kind, IntEnum):
        # As in C, any integer can be passed; a rule refuses those outside the enum.
        return ValueType(kind.__name__, f"{kind.__name__} | int", C_INT.convert, enum=kind)
    return _SCALARS[kind]


@cache
def short_names(enum: type[IntEnum]) -> dict[str, IntEnum]:
    """The members by the words that tell them apart: "e", "2" and "10" for LogBase."""
    words = {member: member.name.lower().split("_") for member in enum}
    shared = next(
        index for index, column in enumerate(zip(*words.values(), strict=False)) if len(set(column)) > 1
    )
    return {"_".join(parts[shared:]): member for member, parts in words.items()}


def takes_numbers(enum: type[IntEnum]) -> bool:
    """Whether a number means a member's value. It does not if members have numbers for names, as in LogBase."""
    return not any(name.isdigit() for name in short_names(enum))
