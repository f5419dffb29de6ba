"""A launch on arrays: the device finds room for the tensors, and cuts the results to their valid length."""

import mmap
from collections.abc import Awaitable, Iterable, Iterator, Mapping
from math import prod

from mlupool_devices.contexts.queues import Outcome, Streamed
from mlupool_devices.kernels import binding
from mlupool_devices.launching.launches import Launches
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.memory import steps
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.memory.steps import STEP_BYTES
from mlupool_proto.protocol.plans import Returned
from mlupool_proto.types.errors import Error, Fault, Malformed
from mlupool_proto.types.limits import KIB, READ_AHEAD_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1 import pool_pb2
from mlupool_proto.v1.pool_pb2 import Result

_OPERAND_BYTES = 160
_STREAMED_BYTES = 64 * KIB


class Call:
    def __init__(self, message: pool_pb2.Call, launches: Launches, memory: Memory, limit: int) -> None:
        self.signature = launches.prepared.get(message.id)
        self._operator = call = self.signature.call
        specs, operands = call.specs, message.operands
        if call.idle or call.clears or len(operands) != len(specs):
            raise Malformed(f"a call of {call.c_name} needs work to do and {len(specs)} operands")
        self._operands: dict[str, tuple[int, bytes]] = {}
        self._preset: list[str] = []
        """The operands whose memory must be written before the kernel runs."""
        sent = returned = self._new_bytes = 0
        for (name, spec), operand in zip(specs.items(), operands[:]):  # noqa: B905 (faster)
            address, data = self._operands[name] = operand.address, operand.data
            output = call.outputs.get(name)
            if not spec.contiguous or len(data) != (0 if address or output else spec.bytes):
                raise Malformed(f"{name} must be contiguous, with an address or else its {spec.bytes} bytes")
            sent += len(data)
            self._new_bytes += spec.bytes if output or not address else 0
            if data or (output and output.partial):
                self._preset.append(name)
        for (
            one
        ) in self.signature.plan.returned:  # A hidden output has no address either, but is not returned.
            returned += 0 if self._operands[one.name][0] else one.spec.bytes
        self._returned = returned
        if returned > limit:
            raise Malformed(f"the outputs have {returned} bytes, above the limit of {limit}")
        self.weight = sent + returned + _OPERAND_BYTES * len(specs)
        self._launches = launches
        self._memory = memory
        self._offsets: dict[str, int] = {}
        self._borrowed: list[str] = []
        self._outcome: Outcome = None

    def start(self, priority: int, reports: bool) -> Awaitable[Outcome] | Outcome:
        """Runs the call. A failure poisons its outputs, and is raised only if a ticket `reports` it."""
        if not self._launches.runs_inline(self.signature):
            return self._run_later(priority, reports)
        try:
            offsets = self._place()
            if self._preset:
                steps.take_now(self._load())
            steps.take_now(self._collect(self._launches.bind(self.signature, offsets)()))
        except Exception as error:
            self.poison(error, reports)
        finally:
            self._repay()
        return self._outcome

    def poison(self, cause: Exception, reports: bool) -> None:
        error = Error.from_exception(cause).within(self._operator.c_name)
        for name, (address, _) in self._operands.items():
            if address and name in self._operator.outputs:
                self._memory.poison(address, error, allocated=name in self._offsets)
        if reports:
            raise error.again()
        if isinstance(error, Fault):
            self._launches.usage.count_fault()

    async def _run_later(self, priority: int, reports: bool) -> Outcome:
        try:
            if self._new_bytes > STEP_BYTES:
                await steps.take(self._memory.arena.make_room(self._new_bytes))
            await self._launches.run(self.signature, self._place, priority, self._load(), self._collect)
        except Exception as error:
            self.poison(error, reports)
        finally:
            self._repay()
        return self._outcome

    def _place(self) -> list[int]:
        memory, outputs = self._memory, self._operator.outputs
        for name, (address, _) in self._operands.items():
            size = self.signature.specs[name].bytes
            if not address:
                offset = memory.borrow(size)
                self._borrowed.append(name)
            elif name in outputs:
                offset = memory.allocate(address, size, whole=True)
            else:
                offset = memory.resolve(name, address, 0, size)
            self._offsets[name] = offset
        return list(self._offsets.values())

    def _load(self) -> Iterator[None]:
        """Stores the inputs that came with the call, and clears the outputs that the kernel writes only in part."""
        mapping, done = self._memory.arena.mapping, 0
        for name in self._preset:
            offset, size, data = (
                self._offsets[name],
                self.signature.specs[name].bytes,
                self._operands[name][1],
            )
            for start in range(0, size, STEP_BYTES):
                stop = min(start + STEP_BYTES, size)
                if (done := done + stop - start) > STEP_BYTES:
                    done = stop - start
                    yield
                if data:
                    mapping[offset + start : offset + stop] = memoryview(data)[start:stop]
                else:
                    steps.view(mapping, offset + start, Region(0, stop - start)).fill(0)

    def _collect(self, host_count: int | None) -> Iterator[None]:
        """Cuts the outputs, and makes the call's outcome."""
        result, mapping, done = Result(), self._memory.arena.mapping, 0
        streamed: list[list[bytes]] = []
        for output in self.signature.plan.returned:
            offset, size = self._offsets[output.name], (room := output.spec.bytes)
            if output.valid:
                size, moves = _cut(self.signature, output, mapping, self._offsets, host_count, result)
                yield from moves
            if self._operands[output.name][0]:
                if size < room <= READ_AHEAD_BYTES:  # So that a read of all of it is the same in every run.
                    mapping[offset + size : offset + room] = bytes(room - size)
            elif self._returned < _STREAMED_BYTES:
                result.data.append(mapping[offset : offset + size])
            else:
                streamed.append([])
                for start in range(0, size, STEP_BYTES):
                    stop = min(start + STEP_BYTES, size)
                    if (done := done + stop - start) > STEP_BYTES:
                        done = stop - start
                        yield
                    streamed[-1].append(mapping[offset + start : offset + stop])
        self._outcome = Streamed(result, streamed) if streamed else result

    def _repay(self) -> None:
        for name in self._borrowed:
            self._memory.repay(self._offsets[name], self.signature.specs[name].bytes)


def cut_output(
    signature: Signature,
    output: Returned,
    mapping: mmap.mmap,
    offsets: Mapping[str, int],
    count: int | None,
    result: Result,
) -> int:
    """Moves the valid part of an output to its start, adds its count to the result, and returns its size."""
    if not output.valid:
        return output.spec.bytes
    size, moves = _cut(signature, output, mapping, offsets, count, result)
    steps.take_now(moves)
    return size


def _cut(
    signature: Signature,
    output: Returned,
    mapping: mmap.mmap,
    offsets: Mapping[str, int],
    count: int | None,
    result: Result,
) -> tuple[int, Iterable[None]]:
    """As `cut_output` for an output that has a count, but also returns the steps that do the moving."""
    assert output.valid
    spec = output.spec
    if count is None:
        count = int(binding.view(mapping, signature.specs[output.valid], offsets[output.valid]).item())
    if not 0 <= count <= (extent := spec.dims[output.axis]):
        raise Fault(f"{output.valid} is {count}, which {output.name} cannot hold")
    result.counts.append(count)
    rows, size = prod(spec.dims[: output.axis]), spec.bytes // max(extent, 1) * count
    if rows == 1 or size in (0, spec.bytes):
        return size, ()
    valid = Region(offsets[output.name], size // rows, rows, spec.bytes // rows)
    return size, _close_gaps(mapping, valid)


def _close_gaps(mapping: mmap.mmap, valid: Region) -> Iterator[None]:
    source = steps.view(mapping, valid.address, valid)
    target = steps.view(mapping, valid.address, valid._replace(pitch=valid.size))
    for number, piece in enumerate(steps.pieces(valid)):
        if number:
            yield
        target[piece] = source[piece]
