"""The operations of device arrays give NumPy's shapes and values, and its types in at most 32 bits.

Each runs on arrays whose shapes the client knows, and on arrays whose length only the device knows.
"""

import operator
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import mlupool

INTEGERS = ["int32", "int8", "uint8", "int16", "uint16", "uint32", "int64", "uint64"]
REALS = ["float32", "float16", "bool", "float64", *INTEGERS]
NUMBERS = [*REALS, "complex64"]
NARROWED = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}
SPECIAL = [np.nan, np.inf, -np.inf, -0.0, 0.0, 1, 1, 0.1, 2049, 1e-7]

shapes = npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4)
full_shapes = npst.array_shapes(min_dims=0, max_dims=4, max_side=5)
scalars = st.sampled_from(
    [True, 0, 1, 2, -3, 200, 70_000, 2**40, 0.5, -0.1, 1e6, np.nan, np.float32(3), np.int8(-2)]
)
hidden = st.booleans()
quick = settings(max_examples=250)


@st.composite
def arrays(draw, shapes=full_shapes | shapes, dtypes=NUMBERS):
    """Has ties, zeros and both signs, and at times values that are not finite or that fill an integer type."""
    shape, dtype = draw(shapes), np.dtype(draw(st.sampled_from(dtypes)))
    random, is_wild = np.random.default_rng(draw(st.integers(0, 99))), draw(st.booleans())
    values = random.integers(-4, 5, shape)
    if dtype.kind in "fc":
        values = values / 4 + (random.integers(-2, 3, shape) * 1j if dtype.kind == "c" else 0)
        if is_wild:
            values = np.where(random.random(shape) < 0.3, random.choice(SPECIAL, shape), values)
    elif is_wild:
        values = random.integers(-(2**31), 2**31, shape)
    elif dtype.kind in "ub":
        values = np.maximum(values, 0)
    return np.asarray(values).astype(dtype)


def placed(pool, value, hide):
    """On the device. With `hide`, it comes from a mask that drops a row, so the client cannot know its length."""
    if not isinstance(value, np.ndarray):
        return value
    if not (hide and value.ndim):
        return pool.to_device(value)
    longer = np.concatenate([value, np.zeros((1, *value.shape[1:]), value.dtype)])
    return pool.to_device(longer)[np.arange(len(longer)) < len(value)]


def assert_like_numpy(on_device, on_host, *, narrows=True, rtol=0, atol=0):
    """Where NumPy refuses, or has an integer that does not fit 32 bits, the device must give an error."""
    try:
        with warnings.catch_warnings(action="ignore"):
            exact = np.asarray(on_host())
            expected = exact.astype(NARROWED.get(exact.dtype.name, exact.dtype) if narrows else exact.dtype)
    except (TypeError, ValueError, IndexError, OverflowError):
        exact = None
    if exact is None or (exact.dtype.kind in "iu" and (exact != expected).any()):
        with (
            pytest.raises((mlupool.Refused, mlupool.Fault)) as caught,
            warnings.catch_warnings(action="ignore"),
        ):
            on_device().numpy()
        assert "internal error" not in caught.value.reason
        return
    with warnings.catch_warnings(action="ignore"):
        result = on_device()
    assert isinstance(result, mlupool.DeviceArray)
    assert (result.ndim, result.dtype) == (expected.ndim, expected.dtype)
    if expected.dtype.kind in "fc":
        np.testing.assert_allclose(result.numpy(), expected, rtol, atol, strict=True)
    else:
        np.testing.assert_array_equal(result.numpy(), expected, strict=True)


@st.composite
def keys(draw, shape):
    """Any mixture of entries, of which a few are out of range."""
    bounds, key, axis = st.none() | st.integers(-6, 6), [], 0
    common = draw(npst.array_shapes(min_dims=1, max_dims=2, max_side=3))
    for kind in draw(
        st.lists(st.sampled_from(["slice", "int", "array", "array", "mask", None, ...]), max_size=5)
    ):
        if kind is ... and not any(entry is ... for entry in key):
            axis += draw(st.integers(0, len(shape) - axis))
            key.append(...)
        elif kind is None:
            key.append(None)
        elif axis < len(shape):
            extent = shape[axis]
            indices = st.integers(-extent, max(extent - 1, 0))
            if kind == "int":
                key.append(draw(indices | st.just(extent)) if draw(st.integers(0, 9)) == 9 else draw(indices))
            elif kind == "array":
                own = draw(st.sampled_from([common, common[1:], (*common[:-1], 1)]))
                key.append(
                    draw(
                        npst.arrays(draw(st.sampled_from(["int32", "int64", "int8"])), own, elements=indices)
                    )
                )
            elif kind == "mask":
                key.append(
                    draw(npst.arrays(bool, shape[axis : axis + draw(st.integers(1, 2))], fill=st.nothing()))
                )
                axis += key[-1].ndim - 1
            else:
                key.append(slice(draw(bounds), draw(bounds), draw(st.sampled_from([None, 1, 2, -1, -3]))))
            axis += 1
    return tuple(key)


@settings(max_examples=600)
@given(
    st.data(), arrays(npst.array_shapes(min_dims=2, max_dims=5, max_side=4) | shapes), hidden, st.booleans()
)
def test_indexing(pool, data, x, hide, keys_on_device):
    key = data.draw(keys(x.shape))
    ours = tuple(placed(pool, entry, hide) for entry in key) if keys_on_device else key
    try:
        x[key]
    except IndexError:
        if not x.size:
            return  # A call with no result to compute reads no index.
    assert_like_numpy(lambda: placed(pool, x, hide)[ours], lambda: x[key], narrows=False)


@quick
@given(st.data(), arrays(), hidden)
def test_masks_of_leading_axes(pool, data, x, hide):
    mask = data.draw(arrays(st.integers(0, x.ndim).map(lambda rank: x.shape[:rank]) | shapes, ["bool"]))
    if mask.shape == x.shape[: mask.ndim] or mask.size:  # NumPy lets an empty mask index any axis.
        assert_like_numpy(
            lambda: placed(pool, x, hide)[placed(pool, mask, hide)], lambda: x[mask], narrows=False
        )


@quick
@given(st.data(), arrays(), hidden)
def test_reshape_and_transpose(pool, data, x, hide):
    shape = [*data.draw(st.permutations(x.shape) | st.lists(st.integers(0, 4), max_size=2))]
    if data.draw(st.booleans()):
        shape[:1] = [-1]
    axes = [axis - x.ndim * data.draw(st.booleans()) for axis in data.draw(st.permutations(range(x.ndim)))]
    d = placed(pool, x, hide)
    for change in (
        lambda a: a.reshape(shape),
        lambda a: a.transpose(axes),
        lambda a: a.T,
        lambda a: a.ravel(),
    ):
        assert_like_numpy(lambda change=change: change(d), lambda change=change: change(x), narrows=False)


@quick
@given(arrays(), st.sampled_from(NUMBERS), hidden)
def test_astype(pool, x, dtype, hide):
    if x.dtype.kind == "c":
        x = x.real.copy()
    if x.dtype.kind == "f" and dtype in INTEGERS:
        x = np.asarray(np.nan_to_num(x).clip(0, 100))  # Out of range, the result is undefined.
    assert_like_numpy(lambda: placed(pool, x, hide).astype(dtype), lambda: x.astype(dtype), narrows=False)


BINARY = "add sub mul truediv floordiv mod pow and_ or_ xor eq ne lt le gt ge"


@settings(max_examples=1000)
@given(st.data(), st.sampled_from(BINARY.split()), hidden)
def test_binary_operators(pool, data, name, hide):
    first, second = data.draw(npst.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=3))[0]
    x, y = data.draw(arrays(st.just(first))), data.draw(arrays(st.just(second) | shapes) | scalars)
    if name == "pow" and x.dtype == bool:
        return  # NumPy's type for a bool's square depends on its version.
    function, order = getattr(operator, name), data.draw(st.sampled_from([1, -1]))
    ours = placed(pool, x, hide), data.draw(st.sampled_from([placed(pool, y, hide), y]))
    rounding = 2e-3 if name == "pow" else 1e-6 if "complex64" in (x.dtype, np.asarray(y).dtype) else 0
    assert_like_numpy(lambda: function(*ours[::order]), lambda: function(*(x, y)[::order]), rtol=rounding)


@given(arrays(), st.sampled_from([operator.neg, abs, operator.invert]), hidden)
def test_unary_operators(pool, x, function, hide):
    assert_like_numpy(lambda: function(placed(pool, x, hide)), lambda: function(x), rtol=1e-6)


@settings(max_examples=800)
@given(
    st.data(),
    arrays(dtypes=REALS),
    st.sampled_from(["sum", "mean", "min", "max", "argmin", "argmax", "any", "all"]),
    st.booleans(),
    hidden,
)
def test_reductions(pool, data, x, name, keepdims, hide):
    axes = st.none() | (st.integers(-x.ndim - 1, x.ndim) if x.ndim else st.nothing())
    axis = data.draw(axes if name.startswith("arg") else axes | npst.valid_tuple_axes(x.ndim))

    def in_numpy():
        if name in ("sum", "mean") and x.dtype.kind == "f":  # The device adds in double.
            return getattr(x.astype(float), name)(axis, keepdims=keepdims).astype(x.dtype)
        return getattr(x, name)(axis, keepdims=keepdims)

    rounding = 1e-3 if x.dtype == np.float16 else 1e-6
    d = placed(pool, x, hide)
    assert_like_numpy(lambda: getattr(d, name)(axis, keepdims=keepdims), in_numpy, rtol=rounding, atol=1e-12)


@quick
@given(st.data(), arrays(dtypes=REALS), hidden)
def test_argsort(pool, data, x, hide):
    axis = data.draw(st.none() | st.integers(-x.ndim - 1, x.ndim))
    assert_like_numpy(lambda: placed(pool, x, hide).argsort(axis), lambda: x.argsort(axis, kind="stable"))


@quick
@given(st.data(), shapes, st.sampled_from(["concat", "stack"]), hidden)
def test_joining(pool, data, shape, name, hide):
    axis = data.draw(st.integers(-len(shape) - 1, len(shape)))
    lengths = st.integers(0, 3).map(lambda n: (*shape[:axis], n, *shape[axis:][1:]))
    types = data.draw(st.lists(st.sampled_from(NUMBERS), min_size=1, max_size=2))
    parts = data.draw(st.lists(arrays(st.just(shape) | lengths, types), min_size=1, max_size=3))
    ours = [data.draw(st.sampled_from([placed(pool, one, hide), one])) for one in parts]
    are_mixed = len({one.dtype for one in parts}) > 1
    assert_like_numpy(
        lambda: getattr(pool, name)(ours, axis), lambda: getattr(np, name)(parts, axis), narrows=are_mixed
    )


@quick
@given(st.data(), hidden)
def test_where(pool, data, hide):
    each = data.draw(npst.mutually_broadcastable_shapes(num_shapes=3, min_side=0, max_dims=3))[0]
    few_scalars = st.sampled_from([False, 1, 0.5, np.inf])
    condition = data.draw(arrays(st.just(each[0]), ["bool", "float16", "int32"]))
    given = condition, *(data.draw(arrays(st.just(shape)) | few_scalars) for shape in each[1:])
    assert_like_numpy(
        lambda: pool.where(*(placed(pool, one, hide) for one in given)), lambda: np.where(*given)
    )


@given(shapes, st.sampled_from(NUMBERS), st.sampled_from([0, 1, 1.0, True]))
def test_zeros_and_full(pool, shape, dtype, value):
    assert_like_numpy(lambda: pool.zeros(shape, dtype), lambda: np.zeros(shape, dtype), narrows=False)
    assert_like_numpy(
        lambda: pool.full(shape, value, dtype), lambda: np.full(shape, value, dtype), narrows=False
    )
    assert_like_numpy(lambda: pool.full(shape, value), lambda: np.full(shape, value))
