"""The example learns to find its cars, with either mmcv, and only because of its one line."""

import re

import pytest

from tests.support.outside import ROOT
from tests.support.stock import LITE, run_program

SOURCE = (ROOT / "examples" / "point_cloud_model.py").read_text()
LINE = "\nmlupool.torch.install()\n"


@pytest.mark.parametrize("is_lite", [False, True], ids=["mmcv", "mmcv-lite"])
def test_it_learns(server, is_lite):
    result = run_program(server, SOURCE, LITE if is_lite else None)
    assert result.returncode == 0, result.stderr
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", result.stdout)]
    misses = [float(miss) for miss in re.findall(r"(\S+) m from a real one", result.stdout)]
    assert losses[-1] < losses[0] / 5
    assert len(misses) >= 4 and sorted(misses)[3] < 1


@pytest.mark.parametrize(
    ("is_lite", "error"),
    [(False, "get_indice_pairs is not implemented on CPU"), (True, "No module named 'mmcv._ext'")],
    ids=["mmcv", "mmcv-lite"],
)
def test_it_fails_without_the_line(server, is_lite, error):
    assert LINE in SOURCE
    result = run_program(server, SOURCE.replace(LINE, "\n"), LITE if is_lite else None)
    assert result.returncode == 1 and error in result.stderr
