"""The client's own ways to report a failure. The errors of a pool are in `mlupool_proto.types.errors`."""

import logging
import threading


class CommandError(Exception):
    """Stops a command of `mlupool`. The message names the cause, and is all that the user sees."""


class FileError(CommandError):
    """A file cannot be read or written. The message names the file, the line or value, and the fix."""


class _Last(threading.local):
    reason: str | None = None


_last = _Last()


def last_error() -> str | None:
    """The reason for this thread's latest failed `cnrt` or `mluop` call."""
    return _last.reason


def report(function: str, reason: str, log: logging.Logger) -> None:
    """Logs why a C-style function failed and keeps that for `last_error`, as the function returns only a status."""
    _last.reason = f"{function}: {reason}"
    log.error("%s", _last.reason)
