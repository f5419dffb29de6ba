"""A C program's stack: taken at each call as bare addresses, and given names only for a report."""

import ctypes
import os
import subprocess
from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from mlupool_proto.host import interrupts

_TAKEN, _SHOWN = 64, 8
_OURS = ("libcnrt.so", "libmluops.so")
_ELF_TYPE, _NOT_RELOCATED = 16, 2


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


def take() -> tuple[int, ...]:
    if not hasattr(_libc(), "backtrace"):
        return ()
    addresses = (ctypes.c_size_t * _TAKEN)()
    return tuple(addresses[: _libc().backtrace(addresses, _TAKEN)])


def describe(addresses: tuple[int, ...]) -> list[str]:
    """The program's own frames, innermost first: those outside our libraries, and inside the C library's start."""
    frames = dropwhile(lambda frame: frame.module.name not in _OURS, map(_locate, addresses))
    frames = dropwhile(lambda frame: frame.module.name in _OURS, frames)
    own = list(takewhile(lambda frame: not frame.module.name.startswith("libc.so"), frames))
    return [_name(frame) for frame in own[:_SHOWN]] or ["an unknown place"]


def brief(file: str) -> str:
    """A path from the working folder, if it is inside that."""
    with interrupts.suppress(ValueError, OSError):
        return str(Path(file).relative_to(Path.cwd()))
    return file


def _locate(address: int) -> _Frame:
    """Finds the call, which is just before the address that it returns to."""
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
        return f"{function} at {brief(source.partition(' (discriminator')[0])}"
    return place if function == "??" else f"{function} in {place}"
