import subprocess
import sys
import tomllib

import pytest

from tests.support.commands import invoke
from tests.support.outside import ROOT


def printed(line):
    result = invoke(*line.split())
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("words", ["", "sdk", "run", "run nms"])
def test_help_has_a_short_flag(words):
    assert printed(f"{words} -h") == printed(f"{words} --help") != ""


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert printed("--version") == f"mlupool {project['version']}\n"


def test_a_command_does_not_wait_for_the_modules_of_the_others():
    slow = {"plotly", "jinja2", "hdrh", "pydantic", "rich", "mlupool.cnrt", "mlupool.sdk"}
    code = f"import sys, mlupool.cli; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("words", [["run", "abs", "--x"], ["load", "--show"], ["replay"]])
def test_an_error_cannot_steer_the_terminal(tmp_path, words):
    (path := tmp_path / "\x1b[2J.json").write_bytes(b"\x89")
    result = invoke(*words, path)
    assert result.exit_code == 1 and "/\ufffd[2J.json" in result.output
