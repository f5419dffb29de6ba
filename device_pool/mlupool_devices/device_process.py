"""Starts a process that runs `device.py`, and assigns devices to it.

A process learns which device it is only after it has started, so the first can load its code while the front loads its
own. For that head start, this module must import little.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from mlupool_devices.compiling import cache_folders, sources
from mlupool_devices.ipc import packets, processes


class DeviceProcess:
    def __init__(self, environment: Mapping[str, str], ordinal: int) -> None:
        """`ordinal` only labels the process, on its command line."""
        self.environment = environment
        self._ordinal = ordinal
        self._spawn()

    def assign(self, device: object, fds: Sequence[int]) -> subprocess.Popen[bytes]:
        """Sends the process a `control.Start`, which adds a device to any that it serves. Respawns it first if dead."""
        if self._process.poll() is not None:
            self._socket.close()
            self._spawn()
        with suppress(ConnectionError):  # The pool learns of a death from the device's own socket.
            packets.send(self._socket, device, fds)
        return self._process

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._socket.close()

    def _spawn(self) -> None:
        self._socket, theirs = packets.pair()
        with theirs:
            self._process = processes.spawn(
                "mlupool_devices.device",
                str(self._ordinal),
                fds=[theirs.fileno()],
                environment=self.environment,
            )


@contextmanager
def first_process() -> Iterator[DeviceProcess]:
    with cache_folders.folder() as cache:
        process = DeviceProcess({**_environment(), cache_folders.VARIABLE: str(cache)}, 0)
        try:
            yield process
        finally:
            process.kill()


def _environment() -> dict[str, str]:
    # A program's settings for its own use of Numba, such as NUMBA_DISABLE_JIT, are not meant for our kernels.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("NUMBA_") or name in sources.NUMBA_VARIABLES
    }
    return inherited | {
        "OPENBLAS_NUM_THREADS": "1",  # Kernels split their own work, so that results do not vary.
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
    }
