"""What a newcomer does, starting from the committed files alone."""

import os
import sys
import zipfile

import pytest

from tests.docs.examples import blocks, file_named, run, run_console
from tests.support.outside import ROOT, program

pytestmark = pytest.mark.acceptance

AGREE = "The two APIs agree bit for bit."


@pytest.fixture(autouse=True)
def bare_environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("MLUPOOL_", "MAKE", "PYTHONPATH"))]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("MLUPOOL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def clone(tmp_path):
    run(["git", "clone", "-q", ROOT, "clone"], tmp_path)
    return tmp_path / "clone"


def demo_after_installing(requirement, folder, python=sys.executable):
    run([python, "-m", "venv", "installed"], folder)
    run(["installed/bin/pip", "install", "-q", requirement], folder)
    return run(["installed/bin/mlupool", "demo"], folder)


def test_make_demo_then_adding_an_operator(clone):
    assert AGREE in run(["make", "demo"], clone)

    page = ROOT / "docs/adding-an-operator.md"
    for source, _ in blocks(page, "python"):
        (clone / file_named(source)).write_text(source)
    ((commands, _),) = blocks(page, "console")
    run_console(commands, clone, programs=clone / ".venv/bin")


def test_make_test_needs_nothing_outside_the_clone(clone):
    assert " passed" in run(["make", "test"], clone).splitlines()[-1]


@pytest.mark.parametrize("version", ["3.11", "3.13"])
def test_the_wheel_is_all_that_a_user_needs(clone, tmp_path, version):
    for secret in ("pool.pem", "prometheus/token"):
        (clone / "deploy" / secret).write_text("must stay out of the wheel")
    run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path], clone)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packages = {name.split("/")[0] for name in archive.namelist() if ".dist-info" not in name}
    assert packages == {"mlupool", "mlupool_devices", "mlupool_proto", "mlupool_server"}

    python = tmp_path / "python"
    run(
        [program("micromamba"), "create", "-qy", "-p", python, "-c", "conda-forge", f"python={version}"],
        tmp_path,
    )
    assert AGREE in demo_after_installing(wheel, tmp_path, python / "bin/python")

    run(["installed/bin/mlupool", "manual", "manual"], tmp_path)
    manual = tmp_path / "manual"
    shipped = {str(path.relative_to(manual)) for path in manual.rglob("*") if path.is_file()}
    wanted = [
        "README.md",
        "CHANGELOG.md",
        "LICENSE",
        "docs",
        "examples",
        "deploy",
        "proto/mlupool",
        ":!*.gitignore",
    ]
    assert shipped == set(run(["git", "ls-files", *wanted], clone).split())

    for page in ("c", "sanitizer", "replay"):
        for commands, _ in blocks(manual / f"docs/{page}.md", "console"):
            run_console(commands, manual, programs=tmp_path / "installed/bin")
    run(
        ["installed/bin/mlupool", "load", "small-launches", "--duration", "0.5", "--html", "r.html"], tmp_path
    )


def test_install_from_git(tmp_path):
    assert AGREE in demo_after_installing(f"git+{ROOT.as_uri()}", tmp_path)
