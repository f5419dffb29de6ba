"""Which function the program called, and from where.

A C program's stack is taken at each call as bare addresses, which are given names only for a report.
"""

import contextlib
import ctypes
import os
import subprocess
import sys
from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from mlupool_proto.declare import libraries
from mlupool_proto.host import interrupts

_CLIENT = Path(__file__).parents[2]
_OTHER_LIBRARIES = tuple(f"{_CLIENT / name}/" for name in libraries.names()[1:])
_INSIDE = (
    *_OTHER_LIBRARIES,
    *(f"{_CLIENT / name}/" for name in ("cnrt", "launching", "mluop", "runtime", "sdk")),
    str(Path(__file__).parent),
    str(_CLIENT / "observers.py"),
    contextlib.contextmanager.__code__.co_filename,
)
_TAKEN, _SHOWN = 64, 8
_OURS = ("libcnrt.so", "libmluops.so")
_ELF_TYPE, _NOT_RELOCATED = 16, 2


class Caller(NamedTuple):
    function: str
    file: str = ""
    line: int = 0
    backtrace: tuple[int, ...] = ()
    """Return addresses, which a call from C has in place of a file and line."""

    def where(self) -> str:
        if not self.file:
            return "from" + "".join(f"\n    {frame}" for frame in _describe(self.backtrace))
        return f"at {_brief(self.file)}:{self.line}"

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
    return Caller(function, backtrace=_backtrace())


class _DlInfo(ctypes.Structure):
    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_size_t),
        ("symbol", ctypes.c_char_p),
        ("start", ctypes.c_size_t),
    )


class _Frame(NamedTuple):
    module: Path
    offset: int


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.PyDLL(None)


def _backtrace() -> tuple[int, ...]:
    if not hasattr(_libc(), "backtrace"):
        return ()
    addresses = (ctypes.c_size_t * _TAKEN)()
    return tuple(addresses[: _libc().backtrace(addresses, _TAKEN)])


def _describe(addresses: tuple[int, ...]) -> list[str]:
    """The program's own frames, innermost first: those between our libraries and libc's start-up code."""
    frames = dropwhile(lambda frame: frame.module.name not in _OURS, map(_locate, addresses))
    frames = dropwhile(lambda frame: frame.module.name in _OURS, frames)
    own = list(takewhile(lambda frame: not frame.module.name.startswith("libc.so"), frames))
    return [_name(frame) for frame in own[:_SHOWN]] or ["an unknown place"]


def _brief(file: str) -> str:
    """A path from the working folder, if it is inside that."""
    with interrupts.suppress(ValueError, OSError):
        return str(Path(file).relative_to(Path.cwd()))
    return file


def _locate(address: int) -> _Frame:
    """The module and offset of the call instruction, which is just before a return address."""
    found = _DlInfo()
    if not _libc().dladdr(ctypes.c_void_p(address), ctypes.byref(found)):
        return _Frame(Path("?"), address)
    name = os.fsdecode(found.file or b"")
    is_fixed = ctypes.c_uint16.from_address(found.base + _ELF_TYPE).value == _NOT_RELOCATED
    module = Path(name) if ".so" in name else Path("/proc/self/exe").resolve()
    return _Frame(module, address - 1 - (0 if is_fixed else found.base))


@cache
def _name(frame: _Frame) -> str:
    place = f"{frame.module.name}+{frame.offset:#x}"
    command = ["addr2line", "--functions", "--demangle", f"--exe={frame.module}", hex(frame.offset)]
    try:
        function, source = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    except (OSError, ValueError):
        interrupts.reraise()
        return place
    if not source.startswith("??") and not source.endswith("?"):
        return f"{function} at {_brief(source.partition(' (discriminator')[0])}"
    return place if function == "??" else f"{function} in {place}"
