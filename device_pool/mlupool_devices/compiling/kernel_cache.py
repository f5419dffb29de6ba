"""Compiled kernels on disk: a file for each function, and an index of those for each kernel module.

A file's name has the digest of its sources, so a stale one is never found. Its contents start with a checksum, so a
damaged one counts as missing. Numba's own cache notices neither damage nor a change to another module.
"""

import hashlib
import logging
import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from mlupool_devices.compiling import cache_folders, sources
from mlupool_devices.compiling.cache_folders import INDEX, KERNEL, PARTIAL, VARIABLE
from mlupool_devices.logs import event

log = logging.getLogger(__name__)

_CHECKSUM_BYTES = hashlib.sha256().digest_size

_files_of: dict[str, set[str]] = {}
"""By module, the files of the functions that this process has defined."""


def declare(module: str, function: str) -> str:
    """Records a compiled function for its module's index, and returns the name of the function's file."""
    name = f"{module}.{function}-{sources.module_digest(module)}{KERNEL}"
    _files_of.setdefault(module, set()).add(name)
    return name


def write_index(module: str) -> None:
    """Writes the list of the files that importing a module needs. This process must have imported the module."""
    names = [name for one in sources.dependencies(module) for name in _files_of.get(one, ())]
    write(_index_of(module), " ".join(names).encode())


def is_compiled(module: str) -> bool:
    """Whether importing a module would compile nothing."""
    index = read(_index_of(module))
    return index is not None and all(map(read, index.decode().split()))


@cache
def needs_numba(module: str) -> bool:
    """Whether importing a module that `is_compiled` loads any compiled function."""
    return read(_index_of(module)) != b""


def read(name: str) -> bytes | None:
    """The contents of an intact file, from the server's folder or the installation's."""
    installed = str(cache_folders.installed())
    for folder in filter(None, (os.getenv(VARIABLE), installed)):
        with suppress(OSError), Path(folder, name).open("rb") as file:
            if folder == installed or cache_folders.is_private(os.fstat(file.fileno())):
                checksum, contents = file.read(_CHECKSUM_BYTES), file.read()
                if checksum == _checksum(name, contents):
                    if folder != installed:
                        os.utime(file.fileno())  # Files in use are not pruned.
                    return contents
    return None


def write(name: str, contents: bytes) -> None:
    """Replaces a file in one step. If it cannot, the next process that needs the kernel compiles it again."""
    if not (folder := os.getenv(VARIABLE)):
        return
    try:
        with tempfile.NamedTemporaryFile(suffix=PARTIAL, dir=folder, delete=False) as file:
            file.write(_checksum(name, contents) + contents)
            os.fchmod(file.fileno(), 0o644)  # Every user reads the installation's kernels.
        Path(file.name).replace(Path(folder, name))
    except OSError as error:
        message = "cannot keep a compiled kernel in %s (%s); make room there, or set MLUPOOL_CACHE to another folder"
        log.error(message, folder, error.strerror, extra=event("cache_unusable"))


def _index_of(module: str) -> str:
    return f"{module}-{sources.module_digest(module)}{INDEX}"


def _checksum(name: str, contents: bytes) -> bytes:
    """Covers the name too, so that one kernel's file cannot stand in for another's."""
    return hashlib.sha256(name.encode() + contents).digest()
