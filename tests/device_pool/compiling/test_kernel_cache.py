"""Where and when kernels are compiled."""

import asyncio
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mlupool
import mlupool_devices
import mlupool_proto
from mlupool_devices.compiling import cache_folders
from mlupool_devices.compiling.compiler import Compiler
from mlupool_devices.ipc import processes
from mlupool_devices.kernels import binding
from tests.support import programs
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


def zero_a_page(contents):
    return contents[:4096] + bytes(4096) + contents[8192:]


def test_damaged_files_are_compiled_again(tmp_path):
    def says_that_it_compiles():
        lines, errors = programs.run(
            "print(mlupool.connect().ops.abs(np.float16([-1])))", MLUPOOL_CACHE=str(tmp_path)
        )
        assert (lines, programs.complaints(errors)) == (["[1.]"], [])
        return "compiling" in errors

    assert says_that_it_compiles()
    first, second = tmp_path.glob("*/*.halves.*.nbc")
    first.write_bytes(b"")
    second.write_bytes(zero_a_page(second.read_bytes()))
    next(tmp_path.glob("*/*.elementwise-*.compiled")).write_bytes(b"")
    assert says_that_it_compiles()
    assert not says_that_it_compiles()


def test_a_kernel_follows_a_constant_of_the_contract(tmp_path):
    for package in (mlupool_proto, mlupool_devices):
        source = Path(package.__file__).parent
        shutil.copytree(source, tmp_path / source.name)
    (tmp_path / "mlupool_devices/kernels/probe.py").write_text(
        "from mlupool_devices.kernels.jit import compiled\n"
        "from mlupool_proto.relay import ANSWER\n"
        "@compiled\n"
        "def answer() -> int: return ANSWER\n"
    )
    (tmp_path / "mlupool_proto/relay.py").write_text("from mlupool_proto.constants import ANSWER")
    program = (
        "from mlupool_devices.kernels.probe import answer; print(answer(), len(answer.stats.cache_hits))"
    )

    def answer_and_hits(constant):
        (tmp_path / "mlupool_proto/constants.py").write_text(f"ANSWER = {constant}")
        environment = os.environ | {cache_folders.VARIABLE: str(tmp_path)}
        return subprocess.check_output(
            [sys.executable, "-Bc", program], cwd=tmp_path, env=environment
        ).split()

    assert list(map(answer_and_hits, [1, 1, 2])) == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]


def test_few_compilers_run_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv(cache_folders.VARIABLE, str(tmp_path))
    started, at_once, compiler = [], [], Compiler()

    def spawn(*_):
        started.append(subprocess.Popen(["sleep", "0.05"]))
        at_once.append(sum(process.returncode is None for process in started))
        return started[-1]

    async def compile_six():
        await asyncio.gather(*(compiler.compile([one], lambda: None) for one in binding.every_module()[:6]))

    monkeypatch.setattr(processes, "spawn", spawn)
    asyncio.run(compile_six())
    assert len(started) == 6 and max(at_once) == 2
