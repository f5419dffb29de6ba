"""`mlupool.ascend` beside its header, and what does and does not set the float status."""

import inspect
import re

import grpc
import numpy as np
import pytest
from ml_dtypes import bfloat16

import mlupool
from mlupool import ascend, cnrt, kneron, mluop
from mlupool_proto.libraries import catalog
from tests.operators import table
from tests.operators.checks import refused
from tests.operators.test_ways_in import one_shot
from tests.support.c_style import describe, download, handle_and_queue, held, ok, tensor, upload
from tests.support.outside import read_header
from tests.support.servers import Server

ZEROS, ONES = [0] * 8, [1] * 8
TINY, LARGE = 4, 3 << 19
FAST = mluop.MLUOP_COMPUTATION_FAST


def flag(value=0, shape=(8,)):
    return ascend.Tensor(upload(np.full(shape, value, np.float32)), shape)


def read(one):
    ok(cnrt.cnrtSyncDevice())
    return download(one.data, one.shape).tolist()


def bf16(values):
    return np.array(values, bfloat16)


def ending_in(last, size=TINY, dtype=np.float32):
    return np.r_[np.ones(size - 1), last].astype(dtype)


class Pointers:
    """The C-style API on one queue. It frees nothing, as that would unbind the repeats."""

    def __init__(self):
        self.handle, self.queue = handle_and_queue()
        self._flag = flag()

    def clear(self):
        ascend.NPUClearFloatStatus(self._flag, self._flag, self.queue)

    def is_set(self):
        addr = flag()
        ascend.NPUGetFloatStatus(addr, self._flag, self.queue)
        ok(cnrt.cnrtQueueSync(self.queue))
        return any(download(addr.data, 8))

    def log(self, x, y):
        ok(mluop.mluOpLog(self.handle, FAST, mluop.MLUOP_LOG_E, *x, *y))

    def overflow(self):
        self.log(tensor(ending_in(0)), tensor(ending_in(0)))


@pytest.fixture
def on(runtime):
    return Pointers()


@pytest.fixture
def fresh(server):
    with mlupool.connect(server.address, device=0) as connected:
        yield connected


def is_set(pool):
    return bool(pool.ascend.get_float_status(np.zeros(8, np.float32)).new_addr.any())


def sets(pool, name, **call):
    pool.ascend.clear_float_status(np.zeros(8, np.float32))
    table.run(pool, name, call)
    return is_set(pool)


def test_nothing_in_the_header_is_missing():
    header = read_header("npu_loss_scale_ops.h")
    registered = dict(re.findall(r"^REG_OP\((\w+)\)(.*?)OP_END", header, re.M | re.S))
    assert len(registered) == 6
    for name, body in registered.items():
        parameters = inspect.signature(getattr(ascend, name)).parameters
        assert list(parameters) == [*re.findall(r"PUT\((\w+),", body), "queue"]


@pytest.mark.parametrize("form", ["", "Operator"])
def test_allocate_clear_compute_get(on, form):
    alloc, clear, get = (getattr(ascend, f"NPU{verb}FloatStatus{form}") for verb in ("Alloc", "Clear", "Get"))
    for _ in range(3):
        addr, later, outputs = flag(7), flag(7), [flag(7) for _ in range(3)]
        alloc(addr, on.queue)
        get(addr, outputs[0], on.queue)
        assert read(addr) == ZEROS
        on.overflow()
        get(addr, outputs[1], on.queue)
        alloc(later, on.queue)
        get(later, outputs[1], on.queue)
        assert read(addr) == read(later) == ONES, "only Clear resets the status"
        clear(addr, outputs[2], on.queue)
        get(addr, outputs[0], on.queue)
        assert read(addr) == ONES, "nothing writes zeros to addr"
        assert not on.is_set()
        assert list(map(read, outputs)) == [ZEROS] * 3


def test_a_longer_flag_gets_eight_ones(on):
    addr = flag(5, (10,))
    on.clear()
    on.overflow()
    ascend.NPUGetFloatStatus(addr, flag(), on.queue)
    assert read(addr) == [*ONES, 5, 5]


@pytest.mark.parametrize("size", [TINY, LARGE])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_first_prepared_and_repeated_launches(on, size, dtype):
    """The bad launch is bound to its arrays before the status begins, and the good one is first seen after."""
    bad, y = tensor(ending_in(-1, size, dtype)), tensor(ending_in(1, size, dtype))
    good = tensor(ending_in(2, size - 1, dtype))
    for _ in range(4):
        on.log(bad, y)
        ok(cnrt.cnrtQueueSync(on.queue))
    assert not on.is_set()
    for _ in range(4):
        on.clear()
        on.log(good, (good[0], y[1]))
        assert not on.is_set()
        on.log(bad, y)
        on.log(good, (good[0], y[1]))
        assert on.is_set(), "it outlasts the NaN itself"


def test_in_place_and_with_gaps(on):
    x = tensor(ending_in(0))
    on.clear()
    gaps = describe([TINY], strides=[2]), upload(np.full(2 * TINY, np.nan, np.float32))
    ok(mluop.mluOpAbs(on.handle, *x, *gaps))
    assert not on.is_set()
    on.log(x, x)
    assert on.is_set()


def test_queues_share_it_in_their_order(on):
    other = Pointers()
    on.clear()
    with held(other.queue):
        other.overflow()
        addr = flag()
        ascend.NPUGetFloatStatus(addr, addr, on.queue)
        ok(cnrt.cnrtQueueSync(on.queue))
    assert read(addr) == ZEROS
    assert on.is_set()


def test_each_device_and_context_has_its_own(on, fresh):
    assert not is_set(fresh)
    ok(cnrt.cnrtSetDevice(1))
    second = Pointers()
    second.clear()
    ok(cnrt.cnrtSetDevice(0))
    on.clear()
    on.overflow()
    assert on.is_set() and not is_set(fresh)
    ok(cnrt.cnrtDeviceReset())
    assert not Pointers().is_set()
    ok(cnrt.cnrtSetDevice(1))
    assert not second.is_set()


def test_copies_do_not_set_it(on):
    on.clear()
    x, y = (kneron.C_Tensor(upload(ending_in(np.nan)), [TINY]) for _ in range(2))
    ok(cnrt.cnrtMemsetAsync(x.data, 0xFF, 4, on.queue))
    ok(cnrt.cnrtMemcpyAsync(y.data, x.data, 4 * TINY, on.queue, cnrt.cnrtMemcpyDevToDev))
    kneron.KneronRoll(kneron.KneronRollAttribute(axes_=[0], shifts_=[1]), x, y, on.queue)
    assert not on.is_set()
    kneron.KneronInvsqrt(kneron.KneronInvsqrtAttribute(), x, y, on.queue)
    assert on.is_set(), "computing on NaN does"


def test_under_the_sanitizer(reported):
    on = Pointers()
    on.clear()
    on.overflow()
    assert on.is_set()
    (warning,) = reported()
    assert "not finite: mluOpLog" in warning


@pytest.mark.parametrize("size", [TINY, LARGE])
@pytest.mark.parametrize("on_device", [False, True])
def test_arrays(fresh, size, on_device):
    place = fresh.to_device if on_device else np.asarray
    good, bad = (place(ending_in(last, size)) for last in (3e38, 0))
    for _ in range(3):
        fresh.ops.log(bad)
    for _ in range(2):
        assert not sets(fresh, "log", x=good)
        assert sets(fresh, "log", x=bad)


def test_in_modelled_timing():
    with Server("--timing", "modelled") as server, mlupool.connect(server.address) as pool:
        assert [sets(pool, "log", x=ending_in(last)) for last in (0, 1)] == [True, False]


@pytest.mark.parametrize(
    ("name", "call", "expected"),
    [
        ("abs", {"x": np.float32([3e38, -3e38])}, False),
        ("div", {"x": np.float32([1e-30]), "y": np.float32([1e30])}, False),
        ("div", {"x": np.float32([1e30]), "y": np.float32([1e-30])}, True),
        ("div", {"x": np.float32([0]), "y": np.float32([0])}, True),
        ("div", {"x": np.float16([32752]), "y": np.float16([0.5])}, False),
        ("div", {"x": np.float16([32768]), "y": np.float16([0.5])}, True),
        ("fft", {"input": np.complex64([3e38j, 3e38j])}, True),
        ("kneron.scale", {"x": np.float32([2e38]), "scale": np.float32([-2])}, True),
        ("megdnn.type_cvt", {"src": np.float32([65519]), "dst_dtype": "half"}, False),
        ("megdnn.type_cvt", {"src": np.float32([65520]), "dst_dtype": "half"}, True),
        ("megdnn.type_cvt", {"src": np.float32([3.4e38]), "dst_dtype": "bfloat16"}, True),
        ("megdnn.type_cvt", {"src": np.float32([1e30]), "dst_dtype": "int32"}, False),
        ("megdnn.elemwise", {"src": [np.int32([2**31 - 2**22])] * 2, "mode": "add"}, False),
        ("megdnn.elemwise", {"src": [bf16([3e38])] * 2, "mode": "add"}, True),
        ("megdnn.reduce", {"src": np.float16([4e4, 4e4]), "axis": 0}, True),
        ("cvimath.gemm", {"lhs_gaddr": bf16([[-1e38]]), "rhs_gaddr": bf16([[3]])}, False),
        ("cvimath.gemm", {"lhs_gaddr": bf16([[-1e38]]), "rhs_gaddr": bf16([[4]])}, True),
        ("cvimath.emit_reciprocal", {"tl_ifmap": bf16([0])}, True),
        ("cvimath.s2s_fp32_bf16", {"gaddr_fp32": np.float32([3.4e38])}, False),
        ("cvimath.bf16_fp32", {"tg_bf16": bf16([3.39e38])}, False),
    ],
)
def test_what_sets_it(fresh, name, call, expected):
    assert sets(fresh, name, **call) == expected


def test_what_a_launch_leaves_undefined_does_not_count(fresh):
    """Two points share a voxel, and the operator fills the other row with -inf."""
    call = {"feats": np.ones((2, 1), np.float32), "coors": np.zeros((2, 3), np.int32), "reduce_type": "dmax"}
    assert not sets(fresh, "dynamic_point_to_voxel_forward", **call)


@pytest.mark.parametrize(("gate", "old", "expected"), [(1, np.nan, False), (3e38, 0, True)])
def test_what_a_launch_leaves_alone_does_not_count(on, gate, old, expected):
    zero = tensor(np.zeros(1, np.int32))
    inputs = [*tensor(np.float32([gate])), *zero, *zero, *tensor(np.float32([[2]]))]
    on.clear()
    ok(mluop.mluOpMoeDispatchForward(on.handle, *inputs, 1, 2, 1, 1, *tensor(np.float32([[0], [old]]))))
    assert on.is_set() == expected


@pytest.mark.parametrize("name", [name for name, one in catalog.every_operator().items() if one.only_moves])
def test_an_operator_that_says_it_only_moves_does(pool, name):
    def floats(arrays):
        return {
            value for array in arrays.values() if array.dtype.kind in "fV" for value in array.ravel().tolist()
        }

    for call in table.samples(name):
        settings = [value for value in call.values() if isinstance(value, float | int)]
        assert floats(table.run(pool, name, call)) <= {0, *settings, *floats(table.inputs_of(name, call))}


def test_one_shots_share_no_status(server):
    """Calls in a row borrow the same context of a device."""
    addr = {"addr": np.zeros(8, np.float32)}
    steps = [("ascend.clear_float_status", addr), ("log", {"x": ending_in(0)})]
    with grpc.insecure_channel(server.address) as channel:
        for name, call in steps:
            for _ in range(4):
                one_shot(channel, name, call)
        for _ in range(4):
            assert one_shot(channel, "ascend.get_float_status", addr)["new_addr"].tolist() == ZEROS


def test_refusals(runtime, pool):
    with refused("NPUGetFloatStatus: addr.count is 4"):
        ascend.NPUGetFloatStatus(flag(0, (4,)), flag())
    with refused("NPUClearFloatStatusOperator: addr.count is 2048"):
        ascend.NPUClearFloatStatusOperator(flag(0, (2048,)), flag())
    with refused("NPUAllocFloatStatus: data has shape (2, 4)"):
        ascend.NPUAllocFloatStatus(flag(0, (2, 4)))
    with refused("addr is NULL"):
        ascend.NPUGetFloatStatus(ascend.Tensor(None), flag())
    with refused("addr has dtype HALF"):
        pool.ascend.get_float_status(np.zeros(8, np.float16))
