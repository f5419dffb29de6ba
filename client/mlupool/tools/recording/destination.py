"""The file that a variable names. None is ever overwritten, and no two processes share one."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from io import FileIO
from itertools import count
from pathlib import Path
from threading import Lock
from typing import TypeVar

from mlupool import logs
from mlupool.transport import forks
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused

T = TypeVar("T")

log = logs.logger()


class Destination:
    """An output file. An older file of that name is renamed; if another process has it, ours gets a number instead."""

    def __init__(self, variable: str, name: str) -> None:
        self._variable = variable
        self.failed = False
        try:
            self.file = self._open(Path(name))
        except OSError as error:
            interrupts.reraise()
            raise Refused(f"{variable} is {name!r}, which cannot be written: {error.strerror}") from None

    def fail(self, cause: object) -> None:
        """Stops writing, and logs why. The program carries on, and the file keeps what it has."""
        if not self.failed:
            self.failed = True
            log.error(
                "mlupool: %s stops here, as %s cannot be written: %s", self._variable, self.file.name, cause
            )

    def _open(self, path: Path) -> FileIO:
        while True:
            file = FileIO(path, "w", opener=_as_it_is)
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                file = next(_spare_files(path))
                log.warning("mlupool: another process is writing %s, so this one writes %s", path, file.name)
                return file
            if not (found := os.fstat(file.fileno())).st_size:
                return file
            with file, suppress(FileNotFoundError):
                if os.path.samestat(found, path.stat()):  # Or another process has just moved it.
                    with next(_spare_files(real := path.resolve())) as spare:
                        real.replace(str(spare.name))


def _as_it_is(path: str, flags: int) -> int:
    """Opens without truncating. A new file is private to its user, as a recording holds a program's data."""
    return os.open(path, flags & ~os.O_TRUNC, 0o600)


def _spare_files(path: Path) -> Iterator[FileIO]:
    for number in count(1):
        with suppress(FileExistsError):
            yield FileIO(path.with_stem(f"{path.stem}.{number}"), "x", opener=_as_it_is)


def once(make: Callable[[str], T]) -> Callable[[str], T]:
    """Like `functools.cache`, but with a lock, so that all of a process's contexts share one writer for a path."""
    cached, lock = cache(make), Lock()

    def forget_parents() -> None:
        nonlocal lock
        lock = Lock()
        cached.cache_clear()

    forks.in_child(forget_parents)

    def get(name: str) -> T:
        with lock:
            return cached(name)

    return get
