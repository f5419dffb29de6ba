"""How the library's functions fail: with a status, and a reason that is logged."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar, cast

from mlupool.errors import report
from mlupool.mluop.log import log
from mlupool.runtime.context import Failure
from mlupool_proto.host import interrupts
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Error

P = ParamSpec("P")
R = TypeVar("R")

SUCCESS = Status.MLUOP_STATUS_SUCCESS
FAILURES = (Error, Failure)


def status_of(function: str, error: Error | Failure) -> Status:
    """Reports the error that an `except` clause has caught.

    The runtime's own refusals, such as a dead queue, are bad parameters here.
    """
    interrupts.reraise()
    report(function, error.reason.removeprefix(f"{function}: "), log)
    return error.status if isinstance(error, Error) else Status.MLUOP_STATUS_BAD_PARAM


def library_call(*failed: object) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Turns a function's errors into its status, followed by `failed` for its out-parameters."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                return function(*args, **kwargs)
            except FAILURES as error:
                status = status_of(function.__name__, error)
                return cast(R, (status, *failed) if failed else status)

        return call

    return decorate
