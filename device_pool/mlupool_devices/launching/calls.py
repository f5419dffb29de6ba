"""A launch on arrays: the device finds room for the tensors, and cuts the results to their valid length."""

import mmap
from collections.abc import Awaitable, Mapping

from mlupool_devices.kernels import binding
from mlupool_devices.launching.launches import Launches
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.memory.allocations import Memory
from mlupool_proto.errors import Error, Fault, Malformed
from mlupool_proto.limits import READ_AHEAD_BYTES
from mlupool_proto.plans import Returned
from mlupool_proto.v1 import pool_pb2
from mlupool_proto.v1.pool_pb2 import Result


class Call:
    def __init__(self, message: pool_pb2.Call, launches: Launches, memory: Memory, limit: int) -> None:
        self.signature = launches.prepared(message.id)
        self._operator = call = self.signature.call
        specs, operands = call.specs, message.operands[:]
        if call.idle or call.clears or len(operands) != len(specs):
            raise Malformed(f"a call of {call.c_name} needs work to do and {len(specs)} operands")
        self._operands: dict[str, tuple[int, bytes]] = {}
        sent = 0
        for (name, spec), operand in zip(specs.items(), operands):  # noqa: B905 (faster)
            address, data = self._operands[name] = operand.address, operand.data
            is_output = name in call.outputs
            if not spec.contiguous or len(data) != (0 if address or is_output else spec.bytes):
                raise Malformed(f"{name} must be contiguous, with an address or else its {spec.bytes} bytes")
            sent += len(data)
        # A hidden output has no address either, but it never leaves the device.
        inline = [one for one in self.signature.plan.returned if not self._operands[one.name][0]]
        returned = sum(one.spec.bytes for one in inline)
        if returned > limit:
            raise Malformed(f"the outputs have {returned} bytes, above the limit of {limit}")
        self.weight = sent + returned
        self._launches = launches
        self._memory = memory
        self._offsets: dict[str, int] = {}
        self._borrowed: list[str] = []

    def start(self, priority: int, reports: bool) -> Awaitable[Result | None] | Result | None:
        """Runs the call. A failure spoils its outputs, and is raised only if a ticket `reports` it."""
        if not self._launches.runs_inline(self.signature):
            return self._run_later(priority, reports)
        try:
            return self._collect(self._launches.bind(self.signature, self._place())())
        except Exception as error:
            self.spoil(error, reports)
            return None
        finally:
            self._repay()

    async def _run_later(self, priority: int, reports: bool) -> Result | None:
        try:
            return self._collect(await self._launches.run(self.signature, self._place, priority))
        except Exception as error:
            self.spoil(error, reports)
            return None
        finally:
            self._repay()

    def _place(self) -> list[int]:
        memory, outputs = self._memory, self._operator.outputs
        for name, (address, data) in self._operands.items():
            size = self.signature.specs[name].bytes
            if not address:
                offset = memory.borrow(size)
                self._borrowed.append(name)
                memory.store(offset, data)
            elif name in outputs:
                offset = memory.allocate(address, size, whole=True)
            else:
                offset = memory.resolve(name, address, 0, size)
            if name in outputs and outputs[name].partial:
                self._clear(name, offset)
            self._offsets[name] = offset
        return list(self._offsets.values())

    def _clear(self, name: str, offset: int) -> None:
        binding.view(self._memory.arena.mapping, self.signature.specs[name], offset).fill(0)

    def _collect(self, host_count: int | None) -> Result:
        result, mapping = Result(), self._memory.arena.mapping
        for output in self.signature.plan.returned:
            size = cut_output(self.signature, output, mapping, self._offsets, host_count, result)
            offset, room = self._offsets[output.name], output.spec.bytes
            if not self._operands[output.name][0]:
                result.data.append(mapping[offset : offset + size])
            elif size < room <= READ_AHEAD_BYTES:  # So that a read of all of it is the same in every run.
                mapping[offset + size : offset + room] = bytes(room - size)
        return result

    def spoil(self, cause: Exception, reports: bool) -> None:
        error = Error.from_exception(cause).within(self._operator.c_name)
        for output, (address, _) in self._operands.items():
            if address and output in self._operator.outputs:
                self._memory.spoil(address, error)
        if reports:
            raise error
        if isinstance(error, Fault):
            self._launches.usage.count_fault()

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
    if count is None:
        count = int(binding.view(mapping, signature.specs[output.valid], offsets[output.valid]).item())
    if not 0 <= count <= output.spec.dims[output.axis]:
        raise Fault(f"{output.valid} is {count}, which {output.name} cannot hold")
    result.counts.append(count)
    offset = offsets[output.name]
    valid = binding.view(mapping, output.spec, offset)[tuple(map(slice, output.cut(count)))]
    if not valid.flags.c_contiguous:
        mapping[offset : offset + valid.nbytes] = valid.tobytes()
    return valid.nbytes
