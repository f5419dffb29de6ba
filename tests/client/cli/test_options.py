import subprocess
import sys
import tomllib

import pytest
import typer

from mlupool import cli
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


SINGLE_VALUED = [
    (name, option.opts[0])
    for name, command in typer.main.get_command(cli.app).commands.items()
    for option in command.params
    if option.param_type_name == "option" and not (option.multiple or option.is_flag)
]


@pytest.mark.parametrize(
    ("name", "flag"), [*SINGLE_VALUED, ("run abs", "--address"), ("run abs", "--x"), ("run log", "--base")]
)
def test_a_second_value_does_not_replace_the_first(name, flag):
    result = invoke(*name.split(), flag, "1", f"{flag}=2")
    assert result.exit_code == 2 and f"'{flag}' is given 2 times" in result.output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run abs --x 1 -o a.npy --output b.npy", "'--output/-o' is given 2 times"),
        ("run bbox-overlaps --aligned --no-aligned", "'--aligned/--no-aligned' is given 2 times"),
        ("load nms --set N=5 --set N=6", "--set gives N twice"),
    ],
)
def test_nor_does_one_in_another_spelling(line, message):
    result = invoke(*line.split())
    assert result.exit_code and message in result.output


SCENARIO = '[[request]]\nname = "检测"\nsteps = [{operator = "abs"}]\n'


@pytest.mark.parametrize("name", ["场景.toml", "caf\udce9.toml"], ids=["Chinese", "not UTF-8"])
def test_load_survives_a_name_that_standard_output_cannot_encode(command, server, tmp_path, name):
    (tmp_path / name).write_text(SCENARIO + SCENARIO.replace("检测", "é"), "utf-8")
    line = f"load {name} --duration 0.3 --warm-up 0 --check 0 --json report.json"
    done = command(line, PYTHONIOENCODING="ascii", **server.environment())
    assert done.returncode == 0, done.stderr
    assert "\\u68c0\\u6d4b" in done.stdout
    assert "检测" in (tmp_path / "report.json").read_text("utf-8")


def test_so_do_the_other_commands(command, server, tmp_path):
    (tmp_path / "例.prototxt").touch()
    done = command("replay 例.prototxt", PYTHONIOENCODING="ascii", **server.environment())
    assert (done.returncode, done.stdout.split("\n")[0]) == (3, "failed \\u4f8b.prototxt: it is empty")
