"""The embedded server works under whatever its program runs with."""

import os
import subprocess
import sys

import pytest

from tests.support import programs

# The second is too large for the device's own process, and overflows.
CALLS = """
pool = mlupool.connect()
print(pool.ops.div([1.0], [2.0]), pool.ops.div(*np.float32([[3e38] * 500_000, [1e-3] * 500_000]))[-1])
"""


def assert_works(source, **environment):
    lines, errors = programs.run(source, **environment)
    assert (lines, programs.complaints(errors)) == (["[0.5] inf"], [])


def test_the_program_s_settings_for_numba_and_python_do_not_reach_it(tmp_path):
    (tmp_path / ".numba_config.yaml").write_text("disable_jit: 1")
    assert_works(
        f"os.chdir({str(tmp_path)!r}); os.environ.update(PYTHONOPTIMIZE='2', PYTHONVERBOSE='1')\n{CALLS}",
        NUMBA_DISABLE_JIT="1",
        NUMBA_DEBUG_CACHE="1",
        NUMBA_NUM_THREADS="0",
        PYTHONWARNINGS="error::RuntimeWarning",
    )


@pytest.mark.parametrize("level", ["1", "2"])
def test_a_program_that_drops_assertions_and_docstrings(level):
    checked = """
assert False
if pool.ops.nms([[0, 0, 1, 1.0]], [1.0]).tolist() != [0] or pool.megdnn.tile([7], times=[2]).tolist() != [7, 7]:
    print("wrong")
"""
    assert_works(CALLS + checked, PYTHONOPTIMIZE=level)


def test_entries_of_sys_path_that_imports_pass_over(tmp_path):
    (loop := tmp_path / "loop").symlink_to(loop)
    assert_works(f"import sys; sys.path += [None, b'/', {str(loop)!r}]\n{CALLS}")


def test_a_deleted_working_folder(tmp_path):
    assert_works(f"os.chdir({str(tmp_path)!r}); os.rmdir(os.getcwd())\n{CALLS}")


def test_an_installation_that_is_found_only_through_sys_path(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    (tmp_path / "numba.py").write_text("raise SystemExit('this is the program, not the library')")
    (program := tmp_path / "program.py").write_text(
        f"import sys; sys.path += {sys.path!r}\nimport numpy as np, mlupool\n{CALLS}"
    )
    environment = {name: value for name, value in os.environ.items() if name != "MLUPOOL_ADDRESS"}
    printed = subprocess.check_output([tmp_path / "bare/bin/python", program], env=environment, cwd=tmp_path)
    assert printed == b"[0.5] inf\n"


@pytest.mark.parametrize(
    ("limit", "gib", "option"), [("AS", 64, "-v"), ("AS", 20, "-v"), ("FSIZE", 10, "-f")]
)
def test_a_device_fits_within_a_ulimit(limit, gib, option):
    source = f"""
import resource
resource.setrlimit(resource.RLIMIT_{limit}, ({gib} << 30, {gib} << 30))
{CALLS}
for gib in (1, 2, 3, 4, 9, 5, 10):  # Each fits only where the earlier ones were.
    status, pointer = cnrt.cnrtMalloc(gib << 30)
    assert status == cnrt.cnrtFree(pointer) == cnrt.cnrtSuccess, gib
assert cnrt.cnrtMalloc(40 << 30)[0] == cnrt.cnrtErrorNoMem
"""
    lines, errors = programs.run(source)
    assert lines == ["[0.5] inf"] and f"`ulimit {option}`" in errors
