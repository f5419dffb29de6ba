"""Builds C programs against the libraries of `mlupool sdk`, in a folder that lasts as long as this process."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.transport.processes import RunFailed


def _run(*command: str | Path) -> None:
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise RunFailed(done.stderr)


@cache
def sdk() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    _run(sys.executable, "-m", "mlupool", "sdk", folder.name)
    return folder


@cache
def compiled(source: Path, *options: str) -> str:
    home = sdk().name
    path = f"{home}/bin/{source.stem}"
    _run(
        "cc",
        "-O2",
        *options,
        source,
        f"-I{home}/include",
        f"-L{home}/lib64",
        "-lmluops",
        "-lcnrt",
        "-o",
        path,
    )
    return path
