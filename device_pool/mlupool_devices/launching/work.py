"""What running a command gives: its outcome at once, or something to await for it.

Most commands end at once, and a coroutine would cost them more than their kernels do.
"""

import types
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, NamedTuple

from mlupool_proto.v1.pool_pb2 import Result


class Streamed(NamedTuple):
    """A result with its entries of `data` kept apart, each in parts, as a message would copy them twice."""

    result: Result
    data: list[list[bytes]]


Outcome = Result | Streamed | memoryview | None
"""None stands for an empty result. A view stands for a result with that data, and spares copying it into one."""
Started = Awaitable[Outcome] | Outcome
Work = Callable[[], Started]
"""Raises Error."""


async def finished(started: Started) -> Outcome:
    return started if isinstance(started, Outcome) else await started


def eagerly(function: Callable[..., Coroutine[Any, Any, Outcome]], *arguments: object) -> Started:
    """Runs a coroutine function until it first has to wait. If it never does, it costs no pass of the event loop.

    Python 3.12 has this as eager tasks.
    """
    try:
        return _resume(coroutine := function(*arguments), coroutine.send(None))
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome


@types.coroutine
def _resume(coroutine: Coroutine[Any, Any, Outcome], awaited: Any) -> Generator[Any, None, Outcome]:
    """Does what `await` would, for a coroutine that has already yielded the future that it waits for."""
    try:
        while True:
            try:
                yield awaited
            except BaseException as interruption:
                awaited = coroutine.throw(interruption)
            else:
                awaited = coroutine.send(None)
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome
