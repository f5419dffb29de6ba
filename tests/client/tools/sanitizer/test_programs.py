"""Whole programs: the examples, and how a program ends."""

import os
import re
import subprocess
import sys

import pytest

from tests.support.c_library import build
from tests.support.commands import MLUPOOL
from tests.support.outside import ROOT, program

EXAMPLES = ROOT / "examples/sanitizer"
KINDS = sorted({path.stem for path in EXAMPLES.glob("*.py")} - {"stage"})


@pytest.fixture
def run(server):
    def run(*command, sanitize="1"):
        environment = {**os.environ, **server.environment(), "MLUPOOL_SANITIZE": sanitize}
        environment.pop("PYTHONUNBUFFERED", None)
        return subprocess.run(command, cwd=EXAMPLES, env=environment, capture_output=True, text=True)

    return run


@pytest.mark.parametrize("kind", KINDS)
def test_an_example_and_its_mend(run, kind):
    severity = "warning" if kind == "not_finite" else "error"
    buggy, mended = run(sys.executable, f"{kind}.py"), run(sys.executable, f"{kind}.py", "--mended")
    found = re.findall(
        r"^mlupool sanitizer: (\w+): (.*?): .*\n  (\w+) was called at (\S+):(\d+)", buggy.stderr, re.M
    )
    ((*named, function, file, line),) = found
    assert named == [severity, kind.replace("_", " ")]
    assert function in (EXAMPLES / file).read_text().splitlines()[int(line) - 1]
    assert buggy.stderr.endswith(f"mlupool sanitizer: 1 {severity}\n")
    assert buggy.returncode == (severity == "error")
    assert (mended.returncode, "sanitizer" in mended.stderr) == (0, False), mended.stderr


@pytest.mark.parametrize("word", ["0", " Off\r"])
def test_when_it_is_off_it_is_not_loaded(run, word):
    done = run(sys.executable, "-X", "importtime", "race.py", sanitize=word)
    assert done.returncode == 0
    assert "mlupool.observers" in done.stderr
    assert "mlupool.tools" not in done.stderr


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("sys.exit(0)", 1),
        ("sys.exit(3)", 3),
        ("raise SystemExit(4)", 4),
        ("try: sys.exit(5)\nexcept SystemExit as caught: assert caught.code == 5", 1),
    ],
)
def test_a_python_program_keeps_its_output_and_its_own_failure(run, tmp_path, ending, status):
    source = f"""
import atexit, sys
atexit.register(print, "last")
from mlupool import mluop
mluop.mluOpCreateTensorDescriptor()
unclosed = open({str(tmp_path / "log")!r}, "w")
unclosed.write("kept")
print("first")
{ending}"""
    done = run(sys.executable, "-c", source)
    assert (done.returncode, done.stdout, (tmp_path / "log").read_text()) == (status, "first\nlast\n", "kept")
    assert done.stderr.endswith("1 error\n")


@pytest.mark.parametrize("placement", ["-pie", "-no-pie"])
def test_the_c_example_and_its_mend(run, sdk, tmp_path, placement):
    program("addr2line")
    built = build(sdk, EXAMPLES / "race.c", tmp_path / "built", "-g", "-fPIE", placement)
    buggy, mended = run(built), run(built, "--mended")
    assert "mluOpAbs was called from\n    take_absolute at race.c:12\n    main at race.c:27\n" in buggy.stderr
    assert (buggy.returncode, buggy.stdout) == (1, "1 2 3 4\n")
    assert (mended.returncode, "sanitizer" in mended.stderr) == (0, False), mended.stderr


def test_a_c_program_keeps_its_output_and_its_own_failure(run, sdk, tmp_path):
    (source := tmp_path / "unmapped.c").write_text("""
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include "cnrt.h"
static void *device;
static void clean_up(void) { cnrtFree(device); printf("last"); }
int main(int argc, char **argv) {
  void *host = mmap(NULL, 64, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  atexit(clean_up);
  cnrtMalloc(&device, 64);
  cnrtMemcpyAsync(device, host, 64, NULL, cnrtMemcpyHostToDev);
  munmap(host, 64);
  cnrtSyncDevice();
  return atoi(argv[1]);
}
""")
    built = build(sdk, source, tmp_path / "built")
    for own, status in [(0, 1), (7, 7)]:
        done = run(built, str(own))
        assert (done.returncode, done.stdout) == (status, "last")
        assert re.search(r"changed buffer: .*\n.*\n    (main in )?built\+0x\w+\n.*: 1 error\n$", done.stderr)


def test_a_word_that_is_neither_on_nor_off_is_refused(run):
    done = run(*MLUPOOL, "demo", sanitize="of")
    assert done.stderr.startswith("mlupool: MLUPOOL_SANITIZE is 'of', but must be 1 or 0")
    assert (done.returncode, done.stdout) == (1, "")


LAST_LAUNCH = """
import threading, time
import numpy as np
from mlupool import cnrt, mluop
from mlupool.tools.sanitizer import exit_drain
exit_drain.HOST_FUNCTION_SECONDS = 0.5
_, handle = mluop.mluOpCreate()
descs = [mluop.mluOpCreateTensorDescriptor()[1] for _ in range(3)]
arguments = []
for desc, array in zip(descs, map(np.float32, [np.ones((1, 2, 2, 1)), [[5, 0, 0, 1, 1]], [[[[0]]]]])):
    layout = mluop.MLUOP_LAYOUT_NHWC if array.ndim == 4 else mluop.MLUOP_LAYOUT_ARRAY
    mluop.mluOpSetTensorDescriptor(desc, layout, mluop.MLUOP_DTYPE_FLOAT, array.ndim, array.shape)
    arguments += desc, cnrt.cnrtMalloc(array.nbytes)[1]
    cnrt.cnrtMemcpy(arguments[-1], array, array.nbytes, cnrt.cnrtMemcpyHostToDev)
_, align = mluop.mluOpCreateRoiAlignForwardDescriptor()
mluop.mluOpSetRoiAlignForwardDescriptor_v2(align, 1, 1, 1, 1, 1, False)
cnrt.cnrtInvokeHostFunc(None, {first}, 0.2)
assert not mluop.mluOpRoiAlignForward_v2(handle, align, *arguments, None, None, None, None)
{last}
"""


@pytest.mark.parametrize(
    ("first", "last", "told"),
    [
        ("time.sleep", "", "error: fault: mluOpRoiAlignForward_v2: boxes[0] has batch index 5"),
        ("time.sleep", "cnrt.cnrtSyncDevice()", ""),
        ("lambda _: threading.Event().wait()", "", "warning: unfinished work: a host function"),
    ],
    ids=["a fault", "one that the program was told of", "a host function that never returns"],
)
def test_work_that_is_queued_at_exit_runs(run, first, last, told):
    done = run(sys.executable, "-c", LAST_LAUNCH.format(first=first, last=last))
    found = re.findall(r"^mlupool sanitizer: (\w+: (?!leak).*)", done.stderr, re.M)
    assert [line[: len(told)] for line in found] == [told] * bool(told), done.stderr


BUSY_DAEMON = """
import threading, time
from mlupool import cnrt
_, queue = cnrt.cnrtQueueCreate()
def work():
    while not cnrt.cnrtInvokeHostFunc(queue, time.sleep, 0.02):
        time.sleep(0.01)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""


def test_an_exit_does_not_wait_for_what_a_daemon_thread_queues_later(run):
    assert "mlupool sanitizer: error: leak" in run("timeout", "30", sys.executable, "-c", BUSY_DAEMON).stderr


def test_a_c_programs_queued_work_runs_but_spares_its_memory(run, sdk, tmp_path):
    (source := tmp_path / "unsynced.c").write_text("""
#include <sys/mman.h>
#include "cnrt.h"
#include "mlu_op.h"
int main(void) {
  int size = 1 << 20, one = 1;
  float negative = -1;
  void *host = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *x;
  mluOpHandle_t handle;
  mluOpTensorDescriptor_t desc;
  mluOpCreate(&handle);
  mluOpCreateTensorDescriptor(&desc);
  mluOpSetTensorDescriptor(desc, MLUOP_LAYOUT_ARRAY, MLUOP_DTYPE_FLOAT, 1, &one);
  cnrtMalloc(&x, 4);
  cnrtMemcpy(x, &negative, 4, cnrtMemcpyHostToDev);
  mluOpSqrt(handle, MLUOP_COMPUTATION_FAST, desc, x, desc, x);
  cnrtMemcpyAsync(host, x, 4, NULL, cnrtMemcpyDevToHost);
  mluOpAbs(handle, desc, (void *)64, desc, x);
  munmap(host, size);
  return 0;
}
""")
    done = run(build(sdk, source, tmp_path / "built"))
    assert done.returncode == 1
    assert "warning: not finite: mluOpSqrt" in done.stderr and "error: fault: mluOpAbs: x" in done.stderr
