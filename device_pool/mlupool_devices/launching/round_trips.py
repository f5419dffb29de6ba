"""The short way for a tiny call whose tensors all travel in its command and its result.

One ends before the next begins, so all of a context's share a scratch area, and keep their arrays on it.
"""

import mmap
from functools import cached_property

from mlupool_devices.launching.caches import Cache, held_bytes
from mlupool_devices.launching.calls import cut_output
from mlupool_devices.launching.launches import Launches
from mlupool_devices.launching.signatures import TINY, Signature
from mlupool_devices.memory.arena import charge_for
from mlupool_devices.sharing.ledger import MEMORY
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import ALIGNMENT
from mlupool_proto.v1 import pool_pb2
from mlupool_proto.v1.pool_pb2 import Result


class _RoundTrip:
    def __init__(self, signature: Signature, launches: Launches, scratch: mmap.mmap) -> None:
        self._usage = launches.usage
        self._signature = signature
        self._scratch = scratch
        self._offsets: dict[str, int] = {}
        self._inputs: list[tuple[slice, int]] = []
        """For each operand, where its data goes and how much there must be."""
        self._zeros: list[tuple[slice, int]] = []
        offset = 0
        for name, spec in signature.specs.items():
            self._offsets[name] = offset
            output = signature.call.outputs.get(name)
            size = 0 if output else spec.bytes
            self._inputs.append((slice(offset, offset + size), size))
            if output and output.partial:
                self._zeros.append((slice(offset, offset + spec.bytes), spec.bytes))
            offset += spec.bytes + -spec.bytes % ALIGNMENT
        self._charge = sum(charge_for(spec.bytes) for spec in signature.specs.values())
        self._kernel = launches.bind_in(scratch, signature, list(self._offsets.values()))
        self.weight = signature.weight + held_bytes(self._kernel)

    def run(self, message: pool_pb2.Call) -> Result | None:
        scratch, operands = self._scratch, message.operands[:]
        if len(operands) != len(self._inputs) or self._charge > self._usage.tenant.left(MEMORY):
            return None
        for operand, (place, size) in zip(operands, self._inputs):  # noqa: B905 (faster)
            if operand.address or len(data := operand.data) != size:
                return None
            scratch[place] = data
        for place, size in self._zeros:
            scratch[place] = bytes(size)
        result = Result()
        self._usage.count_launches()
        try:
            count = self._kernel()
            for output in self._signature.plan.returned:
                offset = self._offsets[output.name]
                size = cut_output(self._signature, output, scratch, self._offsets, count, result)
                result.data.append(scratch[offset : offset + size])
        except Exception as cause:
            self._usage.count_fault()
            return Result(error=Error.from_exception(cause).within(self._signature.call.c_name).to_message())
        return result


class RoundTrips:
    def __init__(self, launches: Launches) -> None:
        self._launches = launches
        self._trips: Cache[int, _RoundTrip] = Cache(launches.usage.tenant)
        launches.on_rebind.append(self._trips.clear)
        launches.prepared.cache.on_drop.append(self._trips.drop)

    def run(self, message: pool_pb2.Call) -> Result | None:
        """The call's result, or None if only a `Call` can run it, or say what is wrong with it."""
        if (trip := self._trips.entries.get(message.id)) is None:
            signature = self._launches.by_id.get(message.id)
            if not signature or signature.call.idle or signature.call.clears:
                return None
            if not self._launches.runs_inline(signature):
                return None
            if not all(spec.contiguous for spec in signature.specs.values()):
                return None
            trip = _RoundTrip(signature, self._launches, self._scratch)
            self._trips.put(message.id, trip, trip.weight)
        return trip.run(message)

    @cached_property
    def _scratch(self) -> mmap.mmap:
        return mmap.mmap(-1, 2 * TINY, mmap.MAP_PRIVATE)
