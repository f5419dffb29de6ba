import numpy as np
import pytest

from mlupool import megdnn
from mlupool.megdnn import dtype
from tests.operators.checks import refused
from tests.support.megdnn import place, read

REFERENCES = {
    "sum": np.sum,
    "sum_sqr": lambda x, *more, **options: np.sum(x * x, *more, **options),
    "product": np.prod,
    "min": np.min,
    "max": np.max,
    "mean": np.mean,
}
every_mode = pytest.mark.parametrize("mode", REFERENCES)


@every_mode
@pytest.mark.parametrize(
    "shape", [(3, 1, 5), (4, 37, 3), (70, 1001, 1), (2, 9, 4500), (1, 600_001, 1), (2, 301, 999)], ids=str
)
def test_floats(pool, random, mode, shape):
    x = np.exp(random.uniform(-0.01, 0.01, shape)).astype(np.float32)
    expected = REFERENCES[mode](x.astype(float), 1, keepdims=True)
    np.testing.assert_allclose(pool.megdnn.reduce(x, axis=1, mode=mode), expected, 1e-6)


@every_mode
def test_nan_wins(pool, mode):
    assert np.isnan(pool.megdnn.reduce(np.diag(np.full(40, np.nan, np.float32)), axis=1, mode=mode)).all()


@pytest.mark.parametrize("mode", ["min", "max"])
def test_extremes_of_either_sign(pool, mode):
    x = np.tile(np.linspace(-3, -1, 5000, dtype=np.float32), (6, 1))
    x[:, 2500] = np.nan, -np.nan, np.inf, -np.inf, 2, -2
    np.testing.assert_array_equal(pool.megdnn.reduce(x, axis=1, mode=mode)[:, 0], REFERENCES[mode](x, 1))


@pytest.mark.parametrize("mode", ["sum", "max"])
@pytest.mark.parametrize("shape", [(4, 37, 3), (3, 5001, 1), (2, 9, 4500), (1, 600_001, 1)], ids=str)
def test_halves(pool, random, mode, shape):
    x = random.integers(-9, 10, shape).astype(np.float16)
    expected = REFERENCES[mode](x.astype(float), 1, keepdims=True)
    np.testing.assert_array_equal(
        pool.megdnn.reduce(x, axis=1, mode=mode, data_type="float_o32xc32"), expected
    )


@every_mode
@pytest.mark.parametrize("kind", [np.int32, np.int8, np.uint8])
def test_integers_wrap(pool, random, mode, kind):
    x = (random.integers(-99, 99, (2, 7, 20_001)) | 1).astype(kind)
    expected = REFERENCES["sum" if mode == "mean" else mode](x.astype(int), 1, keepdims=True).astype(kind)
    if mode == "mean":
        expected = np.trunc(expected / 7).astype(kind)
    np.testing.assert_array_equal(
        pool.megdnn.reduce(x, axis=1, mode=mode, vendor=True), expected, strict=True
    )
    if mode == "mean":
        expected = x.mean(1, keepdims=True).astype(kind)
    np.testing.assert_array_equal(pool.megdnn.reduce(x, axis=1, mode=mode), expected, strict=True)


@pytest.mark.parametrize(
    ("src", "data_type", "expected"),
    [
        (np.float16([6e4, 6e4, -6e4]), "default", np.float16([6e4])),
        (np.float16([6e4, 6e4]), "float_o32xc32", np.float32([12e4])),
        (np.int8([100, 100]), "float_o32xc32", np.float32([200])),
        (np.float32([1e5, 1 - 1e5]), "float_o16xc32", np.float16([1])),
    ],
)
def test_data_types(pool, src, data_type, expected):
    np.testing.assert_array_equal(pool.megdnn.reduce(src, axis=0, data_type=data_type), expected, strict=True)


@pytest.mark.parametrize(
    ("mode", "data_type", "kind", "expected"),
    [
        ("sum", "quint_i8xo32", dtype.QuantizedS32(0.5), [-5, 400]),
        ("mean", "quint_i8xo32", dtype.QuantizedS32(0.5), [-3, 200]),
        ("sum_sqr", "quint_i8xo32", dtype.QuantizedS32(0.5), [7, 40_000]),
        ("max", "quint_i8xo32", dtype.QuantizedS32(0.5), [-2, 200]),
        ("sum", "float_o32xc32", dtype.Float32(), [-2.5, 200]),
        ("mean", "float_o32xc32", dtype.Float32(), [-1.5, 100]),
        ("sum", "default", dtype.Quantized8Asymm(0.5, 10), [5, 255]),
        ("min", "default", dtype.Quantized8Asymm(0.5, 10), [7, 210]),
    ],
)
def test_quantised(runtime, mode, data_type, kind, expected):
    opr = megdnn.Reduce(param=megdnn.Reduce.Param(mode, 1, data_type))
    src = place(np.uint8([[7, 8], [210, 210]]), dtype.Quantized8Asymm(0.5, 10))
    assert opr.deduce_layout(src.layout) == megdnn.TensorLayout((2, 1), kind)
    dst = place(np.zeros((2, 1), f"u{kind.size()}"), kind)
    opr.exec(src, dst)
    assert read(dst).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("length", "settings", "reason"),
    [
        (2, {}, "axis must be set"),
        (0, {"axis": 0}, "the axis must not be empty"),
        (2, {"axis": 0, "data_type": "float_io16xc32"}, "MegDNN has withdrawn it"),
        (2, {"axis": 0, "data_type": "float_o16xc32"}, "FLOAT_O16xC32 takes floats"),
        (2, {"axis": 0, "data_type": "qint_i8xo32"}, "src_scale is 0"),
        (2, {"axis": 0, "src_scale": 1, "mode": "product"}, "need another data_type"),
        (2, {"axis": 0, "src_scale": 1, "dst_scale": 2}, "dst_scale is 2"),
    ],
)
def test_refusals(pool, length, settings, reason):
    with refused(reason):
        pool.megdnn.reduce(np.ones(length, np.int8), **settings)
