"""The log that a server and its descendants share: standard error, with a line for each event but tracebacks."""

import logging
import os
import select
import sys
from collections.abc import Mapping
from typing import Literal

from mlupool_proto.host.terminals import printable

Style = Literal["json", "text", "embedded"]

_STYLE_VARIABLE = "MLUPOOL_LOG_STYLE"


def start(style: Style) -> None:
    """Sets up logging. An embedded server shares its program's standard error, so it logs only errors."""
    os.environ[_STYLE_VARIABLE] = style
    if style == "embedded":
        logging.basicConfig(format="mlupool serve: %(message)s", level=logging.ERROR)
        return
    handler = _NonBlockingHandler()
    handler.setFormatter(_json() if style == "json" else _Text("%(asctime)s %(levelname)-7s %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("mlupool_server").setLevel(logging.INFO)
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: logging.critical("the process failed", exc_info=error)


def inherit() -> None:
    """Logs as the parent process does."""
    match style := os.getenv(_STYLE_VARIABLE):
        case "json" | "text" | "embedded":
            start(style)


def event(name: str, **fields: object) -> Mapping[str, object]:
    """A log record's `extra`: fields for the JSON format. The text format omits them, so the message must say all."""
    return {"event": name, **fields}


def _json() -> logging.Formatter:
    from pythonjsonlogger.json import JsonFormatter

    names = {"levelname": "level", "name": "logger", "process": "pid", "exc_info": "traceback"}
    return JsonFormatter(["levelname", "message", "name", "process"], rename_fields=names, timestamp="time")


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record).replace("\n", "; "))


class _NonBlockingHandler(logging.Handler):
    """Drops lines while standard error is a full pipe, as a blocked write would stall the whole pool."""

    def __init__(self) -> None:
        super().__init__()
        self._dropped = 0
        self._room = select.poll()
        self._room.register(sys.stderr, select.POLLOUT)

    def emit(self, record: logging.LogRecord) -> None:
        if self._room.poll(0) != [(sys.stderr.fileno(), select.POLLOUT)]:
            self._dropped += 1
            return
        if self._dropped:
            record.msg = f"{record.msg} (after {self._dropped} lines that were lost to a full pipe)"
            self._dropped = 0
        try:  # One write, which a pipe keeps whole up to 4 KiB, so that the processes' lines do not mix.
            os.write(sys.stderr.fileno(), f"{self.format(record)}\n".encode(errors="replace"))
        except Exception:
            self.handleError(record)
