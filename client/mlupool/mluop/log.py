"""The library's logger, whose level the real library's environment variables set at import."""

import logging
import os
from functools import cache

from mlupool import logs

_ON = ("1", "ON", "YES", "TRUE")
_SEVERITIES = {
    "INFO": logging.INFO,
    "WARNING": logging.WARNING,
    "ERROR": logging.ERROR,
    "FATAL": logging.FATAL,
}
_LEVELS = _SEVERITIES | {str(number): level for number, level in enumerate(_SEVERITIES.values())}

log = logs.logger("mlupool.mluop")


def switch(name: str) -> bool:
    """Reads an environment variable that is on by default."""
    return os.getenv(name, "ON").upper() in _ON


if not switch("MLUOP_LOG_PRINT"):
    log.setLevel(logging.FATAL + 1)
elif level := _LEVELS.get(os.getenv("MLUOP_MIN_LOG_LEVEL", "").upper()):
    log.setLevel(level)


@cache
def warn_deprecated(name: str, current: str) -> None:
    """Warns the first time only."""
    log.warning("%s is deprecated: call %s", name, current)
