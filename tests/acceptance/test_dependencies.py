"""The versions that pyproject.toml allows: the oldest ones work, and other frameworks fit beside them.

uv does the installing, as it can choose the oldest versions.
"""

import shutil
import subprocess
import sys

import pytest

from tests.docs.examples import run
from tests.support.outside import ROOT

pytestmark = pytest.mark.acceptance

# What leans most on the dependencies, and compiles few kernels.
TESTS = [
    "tests/client/arrays/test_inputs.py",
    "tests/client/cli",
    "tests/client/cnrt/test_casts.py",
    "tests/client/tools/load/test_command.py",
    "tests/client/tools/load/test_one_shots.py",
    "tests/client/tools/load/test_reports.py",
    "tests/client/tools/load/test_scenario.py",
    "tests/client/transport",
    "--ignore=tests/client/transport/test_interrupts.py",  # Slow, and about CPython's signals.
    "tests/faults/test_resume.py",
    "tests/monitoring/test_logs.py",
    "tests/monitoring/test_metrics.py",
    "tests/operators/math/test_fft.py",
    "tests/proto",
    "tests/server",
    "tests/tenancy/test_identity.py",
]
# Of the tests of every operator, those of a few.
SAMPLE = ["tests/operators/test_halves.py", "tests/vectors", "-k", "abs or fft or nms or sqrt or type_cvt"]

FRAMEWORKS = ["ray[default]", "tensorflow", "torch", "tritonclient[all]"]
PROGRAM = """
import {imports}

for tensor in (torch.tensor([-1.0, 2.0]), tensorflow.constant([-1, 2], tensorflow.bfloat16)):
    result = mlupool.connect().ops.abs(tensor)
    print(result.dtype, result.tolist())
"""


class Installation:
    """A new virtual environment."""

    def __init__(self, folder):
        self.python = folder / "bin/python"
        run([sys.executable, "-m", "venv", folder], ROOT)
        self.run("-m", "pip", "install", "-q", "uv")

    def run(self, *arguments):
        done = subprocess.run([self.python, *arguments], cwd=ROOT, text=True, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def pins(self, file, *options):
        """The version that uv chooses for each requirement in a file, with no regard to what those require."""
        plain = "--no-deps", "--no-strip-extras", "--no-annotate", "--no-header"
        return self.run("-m", "uv", "pip", "compile", "-q", *plain, *options, file).split()

    def install(self, *requirements):
        self.run("-m", "uv", "pip", "install", "-q", *requirements)
        self.run("-m", "pip", "check")


@pytest.fixture
def installation(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("MLUPOOL_ADDRESS", raising=False)
    monkeypatch.setenv("MLUPOOL_CACHE", str(tmp_path / "cache"))
    yield Installation(tmp_path / "installed")
    shutil.rmtree(tmp_path / "installed")  # It may take gigabytes.


def test_the_oldest_declared_versions_work(installation):
    oldest = installation.pins("pyproject.toml", "--resolution", "lowest")
    print(*oldest)
    installation.install("-e", f"{ROOT}[dev]", *oldest)
    for chosen in (TESTS, SAMPLE):
        print(installation.run("-m", "pytest", "-q", "-m", "not acceptance and not wall_clock", *chosen))


def test_it_works_beside_the_latest_frameworks(installation, tmp_path, monkeypatch):
    (tmp_path / "frameworks.txt").write_text("\n".join(FRAMEWORKS))
    latest = installation.pins(tmp_path / "frameworks.txt")
    print(*latest)
    installation.install(ROOT, *latest)

    frameworks = "ray, tensorflow, torch, tritonclient.grpc"
    for imports, local in ((f"mlupool, {frameworks}", "1"), (f"{frameworks}, mlupool", "0")):
        monkeypatch.setenv("MLUPOOL_LOCAL", local)
        printed = installation.run("-c", PROGRAM.format(imports=imports))
        assert printed.splitlines() == ["float32 [1.0, 2.0]", "bfloat16 [1.0, 2.0]"]
