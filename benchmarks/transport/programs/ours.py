"""The requests as programs, to a `mlupool serve` process with its default settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import grpc
import numpy as np

from benchmarks import harness
from benchmarks.transport.detection.frames import BINS, MOST_KEPT, OVERLAP, SAMPLES, STRIDE, Frame, features
from benchmarks.transport.programs.work import UNDER_WAY, Chain, Detected, Endpoint, Stream
from mlupool_proto.types import dtypes
from mlupool_proto.v1 import program_pb2 as pb
from mlupool_proto.v1.tensor_pb2 import Tensor

UNSHARED = "one request a message"

_SERVICE = "/mlupool.program.v1.ProgramService"
_SHARES = UNDER_WAY, UNDER_WAY // 2
_NMS = {"iou_threshold": OVERLAP, "max_output_size": MOST_KEPT}
_ALIGN = {"pooled_height": BINS, "pooled_width": BINS, "sampling_ratio": SAMPLES, "spatial_scale": 1 / STRIDE}


def _packed(array: np.ndarray) -> Tensor:
    return Tensor(dims=array.shape, data=array.tobytes())


def _arrays(response: pb.RunResponse) -> list[np.ndarray]:
    if response.status:
        raise RuntimeError(response.reason)
    return [np.frombuffer(one.data, dtypes.to_numpy(one.dtype)).reshape(one.dims) for one in response.outputs]


def _encode_chain(maps: Tensor, frame: Frame) -> bytes:
    regions = np.pad(frame.boxes, [(0, 0), (1, 0)])  # The first column is the image's number.
    steps: list[Any] = [
        {"name": "keep", "nms": {"boxes": _packed(frame.boxes), "confidence": _packed(frame.scores), **_NMS}},
        {"name": "rois", "array_index": {"x": _packed(regions), "indices": [{"result_of": "keep"}]}},
        {"name": "bins", "roi_align_forward": {"input": maps, "boxes": {"result_of": "rois"}, **_ALIGN}},
        {
            "name": "means",
            "array_reduce": {"x": {"result_of": "bins"}, "mode": "REDUCTION_MEAN", "axes": [1, 2]},
        },
    ]
    return pb.RunRequest(steps=steps, outputs=["keep", "means"]).SerializeToString()


def _decode_chain(reply: bytes) -> Detected:
    return Detected(*_arrays(pb.RunResponse.FromString(reply)))


def _encode_abs(number: int, x: np.ndarray) -> bytes:
    request = pb.RunRequest(id=number, steps=[{"name": "y", "abs": {"x": _packed(x)}}], outputs=["y"])
    return pb.RunStreamRequest(requests=[request]).SerializeToString()


def _decode_abs(reply: bytes) -> list[tuple[int, np.ndarray]]:
    return [(one.id, _arrays(one)[0]) for one in pb.RunStreamResponse.FromString(reply).responses]


@contextmanager
def serving() -> Iterator[Endpoint]:
    with harness.serving(harness.GRPC) as server:
        with grpc.insecure_channel(server.address) as channel:
            request = pb.StoreRequest(tensor=_packed(features())).SerializeToString()
            maps = pb.StoreResponse.FromString(channel.unary_unary(f"{_SERVICE}/Store")(request)).tensor
        chain = Chain(f"{_SERVICE}/Run", partial(_encode_chain, maps), _decode_chain)
        stream = Stream(f"{_SERVICE}/RunStream", _encode_abs, _decode_abs)
        streams = {f"up to {share} requests a message": stream._replace(share=share) for share in _SHARES}
        streams[UNSHARED] = stream
        yield Endpoint(server.address, server.front.pid, {"one program": chain}, streams)
