"""The protocol's `call`: a launch on arrays, for which the device finds the memory and cuts the results to length."""

import mmap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod

from mlupool_devices.kernels import binding
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.launches import Launch
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.launching.work import Outcome, Streamed
from mlupool_devices.memory import steps
from mlupool_devices.memory.steps import STEP_BYTES
from mlupool_proto.protocol.plans import Returned
from mlupool_proto.types.errors import Error, Fault, Malformed
from mlupool_proto.types.limits import KIB, READ_AHEAD_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Operand, Result

_OPERAND_BYTES = 160
_STREAMED_BYTES = 64 * KIB


class Call(Launch):
    """An operand with an address is a device array. One without travels in the command or in the result."""

    def __init__(
        self,
        launcher: Launcher,
        signature: Signature,
        priority: int,
        operands: Sequence[Operand],
        reports: bool,
    ) -> None:
        """`reports` is true if the command has a ticket, whose result then tells of a failure."""
        call, specs = signature.call, signature.specs
        if call.idle or call.clears or len(operands) != len(specs):
            raise Malformed(f"a call of {call.c_name} needs work to do and {len(specs)} operands")
        self._reports = reports
        self._operands: list[tuple[str, int, int, bool]] = []
        """Each one's name, address and size, and whether it is an output."""
        self._addresses: dict[str, int] = {}
        self._presets: list[tuple[int, int, bytes]] = []
        """What to write before the kernel runs: which operand, its size, and its data or else nothing for zeros."""
        self.sent_bytes = self.returned_bytes = 0
        for (name, spec), operand in zip(specs.items(), operands):  # noqa: B905 (faster)
            address, data, output = operand.address, operand.data, call.outputs.get(name)
            if not spec.contiguous or len(data) != (0 if address or output else spec.bytes):
                raise Malformed(f"{name} must be contiguous, with an address or else its {spec.bytes} bytes")
            if data or (output and output.partial):
                self._presets.append((len(self._operands), spec.bytes, data))
                self.sent_bytes += len(data)
            self._operands.append((name, address, spec.bytes, output is not None))
            self._addresses[name] = address
        collects = not all(self._addresses.values())
        for one in signature.plan.returned:  # A hidden output has no address either, but is not returned.
            self.returned_bytes += 0 if self._addresses[one.name] else one.spec.bytes
            collects = collects or bool(one.valid)
        Launch.__init__(self, launcher, signature, priority, collects=collects)
        self.size = self.sent_bytes + self.returned_bytes + _OPERAND_BYTES * len(specs)
        """Roughly the bytes of memory that it and its result take."""
        self._offsets: list[int] = []
        """Of the operands that the current execution has placed."""
        self._scratch: list[tuple[int, int]] = []
        """The offset and size of the memory that it took for those that have no address."""

    def place(self) -> Sequence[int]:
        memory = self.launcher.memory
        offsets = self._offsets = []
        for name, address, size, is_output in self._operands:
            if not address:
                offsets.append(offset := memory.take(size))
                self._scratch.append((offset, size))
            elif is_output:
                offsets.append(memory.allocate(address, size, size))
            else:
                offsets.append(memory.resolve(name, address, 0, size))
        return offsets

    def bind(self) -> binding.Bound:
        offsets = self.place()
        if self._presets:
            steps.take_now(self.load())
        return self.launcher.bind(self.signature, offsets)

    def make_room(self) -> Iterable[None]:
        new = sum([size for _, address, size, is_output in self._operands if is_output or not address])
        memory = self.launcher.memory
        return memory.arena.make_room(new) if new > STEP_BYTES else ()

    def load(self) -> steps.Steps[None]:
        """Stores the inputs that came with the call, and clears the outputs that the kernel writes only in part."""
        mapping, done = self.launcher.memory.arena.mapping, 0
        for operand, size, data in self._presets:
            offset = self._offsets[operand]
            for start in range(0, size, STEP_BYTES):
                stop = min(start + STEP_BYTES, size)
                if (done := done + stop - start) > STEP_BYTES:
                    done = stop - start
                    yield
                if data:
                    mapping[offset + start : offset + stop] = memoryview(data)[start:stop]
                else:
                    steps.view(mapping, offset + start, Region(0, stop - start)).fill(0)

    def collect(self, count: object) -> steps.Steps[Outcome]:
        """Cuts the outputs, and reads those that have no address."""
        result, mapping, done = Result(), self.launcher.memory.arena.mapping, 0
        offsets = dict(zip(self._addresses, self._offsets))  # noqa: B905 (faster)
        streamed: list[list[bytes]] = []
        for output in self.signature.plan.returned:
            offset, size = offsets[output.name], (room := output.spec.bytes)
            if output.valid:
                size = yield from cut(self.signature, output, mapping, offsets, count, result)
            if self._addresses[output.name]:
                if size < room <= READ_AHEAD_BYTES:  # So that a read of all of it is the same in every run.
                    mapping[offset + size : offset + room] = bytes(room - size)
            elif self.returned_bytes < _STREAMED_BYTES:
                result.data.append(mapping[offset : offset + size])
            else:
                streamed.append([])
                for start in range(0, size, STEP_BYTES):
                    stop = min(start + STEP_BYTES, size)
                    if (done := done + stop - start) > STEP_BYTES:
                        done = stop - start
                        yield
                    streamed[-1].append(mapping[offset + start : offset + stop])
        self.release()
        return Streamed(result, streamed) if streamed else result

    def release(self) -> None:
        while (
            self._scratch
        ):  # The last goes first, so the next call gets the same blocks, and the same kernel.
            self.launcher.memory.give_back(*self._scratch.pop())

    def fail(self, cause: Exception) -> Outcome:
        """Poisons the outputs, so that each later use of one fails with the same error."""
        self.release()
        error = Error.from_exception(cause).within(self.signature.call.c_name)
        for place, (_, address, _, is_output) in enumerate(self._operands):
            if address and is_output:
                self.launcher.memory.poison(address, error, allocated=place < len(self._offsets))
        if self._reports:
            raise error.again()
        if isinstance(error, Fault):
            self.usage.count_fault()
        return None


def cut(
    signature: Signature,
    output: Returned,
    mapping: mmap.mmap,
    offsets: Mapping[str, int],
    count: object,
    result: Result,
) -> steps.Steps[int]:
    """Moves the valid part of an output to its start, adds its length to the result, and gives its size in bytes.

    The length is in another of the call's tensors, or else it is the `count` that the kernel returned.
    """
    spec, name = output.spec, output.valid or ""
    if name in offsets:
        count = int(binding.view(mapping, signature.specs[name], offsets[name]).item())
    assert isinstance(count, int)
    if not 0 <= count <= (extent := spec.dims[output.axis]):
        raise Fault(f"{name} is {count}, which {output.name} cannot hold")
    result.counts.append(count)
    rows, size = prod(spec.dims[: output.axis]), spec.bytes // max(extent, 1) * count
    if rows > 1 and 0 < size < spec.bytes:
        yield from _close_gaps(mapping, Region(offsets[output.name], size // rows, rows, spec.bytes // rows))
    return size


def _close_gaps(mapping: mmap.mmap, valid: Region) -> Iterator[None]:
    source = steps.view(mapping, valid.address, valid)
    target = steps.view(mapping, valid.address, valid._replace(pitch=valid.size))
    for number, piece in enumerate(steps.pieces(valid)):
        if number:
            yield
        target[piece] = source[piece]
