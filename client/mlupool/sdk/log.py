"""A C program's log: the real library's lines and environment variables, but on standard error."""

import logging
import os
from collections.abc import Callable

from mlupool.mluop.log import log, switch
from mlupool.runtime.context import chosen_ordinal
from mlupool.sdk.signatures import Signature

_FILE = "mlu_op_auto_log"
_TRACE_LEVEL = 5
_COLOURS = {"VLOG": 34, "WARNING": 33, "ERROR": 31}


class _Formatter(logging.Formatter):
    def __init__(self, coloured: bool) -> None:
        super().__init__()
        self._coloured = coloured

    def format(self, record: logging.LogRecord) -> str:
        severity = getattr(record, "severity", record.levelname)
        if self._coloured:
            severity = f"\033[{_COLOURS.get(severity, 32)}m{severity}\033[0m"
        time = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return (
            f"[{time}][MLU-OPS][{severity}][{record.process}][Card:{chosen_ordinal()}]: {record.getMessage()}"
        )


def configure() -> None:
    _add(logging.StreamHandler(), coloured=switch("MLUOP_LOG_COLOR_PRINT") and os.isatty(2))
    if not switch("MLUOP_LOG_ONLY_SHOW"):
        try:
            _add(logging.FileHandler(_FILE), coloured=False)
        except OSError as error:
            log.warning("cannot write the log: %s", error)
    log.setLevel(log.level or logging.INFO)


def _add(handler: logging.Handler, coloured: bool) -> None:
    handler.setFormatter(_Formatter(coloured))
    log.addHandler(handler)


def traced(signature: Signature, function: Callable[..., int]) -> Callable[..., int]:
    """Logs each call of the library with its arguments, if MLUOP_MIN_VLOG_LEVEL asks for it."""
    level = os.getenv("MLUOP_MIN_VLOG_LEVEL", "")
    if signature.library != "mluops" or not level.isdecimal() or int(level) < _TRACE_LEVEL:
        return function

    def wrapper(*words: float) -> int:
        spelled = [hex(word) if isinstance(word, int) and word >> 32 > 0 else f"{word:.9g}" for word in words]
        arguments = [f"{one.name}={word}" for one, word in zip(signature.parameters, spelled, strict=True)]
        log.info("%s(%s)", signature.name, ", ".join(arguments), extra={"severity": "VLOG"})
        return function(*words)

    return wrapper
