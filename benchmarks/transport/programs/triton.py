"""The requests on Triton: the chain as one model that holds the features, and Abs on ModelStreamInfer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import NamedTemporaryFile

import numpy as np

from benchmarks import harness
from benchmarks.transport import triton
from benchmarks.transport.detection.frames import BINS, MOST_KEPT, OVERLAP, SAMPLES, STRIDE, features
from benchmarks.transport.programs.work import Chain, Detected, Endpoint, Stream

_DETECTION = {
    "overlap": OVERLAP,
    "most_kept": MOST_KEPT,
    "bins": BINS,
    "scale": 1 / STRIDE,
    "samples": SAMPLES,
    "threads": harness.CORES,
}
_ABS = triton.Model("abs", {}, [[1024]], [("FP32", 1)])
# Which of these is fastest changes from run to run.
_STREAMS = {
    "one instance, batches of 8": _ABS._replace(batch=8),
    "one instance, batches of 32": _ABS._replace(batch=32),
    "two instances, batches of 8": _ABS._replace(instances=2, batch=8),
}


def _chain(model: triton.Model) -> Chain:
    def decode(reply: bytes) -> Detected:
        return Detected(*triton.outputs(model, triton.message("ModelInferResponse").FromString(reply)))

    return Chain(f"{triton.SERVICE}/ModelInfer", partial(triton.request, "detection", model), decode)


def _stream(name: str, model: triton.Model) -> Stream:
    def encode(number: int, x: np.ndarray) -> bytes:
        return triton.request(name, model, [x], str(number))

    def decode(reply: bytes) -> list[tuple[int, np.ndarray]]:
        answer = triton.message("ModelStreamInferResponse").FromString(reply)
        if answer.error_message:
            raise RuntimeError(answer.error_message)
        return [(int(answer.infer_response.id), triton.outputs(model, answer.infer_response)[0])]

    return Stream(f"{triton.SERVICE}/ModelStreamInfer", encode, decode)


@contextmanager
def serving() -> Iterator[Endpoint]:
    with NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, features())
        settings = _DETECTION | {"features": file.name}
        detection = triton.Model("detection", settings, [[-1, 4], [-1]], [("INT64", 1), ("FP32", 2)])
        models = {"detection": detection}
        streams = {}
        for number, (title, model) in enumerate(_STREAMS.items()):
            models[name := f"abs{number}"] = model
            streams[title] = _stream(name, model)
        with triton.serving(models) as (address, pid):
            yield Endpoint(address, pid, {"one model": _chain(detection)}, streams)
