"""Builds C programs against the libraries of `mlupool sdk`, in a folder that lasts as long as this process."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


@cache
def _sdk() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory()
    subprocess.check_output([sys.executable, "-m", "mlupool", "sdk", folder.name])
    return folder


def compiled(source: Path, *options: str) -> str:
    home = _sdk().name
    program, sdk = f"{home}/bin/{source.stem}", [f"-I{home}/include", f"-L{home}/lib64", "-lmluops", "-lcnrt"]
    subprocess.check_output(["cc", "-O2", *options, source, *sdk, "-o", program])
    return program
