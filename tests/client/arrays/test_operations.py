"""What the comparison with NumPy on small arrays leaves out: large ones, bfloat16, errors, and that nothing waits."""

import operator

import numpy as np
import pytest
from ml_dtypes import bfloat16

import mlupool
from tests.operators.checks import faults, refused
from tests.support.servers import frozen

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)

LARGE = {
    "a + a[0]": lambda _, a: a + a[0],
    "a / ints": lambda _, a: a / (abs(a[..., :1]).astype("int32") + 1),
    "mask": lambda _, a: a[a > 1],
    "mask of rows": lambda _, a: a[a[..., 0] > 1],
    "inner mask": lambda _, a: a[:, a[0] > 1],
    "gather": lambda _, a: a[::-1, a[0, :, 0].argmax(keepdims=True)],
    "transpose": lambda _, a: a.transpose(2, 0, 1),
    "sum": lambda _, a: a.astype("float32").sum((0, 2)),
    "mean": lambda _, a: a.mean((1, 2)),
    "max": lambda _, a: a.max((0, 2), keepdims=True),
    "argmax of rows": lambda _, a: a.argmax(2),
    "argmin of columns": lambda _, a: a.argmin(0),
    "argmax": lambda _, a: a.argmax(),
    "count": lambda _, a: (a > 0).sum(1),
    "where": lambda library, a: library.where(a > 0, a, 2),
    "stack": lambda library, a: library.stack([a, -a], -1),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("case", LARGE)
def test_arrays_that_threads_share(pool, case, dtype):
    x = (np.random.default_rng(0).integers(-40, 60, (90, 80, 100)) / 4).astype(dtype)
    x[3:5, 5, 7:9] = np.nan
    with np.errstate(invalid="ignore"):
        expected = LARGE[case](np, x)
    result = LARGE[case](pool, pool.to_device(x)).numpy()
    assert result.shape == expected.shape
    rounding = np.finfo(result.dtype).eps * 2 if result.dtype.kind == "f" else 0
    np.testing.assert_allclose(result, expected, rounding)


@pytest.mark.parametrize("axis", [0, 1, None])
def test_a_large_sort_is_stable(pool, axis):
    x = np.random.default_rng(0).choice(np.float32([0, -0.0, np.nan, -np.nan, 1, -np.inf]), (700, 500))
    np.testing.assert_array_equal(pool.to_device(x).argsort(axis), x.argsort(axis, kind="stable"))


@pytest.mark.parametrize("dtype", [np.float16, bfloat16])
def test_astype_rounds_ties_to_even(pool, dtype):
    steps = np.arange(1, 0x7B00, dtype=np.uint16).view(dtype).astype(np.float32)
    ties = steps[:-1] + np.diff(steps) / 2
    np.testing.assert_array_equal(pool.to_device(ties).astype(dtype), ties.astype(dtype), strict=True)


def test_a_double_is_rounded_to_half_once(pool):
    assert pool.to_device(np.float64([1 + 2**-11 + 2**-40])).astype("float16").item() == 1 + 2**-10


def test_bfloat16_follows_the_rules_of_float16(pool):
    d = pool.to_device(X).astype("bfloat16")
    for result, expected, dtype in [
        (d * 0.5 + 1, X * 0.5 + 1, bfloat16),
        (d - np.int8(3), X - 3, bfloat16),
        (d.sum(2), X.sum(2), bfloat16),
        (pool.where(d > 3, d, 0), np.where(X > 3, X, 0), bfloat16),
        (d + d.astype("float16"), 2 * X, np.float32),
        (pool.concat([d, X.astype(np.float16)]), np.concatenate([X, X]), np.float32),
        ((5 - d).argsort(1), (5 - X).argsort(1), np.int32),
        (d.argmax(0), X.argmax(0), np.int32),
    ]:
        np.testing.assert_array_equal(result.numpy(), expected.astype(dtype), strict=True)


def test_a_search_over_several_axes_counts_through_them(pool):
    x = np.random.default_rng(0).random((4, 3, 5), np.float32)
    assert pool.to_device(x).argmax((2, 0)).tolist() == x.transpose(1, 0, 2).reshape(3, -1).argmax(1).tolist()


def test_nothing_waits_for_a_length(pool, server):
    d = pool.to_device(X)
    with frozen(server.device()):
        rows = d.reshape(-1, 4)[d[..., 0].ravel() > 5]
        padded = pool.concat([pool.zeros((rows.length, 1)), rows, pool.full((rows.length, 1), 7)], axis=1)
        best = padded[(-padded.sum(1)).argsort()[:2]]
        result = pool.stack([pool.where(best > 20, 0, best).T.astype("int32")[:, None].max(1)])
    assert result.tolist() == [[[0, 0], [20, 16], [0, 17], [0, 18], [0, 19], [7, 7]]]


def test_a_slice_may_start_far_into_a_length_that_is_not_known(pool):
    d = pool.to_device(np.arange(5000, dtype=np.int32))
    assert d[d % 2 == 1][2000:].min().item() == 4001


def test_an_integer_on_the_device_indexes_and_bounds_a_slice(pool):
    d = pool.to_device(X[0, 0])
    assert d[d.argmax()].item() == 3
    assert d[: (d < 2).sum()].tolist() == [0, 1]
    assert "abcd"[d.argmax()] == "d"


def test_lists_index_as_arrays_do(pool):
    for key in ([1, 0], [], [True, False], ([[0], [1]], range(2)), True, np.False_):
        np.testing.assert_array_equal(pool.to_device(X)[key].numpy(), X[key], strict=True)


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        (lambda d: d[2], "array.Slice: index 2 is out of range for axis 0, which has 2 entries"),
        (lambda d: d[0, 0, 0, 0], "the key indexes 4 axes, but the array has 3"),
        (lambda d: d[..., 0, ...], "can have only one ..."),
        (lambda d: d[::0], "a slice's step cannot be 0"),
        (lambda d: d[1.5], "cannot index with 1.5: a key has only integers"),
        (lambda d: d[:1.5], "'float' object cannot be interpreted as an integer"),
        (lambda d: d[d], "cannot index with DeviceArray(shape=(2, 3, 4), dtype=float32)"),
        (lambda d: d[np.int64([2**32])], "it holds 4294967296, which does not fit int32"),
        (lambda d: d[[0, 1], [0, 1, 2]], "the shapes (2,) and (3,) do not broadcast together"),
        (lambda d: d[:0][[0]], "the axis that it indexes is empty"),
        (lambda d: d[[True] * 3], "a mask has the shape of the axes that it indexes"),
        (lambda d: d[:, [True] * 2], "a mask has the shape of the axes that it indexes"),
        (lambda d: d[0, True], "only as the whole key"),
        (lambda d: d.reshape(5, -1), "whose 24 elements cannot take the shape (5, -1)"),
        (lambda d: d[:0].reshape(0, 2**62, 2**62), "no device holds a larger result"),
        (lambda d: d.transpose(0, 1, -2), "must not name an axis twice"),
        (lambda d: d.sum(3), "axis 3 is out of range for 3 dimensions"),
        (lambda d: d[:0].max(0), "no element along the axes (0,) to find the max of"),
        (lambda d: d + d[0, :2], "the shapes (2, 3, 4) and (2, 4) do not broadcast together"),
        (lambda d: ~d, "invert is not defined for FLOAT"),
        (lambda d: d.astype("uint8") + 256, "256 does not fit uint8"),
        (lambda d: d.astype("U3"), "dtype is 'U3', which names no type that a device holds"),
        (lambda d: (d * 1j).astype("float32"), "would lose the imaginary parts"),
        (lambda d: d.item(), "has 24 elements and not one"),
    ],
)
def test_a_mistake_is_refused_at_once(pool, mistake, reason):
    with refused(reason):
        mistake(pool.to_device(X))


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("$0, 1;2", "key has '1;2', which is none of"),
        ("$1", "must name each of $0 to $0, and no other tensor"),
        ("0", "must name each of $0 to $0"),
        ("$0,", "key has ''"),
        ("$0" + ", None" * 40, "result has rank 43, but it must be at most 32"),
    ],
)
def test_a_key_in_text_is_checked(pool, key, reason):
    with refused(reason):
        pool.array.index(X, [np.int32([0])], key=key)


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        (lambda d, on: d[on([1, 2])], "array.Index: indices[0] holds 2, but axis 0 has indices from -2 to 1"),
        (lambda d, on: d[on(np.int64([2**32]))], "indices[0] holds 4294967296, which does not fit int32"),
        (
            lambda d, on: d[on(np.uint32([2**32 - 1]))],
            "indices[0] holds 4294967295, which does not fit int32",
        ),
        (lambda d, on: d[on(np.int64([2**32])), [0]], "holds 4294967296, which does not fit int32"),
        (lambda _, on: on([2**30] * 2).sum(), "the result holds 2147483648, which does not fit int32"),
        (lambda _, on: 2 ** on([1, -1]), "y holds -1, but an integer cannot be raised to a negative"),
    ],
)
def test_a_mistake_in_the_data_is_a_fault(pool, mistake, reason):
    result = mistake(pool.to_device(X), pool.to_device)
    with faults(reason):
        result.numpy()


def test_an_array_does_not_change(pool):
    d = other = pool.to_device([1, 2])
    with pytest.raises(TypeError, match="a device array cannot be changed"):
        d[0] = 5
    d += 1
    assert (d.tolist(), other.tolist()) == ([2, 3], [1, 2])


def test_what_is_no_array_is_no_operand(pool):
    d = pool.to_device([0.5, 2.0])
    assert d == pytest.approx(np.float32([0.5, 2]))
    assert operator.eq(d, None) is False
    with pytest.raises(TypeError, match="unsupported operand"):
        d - "1"
    assert isinstance([1, 2] + d, mlupool.DeviceArray)  # noqa: RUF005


def test_a_reshape_takes_no_memory_and_keeps_its_source_alive(pool):
    x = np.arange(1 << 16, dtype=np.float32)
    source = pool.to_device(x)
    free = pool.memory_info()[0]
    view = source.reshape(4, -1).reshape(-1, 2, 8)
    assert view.address == source.address
    del source
    other = pool.to_device(-x)
    np.testing.assert_array_equal(view.numpy(), x.reshape(-1, 2, 8))
    assert view.address != other.address
    del view
    assert pool.memory_info()[0] >= free
