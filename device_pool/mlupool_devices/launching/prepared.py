"""One context's prepared launches."""

from collections.abc import Iterator
from typing import NamedTuple

from mlupool_devices.launching import signatures
from mlupool_devices.launching.caches import Cache
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.sharing.ledger import RECORDS
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_proto.types.errors import Error, Malformed
from mlupool_proto.types.limits import KIB, MAX_PREPARED
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch

_RECORD_BYTES = 256
_REMEMBERED_REFUSALS = 64


def check(launch: Launch, model: Model) -> Signature:
    signature = Signature(signatures.decode(launch, model))
    signature.weight = KIB + 512 * len(signature.call.tensors) + 16 * launch.ByteSize()
    return signature


class _Record(NamedTuple):
    launch: bytes
    isolated: bool


class PreparedLaunches:
    """Keeps each launch encoded, which is small. Its signature is only cached, and is made again if need be."""

    def __init__(self, tenant: TenantUsage, model: Model) -> None:
        self.cache: Cache[int, Signature] = Cache(tenant)
        self._tenant = tenant
        self._model = model
        self._records: dict[int, _Record] = {}
        self._refusals: dict[int, Error] = {}

    def __len__(self) -> int:
        return len(self._records)

    def __contains__(self, id: int) -> bool:
        return id in self._records

    def add(self, id: int, launch: Launch, isolated: bool) -> None:
        """The id must not be in use."""
        if len(self._records) >= MAX_PREPARED:
            raise Malformed(f"cannot prepare launch {id}: there are {MAX_PREPARED} already")
        signature, encoded = check(launch, self._model), launch.SerializeToString()
        self._tenant.add_record(_RECORD_BYTES + len(encoded))
        self._records[id] = _Record(encoded, isolated)
        self._keep(id, signature)

    def refuse(self, id: int, error: Error) -> None:
        """Makes each use of an id fail with the reason for which it was not prepared."""
        self._refusals[id] = error.again()
        if len(self._refusals) > _REMEMBERED_REFUSALS:
            del self._refusals[next(iter(self._refusals))]

    def get(self, id: int) -> Signature:
        if (signature := self.cache.entries.get(id)) is None:
            if (record := self._records.get(id)) is None:
                refusal = self._refusals.get(id)
                raise refusal.again() if refusal else Malformed(f"launch {id} is not prepared")
            self._keep(id, signature := check(Launch.FromString(record.launch), self._model))
        return signature

    def forget(self, id: int) -> None:
        self._refusals.pop(id, None)
        self.cache.drop(id)
        if record := self._records.pop(id, None):
            self._tenant.row[RECORDS] -= _RECORD_BYTES + len(record.launch)

    def close(self) -> Iterator[None]:
        """Yields after each launch."""
        for id in list(self._records):
            self.forget(id)
            yield
        self.cache.on_drop.clear()

    def _keep(self, id: int, signature: Signature) -> None:
        signature.isolated = self._records[id].isolated
        self.cache.put(id, signature, signature.weight)
