"""What a program meets where mmcv's extension, or one of its functions, is missing."""

import shutil

import pytest
import torch
from mmcv import ops

from tests.support.stock import LITE, run_program

PROGRAM = """
import logging, torch, mmcv.utils, mlupool.torch

logging.basicConfig()
mlupool.torch.install()
from mmcv import ops

def attempt(function, *arguments):
    try:
        print(function(*arguments)[-1].tolist())
    except NotImplementedError as error:
        print(error)

boxes, scores = torch.tensor([[0.0, 0, 9, 9], [1, 1, 9, 9]]), torch.tensor([0.1, 0.2])
print(mmcv.utils.collect_env()["MMCV Compiler"])
attempt(ops.nms, boxes, scores, 0.5)
attempt(ops.nms, boxes.double(), scores, 0.5)
attempt(ops.soft_nms, boxes, scores)
mlupool.torch.uninstall()
attempt(ops.nms, boxes, scores, 0.5)
mlupool.torch.install()
attempt(ops.nms, boxes, scores, 0.5)
"""


@pytest.mark.parametrize("is_broken", [False, True], ids=["mmcv-lite", "extension that does not load"])
def test_without_an_extension(server, tmp_path, is_broken):
    if is_broken:
        shutil.copytree(LITE / "mmcv", tmp_path / "mmcv")
        (tmp_path / "mmcv" / "_ext.so").write_text("not a library")
    result = run_program(server, PROGRAM, tmp_path if is_broken else LITE)
    assert result.stdout.splitlines() == [
        "n/a",
        "[1]",
        "the pool cannot run this call of mmcv's nms: it has no float64 kernel; "
        "nor is there a compiled form to run instead",
        "this mmcv has no compiled softnms, and the pool has no kernel for it",
        "this mmcv has no compiled nms, and mlupool.torch.uninstall() was called",
        "[1]",
    ], result.stderr
    assert ("_ext.so" in result.stderr) == is_broken


@pytest.mark.usefixtures("installed")
def test_a_function_that_allocates_on_a_gpu_is_named():
    with pytest.raises(RuntimeError, match="furthest_point_sampling_forward"):
        ops.furthest_point_sample(torch.rand(1, 9, 3), 3)
