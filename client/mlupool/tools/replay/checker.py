"""Compares a replay's results with the recorded ones, as numbers where a launch's output says their type."""

from typing import NamedTuple

import numpy as np

from mlupool.tools.cases import elements, scores
from mlupool.tools.recording.commands import Launches
from mlupool_proto.host.addresses import AddressMap
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import MAX_ALLOCATIONS
from mlupool_proto.types.models import Model
from mlupool_proto.v1.pool_pb2 import Command, Result


class Source(NamedTuple):
    """Where some of a result's data comes from."""

    name: str
    dtype: int = 0


class _Output(NamedTuple):
    address: int
    end: int
    source: Source


_UNKNOWN = Source("a copy to the host")


class Checker:
    """Tracks which launch's output is at each address. It must see all of a link's commands, in order."""

    def __init__(self, model: Model, tolerance: float) -> None:
        self._launches = Launches(model)
        self._outputs: AddressMap[_Output] = AddressMap()
        self._limits = [scores.Limit(measure, tolerance, tolerance) for measure in ("DIFF1", "DIFF2")]

    def follow(self, command: Command, action: str | None) -> list[Source]:
        """What each entry of the command's Result.data is."""
        if launched := self._launches.follow(command, action):
            call, addresses = launched.checked.call, launched.addresses()
            sources = {
                name: Source(f"{name} of {call.c_name}", spec.dtype)
                for name, spec in call.specs.items()
                if name in call.outputs
            }
            for name, source in sources.items():
                if address := addresses.get(name):
                    self._record(_Output(address, address + call.specs[name].reach[1], source))
            if action == "call" and command.ticket and not (call.idle or call.clears):
                return [sources[one.name] for one in Plan(call).returned if not addresses.get(one.name)]
        elif action == "free" and command.free in self._outputs.by_start:
            self._outputs.remove(command.free)
        elif action == "read":
            region = command.read.region
            output = self._outputs.at_or_below(region.address)
            if output and region.address < output.end:
                size = dtypes.size_of(output.source.dtype)
                offset = region.address - output.address
                whole = not (region.size % size or region.pitch % size or offset % size)
                within = region.address + max(region.rows - 1, 0) * region.pitch + region.size <= output.end
                return [output.source if whole and within else Source(output.source.name)]
        return []

    def difference(self, got: Result, recorded: Result, sources: list[Source]) -> str | None:
        if got.counts != recorded.counts:
            return f"a launch counted {got.counts[:8]}, but {recorded.counts[:8]} in the recording"
        if got.dims != recorded.dims:
            name = (sources or [_UNKNOWN])[0].name
            return f"{name} has shape {got.dims[:8]}, but {recorded.dims[:8]} in the recording"
        if len(got.data) != len(recorded.data):
            return f"a result has {len(got.data)} parts, but {len(recorded.data)} in the recording"
        for index, (ours, theirs) in enumerate(zip(got.data, recorded.data, strict=True)):
            source = sources[index] if index < len(sources) else _UNKNOWN
            if ours != theirs and (difference := self._compare(ours, theirs, source.dtype)):
                return f"{source.name} {difference}"
        return None

    def _record(self, output: _Output) -> None:
        if len(self._outputs.by_start) >= MAX_ALLOCATIONS:
            self._outputs = AddressMap()
        if output.address in self._outputs.by_start:
            self._outputs.by_start[output.address] = output
        else:
            self._outputs.add(output.address, output)

    def _compare(self, ours: bytes, theirs: bytes, dtype: int) -> str | None:
        if len(ours) != len(theirs):
            return f"has {len(ours)} bytes, but {len(theirs)} in the recording"
        part = elements.part_type(dtype) if dtype else np.dtype(np.uint8)
        got, wanted = np.frombuffer(ours, part), np.frombuffer(theirs, part)
        score: str | None = "differs"
        if elements.is_floating(part):
            score = scores.mismatch(got[:, None], wanted[:, None], self._limits)
        if score is None:
            return None
        bits = f"u{part.itemsize}"
        first = int(np.argmax(got.view(bits) != wanted.view(bits)))
        unit = "value" if dtype else "byte"
        return f"{score}: {unit} {first} is {got[first]!s}, but {wanted[first]!s} in the recording"
