"""Real servers, each on a loopback port of its own."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from unittest import mock

import psutil

from mlupool import admin
from mlupool.runtime import context as runtime
from mlupool.transport.channels import Target

SERVE = (os.getenv("SERVER_PYTHON", sys.executable), "-m", "mlupool", "serve")
CARRIERS = {
    "local": {"MLUPOOL_LOCAL": "1", "MLUPOOL_DIRECT": "1"},
    "direct": {"MLUPOOL_LOCAL": "0", "MLUPOOL_DIRECT": "1"},
    "grpc": {"MLUPOOL_LOCAL": "0", "MLUPOOL_DIRECT": "0"},
}
"""The variables that make a client's batches go by each carrier."""
STREAM_CARRIERS = ("direct", "grpc")
"""Those that go through the server's front, and that reach it from another host."""


def eventually(condition, seconds=10):
    """Waits for something that another process does, and that it announces to nobody."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return result


def use_carrier(monkeypatch, carrier):
    for name, value in CARRIERS[carrier].items():
        monkeypatch.setenv(name, value)


def disconnect_runtime():
    """Makes the C-style API connect anew at its next call."""
    if runtime._runtime:
        runtime._runtime.connection.close()
        runtime.forget_if_lost()
    runtime._current.ordinal = None


def is_gone(process):
    """Whether a psutil process has ended, reaped or not."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually_or_reaped(condition):
    """Waits for a condition on a psutil process whose parent may reap it at any moment, which ends the wait too."""
    with suppress(psutil.NoSuchProcess):
        eventually(condition)


def resident(process):
    """The bytes of RAM that a psutil process has mapped."""
    return process.memory_info().rss


@contextmanager
def frozen(*processes):
    for process in processes:
        process.suspend()
        eventually(lambda process=process: process.status() == psutil.STATUS_STOPPED)
    try:
        yield
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


class Server:
    """What it logs is in `log()`. Its complaints go to standard error when it ends."""

    def __init__(self, *options, listen="127.0.0.1:0", env=None, under=(), **popen):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*under, *SERVE, *(() if "--listen" in options else ("--listen", listen)), *options],
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env={**os.environ, **(env or {})},
            **popen,
        )
        with self.process.stdout as output:
            line = output.readline()
        assert line.startswith("listening on "), line + self.log()
        self.address = line.split()[-1]
        self.front = psutil.Process(self.process.pid)

    def log(self):
        return os.pread(self._log.fileno(), os.fstat(self._log.fileno()).st_size, 0).decode()

    def events(self, name):
        """The log's records of one kind."""
        return [json.loads(line) for line in self.log().splitlines() if f'"event": "{name}"' in line]

    def complaints(self):
        """The log's warnings and errors, and whatever else is on standard error."""
        return [line for line in self.log().split("\n")[:-1] if not line.startswith('{"level": "INFO"')]

    @property
    def http(self):
        """The URL under which `--metrics` serves."""
        return self.events("start")[0]["http"]

    @property
    def direct_port(self):
        return self.events("start")[0]["direct_port"]

    def contexts(self, token=None):
        """The status of each context that the token may see, newest first."""
        found = admin.status(Target.from_environment(self.address, token)).contexts
        return sorted(found, key=lambda context: context.age_seconds)

    def await_carrier(self, carrier, token=None, count=1):
        """Returns when the newest contexts have settled on a carrier. Each opens on gRPC, and may then move."""
        wanted = [(True, "grpc" if carrier == "grpc" else "direct")] * count
        eventually(
            lambda: [(one.connected, one.carrier) for one in self.contexts(token)[:count]] == wanted, 20
        )

    def device(self, ordinal=0):
        def find():
            # Its arguments end with the ordinal.
            return [one for one in self.processes("device") if one.cmdline()[-1] == str(ordinal)]

        return eventually(find)[0]

    def device_ram(self, ordinal=0):
        """The bytes of the host's RAM that a device's memory takes."""
        for link in Path(f"/proc/{self.device(ordinal).pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                if "mlupool-device" in link.readlink().name:
                    return 512 * link.stat().st_blocks
        raise AssertionError("the device has no memory yet")

    def processes(self, module):
        """The server's descendants that run the module of `mlupool_devices` with this last name, oldest first."""
        found = []
        for process in psutil.Process(self.process.pid).children(recursive=True):
            try:
                if any(fnmatch(word, f"mlupool_devices*.{module}") for word in process.cmdline()):
                    found.append(process)
            except psutil.Error:
                continue
        return sorted(found, key=lambda process: (process.create_time(), process.pid))

    def runners(self):
        """Oldest first, and without the fork servers that they are forked from."""
        found = []
        for process in self.processes("runner_process"):
            with suppress(psutil.Error):
                found += [process] if process.name() == "mlupool-runner" else []
        return found

    def kill(self):
        """Returns when the server and its devices are gone, frozen or not."""
        processes = [self.front, *self.processes("device")]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        eventually(lambda: all(map(is_gone, processes)))

    def environment(self, carrier="local"):
        return {"MLUPOOL_ADDRESS": self.address, **CARRIERS[carrier]}

    @contextmanager
    def as_default(self, carrier="local", through=None):
        """Makes it the server of `mlupool.connect()` and of the C-style API, `through` a relay if one is given."""
        with mock.patch.dict(
            os.environ, self.environment(carrier), MLUPOOL_ADDRESS=(through or self).address
        ):
            disconnect_runtime()
            try:
                yield self
            finally:
                disconnect_runtime()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
            sys.stderr.writelines(f"{line}\n" for line in self.complaints())
            self._log.close()
