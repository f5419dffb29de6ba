"""Compiles every kernel ahead of its first call: at installation, or in CPU time that nothing else wants."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from mlupool_devices.compiling import cache_folders, kernel_cache
from mlupool_devices.compiling.compiler import compile_module
from mlupool_devices.ipc import processes


@contextmanager
def in_background(environment: Mapping[str, str]) -> Iterator[None]:
    process = processes.spawn(__name__, environment=environment)
    try:
        yield
    finally:
        process.kill()
        process.wait()


def precompile() -> Path:
    """Gives the folder that it filled, which every user of this installation reads."""
    folder = cache_folders.installed()
    folder.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=folder).close()  # Raises now if the folder is read-only.
    os.environ[cache_folders.VARIABLE] = str(folder)
    _compile_the_rest()
    return folder


def _compile_the_rest() -> None:
    from mlupool_devices.kernels import binding  # The front imports this module too, and needs no kernels.

    for module in binding.every_module():
        if not kernel_cache.is_compiled(module):
            compile_module(module)


def main() -> None:
    processes.child_arguments()
    os.nice(19)
    # Servers that share a cache take turns. A launch never waits for this lock: it compiles for itself.
    fcntl.flock(os.open(os.environ[cache_folders.VARIABLE], os.O_RDONLY), fcntl.LOCK_EX)
    _compile_the_rest()


if __name__ == "__main__":
    main()
