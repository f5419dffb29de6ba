"""Where compiled kernels are kept."""

import hashlib
import os
import platform
import re
import shutil
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

VARIABLE = "NUMBA_CACHE_DIR"

_KEEP_SECONDS = 30 * 24 * 3600
_TARGET_VARIABLES = "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES"


def installed() -> Path:
    """For kernels compiled ahead. It lies beside the installed code, and is trusted as that is."""
    return Path(sys.prefix, "share/mlupool", f"kernels-{_fingerprint()}")


@contextmanager
def folder() -> Iterator[Path]:
    """A folder of this user's for this version of the shared kernel code, or failing that a temporary one.

    Numba notices a change to a kernel's own file, but not to a function that it calls from another. Operators'
    modules are in a folder for each family, and do not import each other.
    """
    root = Path(os.environ.get("MLUPOOL_CACHE") or user_cache_path("mlupool"))
    precompiled = installed()
    current = root / precompiled.name
    try:
        current.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(current)
        # The entries are pickles, so another user's would run their code.
        usable = current.stat().st_uid == os.geteuid()
    except OSError:
        usable = False
    if not usable:
        with TemporaryDirectory(prefix="mlupool-") as temporary:
            yield _seeded(Path(temporary, current.name), precompiled)
        return
    for other in root.glob("kernels-*"):
        with suppress(OSError):  # Another server may have just removed it.
            if other.stat().st_mtime < time.time() - _KEEP_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
    yield _seeded(current, precompiled)


def stamp(module: str) -> Path:
    """The file that exists once a kernel module has been compiled. For a device's processes."""
    return Path(os.environ[VARIABLE], f"{module}-{zlib.crc32(_source(module).read_bytes()):x}.compiled")


def _seeded(cache: Path, precompiled: Path) -> Path:
    """Fills an empty cache in one step. Numba reads only from a folder to which it can write."""
    cache.mkdir(exist_ok=True)
    if precompiled.exists() and not any(cache.iterdir()):
        with TemporaryDirectory(dir=cache.parent) as staging, suppress(OSError):  # Another server was first.
            copy = Path(shutil.copytree(precompiled, Path(staging, "copy")))
            copy.touch()
            copy.replace(cache)
    return cache


def _source(module: str) -> Path:
    spec = find_spec(module)
    assert spec and spec.origin
    return Path(spec.origin)


def _processor() -> list[str]:
    """What Numba compiles for."""
    target = [os.environ[name] for name in _TARGET_VARIABLES if name in os.environ]
    if len(target) < len(_TARGET_VARIABLES):
        with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
            first = takewhile(str.strip, lines)
            target += filter(re.compile("model|flags|Features|CPU part").match, first)
    return target


def _fingerprint() -> str:
    """It leaves out the times of files, which an image's layers do not keep."""
    kernels = _source("mlupool_devices.kernels").parent
    digest = hashlib.sha256(f"{sys.version} {platform.machine()} {_processor()}".encode())
    numba_version = _source("numba").with_name("_version.py")
    for path in [numba_version, *sorted([*kernels.glob("*.py"), *kernels.glob("*/*.py")])]:
        digest.update(bytes(path) + path.read_bytes())
    return digest.hexdigest()[:16]
