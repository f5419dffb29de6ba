"""Which folder holds the kernels, and what is deleted from it."""

import os
import sys

import pytest

from mlupool_devices.compiling import cache_folders, kernel_cache
from mlupool_devices.compiling.cache_folders import MARK
from tests.support import programs


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MLUPOOL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "installation"))
    cache_folders.installed.cache_clear()
    yield tmp_path / "cache"
    cache_folders.installed.cache_clear()


@pytest.fixture
def current(root, monkeypatch):
    with cache_folders.folder() as folder:
        monkeypatch.setenv(cache_folders.VARIABLE, str(folder))
        yield folder


def make_old(folder, *names):
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in names:
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    os.utime(folder, (0, 0))
    return folder


def contents(root):
    return {str(path.relative_to(root)) for path in root.rglob("*")}


def test_only_our_own_files_in_marked_folders_are_pruned(root, current, tmp_path):
    make_old(root / "kernels-thesis", "chapter.tex", "notes.nbc")
    make_old(root / "kernels-0123456789abcdef")
    make_old(root / "kernels-shared", MARK, "chapter.tex")
    (root / "kernels-link").symlink_to(make_old(tmp_path / "elsewhere", MARK, "a.nbc"))
    (root / "kernels-gone").symlink_to("nothing")
    kernel_cache.write("used.nbc", b"code")
    make_old(current, "used.nbc")
    assert kernel_cache.read("used.nbc") == b"code"
    kept = contents(tmp_path)

    make_old(root / "kernels-old", MARK, "a.nbc", "a.compiled", "b.partial")
    make_old(root / "kernels-shared", "a.nbc")
    make_old(current, "unused.nbc")
    with cache_folders.folder():
        assert contents(tmp_path) == kept


@pytest.mark.parametrize("mode", [0o777, 0o1777, 0o770])
def test_a_folder_that_others_can_write_is_not_used(current, mode, caplog):
    current.chmod(mode)
    with cache_folders.folder() as folder:
        assert folder != current and folder.stat().st_mode & 0o777 == 0o700
    assert f"{current} (other users can write to it)" in caplog.text and "MLUPOOL_CACHE" in caplog.text


def test_a_file_that_others_can_write_is_not_read(current):
    kernel_cache.write("a.nbc", b"code")
    assert kernel_cache.read("a.nbc") == b"code"
    (current / "a.nbc").chmod(0o666)
    assert kernel_cache.read("a.nbc") is None


def test_one_file_cannot_stand_in_for_another(current):
    kernel_cache.write("a.nbc", b"code")
    (current / "a.nbc").rename(current / "b.nbc")
    assert kernel_cache.read("b.nbc") is None


def test_the_installation_s_kernels_are_read_in_place(current, monkeypatch, caplog):
    cache_folders.installed().mkdir(parents=True)
    kernel_cache.write("a.nbc", b"code")
    (current / "a.nbc").rename(cache_folders.installed() / "a.nbc")
    (current / "a.nbc").write_bytes(b"damaged")
    assert kernel_cache.read("a.nbc") == b"code"
    monkeypatch.setenv("MLUPOOL_CACHE", os.devnull)
    with cache_folders.folder() as folder:
        assert not list(folder.iterdir()) and not caplog.text


def test_a_cache_that_goes_away_costs_only_a_message(current, caplog):
    (current / MARK).unlink()
    current.rmdir()
    kernel_cache.write("a.nbc", b"code")
    assert f"cannot keep a compiled kernel in {current} (No such file" in caplog.text


def test_a_program_is_told_of_an_unwritable_cache():
    lines, errors = programs.run("print(mlupool.connect().ops.abs([-1.0]))", MLUPOOL_CACHE=os.devnull)
    assert lines == ["[1.]"]
    assert f"cannot keep compiled kernels in {os.devnull}/" in errors and "set MLUPOOL_CACHE" in errors
