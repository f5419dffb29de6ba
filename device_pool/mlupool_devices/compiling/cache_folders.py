"""The folders that hold compiled kernels: which one a server uses, and when old files are deleted."""

import logging
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from mlupool_devices.compiling import sources
from mlupool_devices.logs import event

log = logging.getLogger(__name__)

VARIABLE = "MLUPOOL_KERNEL_FOLDER"
"""The environment variable that tells a server's processes which folder it chose."""
KERNEL, INDEX, PARTIAL = ".nbc", ".compiled", ".partial"
"""The suffixes of a compiled function, of a module's list of those, and of a file that is being written."""
MARK = "made-by-mlupool"
"""The file that tells our folders from the user's own."""

_KEEP_SECONDS = 30 * 24 * 3600


@cache
def installed() -> Path:
    """The folder that `--precompile` fills. It lies beside the installed code, and is as trusted as that code."""
    return Path(sys.prefix, "share/mlupool", f"kernels-{sources.toolchain_digest()}")


@contextmanager
def folder() -> Iterator[Path]:
    """A folder that only this user can write: in the user's cache, or failing that a temporary one."""
    root = Path(os.environ.get("MLUPOOL_CACHE") or user_cache_path("mlupool")).absolute()
    current = root / installed().name
    if not (problem := _prepare(current)):
        _prune(root)
        yield current
        return
    if not installed().exists():
        log.error(
            "cannot keep compiled kernels in %s (%s), so each run compiles them again; "
            "set MLUPOOL_CACHE to a folder that only you can write",
            current,
            problem,
            extra=event("cache_unusable"),
        )
    with TemporaryDirectory(prefix="mlupool-") as temporary:
        yield Path(temporary)


def is_lasting() -> bool:
    """In a server's processes: whether the chosen folder outlives the server, and is not a temporary one."""
    return Path(os.environ[VARIABLE], MARK).exists()


def is_private(status: os.stat_result) -> bool:
    """Whether only this user can write a file or folder. Whoever writes a kernel runs code in the server."""
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _prepare(path: Path) -> str | None:
    """Makes and marks the folder. Returns why it cannot be used, or None if it can."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not is_private(path.stat()):
            return "other users can write to it"
        if not os.access(path, os.W_OK):
            return "it is read-only"
        (path / MARK).write_text("mlupool deletes the kernels here that it has not used for 30 days.\n")
    except OSError as error:
        return error.strerror
    return None


def _prune(root: Path) -> None:
    """Deletes our unused files from our own folders, and then each such folder that is unused and empty."""
    oldest = time.time() - _KEEP_SECONDS
    for mark in root.glob(f"kernels-*/{MARK}"):
        with suppress(OSError):  # Another server may be pruning too.
            if not is_private(mark.parent.lstat()):  # With `lstat`, a symbolic link fails too.
                continue
            for file in mark.parent.iterdir():
                if file.suffix in (KERNEL, INDEX, PARTIAL) and file.stat().st_mtime < oldest:
                    file.unlink()
            if list(mark.parent.iterdir()) == [mark] and mark.stat().st_mtime < oldest:
                mark.unlink()
                mark.parent.rmdir()
