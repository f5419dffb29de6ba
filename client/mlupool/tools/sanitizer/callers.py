"""Which function the program called, and from where."""

import contextlib
import sys
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from mlupool.tools.sanitizer import backtraces
from mlupool_proto.declare import libraries

_CLIENT = Path(__file__).parents[2]
_OTHER_LIBRARIES = tuple(
    str(_CLIENT / place) + end
    for name in libraries.names()[1:]
    for place, end in [(name, "/"), (f"generated/{name}", ".py")]
)
_INSIDE = (
    *_OTHER_LIBRARIES,
    *(f"{_CLIENT / name}/" for name in ("cnrt", "generated", "launching", "mluop", "runtime", "sdk")),
    str(Path(__file__).parent),
    str(_CLIENT / "observers.py"),
    contextlib.contextmanager.__code__.co_filename,
)


class Caller(NamedTuple):
    function: str
    file: str = ""
    line: int = 0
    backtrace: tuple[int, ...] = ()
    """In place of the file and line, for a call from C."""

    def where(self) -> str:
        if not self.file:
            return "from" + "".join(f"\n    {frame}" for frame in backtraces.describe(self.backtrace))
        return f"at {backtraces.brief(self.file)}:{self.line}"

    def __str__(self) -> str:
        return f"{self.function} was called {self.where()}"


def caller() -> Caller:
    function = ""
    frame: FrameType | None = sys._getframe(1)
    while frame:
        code = frame.f_code
        if not code.co_filename.startswith(_INSIDE):
            return Caller(function, code.co_filename, frame.f_lineno)
        if code.co_name.startswith(("cnrt", "mluOp")):
            function = code.co_name
        elif code.co_filename.startswith(_OTHER_LIBRARIES):
            function = code.co_qualname
        frame = frame.f_back
    return Caller(function, backtrace=backtraces.take())
