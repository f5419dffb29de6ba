"""The log that a server and its descendants share: standard error, with a line for each event."""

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
    """An embedded server writes among its program's own output, so it tells only of errors."""
    os.environ[_STYLE_VARIABLE] = style
    if style == "embedded":
        logging.basicConfig(format="mlupool serve: %(message)s", level=logging.ERROR)
        return
    handler = _ImpatientHandler()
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
    """A record's `extra`. The readable format shows only the message, which must therefore say it all."""
    return {"event": name, **fields}


def _json() -> logging.Formatter:
    from pythonjsonlogger.json import JsonFormatter

    names = {"levelname": "level", "name": "logger", "process": "pid", "exc_info": "traceback"}
    return JsonFormatter(["levelname", "message", "name", "process"], rename_fields=names, timestamp="time")


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record).replace("\n", "; "))


class _ImpatientHandler(logging.Handler):
    """Drops what a full pipe would make it wait to write, as the whole pool would wait too."""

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
        try:  # One write, so that the processes' lines do not mix.
            os.write(sys.stderr.fileno(), f"{self.format(record)}\n".encode(errors="replace"))
        except Exception:
            self.handleError(record)
