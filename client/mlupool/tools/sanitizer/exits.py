"""Makes a Python program fail at its very end, unless it is failing by itself. `native/bridge.c` does so for C."""

import atexit
import ctypes
import gc
import sys
from collections.abc import Callable
from typing import Any, NoReturn

_own_status: object = None


def fail_if(finish: Callable[[], bool]) -> None:
    """Calls `finish` after the exit handlers that are registered later."""
    _watch_system_exit()
    atexit.register(_at_exit, finish)


def _at_exit(finish: Callable[[], bool]) -> None:
    succeeding = _own_status is None or (isinstance(_own_status, int) and _own_status % 256 == 0)
    if finish() and succeeding:
        # The C library makes this call once Python has run its handlers, closed its files and flushed its streams.
        libc = ctypes.CDLL(None)
        libc["__cxa_atexit"](libc.exit, ctypes.c_void_p(1), None)


def _watch_system_exit() -> None:
    """Python tells no exit handler the status, but does read it from the last SystemExit, with no frame running."""
    (members,) = gc.get_referents(vars(SystemExit))
    code = members["code"]

    def read(error: SystemExit) -> Any:
        global _own_status
        if sys._getframe().f_back is None:
            _own_status = code.__get__(error)
        return code.__get__(error)

    members["code"] = property(read, code.__set__, code.__delete__)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(SystemExit))
    if sys.version_info < (3, 12):  # There, `sys.exit` makes no such object unless something catches it.
        sys.exit = _exit


def _exit(status: object = None, /) -> NoReturn:
    raise SystemExit(status)
