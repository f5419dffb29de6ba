"""`mlupool manual`, on a stand-in for the wheel's folder. tests/acceptance has the real one."""

import pytest
from typer.testing import CliRunner

from mlupool import cli
from mlupool.cli import documents


def manual(folder):
    return CliRunner().invoke(cli.app, ["manual", str(folder)], catch_exceptions=False)


@pytest.fixture
def packaged(tmp_path, monkeypatch):
    (tmp_path / "packaged/__pycache__").mkdir(parents=True)
    (tmp_path / "packaged/README.md").write_text("ours")
    monkeypatch.setattr(documents, "_MANUAL", tmp_path / "packaged")


def test_it_writes_the_pages_and_the_protos(packaged, tmp_path):
    assert manual(folder := tmp_path / "new").exit_code == 0
    assert sorted(path.name for path in folder.iterdir()) == ["README.md", "proto"]
    assert (folder / "proto/mlupool/v1/pool.proto").is_file()


def test_it_overwrites_nothing(packaged, tmp_path):
    (tmp_path / "README.md").write_text("the user's")
    assert "name a new folder" in manual(tmp_path).output
    assert (tmp_path / "README.md").read_text() == "the user's"


def test_a_clone_has_it_already(tmp_path):
    assert "runs from the clone at" in manual(tmp_path / "new").output
