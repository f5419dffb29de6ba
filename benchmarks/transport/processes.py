"""Child processes that are bounded in time and leave nothing behind."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

TIME_LIMIT = 120
ROOT = Path(__file__).parents[2]


class RunFailed(Exception):
    """A child could not start, failed or ran out of time."""


@contextmanager
def started(*command: str) -> Iterator[IO[str]]:
    """Starts a program in its own process group and yields its output. Leaving the block waits for its exit."""
    ignored = ("MLUPOOL_ADDRESS", "MLUPOOL_LOCAL", "MLUPOOL_TOKEN", "MLUPOOL_CA", "MLUPOOL_TLS")
    environment = {name: value for name, value in os.environ.items() if name not in ignored}
    with tempfile.TemporaryFile("w+") as log:
        try:
            child = subprocess.Popen(
                command,
                cwd=ROOT,
                env=environment | {"no_grpc_proxy": "127.0.0.1"},
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                process_group=0,
            )
        except OSError as error:
            raise RunFailed(str(error)) from error

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        watchdog = threading.Timer(TIME_LIMIT, kill)
        with child:
            watchdog.start()
            try:
                assert child.stdout
                yield child.stdout
                child.wait()
            finally:
                watchdog.cancel()
                kill()
        if child.returncode:
            log.seek(0)
            raise RunFailed(f"exit status {child.returncode}\n{''.join(log.readlines()[-20:])}")
