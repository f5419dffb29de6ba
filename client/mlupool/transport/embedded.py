"""The private server of a program that names no address."""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import RLock

from mlupool import variables
from mlupool.transport import forks, offers, server_environment
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.v1.pool_pb2 import DirectSocket

SERVER_COMMAND = (sys.executable, "-P", "-m", "mlupool_server")

environment: dict[str, str] = {}
"""Variables that the server gets in place of the program's."""

_EXIT_SECONDS = 5
_OPTIONS = {
    "MLUPOOL_DEVICES": "--devices",
    "MLUPOOL_MODEL": "--model",
    "MLUPOOL_TIMING": "--timing",
    "MLUPOOL_INJECT": "--inject",
    "MLUPOOL_CONFIG": "--config",
}


class _Server:
    """A server process. It exits when its standard input closes, which happens however this process dies."""

    def __init__(self, settings: dict[str, str]) -> None:
        if sys.platform != "linux":
            raise Unavailable("the embedded server needs Linux; set MLUPOOL_ADDRESS to a pool's address")
        self._settings = settings
        self._owner = os.getpid()
        self.process = subprocess.Popen(
            [*SERVER_COMMAND, "--embedded", *(f"{_OPTIONS[name]}={settings[name]}" for name in settings)],
            bufsize=0,
            env=server_environment.inherited() | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the program, which may carry on.
        )
        forks.track(self)
        atexit.register(self.stop)

    @cached_property
    def address(self) -> str:
        """Waits for the server to start. After an interrupt, the next access goes on waiting for the same server."""
        assert self.process.stdout
        line = self.process.stdout.readline().decode()
        self.process.stdout.close()
        if not line.startswith("listening on "):
            self.stop()
            settings = "".join(f", {name}={value}" for name, value in self._settings.items())
            raise Unavailable(
                f"the embedded server did not start (status {self.process.returncode}{settings})"
            )
        *direct, address = line.removeprefix("listening on ").strip().split(" beside ")
        offers.note(address, DirectSocket(file=direct[0]) if direct else None)
        return address

    def is_running(self) -> bool:
        """Checks the socket too, which a dying server loses before its process ends, and which alone tells a child."""
        # A child that was forked while the server started cannot learn its address.
        may_run = self.process.poll() is None if os.getpid() == self._owner else "address" in vars(self)
        return may_run and Path(self.address.removeprefix("unix:")).exists()

    def abandon(self) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        self.process.stdout.close()

    def stop(self) -> None:
        self.abandon()
        if os.getpid() != self._owner:
            return
        try:
            self.process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


_server: _Server | None = None
_starting = RLock()


def _unlock() -> None:
    global _starting
    _starting = RLock()


forks.in_child(_unlock)


def _settings() -> dict[str, str]:
    return {name: value for name in _OPTIONS if (value := variables.text(name))}


def address() -> str:
    """Starts the server unless it is running."""
    global _server
    with _starting:
        if _server is None or not _server.is_running():
            _server = _Server(_settings())
        return _server.address


@contextmanager
def unconfigured() -> Iterator[str]:
    """The address of a private server with the default settings, which may be the embedded one."""
    if not _settings():
        yield address()
        return
    server = _Server({})
    try:
        yield server.address
    finally:
        server.stop()
