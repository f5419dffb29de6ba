"""Checks arguments as C's types and the library's assertions would."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mlupool.cnrt.pointers import Pointer, host_bytes
from mlupool_proto.declare.values import C_INT
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.cvimath.enums import CvkFmt
from mlupool_proto.types.errors import Refused

P = ParamSpec("P")
T = TypeVar("T")

CHIP_FORMATS = (CvkFmt.CVK_FMT_BF16, CvkFmt.CVK_FMT_I8, CvkFmt.CVK_FMT_U8)
"""The formats in which the chip computes."""


def named(function: Callable[P, T]) -> Callable[P, T]:
    """Puts a function's name in front of its refusals."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            return function(*arguments, **keywords)
        except Refused as error:
            interrupts.reraise()
            raise error.within(function.__name__) from None

    return call


def at_least(least: int, **numbers: object) -> list[int]:
    accepted = [C_INT.accept(name, number) for name, number in numbers.items()]
    for name, number in zip(numbers, accepted, strict=True):
        if number < least:
            raise Refused(f"{name} is {number}, but must be at least {least}")
    return accepted


def one_of(fmt: object, allowed: Any) -> CvkFmt:
    if (number := C_INT.accept("fmt", fmt)) not in allowed:
        found = CvkFmt(number).name if number in list(CvkFmt) else number
        raise Refused(f"fmt is {found}, but must be one of {', '.join(one.name for one in allowed)}")
    return CvkFmt(number)


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise Refused(f"{name} is {value!r:.80}, but must be a {kind.__name__}")
    return value


def elements(
    name: str, buffer: Pointer, dtype: DTypeLike, count: int, *, writable: bool = False
) -> NDArray[Any]:
    """The start of a host buffer, not copied. An array of wider elements is taken for a mistake."""
    wanted = np.dtype(dtype)
    if isinstance(buffer, np.ndarray) and 1 < wanted.itemsize < buffer.itemsize:
        raise Refused(f"{name} has dtype {buffer.dtype}, but must hold {wanted}")
    return host_bytes(name, buffer, count * wanted.itemsize, writable=writable).view(wanted)
