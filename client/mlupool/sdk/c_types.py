"""The types that signatures name: how each lies in memory, and what stands for it in Python."""

import ctypes
from collections.abc import Callable
from dataclasses import fields
from enum import IntEnum
from functools import cache, partial
from typing import Any, NamedTuple

from mlupool.cnrt import cnrtDeviceProp_t
from mlupool.sdk import host
from mlupool.sdk.handles import Handles
from mlupool.sdk.signatures import Role, Signature, c_type, parameter
from mlupool_proto.libraries import catalog
from mlupool_proto.types import cnrt_enums, enums

_NOT_INTS = {
    "name": "char name[256]",
    "maxDim": "int maxDim[3]",
    "uuid": "cnrtUUID_t uuid",
    "totalGlobalMemSize": "uint64_t totalGlobalMemSize",
}

# The structs of cnrt.h, each after those that it contains.
STRUCTS = {
    "cnrtDim3_t": ["unsigned int x", "unsigned int y", "unsigned int z"],
    "cnrtUUID_t": ["char uuid[16]"],
    "cnrtDeviceProp_t": [
        *(_NOT_INTS.get(field.name, f"int {field.name}") for field in fields(cnrtDeviceProp_t)),
        "int reserved[30]",
    ],
    "cnrtPointerAttributes_t": [
        "cnrtMemType_t type",
        "int device",
        "size_t size",
        "void *devicePointer",
        "host *hostPointer",
        "int cacheMode",
        "void *deviceBasePointer",
    ],
}


class CType(NamedTuple):
    ctype: Any
    code: str
    """The type's letter in a format for Py_BuildValue."""
    to_python: Callable[[Any], Any] = int
    to_c: Callable[[Any], Any] = int


ENUMS: dict[str, type[IntEnum]] = {
    **{name: enum for name, enum in vars(cnrt_enums).items() if name.endswith("_t")},
    **{c_type(enum.__name__): enum for enum in enums.ENUMS},
}

# The vendor's struct tags. They must match, as C++ mangles them into symbols.
_TAGS = {
    "cnrtQueue_t": "CNqueue_st",
    "cnrtNotifier_t": "CNnotifier_st",
    "cnrtQuantizedParam_t": "cnrtQuantizedParam",
    "mluOpHandle_t": "mluOpContext",
    "mluOpTensorDescriptor_t": "mluOpTensorStruct",
    "mluOpTensorSetDescriptor_t": "mluOpTensorSetStruct",
    "mluOpSeqDataDescriptor_t": "mluOpSeqDataStruct",
}
_ENDED: dict[str, Callable[[Any], bool]] = {
    "cnrtQueue_t": lambda queue: not hasattr(queue, "link"),
    "cnrtNotifier_t": lambda notifier: notifier.destroyed,
}

_POINTER = CType(ctypes.c_void_p, "K", to_c=host.address_of)
_HostFunction = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_PLAIN = {
    "bool": CType(ctypes.c_bool, "i", bool),
    "char": CType(ctypes.c_ubyte, "i"),
    "int": CType(ctypes.c_int, "i"),
    "unsigned int": CType(ctypes.c_uint, "I"),
    "uint32_t": CType(ctypes.c_uint32, "I"),
    "int64_t": CType(ctypes.c_int64, "L"),
    "uint64_t": CType(ctypes.c_uint64, "K"),
    "size_t": CType(ctypes.c_size_t, "K"),
    "float": CType(ctypes.c_float, "f", float, float),
    "void *": _POINTER,
    "host *": _POINTER._replace(to_python=host.pointer_at),
    "cnrtHostFn_t": _POINTER._replace(to_python=lambda address: _HostFunction(address) if address else None),
}


def tags() -> dict[str, str]:
    """The struct that each opaque pointer is said to point to."""
    declared = catalog.descriptors().items()
    return _TAGS | {
        c_type(name): descriptor.c_tag or f"mluOp{name.removesuffix('Descriptor')}Struct"
        for name, descriptor in declared
    }


@cache
def c_types() -> dict[str, CType]:
    types = _PLAIN | dict.fromkeys(ENUMS, _PLAIN["int"])
    for name in tags():
        handles = Handles(_ENDED.get(name, lambda opaque: not hasattr(opaque, "value")))
        types[name] = _POINTER._replace(to_python=handles.__getitem__, to_c=handles.pointer_to)
    for name, members in STRUCTS.items():
        types[name] = _struct(name, {parameter(text).name: _member(text, types) for text in members})
    return types


def codes(signature: Signature) -> str:
    """Py_BuildValue's format for the tuple of a function's arguments."""
    types = c_types()
    each = [types[one.type].code if one.role is Role.VALUE else "K" for one in signature.parameters]
    return f"({''.join(each)})"


def _member(text: str, types: dict[str, CType]) -> CType:
    element = types[parameter(text).type]
    if not text.endswith("]"):
        return element
    array = element.ctype * int(text[text.index("[") + 1 : -1])
    return CType(
        array, "", to_c=lambda values: array(*(values.encode() if isinstance(values, str) else values))
    )


def _struct(name: str, members: dict[str, CType]) -> CType:
    fields = [(field, member.ctype) for field, member in members.items()]
    struct = type(name, (ctypes.Structure,), {"_fields_": fields})
    return CType(struct, "", to_c=partial(_filled, struct, members))


def _filled(struct: type, members: dict[str, CType], value: object) -> object:
    """The C struct for a Python value. A struct of one member is just that member in Python; reserved ones stay 0."""
    values = dict.fromkeys(members, value) if len(members) == 1 else vars(value)
    return struct(**{field: members[field].to_c(one) for field, one in values.items()})
