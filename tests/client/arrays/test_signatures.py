"""What editors and type checkers see, of both APIs."""

import inspect
import os
import re
import subprocess
import sys

from mlupool import mluop
from tests.operators.table import every_operator, form_of
from tests.support.outside import ROOT

PRELUDE = """\
import numpy as np
import mlupool
from mlupool import cnrt, kneron, megdnn, mluop

pool = mlupool.connect()
apool: mlupool.aio.Pool
x = np.ones(3, np.float32)
d = pool.to_device(x)
_, handle = mluop.mluOpCreate()
_, desc = mluop.mluOpCreateTensorDescriptor()
"""
EXPECTED = {
    "reveal_type(pool.ops.abs(x))": 'is "ndarray[',
    "reveal_type(pool.ops.abs([1.0]))": 'is "ndarray[',
    "reveal_type(pool.ops.div(x, d))": 'is "DeviceArray"',
    "reveal_type(pool.ops.abs(d).numpy())": 'is "ndarray[',
    "reveal_type(pool.ops.voxelization(d, x, x).coors)": 'is "DeviceArray"',
    "reveal_type(pool.ops.roi_align_forward(x, x))": 'is "ndarray[',
    "reveal_type(pool.ops.roi_align_forward(d, x, pool_mode=0).argmax_x)": 'is "DeviceArray"',
    "reveal_type(mluop.mluOpAbs(handle, desc, 1, desc, 1))": 'is "Status"',
    "reveal_type(mluop.mluOpGetNmsWorkspaceSize(handle, desc, None))": 'is "tuple[Status, int',
    "reveal_type(cnrt.cnrtMalloc(4)[1])": 'is "int',
    "pool.ops.nms(x, x, iou_threshold='high')": "error: No overload",
    "pool.ops.nms(x, x, iou=0.5)": "error: ",
    "reveal_type(pool.kneron.roll(d, axes=0, shifts=1))": 'is "DeviceArray"',
    "reveal_type(pool.megdnn.split(d, sizes=[1, 2]))": 'is "DeviceArrays"',
    "reveal_type(megdnn.Concat().deduce_layout([]))": 'is "TensorLayout"',
    "megdnn.Concat().param.axis = 'last'": "error: Incompatible types",
    "kneron.KneronRollAttribute(axes=[1])": "error: Unexpected keyword",
    "pool.ops.absolute(x)": "has no attribute",
    "mluop.mluOpAbs(handle, 1, 1, desc, 1)": "error: Argument 2",
    "reveal_type(pool.megdnn.split(x, sizes=[1, 2]))": 'is "list[ndarray[',
    "reveal_type(pool.run(lambda pool, n: [n], 1))": 'is "list[int]"',
    "reveal_type(apool.ops.abs(x))": 'is "DeviceArray"',
    "async def one() -> None: reveal_type(await apool.ops.abs(x))": 'is "ndarray[',
    "async def two() -> None: reveal_type((await apool.ops.voxelization(x, x, x)).coors)": 'is "ndarray[',
    "async def many() -> None: reveal_type(await apool.megdnn.split(x, sizes=[1, 2]))": 'is "list[ndarray[',
    "async def opened() -> None: reveal_type(await mlupool.aio.connect())": 'is "Pool"',
    "cnrt.cnrtMalloc()": "error: Missing positional argument",
}


def test_mypy_sees_real_signatures(tmp_path):
    (tmp_path / "program.py").write_text(PRELUDE + "\n".join(EXPECTED))
    output = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "program.py"],
        cwd=tmp_path,
        env={**os.environ, "MYPYPATH": os.pathsep.join(str(ROOT / folder) for folder in ("client", "proto"))},
        capture_output=True,
        text=True,
    ).stdout
    said = {}
    for number, message in re.findall(r"^program.py:(\d+): (.*)", output, re.M):
        said.setdefault(int(number) - PRELUDE.count("\n") - 1, re.sub(r"\b(\w+\.)+", "", message))
    assert sorted(said) == list(range(len(EXPECTED))), output
    for index, (line, expected) in enumerate(EXPECTED.items()):
        assert expected in said[index], line


@every_operator
def test_docstrings_explain_every_parameter(pool, name):
    method, operator = pool.operator(name), form_of(name).operator
    for parameter in inspect.signature(method).parameters:
        assert re.search(rf"^ +{parameter}: \w", method.__doc__, re.M), parameter
    assert operator.library.name != "mluop" or getattr(mluop, operator.c_name).__doc__
