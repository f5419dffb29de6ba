"""How the runtime's functions fail: with a code, which each thread remembers."""

import linecache
import sys
import threading
from collections.abc import Callable
from functools import partial, wraps
from itertools import starmap
from typing import Any, ParamSpec, TypeVar, cast

from mlupool import logs, observers
from mlupool.cnrt.members import find_member
from mlupool.errors import report
from mlupool.runtime import host_work
from mlupool.runtime.context import Failure
from mlupool_proto.host import interrupts
from mlupool_proto.types import errors
from mlupool_proto.types.cnrt_enums import cnrtRet_t

__all__ = [
    "CNRT_CHECK",
    "CNRT_RET_ERR_INVALID",
    "CNRT_RET_ERR_NOMEM",
    "CNRT_RET_SUCCESS",
    "cnrtGetErrorName",
    "cnrtGetErrorStr",
    "cnrtGetLastError",
    "cnrtPeekAtLastError",
]

log = logs.logger("mlupool.cnrt")

P = ParamSpec("P")
R = TypeVar("R")

SUCCESS = CNRT_RET_SUCCESS = cnrtRet_t.cnrtSuccess
NOT_READY = cnrtRet_t.cnrtErrorNotReady

# Old macros with numbers of their own, which no call returns.
CNRT_RET_ERR_INVALID = 632007
CNRT_RET_ERR_NOMEM = 632008

_CODES: dict[type[Exception], cnrtRet_t] = {
    errors.Refused: cnrtRet_t.cnrtErrorArgsInvalid,
    errors.Malformed: cnrtRet_t.cnrtErrorArgsInvalid,
    errors.Fault: cnrtRet_t.cnrtErrorQueue,
    errors.OutOfMemory: cnrtRet_t.cnrtErrorNoMem,
    errors.Unavailable: cnrtRet_t.cnrtErrorNoDevice,
    errors.Denied: cnrtRet_t.cnrtErrorNoDevice,
}
_DESCRIPTIONS: dict[int, str] = {
    SUCCESS: "no error",
    NOT_READY: "the work has not finished yet",
    cnrtRet_t.cnrtErrorNoDevice: "no device can be reached",
    cnrtRet_t.cnrtErrorDeviceInvalid: "no device has that ordinal",
    cnrtRet_t.cnrtErrorArgsInvalid: "an argument is not valid",
    cnrtRet_t.cnrtErrorSysNoMem: "the host has too little free memory",
    cnrtRet_t.cnrtErrorInvalidResourceHandle: "the queue or notifier does not exist, or no longer does",
    cnrtRet_t.cnrtErrorNotSupport: "the device does not support this",
    cnrtRet_t.cnrtErrorOpsNotPermitted: "the call is not allowed here",
    cnrtRet_t.cnrtErrorQueue: "queued work failed on the device",
    cnrtRet_t.cnrtErrorNoMem: "the device has too little free memory",
    cnrtRet_t.cnrtErrorSetOnActiveProcess: "the device is already in use",
    cnrtRet_t.cnrtErrorDevice: "the object belongs to another device",
    cnrtRet_t.cnrtErrorNoAttribute: "devices have no such attribute",
    cnrtRet_t.cnrtErrorMemcpyDirectionInvalid: "the direction of the copy is not valid",
    cnrtRet_t.cnrtErrorCndrvFuncCall: "the driver refused the call",
    cnrtRet_t.cnrtErrorUnknown: "an unknown error",
}

# The host-work thread could need a lock that the interrupted call holds, and the handler could be waiting for it.
_NESTED = (
    "a signal handler that interrupts another call must not call CNRT while a host function "
    "or a large asynchronous copy is queued; let the handler set a flag"
)


class _Thread(threading.local):
    last_error = SUCCESS


this_thread = _Thread()


def runtime_call(*failed: object) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Turns a function's errors into its code, followed by `failed` for its out-parameters."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            try:
                if host_work.this_thread.in_host_function:
                    raise Failure(cnrtRet_t.cnrtErrorOpsNotPermitted, "a host function must not call CNRT")
                if host_work.all_steps and interrupts.is_nested():
                    raise Failure(cnrtRet_t.cnrtErrorOpsNotPermitted, _NESTED)
                # A signal handler can raise after a plain call, but not after an iterator's step. So no result,
                # such as the pointer to new memory, is lost here.
                (result,) = starmap(partial(function, **kwargs) if kwargs else function, (args,))
                return result
            except (Failure, errors.Error) as error:
                interrupts.reraise()
                code = this_thread.last_error = _code_of(error)
                for observer in observers.active:
                    observer.failed(error)
                if code != NOT_READY:
                    report(function.__name__, error.reason, log)
                return cast(R, (code, *failed) if failed else code)

        return wrapper

    return decorate


def _code_of(error: Failure | errors.Error) -> cnrtRet_t:
    return error.code if isinstance(error, Failure) else _CODES.get(type(error), cnrtRet_t.cnrtErrorUnknown)


def _known(error: object) -> cnrtRet_t:
    code = find_member(cnrtRet_t, error)
    return cnrtRet_t.cnrtErrorUnknown if code is None else code


def cnrtGetLastError() -> cnrtRet_t:
    """Gives this thread's latest failure, and forgets it."""
    code, this_thread.last_error = this_thread.last_error, SUCCESS
    return code


def cnrtPeekAtLastError() -> cnrtRet_t:
    """Gives this thread's latest failure."""
    return this_thread.last_error


def cnrtGetErrorName(error: int) -> str:
    """The code's name, such as "cnrtErrorNoMem"."""
    return _known(error).name


def cnrtGetErrorStr(error: int) -> str:
    """What the code means. `mlupool.last_error()` says why a particular call failed."""
    return _DESCRIPTIONS.get(_known(error), "an error that a simulated device never gives")


def CNRT_CHECK(result: int | tuple[Any, ...]) -> None:
    """As the C macro: after a failed call, prints a line to standard output and exits with status 255."""
    if code := result[0] if isinstance(result, tuple) else result:
        caller = sys._getframe(1)
        file, line = caller.f_code.co_filename, caller.f_lineno
        source = linecache.getline(file, line).strip()
        print(f'[{file}:{line}] CNRT error, code={int(code)}({cnrtGetErrorStr(code)}) "{source}"', flush=True)
        sys.exit(255)
