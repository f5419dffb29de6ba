"""The `mlupool` command, as a process or in this one."""

import sys

from typer.testing import CliRunner

from mlupool import cli

MLUPOOL = (sys.executable, "-m", "mlupool")


def invoke(*words, **environment):
    """Runs it in this process. What a user would see as a traceback is raised."""
    return CliRunner().invoke(cli.app, list(map(str, words)), env=environment, catch_exceptions=False)
