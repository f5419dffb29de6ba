from itertools import chain

import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.support.c_style import describe, download, ok, tensor, upload


def sqrt(on, x, y):
    ok(mluop.mluOpSqrt(on.a.handle, mluop.MLUOP_COMPUTATION_FAST, *x, *y))
    on.a.sync()


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(("dtype", "size"), [(np.float32, 4), (np.float16, 4), (np.float32, 3 << 20)])
def test_only_the_first_to_make_one_is_told(on, kinds, dtype, size, in_place):
    def ending_in(*last):
        values = np.full(size, np.finfo(dtype).max, dtype)
        values[-len(last) :] = last
        x = tensor(values)
        sqrt(on, x, x if in_place else tensor(values))
        return kinds()

    assert ending_in(0) == ending_in(np.nan) == ending_in(-1, np.inf) == []
    assert ending_in(-1) == ["not finite"]
    assert ending_in(-1) == []


def test_infinity_counts(on, reported):
    desc, zeros = tensor(np.zeros(4, np.float32))
    ok(mluop.mluOpDiv(on.a.handle, mluop.MLUOP_COMPUTATION_FAST, desc, on.x, desc, zeros, desc, on.y))
    on.a.sync()
    assert reported() == [
        "warning: not finite: mluOpDiv writes z, bytes 0 to 16 of allocation 1, with NaN or infinity from finite inputs"
    ]


def test_the_gaps_of_an_output_do_not_count(on, kinds):
    on.a.abs(on.x, upload(np.full(8, np.nan, np.float32)), describe([4], strides=[2]))
    ok(cnrt.cnrtSyncDevice())
    assert kinds() == []


def test_a_chain_in_place_only_passes_on_what_was_put_there(on, kinds):
    desc, x = tensor(np.ones(4, np.float32))
    on.a.abs(x, x)
    ok(cnrt.cnrtMemsetAsync(x, 0xFF, 4, on.a.queue))
    sqrt(on, (desc, x), (desc, x))
    sqrt(on, (desc, x), (desc, x))
    assert kinds() == []


def test_the_last_of_a_chain_in_place(on, kinds):
    desc, x = tensor(np.zeros(4, np.float32))
    on.a.abs(x, x)
    ok(mluop.mluOpDiv(on.a.handle, mluop.MLUOP_COMPUTATION_FAST, desc, on.x, desc, x, desc, x))
    on.a.sync()
    assert kinds() == ["not finite"]


def test_rows_past_the_valid_count_do_not_count(on, kinds):
    """Two points share a voxel, and the operator fills the other row with -inf."""
    feats, voxel_feats = (tensor(np.ones((2, 1), np.float32)) for _ in range(2))
    coors, *outputs = (tensor(np.zeros(shape, np.int32)) for shape in [(2, 3), (2, 3), 2, 2, 1])
    arguments = [*feats, *coors, on.y, 64, *voxel_feats, *chain(*outputs)]
    ok(mluop.mluOpDynamicPointToVoxelForward(on.a.handle, mluop.MLUOP_REDUCE_DMAX, *arguments))
    on.b.abs(coors[1], on.z)
    ok(cnrt.cnrtSyncDevice())
    assert download(voxel_feats[1], 2).tolist() == [1, -np.inf]
    assert kinds() == ["race"], "it overwrites coors"
