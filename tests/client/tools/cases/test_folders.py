"""`mlupool replay` of a folder passes only if it has run every case there."""

import os
import shutil
from pathlib import Path

import pytest

from tests.support.commands import invoke
from tests.support.outside import ROOT

CASE = """op_name: "abs"
input { shape { dims: 1 } value_f: -1 }
output { shape { dims: 1 } value_f: %d }
"""


@pytest.fixture
def replay(server, tmp_path, monkeypatch):
    """Replays `cases`, which has a case that passes, and files that are no cases."""
    monkeypatch.chdir(tmp_path)
    Path("cases/more").mkdir(parents=True)
    Path("cases/good.prototxt").write_text(CASE % 1)
    Path("cases/abs.cpp").write_text("int main() {}")
    Path("cases/good_data0").write_bytes(b"\x89")
    return lambda: invoke("replay", "cases", **server.environment())


def test_files_that_are_no_cases_are_left_out(replay):
    Path("cases/more/loop").symlink_to("..")
    result = replay()
    assert result.exit_code == 0 and "1 passed, 0 ran with no outputs to compare, 0 failed" in result.output


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("a.pb", "it is a binary case; convert it"),
        ("a.PB", "it is a binary case"),
        ("a.prototxt.gz", "it is compressed"),
        ("a.PROTOTXT", "DIFF1"),
        ("a.pbtxt", "DIFF1"),
    ],
)
def test_a_case_of_any_name_counts(replay, name, reason):
    Path("cases/more", name).write_text(CASE % 2)
    result = replay()
    assert (
        result.exit_code == 3 and f"failed cases/more/{name}: " in result.output and reason in result.output
    )


def test_a_recording_is_not_passed_over(replay):
    shutil.copy(ROOT / "tests/client/tools/recording/format-1.rec", "cases")
    result = replay()
    assert result.exit_code == 3 and "format-1.rec: it is a recording" in result.output


def test_links_are_followed(replay):
    Path("elsewhere").mkdir()
    Path("elsewhere/bad.prototxt").write_text(CASE % 2)
    Path("cases/linked").symlink_to("../elsewhere")
    Path("cases/unmounted").symlink_to("../absent")
    result = replay()
    assert result.exit_code == 3 and "failed cases/linked/bad.prototxt" in result.output
    assert "failed cases/unmounted: there is no such file" in result.output


@pytest.mark.skipif(os.geteuid() == 0, reason="root can list any folder")
def test_a_folder_that_cannot_be_listed(replay):
    Path("cases/more").chmod(0)
    result = replay()
    assert result.exit_code == 1 and "Permission denied: 'cases/more'" in result.output
