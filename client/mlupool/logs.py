"""The client's loggers, which let a signal handler's exception through while they write."""

import logging
from functools import partial

from mlupool_proto.host import interrupts

_ROOT = "mlupool"


def logger(name: str = _ROOT) -> logging.Logger:
    log = logging.getLogger(name)
    log.addFilter(_guard_handlers)
    return log


def _guard_handlers(record: logging.LogRecord) -> bool:
    """A filter that passes all, and patches each handler's `handleError`, which would drop a signal's exception."""
    log: logging.Logger | None = logging.getLogger(record.name)
    handlers = [logging.lastResort]
    while log:
        handlers += log.handlers
        log = log.parent
    for handler in filter(None, handlers):
        vars(handler).setdefault("handleError", partial(_handle_error, handler))
    return True


def _handle_error(handler: logging.Handler, record: logging.LogRecord) -> None:
    if record.name.partition(".")[0] == _ROOT:
        interrupts.reraise()
    type(handler).handleError(handler, record)
