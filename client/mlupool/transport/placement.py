"""Builds the Open message that asks for a context's devices, from the program's arguments or else its environment."""

import operator
from collections.abc import Callable
from typing import TypeVar

from mlupool import variables
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_DEVICES, MAX_WAIT_SECONDS
from mlupool_proto.v1.pool_pb2 import Open

N = TypeVar("N", int, float)

_WAIT_SECONDS = 30.0


def request(
    *,
    count: int | None = None,
    ordinal: int | None = None,
    model: str | None = None,
    exclusive: bool | None = None,
    wait: float | None = None,
) -> Open:
    """With no count here or in MLUPOOL_DEVICES, the context sees every device that is open to it."""
    if ordinal is not None:
        ordinal = _within("device", operator.index(ordinal), 0, MAX_DEVICES - 1)
    if wait is None:
        wait = _variable("MLUPOOL_WAIT", float, 0, MAX_WAIT_SECONDS, _WAIT_SECONDS)
    return Open(
        devices=count or _variable("MLUPOOL_DEVICES", int, 1, MAX_DEVICES, 0),
        ordinal=ordinal,
        model=variables.text("MLUPOOL_MODEL") if model is None else model,
        exclusive=bool(variables.switch("MLUPOOL_EXCLUSIVE") if exclusive is None else exclusive),
        wait_seconds=_within("wait", wait, 0, MAX_WAIT_SECONDS),
    )


def _variable(name: str, kind: Callable[[str], N], low: int, high: int, default: N) -> N:
    if not (text := variables.text(name)):
        return default
    try:
        number = kind(text)
    except ValueError:
        interrupts.reraise()
        raise Refused(f"{name} is {text!r}, but must be a number from {low} to {high}") from None
    return _within(name, number, low, high)


def _within(name: str, number: N, low: int, high: int) -> N:
    if not low <= number <= high:
        raise Refused(f"{name} is {number}, but must be from {low} to {high}")
    return number
