"""The gRPC metadata of one-shot calls, for options that a context would put in its Open or its commands."""

from mlupool_proto.v1.pool_pb2 import Times

MODEL = "mlupool-model"
"""In a request: the model of device to run on."""
STORE = "mlupool-store"
"""In a request: the name of the store whose tensors it uses. A proxy routes on it."""
TIMED = "mlupool-timed"
"""In a request, with the value "1": asks for `TIMES` in the trailing metadata."""
TIMES = "mlupool-times"
SHAPES_ONLY = "mlupool-shapes-only"
"""In a request, with the value "1": asks for outputs that have a dtype and dims, and no elements."""


def format_times(times: Times) -> str:
    return f"{times.arrived},{times.started},{times.ended}"


def parse_times(text: str) -> Times:
    arrived, started, ended = map(int, text.split(","))
    return Times(arrived=arrived, started=started, ended=ended)
