"""The calls as one-shot requests, to a `mlupool serve` process with its default settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from benchmarks import harness
from benchmarks.transport.unary.calls import BINS, CALLS, OVERLAP, SAMPLES, STRIDE, Call, Endpoint, Exchange
from mlupool_proto.v1 import mluop_service_pb2 as messages

_ALIGN = {"pooled_height": BINS, "pooled_width": BINS, "sampling_ratio": SAMPLES, "spatial_scale": 1 / STRIDE}

# For each operator: its method, the fields of its inputs and of its output, and its settings.
_METHODS = {
    "abs": ("Abs", ["x"], "y", {}),
    "nms": ("Nms", ["boxes", "confidence"], "output", {"iou_threshold": OVERLAP}),
    "roi_align": ("RoiAlignForward", ["input", "boxes"], "output", _ALIGN),
}


def _decode(response_type: Any, field: str, dtype: np.dtype, reply: bytes) -> np.ndarray:
    response = response_type.FromString(reply)
    if response.status:
        raise RuntimeError(response.reason)
    tensor = getattr(response, field)
    return np.frombuffer(tensor.data, dtype).reshape(tensor.dims)


def _exchange(call: Call) -> Exchange:
    (method, inputs, output, settings), data = _METHODS[call.operator], call.data()
    tensors = {
        name: {"dims": x.shape, "data": x.tobytes()} for name, x in zip(inputs, data.inputs, strict=True)
    }
    request = getattr(messages, f"{method}Request")(**tensors, **settings)
    decode = partial(_decode, getattr(messages, f"{method}Response"), output, data.expected.dtype)
    return Exchange(f"/mlupool.v1.MluOpService/{method}", request.SerializeToString(), decode)


@contextmanager
def serving(keys: Sequence[str]) -> Iterator[Endpoint]:
    with harness.serving(harness.GRPC) as server:
        yield Endpoint(server.address, server.front.pid, {key: _exchange(CALLS[key]) for key in keys})
