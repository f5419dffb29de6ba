"""Tells an exception that a program's signal handler raised from one that mlupool's own code raised.

Python runs a handler between any two bytecodes of the main thread, so its exception, of whatever class, seems to come
from the interrupted code, and must not be swallowed there. So each `except` clause that a client's call can reach
starts with `reraise()`, unless it ends by raising the same exception. Such code also uses this module's `suppress`.
"""

import contextlib
import inspect
import signal
import sys
import threading
from itertools import dropwhile
from traceback import walk_stack, walk_tb
from types import FrameType, TracebackType


def is_interrupt() -> bool:
    """In an `except` clause: whether its exception came from a signal handler."""
    return _passes_handler(sys.exc_info()[2])


def reraise() -> None:
    """In an `except` clause: raises its exception again if that came from a signal handler."""
    if _passes_handler(sys.exc_info()[2]):
        raise


class suppress(contextlib.suppress):
    """Suppresses no exception that came from a signal handler."""

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        return super().__exit__(kind, error, traceback) and not _passes_handler(traceback)


def is_nested() -> bool:
    """Whether the caller runs in a signal handler that has interrupted another call of mlupool."""
    outwards = [frame for frame, _ in walk_stack(sys._getframe(1))]  # Holding our own frame would be a cycle.
    return any(map(_is_handler, dropwhile(lambda frame: not _is_ours(frame), reversed(outwards))))


def _passes_handler(traceback: TracebackType | None) -> bool:
    """Whether the traceback goes through a signal handler. Skips the first frame, which caught the exception."""
    below = traceback and traceback.tb_next
    return below is not None and any(_is_handler(frame) for frame, _ in walk_tb(below))


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("mlupool.", "mlupool_proto."))


def _is_handler(frame: FrameType) -> bool:
    """Recognizes a signal handler's frame: one of its arguments is the calling frame, or its code is registered."""
    # The checks below are slow, and `ssl` raises an exception for every record that has not fully come.
    if _is_ours(frame) or frame.f_globals.get("__name__") == "ssl":
        return False
    if threading.current_thread() is not threading.main_thread():
        return False
    names, more, _, values = inspect.getargvalues(frame)
    arguments = [*map(values.get, names), values.get(more or "")]
    if isinstance(arguments[-1], tuple):
        arguments += arguments[-1]
    if frame.f_back and any(argument is frame.f_back for argument in arguments):
        return True
    handlers = filter(callable, map(signal.getsignal, range(1, signal.NSIG)))
    return any(_code(handler) is frame.f_code for handler in handlers)


def _code(handler: object) -> object:
    """The code object of a function, a method, a `partial` of either, or a callable object."""
    function = getattr(handler, "func", handler)
    return getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)
