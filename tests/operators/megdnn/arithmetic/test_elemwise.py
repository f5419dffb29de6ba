import numpy as np
import pytest
from ml_dtypes import bfloat16
from scipy import special, stats

from mlupool import megdnn
from tests.operators.checks import faults, refused
from tests.support.megdnn import place, read

Elemwise = megdnn.Elemwise
TRAITS = [Elemwise.ModeTrait.from_mode(mode) for mode in Elemwise.Mode]
X = np.arange(6, dtype=np.float32).reshape(2, 3)


def relu(x):
    return np.where(x <= 0, 0, x)


def h_swish(x):
    return x * np.clip(x + 3, 0, 6) / 6


def fast_tanh(x):
    return x * (27 + x**2) / (27 + 9 * x**2)


def silu(x):
    return x * special.expit(x)


def gelu(x):
    return x * stats.norm.cdf(x)


def gradient_of(function):
    return lambda x, y: y * (function(x + 1e-6) - function(x - 1e-6)) / 2e-6


# On float64 or int64.
REFERENCES = {
    **{
        name: getattr(np, name.lower())
        for name in ["ABS", "ACOS", "ASIN", "CEIL", "COS", "EXP", "EXPM1", "FLOOR"]
    },
    **{name: getattr(np, name.lower()) for name in ["LOG", "LOG1P", "SIN", "TANH", "ADD", "POW", "ATAN2"]},
    **{name: getattr(special, name.lower()) for name in ["ERF", "ERFC", "ERFINV", "ERFCINV"]},
    **{name: getattr(np, f"logical_{name.lower()}") for name in ["NOT", "AND", "OR", "XOR"]},
    **{one.__name__.upper(): one for one in (relu, h_swish, fast_tanh, silu, gelu)},
    **{f"{one.__name__.upper()}_GRAD": gradient_of(one) for one in (fast_tanh, silu, gelu)},
    "H_SWISH_GRAD": lambda x, y: y * np.select([x < -3, x > 3], [0, 1], x / 3 + 0.5),
    "NEGATE": np.negative,
    "SIGMOID": special.expit,
    "ROUND": lambda x: np.copysign(np.floor(abs(x) + 0.5), x),
    "SUB": np.subtract,
    "MUL": np.multiply,
    "TRUE_DIV": np.divide,
    "FLOOR_DIV": lambda x, y: np.floor(x / y) if x.dtype.kind == "f" else x // y,
    "MOD": lambda x, y: np.fmod(x, y) if x.dtype.kind == "f" else x - x // y * y,
    "MAX": lambda x, y: np.where(x > y, x, y),
    "MIN": lambda x, y: np.where(x < y, x, y),
    "LOG_SUM_EXP": np.logaddexp,
    "LT": np.less,
    "LEQ": np.less_equal,
    "EQ": np.equal,
    "SHL": np.left_shift,
    "SHR": np.right_shift,
    "ABS_GRAD": lambda x, y: np.where(x > 0, y, -y),
    "SWITCH_GT0": lambda x, y: np.where(x > 0, y, 0),
    "SIGMOID_GRAD": lambda x, y: x * (1 - x) * y,
    "TANH_GRAD": lambda x, y: (1 - x * x) * y,
    "FUSE_ADD_RELU": lambda x, y: relu(x + y if x.dtype.kind == "f" else (x + y).astype(np.int32)),
    "FUSE_ADD_SIGMOID": lambda x, y: special.expit(x + y),
    "FUSE_ADD_TANH": lambda x, y: np.tanh(x + y),
    "FUSE_ADD_H_SWISH": lambda x, y: h_swish(x + y),
    "COND_LEQ_MOV": lambda x, y, z: np.where(x <= y, z, 0),
    "FUSE_MUL_ADD3": lambda x, y, z: x * y + z,
    "FUSE_MUL_ADD4": lambda x, y, z, w: x * y + z * w,
}


def modes(test):
    return pytest.mark.parametrize("trait", list(filter(test, TRAITS)), ids=lambda trait: trait.name)


def shapes(trait):
    return [(3, 4, 50), (4, 1), (3, 4, 50), (4, 1)][: trait.arity]


@modes(lambda trait: trait.allow_float)
@np.errstate(all="ignore")
def test_floats(pool, random, trait):
    for dtype, tolerance in [(np.float32, 3e-6), (np.float16, 1e-3), (bfloat16, 8e-3)]:
        src = [random.normal(0, 2, shape).astype(dtype) for shape in shapes(trait)]
        expected = REFERENCES[trait.name](*[one.astype(float) for one in src]).astype(dtype)
        actual = pool.megdnn.elemwise(src, mode=trait.name)
        assert actual.dtype == dtype
        np.testing.assert_allclose(actual.astype(float), expected.astype(float), tolerance, tolerance)


@modes(lambda trait: trait.allow_int and trait.name != "RMULH")
def test_integers_wrap(pool, random, trait):
    for dtype in (np.int32, np.int16, np.int8, np.uint8):
        limits = np.iinfo(dtype)
        src = [random.integers(limits.min, limits.max, shape, dtype) | 1 for shape in shapes(trait)]
        src[0].flat[:3] = limits.min, limits.max, 0
        if trait.arity > 1:
            src[1][0] = np.array(-1).astype(dtype)
        if trait.name in ("SHL", "SHR"):
            src[1] %= limits.bits
        expected = REFERENCES[trait.name](*[one.astype(np.int64) for one in src]).astype(dtype)
        np.testing.assert_array_equal(pool.megdnn.elemwise(src, mode=trait.name), expected, strict=True)


@modes(lambda trait: trait.allow_bool and trait.arity < 3)
def test_bools(pool, random, trait):
    src = [random.random(shape) < 0.5 for shape in shapes(trait)]
    np.testing.assert_array_equal(
        pool.megdnn.elemwise(src, mode=trait.name), REFERENCES[trait.name](*src), strict=True
    )


@pytest.mark.parametrize(
    ("dtype", "x", "y", "expected"),
    [
        (np.int8, [-128, 64, -64, 100], [-128, 1, 1, -100], [127, 1, 0, -78]),
        (np.uint8, [255, 128], [255, 1], [254, 1]),
        (np.int32, [-(2**31), 2**30], [-(2**31), 3], [2**31 - 1, 2]),
    ],
)
def test_rmulh_rounds_up_and_saturates(pool, dtype, x, y, expected):
    assert pool.megdnn.elemwise([dtype(x), dtype(y)], mode="rmulh").tolist() == expected


@pytest.mark.parametrize("name", ["ERF", "ERFC", "ERFINV", "ERFCINV", "ROUND", "SIGMOID", "RELU"])
def test_the_whole_range_of_float32(pool, name):
    edges = np.float32([0.5, 1, 2, 2**23])
    x = np.concatenate(
        [np.geomspace(1e-44, 1e38, 3000), np.linspace(0, 11, 3000), [np.inf, np.nan]], dtype="f"
    )
    x = np.concatenate([x, edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)])
    x = np.concatenate([x, -x])
    expected = REFERENCES[name](x.astype(float))
    np.testing.assert_allclose(pool.megdnn.elemwise([x], mode=name), expected, 1e-6, 1e-37)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize(("vendor", "first"), [(False, np.nan), (True, 2)])
def test_max_and_min_beside_nan(pool, dtype, vendor, first):
    for mode in ("max", "min"):
        np.testing.assert_array_equal(
            pool.megdnn.elemwise([dtype([np.nan, 1]), dtype([2, np.nan])], mode=mode, vendor=vendor),
            [first, np.nan],
        )


@pytest.mark.parametrize(
    ("vendor", "quotients", "remainders"),
    [(False, [-4, -4, 3], [1, -1, -1]), (True, [-3, -3, 3], [-1, 1, -1])],
)
def test_only_the_vendor_truncates_a_floor_division(pool, vendor, quotients, remainders):
    src = [np.int32([-7, 7, -7]), np.int32([2, -2, -2])]
    assert pool.megdnn.elemwise(src, mode="floor_div", vendor=vendor).tolist() == quotients
    assert pool.megdnn.elemwise(src, mode="mod", vendor=vendor).tolist() == remainders


@pytest.mark.parametrize(
    ("first", "second", "dtype"),
    [
        ((2051, 2053), (2051, 2053), np.float32),
        ((3, 140_001), (140_001,), np.float16),
        ((3, 140_001), (140_001,), np.float32),
        ((2, 1, 300, 1), (3, 1, 500), np.float32),
        ((70_001, 3), (1,), np.int16),
    ],
)
def test_many_pieces(pool, random, first, second, dtype):
    x, y = (random.integers(-99, 99, shape, np.int8).astype(dtype) for shape in (first, second))
    np.testing.assert_array_equal(pool.megdnn.elemwise([x, y], mode="sub"), x - y, strict=True)
    np.testing.assert_array_equal(pool.megdnn.elemwise([x, y], mode="max"), np.maximum(x, y), strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int8])
def test_strides_and_repeats_in_place(reported, dtype):
    x, row = X.astype(dtype), np.broadcast_to(X[1].astype(dtype), X.shape)
    total, part = place(x), place(row, strides=(0, -2))
    for mode in ["add"] * 3 + ["fuse_add_relu"] * 3:
        Elemwise(param=Elemwise.Param(mode)).exec([part, total], total)
    np.testing.assert_array_equal(read(total), x + 6 * row)
    assert reported() == []


def test_traits_and_shapes():
    assert Elemwise().mode_trait() == (1, False, True, True, False, "RELU")
    assert Elemwise.ModeTrait.from_mode("eq") == (2, True, True, True, True, "EQ")
    assert Elemwise.deduce_shape([(2, 1), (3,), (4, 1, 1)]) == (4, 2, 3)
    with refused("src is [(2,), (3,)], but must be shapes that have axes and broadcast"):
        Elemwise.deduce_shape([(2,), (3,)])
    with refused("mode is 60"):
        Elemwise.ModeTrait.from_mode(60)


@pytest.mark.parametrize(
    ("src", "mode", "reason"),
    [
        ([X], "add", "src is a list of 1, but ADD takes 2"),
        ([X, X.T], "add", "the shapes must broadcast"),
        ([X.astype(np.int8)], "exp", "src has dtype INT8, but EXP takes FLOAT or HALF or BFLOAT16"),
        ([X > 0] * 3, "fuse_mul_add3", "src has dtype BOOL"),
        ([X, X, X[0]], "fuse_mul_add3", "must be a scalar or have the layout"),
        ([X, X[0], X, X], "fuse_mul_add4", "must have the layouts of both"),
        ([X], 60, "mode is 60"),
    ],
)
def test_refusals(pool, src, mode, reason):
    with refused(reason):
        pool.megdnn.elemwise(src, mode=mode)


@pytest.mark.parametrize(
    ("mode", "y", "reason"),
    [("mod", 0, "has a 0"), ("floor_div", 0, "has a 0"), ("shl", 8, "from 0 to 7"), ("shr", -1, "has -1")],
)
def test_undefined_integer_results_are_faults(pool, mode, y, reason):
    with faults(reason):
        pool.megdnn.elemwise([np.int8([1, 2]), np.int8([1, y])], mode=mode)
