"""Conversion of host arrays between types, under each of CNRT's rounding modes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.cnrt.members import member
from mlupool.cnrt.pointers import Pointer, host_bytes
from mlupool.cnrt.statuses import SUCCESS, runtime_call
from mlupool.runtime.context import Failure
from mlupool_proto.declare.values import C_INT
from mlupool_proto.types import dtypes
from mlupool_proto.types.cnrt_enums import cnrtDataType_V2_t as Type
from mlupool_proto.types.cnrt_enums import cnrtRet_t
from mlupool_proto.types.cnrt_enums import cnrtRoundingMode_t as Rounding
from mlupool_proto.types.errors import Refused

__all__ = ["cnrtCastDataType_V2"]

Array = NDArray[Any]

_TYPES: dict[int, str] = {
    Type.cnrtDouble: "float64",
    Type.cnrtFloat: "float32",
    Type.cnrtHalf: "float16",
    Type.cnrtUlonglong: "uint64",
    Type.cnrtUint: "uint32",
    Type.cnrtUshort: "uint16",
    Type.cnrtUchar: "uint8",
    Type.cnrtLonglong: "int64",
    Type.cnrtInt: "int32",
    Type.cnrtShort: "int16",
    Type.cnrtChar: "int8",
    Type.cnrtBoolean: "bool",
}
_ROUNDERS: dict[int, Any] = {
    Rounding.cnrtRounding_rn: np.rint,
    Rounding.cnrtRounding_rz: np.trunc,
    Rounding.cnrtRounding_rd: np.floor,
    Rounding.cnrtRounding_ru: np.ceil,
    Rounding.cnrtRounding_ro: lambda values: np.copysign(np.ceil(abs(values)), values),
}
# The bits of each float's significand, and the exponent of its least positive value.
_GRIDS = {"float64": (53, -1074), "float32": (24, -149), "float16": (11, -24), "bfloat16": (8, -133)}


@runtime_call()
def cnrtCastDataType_V2(
    src: Pointer,
    srcDataType: Type | int,
    dst: Pointer,
    dstDataType: Type | int,
    count: int,
    param: None,
    roundingMode: Rounding | int,
) -> cnrtRet_t:
    """Converts `count` host elements. Integers saturate, and NaN becomes integer 0. `param` must be NULL."""
    if param is not None:
        raise Failure(cnrtRet_t.cnrtErrorNotSupport, "param must be NULL: quantization is not simulated")
    source_type, target_type = _dtype("srcDataType", srcDataType), _dtype("dstDataType", dstDataType)
    mode = member("roundingMode", roundingMode, Rounding)
    if (count := C_INT.accept("count", count)) < 0:
        raise Refused(f"count is {count}, but must not be negative")
    if count:
        source = host_bytes("src", src, count * source_type.itemsize).view(source_type)
        target = host_bytes("dst", dst, count * target_type.itemsize, writable=True).view(target_type)
        with np.errstate(all="ignore"):
            target[...] = _convert(source, target_type, mode)
    return SUCCESS


def _dtype(name: str, number: int) -> np.dtype[Any]:
    if (kind := member(name, number, Type)) is Type.cnrtUnknown:
        raise Refused(f"{name} is cnrtUnknown, but must name a type")
    return dtypes.to_numpy(dtypes.BFLOAT16) if kind is Type.cnrtBfloat else np.dtype(_TYPES[kind])


def _convert(source: Array, target: np.dtype[Any], mode: int) -> Array:
    if target.kind == "b":
        return source.astype(target)
    # Where it exists, a long double holds every 64-bit integer exactly.
    wide = np.longdouble if 8 in (source.itemsize, target.itemsize) else np.float64
    exact = (source.astype(np.float32) if source.dtype.name == "bfloat16" else source).astype(wide)
    if target.kind in "iu":
        limits = np.iinfo(target)
        whole = np.nan_to_num(_to_whole(exact, mode))
        return np.asarray(whole.clip(wide(limits.min), wide(limits.max)), target)
    bits, least = _GRIDS[target.name]
    step = np.maximum(np.frexp(exact)[1] - bits, least)
    rounded = np.ldexp(_to_whole(np.ldexp(exact, -step), mode), step).astype(np.float64).astype(target)
    # A mode that rounds a value towards zero gives the largest finite one in place of infinity.
    inwards = np.isinf(rounded) & np.isfinite(exact) & (_to_whole(np.copysign(0.75, exact), mode) == 0)
    return np.asarray(np.where(inwards, np.nextafter(rounded, target.type(0)), rounded))


def _to_whole(values: Array, mode: int) -> Array:
    if mode in _ROUNDERS:
        return np.asarray(_ROUNDERS[mode](values))
    fraction, whole = np.modf(values)  # To the nearest, with ties away from zero.
    return np.asarray(whole + np.copysign(abs(fraction) >= 0.5, values))
