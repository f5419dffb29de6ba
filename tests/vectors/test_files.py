"""No recorded call goes unrun because of its file's name or place."""

import json

import pytest

from mlupool import cvimath, megdnn, mluop
from tests.support.outside import lacking
from tests.vectors.cases import FOLDER

LIBRARIES = {"mluops": mluop, "mluops-status": mluop, "megdnn": megdnn, "cvimath": cvimath}
OPTIONAL = "megdnn/beyond-header"


def fault_of(path, folder):
    """Why a file would not be run as its name says, if it would not."""
    place = path.parent.relative_to(folder).as_posix()
    if place not in LIBRARIES:
        is_stray = place != OPTIONAL and path.suffix.lower() in (".json", ".npz")
        return is_stray and f"it is in none of the folders {', '.join(LIBRARIES)}"
    if path.suffix == ".npz":
        return not path.with_suffix(".json").exists() and "there is no .json of that name"
    if path.suffix != ".json":
        return path.suffix != ".md" and "it is neither .json nor .npz"
    if not hasattr(LIBRARIES[place], path.stem):
        return "the library has no function of that name"
    called = {case.get("function") or case.get("operator") for case in json.loads(path.read_text())}
    return called != {path.stem} and f"its cases call {sorted(called)}"


def faults_in(folder):
    files = [path for path in sorted(folder.rglob("[!.]*")) if path.is_file()]
    return {str(path.relative_to(folder)): fault for path in files if (fault := fault_of(path, folder))}


def test_every_file_is_run():
    if not FOLDER.is_dir():
        lacking(f"the folder {FOLDER}")
    assert faults_in(FOLDER) == {}
    assert any(any((FOLDER / kind).glob("*.json")) for kind in LIBRARIES), f"{FOLDER} has no cases"


@pytest.mark.parametrize(
    "name",
    [
        "mluops/mluOpAbss.json",
        "mluops/mluOpLog.json",
        "mluops/mluOpAbs.JSON",
        "mluops/mluOpAbs.npz",
        "mluops-status/mluOpAbs.jsn",
        "mluops/more/mluOpAbs.json",
        "mluop/mluOpAbs.json",
        "megdnn/mluOpAbs.json",
        "mluOpAbs.json",
    ],
)
def test_a_misnamed_file_is_found(tmp_path, name):
    (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text('[{"function": "mluOpAbs"}]')
    assert list(faults_in(tmp_path)) == [name]
