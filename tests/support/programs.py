"""Python programs in processes of their own, for tests of how a client starts and ends."""

import os
import subprocess
import sys
from contextlib import contextmanager
from textwrap import dedent

from tests.support.outside import ROOT

_PRELUDE = f"""
import os, signal, sys, threading
sys.path.append({str(ROOT)!r})
import numpy as np
import mlupool
from mlupool import cnrt, mluop
from tests.support.c_style import *
"""


@contextmanager
def started(source, **environment):
    """Runs the source, with both APIs imported and its three streams piped. Kills it on leaving."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name not in ("MLUPOOL_ADDRESS", "MLUPOOL_LOCAL", "MLUPOOL_DIRECT")
    }
    with subprocess.Popen(
        [sys.executable, "-u", "-c", _PRELUDE + dedent(source)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**inherited, **environment},
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def next_line(process):
    return process.stdout.readline().strip() or f"it ended: {process.stderr.read()}"


def finish(process, seconds=90):
    """The lines that a program prints and its complaints, once it has ended well."""
    output, errors = process.communicate(timeout=seconds)
    assert process.returncode == 0, errors
    return output.splitlines(), errors


def run(source, **environment):
    with started(source, **environment) as process:
        return finish(process)


def complaints(errors):
    """The lines of a program's standard error, but for the notice that a cold cache causes."""
    return [line for line in errors.splitlines() if not line.startswith("mlupool: compiling")]
