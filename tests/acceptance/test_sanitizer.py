"""The sanitizer reports nothing about correct programs."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from mlupool import cnrt
from tests.docs.examples import PAGES, blocks, file_named
from tests.support.commands import MLUPOOL
from tests.support.outside import ROOT, program
from tests.vectors import cases, test_mluops
from tests.vectors.calls import PYTHON

pytestmark = pytest.mark.acceptance


@pytest.fixture
def api(request, carrier, case):
    if carrier == "local" or cases.null_outs(case["function"], case["args"]):
        return request.getfixturevalue("libraries")
    if "'strides': [" in str(
        case["args"]
    ):  # The results are read back with their gaps, which must be filled.
        return PYTHON
    return SimpleNamespace(**vars(PYTHON) | {"cnrtMemset": lambda *_: cnrt.cnrtSuccess})


def expects_only_finite_numbers(case):
    names = [
        one["device"].get("expect")
        for one in case["args"].values()
        if isinstance(one, dict) and "device" in one
    ]
    with np.load(case["arrays"]) as arrays:
        return all(np.isfinite(arrays[name]).all() for name in names if name)


@test_mluops.each("mluops")
def test_value_vectors(reported, api, case):
    test_mluops.run(api, case)
    reports = reported()
    assert [report for report in reports if report.startswith("error")] == []
    assert not reports or not expects_only_finite_numbers(case)


@test_mluops.each("mluops-status")
def test_status_vectors(reported, api, case):
    """These give their inputs no data."""
    test_mluops.run(api, case)
    assert [report for report in reported() if not report.startswith("error: unwritten memory")] == []


def assert_clean(server, *command, overflows=False):
    environment = {**os.environ, **server.environment(), "MLUPOOL_SANITIZE": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "sanitizer: warning: not finite" in done.stderr if overflows else "sanitizer" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_programs_of_the_manual(server, page):
    for source, _ in blocks(page, "python"):
        # A timing-only pool has no data to write.
        if "cnrt" in source and not file_named(source) and "MLUPOOL_TIMING" not in source:
            assert_clean(server, sys.executable, "-c", source, overflows="FloatStatus" in source)


def test_demo(server):
    assert_clean(server, *MLUPOOL, "demo")


@pytest.mark.parametrize(("compiler", "source"), [("cc", "abs.c"), ("c++", "nms.cpp")])
def test_c_examples(server, sdk, tmp_path, compiler, source):
    options = [f"-I{sdk}/include", f"-L{sdk}/lib64", "-lmluops", "-lcnrt", "-o", tmp_path / "example"]
    subprocess.run([program(compiler), ROOT / "examples/c" / source, *options], check=True)
    assert_clean(server, tmp_path / "example")
