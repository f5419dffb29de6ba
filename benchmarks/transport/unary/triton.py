"""The calls on Triton, with one model for each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from benchmarks import harness
from benchmarks.transport import triton
from benchmarks.transport.unary.calls import BINS, CALLS, OVERLAP, SAMPLES, STRIDE, Endpoint, Exchange

_SETTINGS = {
    "abs": {},
    "nms": {"overlap": OVERLAP},
    "roi_align": {"bins": BINS, "scale": 1 / STRIDE, "samples": SAMPLES, "threads": harness.CORES},
}
_BATCHES = {"4kib-32": 32}


def _inputs(key: str) -> list[np.ndarray]:
    """Feature maps travel channels first, as torchvision takes them."""
    return [x.transpose(0, 3, 1, 2) if x.ndim == 4 else x for x in CALLS[key].data().inputs]


def _model(key: str) -> triton.Model:
    operator, shapes = CALLS[key].operator, [x.shape for x in _inputs(key)]
    output = "INT64" if operator == "nms" else "FP32", CALLS[key].data().expected.ndim
    return triton.Model(operator, _SETTINGS[operator], shapes, [output], batch=_BATCHES.get(key, 0))


def _decode(model: triton.Model, reply: bytes) -> np.ndarray:
    (array,) = triton.outputs(model, triton.message("ModelInferResponse").FromString(reply))
    return array.transpose(0, 2, 3, 1) if array.ndim == 4 else array


def _exchange(key: str, model: triton.Model) -> Exchange:
    request = triton.request(key, model, _inputs(key))
    return Exchange(f"{triton.SERVICE}/ModelInfer", request, partial(_decode, model))


@contextmanager
def serving(keys: Sequence[str]) -> Iterator[Endpoint]:
    models = {key: _model(key) for key in keys}
    with triton.serving(models) as (address, pid):
        yield Endpoint(address, pid, {key: _exchange(key, model) for key, model in models.items()})
