"""Digests of all that goes into a compiled kernel.

Numba copies into a kernel each function that it calls and each constant that it reads, from whichever module. So a
kernel is stale once any module that it imports has changed, directly or not.
"""

import hashlib
import os
import platform
import re
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

_TARGET_VARIABLES = "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"
NUMBA_VARIABLES = *_TARGET_VARIABLES, "NUMBA_BOUNDSCHECK"
"""Those of Numba's settings that a server obeys."""

# Reading these is many times faster than asking importlib.metadata, and a program's first call waits for it.
_VERSION_FILES = {
    "llvmlite": "_version.py",
    "ml_dtypes": "__init__.py",
    "numba": "_version.py",
    "numpy": "version.py",
}
# The device's event loop looks for imports, and could not spare the time that `ast` takes.
_IMPORT = re.compile(
    r"^ *(?:from (mlupool_[\w.]+) import (\([^)]*\)|.*)|import (mlupool_[\w.]+))", re.MULTILINE
)


def toolchain_digest() -> str:
    """Covers the compiler, its settings and the processor."""
    settings = [os.getenv(name) for name in NUMBA_VARIABLES]
    digest = hashlib.sha256(f"{sys.version} {platform.machine()} {_processor()} {settings}".encode())
    for package, name in _VERSION_FILES.items():
        digest.update((_folder_of(package) / name).read_bytes())
    return digest.hexdigest()[:16]


@cache
def module_digest(module: str) -> str:
    """Covers the text of a module and of its `dependencies`, but not where they are installed, or when."""
    texts = [f"{name}\0{_text(name)}\0" for name in dependencies(module)]
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


def dependencies(module: str) -> list[str]:
    """The module, and each module of ours that importing it runs."""
    found, pending = set[str](), {module}
    while pending:
        found |= pending
        pending = set[str]().union(*map(_imports, pending)) - found
    return sorted(found)


@cache
def _imports(module: str) -> set[str]:
    names = {module.rpartition(".")[0]} - {""}
    for package, members, whole in _IMPORT.findall(_text(module) or ""):
        names |= {package or whole, *(f"{package}.{member}" for member in re.findall(r"\w+", members))}
    return {name for name in names if _text(name) is not None}


@cache
def _text(name: str) -> str | None:
    """None if the name is not a module's. Imports nothing."""
    package, *parts = name.split(".")
    path = _folder_of(package).joinpath(*parts)
    for file in (f"{path}.py", f"{path}/__init__.py"):
        with suppress(FileNotFoundError):
            return Path(file).read_text("utf-8")
    return None


@cache
def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    if not (spec and spec.origin):
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent


def _processor() -> list[str]:
    """What Numba detects, unless it is told what to compile for."""
    if not all(name in os.environ for name in _TARGET_VARIABLES):
        with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
            return list(
                filter(re.compile("model|flags|Features|CPU part").match, takewhile(str.strip, lines))
            )
    return []
