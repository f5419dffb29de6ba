import ml_dtypes
import numpy as np


def _floats(random, large):
    return random.standard_normal((130, 66, 70) if large else (5, 6, 7), np.float32)


def _integers(random, large):
    return (10 * _floats(random, large)).astype(np.int32)


def slice(random, large):
    for key in ("1", "::-1, 1:, None", "..., -2", "1, 2, 3"):
        yield {"x": _floats(random, large), "key": key}


def index(random, large):
    x = _floats(random, large)
    rows, columns = random.integers(-5, 5, (2, 200 if large else 9), np.int32)
    yield {"x": x, "indices": [rows]}
    yield {"x": x.astype(np.float16), "indices": [rows[:, None], columns], "key": "$0, ::-2, $1"}
    yield {"x": x, "indices": [rows.astype(np.int64)], "key": "1:, 2, $0"}


def mask(random, large):
    x = _floats(random, large)
    yield {"x": x, "mask": x > 0}
    yield {"x": x.astype(np.float16), "mask": x[..., 0] > 0}


def argwhere(random, large):
    x = _floats(random, large)
    yield {"mask": x > 0}
    yield {"mask": x[0] > 0, "x": x, "axis": 1}


def reshape(random, large):
    yield {"x": _floats(random, large), "shape": [2, -1]}


def transpose(random, large):
    yield {"x": _floats(random, large)}
    yield {"x": _floats(random, large), "axes": [1, -1, 0]}


def full(random, large):
    yield {"value": np.float32([1.5]), "shape": [700, 900] if large else [7, 9]}
    yield {"value": np.int8([1, 2, 3]), "shape": [70_000 if large else 7, 3]}


def concat(random, large):
    x = _floats(random, large)
    yield {"arrays": [x, x[:2]]}
    yield {"arrays": [x, x[..., :1], x], "axis": -1}


def stack(random, large):
    for axis in (0, -1):
        yield {"arrays": [_floats(random, large), _floats(random, large)], "axis": axis}


def arithmetic(random, large):
    x, n = _floats(random, large), _integers(random, large)
    yield {"x": x, "y": x[0], "mode": "multiply"}
    yield {"x": x, "y": n[..., :1] | 1, "mode": "divide"}
    yield {"x": x.astype(np.float16), "y": x[0, 0].astype(np.float16), "mode": "remainder"}
    yield {"x": n, "y": n[0], "mode": "floor_divide"}
    yield {"x": n, "y": abs(n[0, 0, :1]), "mode": "power"}
    yield {"x": n, "y": abs(n[0]).astype(np.uint32)}
    yield {"x": x > 0, "mode": "invert"}


def compare(random, large):
    x = _floats(random, large)
    yield {"x": x, "y": _integers(random, large)[0], "mode": "less"}
    yield {"x": x.astype(np.float16), "y": x[:, :1], "mode": "greater_equal"}


def where(random, large):
    x = _floats(random, large)
    yield {"condition": x[0] > 0, "x": x, "y": _integers(random, large)[..., :1]}


def cast(random, large):
    x = 10 * _floats(random, large)
    yield {"x": x, "result_dtype": "half"}
    yield {"x": x.astype(ml_dtypes.bfloat16), "result_dtype": "float"}
    yield {"x": _integers(random, large), "result_dtype": "bool"}
    yield {"x": _integers(random, large).astype(np.int64), "result_dtype": "int32", "strict": True}


def reduce(random, large):
    x, n = _floats(random, large), _integers(random, large)
    yield {"x": x}
    yield {"x": x, "mode": "mean", "axes": [0, 1], "keepdims": True}
    yield {"x": x.astype(np.float16), "mode": "max", "axes": [0, -1]}
    yield {"x": x, "mode": "argmax", "axes": [1]}
    yield {"x": n, "mode": "argmin", "axes": [2]}
    yield {"x": n, "axes": [1]}
    yield {"x": x > 1, "mode": "any", "axes": [0]}


def argsort(random, large):
    yield {"x": _floats(random, large)}
    yield {"x": _floats(random, large).astype(np.float16), "axis": 1}
    yield {"x": _integers(random, large).astype(np.int64), "axis": 0}
