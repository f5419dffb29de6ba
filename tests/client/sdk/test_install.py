"""`mlupool sdk`, the builds that use its folder, and libraries whose Python has gone wrong."""

import os
import subprocess
import sys
import sysconfig

import pytest

from mlupool.sdk import install, prototypes, shims
from tests.support.outside import ROOT, program

EVERY_KIND_OF_CALL = """
int main(void) {
  int device = 77;
  mluOpHandle_t handle = NULL;
  for (int i = 0; i < 2; i++) {
    assert(cnrtGetDevice(&device) == cnrtErrorInit && device == 77);
    assert(mluOpCreate(&handle) == MLUOP_STATUS_NOT_INITIALIZED && !handle);
  }
  puts(mluOpGetErrorString(mluOpDestroy(handle)));
}
"""


def mlupool_sdk(folder, **environment):
    command = [sys.executable, "-m", "mlupool", "sdk", folder]
    return subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)


def test_without_a_compiler_it_says_so_and_writes_nothing(tmp_path):
    done = mlupool_sdk(tmp_path, PATH="", CC="")
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert done.stderr == "mlupool: found no C compiler (cc, gcc, clang): install one, or name it in CC\n"


@pytest.mark.parametrize(
    ("obstacle", "reason"), [("include/mlu_op.h", "is left alone"), ("lib64", "cannot write .*lib64")]
)
def test_what_is_not_ours_is_not_overwritten(sdk, tmp_path, obstacle, reason):
    (tmp_path / obstacle).parent.mkdir(exist_ok=True)
    (tmp_path / obstacle).write_text("theirs")
    with pytest.raises(install.CommandError, match=reason):
        install.install(tmp_path)
    assert (tmp_path / obstacle).read_text() == "theirs"


def test_without_pythons_header_it_says_what_to_install(sdk, tmp_path, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    with pytest.raises(install.CommandError, match=r"has no Python\.h: install .*python3-dev"):
        install.install(tmp_path)


def test_an_odd_path_can_be_written_twice_with_no_warning(sdk, tmp_path, build, run, monkeypatch):
    monkeypatch.setenv("CC", "cc -Wall -Wextra -Werror")
    home = tmp_path / 'né, "w" ware'
    for _ in range(2):
        install.install(home)
    run(build("int main(void) { return cnrtGetLastError(); }", home=home))


def test_pkg_config(sdk, tmp_path, run, server):
    command = f"cc {ROOT}/examples/c/abs.c $({program('pkg-config')} --cflags --libs mluops) -o abs"
    run("/bin/sh", "-c", command, PATH=os.environ["PATH"], PKG_CONFIG_PATH=str(sdk / "lib64/pkgconfig"))
    assert run(tmp_path / "abs", **server.environment("direct")).stdout == "1 2 3\n4 5 6\n"


def test_a_build_for_neuware_configures_and_links(sdk, tmp_path, run):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(existing C)
        list(APPEND CMAKE_MODULE_PATH $ENV{{NEUWARE_HOME}}/cmake/modules)
        find_package(BANG REQUIRED)
        execute_process(COMMAND ${{BANG_CNCC_EXECUTABLE}})
        include_directories($ENV{{NEUWARE_HOME}}/include)
        link_directories($ENV{{NEUWARE_HOME}}/lib64)
        add_executable(abs {ROOT}/examples/c/abs.c)
        target_link_libraries(abs mluops cnrt cndrv)
    """)
    variables = {"PATH": os.environ["PATH"], "NEUWARE_HOME": str(sdk)}
    assert "cannot compile BANG C kernels" in run(program("cmake"), "-B", "build", **variables).stderr
    run(program("cmake"), "--build", "build", **variables)


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ('PYTHON_LIBRARY "/nowhere/libpython.so"', "/nowhere/libpython.so: cannot open"),
        ('PYTHON_PATH "/nowhere"', "did not start"),
        (
            f"PYTHON_PATH {shims.literal(sysconfig.get_path('stdlib'))}",
            "cannot load mlupool: ModuleNotFoundError",
        ),
    ],
    ids=["no libpython", "no standard library", "no modules"],
)
def test_if_python_cannot_start_every_call_fails(tmp_path, build, run, monkeypatch, setting, reason):
    settings = f"{install._settings()}#undef {setting.split()[0]}\n#define {setting}\n"
    monkeypatch.setattr(install, "_settings", lambda: settings)
    install.install(tmp_path / "broken")
    done = run(build(EVERY_KIND_OF_CALL, home=tmp_path / "broken"))
    assert done.stdout == "MLUOP_STATUS_NOT_INITIALIZED\n"
    complaints = [line for line in done.stderr.splitlines() if ": mlupool cannot start: " in line]
    assert len(complaints) == 5
    assert all(reason in line for line in complaints), done.stderr


def test_a_python_that_the_program_has_not_started_is_left_to_it(build, run):
    library = f"{sysconfig.get_config_var('LIBDIR')}/{sysconfig.get_config_var('INSTSONAME')}"
    assert (
        "a Python of its own, which is not running"
        in run(build(EVERY_KIND_OF_CALL), LD_PRELOAD=library).stderr
    )


def test_a_running_python_that_lacks_mlupool_gets_errors(sdk, run):
    source = f"import ctypes; print(ctypes.CDLL('{sdk}/lib64/libcnrt.so').cnrtSyncDevice())"
    done = run(sys.executable, "-S", "-c", source)
    assert done.stdout == "100002\n"
    assert "No module named 'mlupool'" in done.stderr


def test_libraries_of_another_version_are_refused(tmp_path, build, run, monkeypatch):
    (old,) = prototypes.parse("cnrt", "cnrtRet_t", "SetDevice(float ordinal);")
    monkeypatch.setitem(prototypes.signatures(), old.name, old)
    install.install(tmp_path / "old")
    done = run(build("int main(void) { assert(cnrtSetDevice(0) == cnrtErrorInit); }", home=tmp_path / "old"))
    assert "run `mlupool sdk` again" in done.stderr
