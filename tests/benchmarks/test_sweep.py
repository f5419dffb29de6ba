"""The benchmarks that need no peer keep up with the product. Nothing here judges a time."""

import csv
import subprocess
import sys
import time
from importlib import import_module
from pkgutil import iter_modules

import pytest

import benchmarks
import mlupool
from benchmarks.relay import relaying
from benchmarks.sweep.jobs import LARGE, SMALL, sized, tenfold
from mlupool_proto.libraries import catalog
from tests.operators.table import every_operator
from tests.support.outside import ROOT, program


@pytest.mark.parametrize("name", [one.name for one in iter_modules(benchmarks.__path__) if not one.ispkg])
def test_importing_one_runs_nothing(name, capsys):
    import_module(f"benchmarks.{name}")
    assert not capsys.readouterr().out


@every_operator
def test_every_operator_can_be_stretched(name):
    """If not, its example must say which of its dimensions follow from others."""
    if not (operator := catalog.find(name)).uses_float_status:
        assert sized(operator, LARGE, 0).size > LARGE / 8
        assert any(tenfold(sized(operator, SMALL, 0)))


def test_the_relay_adds_its_delay(server):
    with (
        server.as_default(local=False),
        relaying(server.address, 0) as detour,
        mlupool.connect(detour.address) as pool,
    ):
        detour.delay.value, start = 0.2, time.monotonic()
        pool.sync()
        assert time.monotonic() - start > 0.2


@pytest.mark.acceptance
def test_a_sweep_of_one_operator(tmp_path):
    program("cc")
    command = [sys.executable, "-m", "benchmarks.sweep", "abs", "--csv", tmp_path / "rows.csv"]
    summary = subprocess.check_output(command, cwd=ROOT, text=True)
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    assert {"abs", "cnrtMalloc"} < {row["subject"] for row in rows}
    assert all(row["axis"] in summary and float(row["ratio"]) > 0 for row in rows)
