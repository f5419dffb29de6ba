"""Where and when kernels are compiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mlupool
import mlupool_devices
from mlupool_devices.compiling import kernel_cache
from mlupool_devices.kernels import binding
from tests.support.servers import Server, eventually, frozen


def compiled(cache):
    return {path.name.rpartition("-")[0] for path in cache.glob("*/*.compiled")}


def test_a_server_compiles_ahead_at_the_lowest_priority(tmp_path):
    with Server(env={"MLUPOOL_CACHE": str(tmp_path)}) as server:
        assert eventually(lambda: compiled(tmp_path), 150) <= set(binding.every_module())
        (warmer,) = server.processes("warm_up")
        assert warmer.nice() == 19


def test_a_compile_stalls_no_other_context(tmp_path):
    with Server(env={"MLUPOOL_CACHE": str(tmp_path)}) as server:
        eventually(lambda: server.processes("warm_up"))[0].kill()
        with mlupool.connect(server.address) as first, mlupool.connect(server.address) as second:
            assert second.ops.abs([-1.0]) == [1]
            boxes = first.to_device(np.float32([[0, 0, 2, 2, 0]]))
            overlap = first.ops.box_iou_rotated(boxes, boxes)
            with frozen(*eventually(lambda: server.processes("compiler"))):
                assert second.ops.abs([-2.0]) == [2]
            assert overlap.numpy() == [[1]]


def test_nothing_is_written_beside_the_installed_code(tmp_path):
    site, cache = tmp_path / "site", tmp_path / "home"
    shutil.copytree(Path(mlupool_devices.__file__).parent, site / "mlupool_devices")
    before = sorted(site.rglob("*"))
    environment = {
        "PYTHONPATH": os.pathsep.join([str(site), *filter(None, [os.getenv("PYTHONPATH")])]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "MLUPOOL_CACHE": "",
        "XDG_CACHE_HOME": str(cache),
    }
    with Server(env=environment) as server, mlupool.connect(server.address) as pool:
        assert pool.ops.abs(np.float16([-1])) == [1]
    assert sorted(site.rglob("*")) == before
    assert list(cache.rglob("*.nbc"))


@pytest.mark.acceptance
def test_a_server_warms_every_kernel(tmp_path):
    with Server(env={"MLUPOOL_CACHE": str(tmp_path)}):
        eventually(lambda: compiled(tmp_path) == set(binding.every_module()), 800)


def test_each_kind_of_processor_has_its_own_kernels(monkeypatch):
    native = kernel_cache.installed()
    monkeypatch.setenv("NUMBA_CPU_NAME", "generic")
    assert kernel_cache.installed() != native


@pytest.mark.parametrize("shared", ["lanes.py", "geometry/bilinear.py"])
def test_a_change_to_shared_code_leaves_the_old_kernels_behind(tmp_path, shared):
    package = shutil.copytree(Path(mlupool_devices.__file__).parent, tmp_path / "mlupool_devices")
    program = f"from {kernel_cache.__name__} import installed; print(installed())"

    def cache():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)

    old = cache()
    assert cache() == old
    (package / "kernels" / shared).write_text("")
    assert cache() != old


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_cache_starts_from_the_installed_kernels(tmp_path, monkeypatch, has_cache):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "installation"))
    monkeypatch.setenv("MLUPOOL_CACHE", str(tmp_path / "cache") if has_cache else os.devnull)
    (precompiled := kernel_cache.installed()).mkdir(parents=True)
    (precompiled / "first").write_text("code")
    with kernel_cache.folder() as cache:
        assert (cache / "first").read_text() == "code"
        (cache / "second").touch()
    with kernel_cache.folder() as cache:
        assert (cache / "second").exists() == has_cache
    assert not (precompiled / "second").exists()


def test_an_old_cache_goes_even_if_another_has_just_gone(tmp_path, monkeypatch):
    monkeypatch.setenv("MLUPOOL_CACHE", str(tmp_path))
    (tmp_path / "kernels-gone").symlink_to("nothing")
    (old := tmp_path / "kernels-old").mkdir()
    os.utime(old, (0, 0))
    with kernel_cache.folder() as cache:
        assert cache.parent == tmp_path and not old.exists()
