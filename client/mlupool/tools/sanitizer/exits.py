"""Turns a Python program's exit status of 0 into 1 after sanitizer errors. `native/bridge.c` does so for C."""

import atexit
import ctypes
import gc
import sys
from collections.abc import Callable
from typing import Any, NoReturn

_own_status: object = None


def fail_if(finish: Callable[[], bool]) -> None:
    """Fails the program if `finish` returns True. It is called after every exit handler that is registered later."""
    _watch_system_exit()
    atexit.register(_at_exit, finish)


def _at_exit(finish: Callable[[], bool]) -> None:
    succeeding = _own_status is None or (isinstance(_own_status, int) and _own_status % 256 == 0)
    if finish() and succeeding:
        # Registers exit(1) with the C library, which runs it once Python has closed its files and flushed its streams.
        libc = ctypes.CDLL(None)
        libc["__cxa_atexit"](libc.exit, ctypes.c_void_p(1), None)


def _watch_system_exit() -> None:
    """Learns the program's own exit status, which Python does not give to exit handlers.

    Python reads it from `SystemExit.code` with no frame running, so this patches that attribute to notice.
    """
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
