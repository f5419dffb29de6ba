"""A call gets the same verdict and result whether or not a like one came before it. See also mluop/test_repeats.py."""

from collections import deque
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, cvimath, kneron, megdnn, mluop
from mlupool.launching import prepared
from mlupool.runtime.context import current_device
from tests.support.c_style import describe, download, handle_and_queue, ok, upload

X = np.float32([[1, 2, 3], [4, 5, 6]])
ONES = [1, 1.0, True, np.int32(1), np.float32(1), np.True_, Fraction(1), 1 + 0j, mluop.MLUOP_LOG_2]


def outcome(call, value):
    try:
        return np.asarray(call(value)).tobytes()
    except mlupool.Refused as error:
        return error.reason


def same_warm_or_cold(call, values, forget):
    cold = []
    for value in values:
        forget()
        cold.append(outcome(call, value))
    assert {str, bytes} == set(map(type, cold)), "some must be refused, and some not"
    for earlier, (value, expected) in product(values, zip(values, cold, strict=True)):
        forget()
        outcome(call, earlier), outcome(call, earlier)
        assert outcome(call, value) == expected, f"{value!r} after {earlier!r}"


@pytest.mark.parametrize(
    "wrap", [lambda one: one, lambda one: (one,), lambda one: [one]], ids=["1", "(1,)", "[1]"]
)
def test_settings_of_the_numpy_api(pool, wrap):
    def roll(one):
        return pool.kneron.roll(X, axes=wrap(one), shifts=(1,))

    same_warm_or_cold(roll, ONES, pool._memory.link.prepared.clear)


class Changing:
    """Like a tensor of PyTorch's, it is a number that hashes by its identity."""

    value = 1

    def __float__(self):
        return float(self.value)

    def __index__(self):
        return self.value


def test_a_setting_that_changes_in_place(pool):
    number = Changing()
    for number.value in (1, 1, 2):
        assert np.asarray(pool.megdnn.fill(value=number, shape=[1])) == number.value
        assert np.array_equal(pool.kneron.roll(X, axes=(1,), shifts=(number,)), np.roll(X, number.value, 1))


def forget_launches():
    current_device().link.prepared.clear()


def placed(array):
    return megdnn.TensorND(upload(array), megdnn.TensorLayout(array.shape))


def test_an_argument_of_a_megdnn_operator(runtime):
    data, values = placed(X), placed(X[:, 0])
    top_k = megdnn.TopK(param=megdnn.TopK.Param(mode=megdnn.TopK.Mode.KTH_ONLY))

    def kth(k):
        top_k.exec(k, data, values, None)
        return download(values.raw_ptr, 2)

    same_warm_or_cold(kth, ONES, forget_launches)
    k = Changing()
    for k.value in (1, 1, 1, 2):
        assert kth(k).tolist() == X[:, k.value - 1].tolist()


def test_the_kinds_of_a_list_and_of_a_tensor(runtime):
    part, whole, concat = placed(X), placed(np.zeros((4, 3), "f")), megdnn.Concat()
    concat.param.axis = 0

    def join(parts):
        concat.exec(parts, whole)
        return download(whole.raw_ptr, 12)

    lists = [[part, part], (part, part), deque([part, part]), [part, kneron.C_Tensor(part.raw_ptr, X.shape)]]
    same_warm_or_cold(join, lists, forget_launches)


def test_arguments_of_cvimath(runtime):
    x, y, z = (upload(np.ones(8, np.uint16)) for _ in range(3))
    context, bf16, shape = cvimath.cvk_context_t(), cvimath.CVK_FMT_BF16, (1, 1, 1, 2)
    halves, floats = cvimath.cvk_tg_t(x, shape, bf16), cvimath.cvk_tg_t(y, shape, cvimath.CVK_FMT_F32)
    for call, values in [
        (lambda one: cvimath.cvm_gemm(context, x, y, z, one, 1, 1, bf16), ONES),
        (lambda one: cvimath.cvm_gemm(one, x, y, z, 1, 1, 1, bf16), [context, megdnn.Handle()]),
        (lambda one: cvimath.cvm_s2s_fp32_bf16(context, x, (one, 1, 1, 2), y, shape, bf16), ONES),
        (
            lambda one: cvimath.cvm_bf16_fp32(context, one, floats) or 0,
            [halves, cvimath.cvk_tl_t(x, shape, bf16)],
        ),
    ]:
        same_warm_or_cold(call, values, forget_launches)
    ok(cnrt.cnrtSyncDevice())


@pytest.mark.parametrize("capacity", [0, 1, 16])
def test_a_full_cache_evicts_its_oldest_entries(runtime, pool, monkeypatch, capacity):
    monkeypatch.setattr(prepared, "CACHE_CAPACITY", capacity)
    (handle, queue), values = handle_and_queue(), -np.arange(1, 41, dtype="f")
    x, y, caches = upload(values), upload(values), (queue.link.prepared, pool._memory.link.prepared)
    for cache in caches:
        cache.clear()
    for size in range(1, 41):
        desc = describe([size])
        for _ in range(3):
            ok(mluop.mluOpAbs(handle, desc, x, desc, y))
            assert pool.ops.abs(pool.to_device(values[:size])).numpy()[-1] == size
        ok(cnrt.cnrtQueueSync(queue))
        assert download(y, size)[-1] == size
        assert all(min(size, capacity * 7 // 8) <= len(cache) <= capacity for cache in caches)


def test_an_iterator_is_not_used_up_by_the_key(runtime):
    x, y, shape = upload(X), upload(X), (1, 1, 1, 2)
    for _ in range(3):
        cvimath.cvm_s2s_fp32_bf16(cvimath.cvk_context_t(), x, iter(shape), y, shape, cvimath.CVK_FMT_BF16)
    ok(cnrt.cnrtSyncDevice())
