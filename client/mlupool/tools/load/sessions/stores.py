"""The stores that hold a scenario's `stored` inputs."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

import grpc
from numpy.typing import NDArray

from mlupool.tools.load.sessions.unary import Metadata
from mlupool_proto.protocol.one_shot_metadata import STORE
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1 import program_pb2 as pb
from mlupool_proto.v1.tensor_pb2 import Tensor

SERVICE = "/mlupool.program.v1.ProgramService"

_PIECE_BYTES = 4 * MIB
_UPLOAD_SECONDS = 60
_RELEASE_SECONDS = 1
# A generator that is killed holds its tenant's quota for this long. One that runs longer uploads again in time.
_TTL_SECONDS = 600


class Store:
    def __init__(self, channel: grpc.Channel, credentials: Metadata) -> None:
        self.metadata: Metadata = ((STORE, f"load-{secrets.token_hex(8)}"),)
        self._store: Any = channel.stream_unary(f"{SERVICE}/StoreInPieces")
        self._release: Any = channel.unary_unary(f"{SERVICE}/Release")
        self._all_metadata = (*credentials, *self.metadata)
        self._tensors: dict[int, Tensor] = {}
        """By the identity of their arrays."""
        self._ids: list[str] = []
        self._due = 0.0

    def tensor_of(self, array: NDArray[Any]) -> Tensor:
        return self._tensors[id(array)]

    def fill(self, arrays: Iterable[NDArray[Any]]) -> None:
        """Raises grpc.RpcError. What it replaces stays until it ends, as requests that use it may be under way."""
        due, before = monotonic() + _TTL_SECONDS - _UPLOAD_SECONDS, len(self._ids)
        distinct = {id(array): array for array in arrays}
        try:
            self._tensors = {key: self._upload(array) for key, array in distinct.items()}
        except grpc.RpcError:
            self.release(before)
            raise
        self._due = due

    def expire(self) -> None:
        self._due = 0

    def is_due(self) -> bool:
        """Whether it must be filled again."""
        return monotonic() > self._due

    def release(self, first: int = 0) -> None:
        """Ends what was uploaded from the `first` tensor on, if the pool answers soon."""
        request = pb.ReleaseRequest(stored=self._ids[first:]).SerializeToString()
        del self._ids[first:]
        with suppress(grpc.RpcError):
            self._release(request, _RELEASE_SECONDS, self._all_metadata)

    def _upload(self, array: NDArray[Any]) -> Tensor:
        reply = self._store(_pieces(array), _UPLOAD_SECONDS, self._all_metadata)
        tensor = pb.StoreInPiecesResponse.FromString(reply).tensor
        self._ids.append(tensor.stored)
        return tensor


def _pieces(array: NDArray[Any]) -> Iterator[bytes]:
    data = array.tobytes()
    first = Tensor(dtype=dtypes.from_numpy(array.dtype).name, dims=array.shape, data=data[:_PIECE_BYTES])
    yield pb.StoreInPiecesRequest(tensor=first, ttl_seconds=_TTL_SECONDS).SerializeToString()
    for start in range(_PIECE_BYTES, len(data), _PIECE_BYTES):
        yield pb.StoreInPiecesRequest(
            tensor=Tensor(data=data[start : start + _PIECE_BYTES])
        ).SerializeToString()
