"""One context's prepared launches, by the ids that its client gave them."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlupool_devices.launching import signatures
from mlupool_devices.launching.signatures import Signature, SignatureCache
from mlupool_devices.sharing.ledger import RECORDS
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_proto.types.errors import Error, Malformed
from mlupool_proto.types.limits import MAX_PREPARED
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch

_RECORD_BYTES = 256
_REMEMBERED_REFUSALS = 64


class _Record(NamedTuple):
    launch: bytes
    isolated: bool
    on_arrays: bool


class PreparedLaunches:
    """Keeps each launch encoded, which is small. Its signature is only cached, and is decoded again if need be."""

    def __init__(self, tenant: TenantUsage, model: Model, cached: SignatureCache[int]) -> None:
        self._tenant = tenant
        self._model = model
        self._cached = cached
        self._records: dict[int, _Record] = {}
        self._refusals: dict[int, Error] = {}

    def __contains__(self, id: int) -> bool:
        return id in self._records

    def add(self, id: int, launch: Launch, isolated: bool, on_arrays: bool = False) -> None:
        if id in self._records:
            raise Malformed(f"cannot prepare launch {id}: the id is in use")
        if len(self._records) >= MAX_PREPARED:
            raise Malformed(f"cannot prepare launch {id}: there are {MAX_PREPARED} already")
        signature, encoded = signatures.decode(launch, self._model, on_arrays), launch.SerializeToString()
        self._tenant.add_record(_RECORD_BYTES + len(encoded))
        self._records[id] = _Record(encoded, isolated, on_arrays)
        self._cached.keep(id, signature).isolated = isolated

    def refuse(self, id: int, error: Error) -> None:
        """Makes each use of an id fail with the reason for which it was not prepared."""
        self._refusals[id] = error.again()
        if len(self._refusals) > _REMEMBERED_REFUSALS:
            del self._refusals[next(iter(self._refusals))]

    def get(self, id: int) -> Signature:
        if (signature := self._cached.cache.entries.get(id)) is None:
            if (record := self._records.get(id)) is None:
                refusal = self._refusals.get(id)
                raise refusal.again() if refusal else Malformed(f"launch {id} is not prepared")
            signature = signatures.decode(Launch.FromString(record.launch), self._model, record.on_arrays)
            self._cached.keep(id, signature).isolated = record.isolated
        return signature

    def unpack(self, relaunch: bytes) -> tuple[Signature, int, Sequence[int]]:
        """The signature, queue and pointers in a Command.relaunch."""
        signature = self.get(int.from_bytes(relaunch[:8], "little"))
        words = 2 + len(signature.call.pointers)
        if len(relaunch) != 8 * words:
            raise Malformed(
                f"a relaunch of {signature.call.c_name} has {len(relaunch)} bytes, not {8 * words}"
            )
        numbers = struct.unpack(f"<{words}Q", relaunch)
        return signature, numbers[1], numbers[2:]

    def forget(self, id: int) -> None:
        self._refusals.pop(id, None)
        self._cached.cache.drop(id)
        if record := self._records.pop(id, None):
            self._tenant.row[RECORDS] -= _RECORD_BYTES + len(record.launch)

    def close(self) -> Iterator[None]:
        """Yields after each launch that it forgets."""
        yield from self._cached.cache.close()
        for id in list(self._records):
            self.forget(id)
            yield
