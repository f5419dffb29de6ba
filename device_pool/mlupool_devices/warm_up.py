"""Compiles every kernel before its first launch: at installation, or in a background process of lowest priority."""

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
    """Compiles into the installation's folder, which all its users read, and returns the folder."""
    folder = cache_folders.installed()
    folder.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=folder).close()  # Raises now if the folder is read-only.
    os.environ[cache_folders.VARIABLE] = str(folder)
    _compile_missing()
    return folder


def _compile_missing() -> None:
    from mlupool_devices.kernels import binding  # The front imports this module too, and needs no kernels.

    for module in binding.every_module():
        if not kernel_cache.is_compiled(module):
            compile_module(module)


def main() -> None:
    processes.child_arguments()
    os.nice(19)
    # Servers that share a cache compile one at a time. A launch never waits for this lock: it compiles for itself.
    fcntl.flock(os.open(os.environ[cache_folders.VARIABLE], os.O_RDONLY), fcntl.LOCK_EX)
    _compile_missing()


if __name__ == "__main__":
    main()
