import os
import subprocess

import pytest

from tests.support.commands import MLUPOOL


@pytest.fixture
def command(tmp_path):
    """Runs `mlupool` as a process in an empty folder, on the embedded server unless told otherwise."""

    def command(line, **environment):
        inherited = {name: value for name, value in os.environ.items() if name != "MLUPOOL_ADDRESS"}
        arguments = [*MLUPOOL, *line.split()]
        return subprocess.run(
            arguments, cwd=tmp_path, env=inherited | environment, capture_output=True, text=True
        )

    return command
