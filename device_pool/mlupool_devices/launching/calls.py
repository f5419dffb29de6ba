"""The protocol's `call`: a launch on arrays, for which the device finds the memory and cuts the results to length."""

import mmap
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import partial
from math import prod
from typing import Protocol

from mlupool_devices.kernels import binding
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.launches import Launch
from mlupool_devices.launching.operands import Operands
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.launching.work import Outcome, Started, Streamed, Work, eagerly
from mlupool_devices.memory import steps
from mlupool_devices.memory.blocks import Block
from mlupool_devices.memory.steps import STEP_BYTES
from mlupool_proto.declare import Operator
from mlupool_proto.protocol.plans import Returned
from mlupool_proto.types.errors import Error, Fault, Malformed
from mlupool_proto.types.limits import KIB, READ_AHEAD_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Result

_STREAMED_BYTES = 64 * KIB


class ArrayCall(Protocol):
    """A `call` command, whether it names a prepared launch or is deduced."""

    addresses: list[int]
    """Of each operand, or 0. It is read as the call runs, so another list may stand in for one execution."""

    @property
    def operator(self) -> type[Operator]: ...

    @property
    def outputs(self) -> Iterable[int]:
        """The indices of the operands that it writes."""

    def fail(self, cause: Exception) -> Outcome:
        """Poisons the outputs, so that each later use of one fails with the same error."""


class Call(Launch):
    """An operand with an address is a device array. The others travel in the command and result, or are staged."""

    __slots__ = ("_data", "_offsets", "_reports", "_scratch", "_staged", "addresses", "operands")

    def __init__(
        self,
        launcher: Launcher,
        signature: Signature,
        priority: int,
        given: Iterable[tuple[int, bytes]],
        reports: bool,
        staged: memoryview | None,
    ) -> None:
        """`given` has the address and data of each operand.

        `reports` is true if the command has a ticket, whose result then tells of a failure.
        `staged` is the staging buffer from Call.staged_at on, if that is set.
        """
        self.addresses: list[int] = []
        sent = []
        form = []
        for address, data in given:
            self.addresses.append(address)
            if data:
                sent.append(data)
            form.append((address > 0, len(data)))
        is_staged = staged is not None
        if not (operands := signature.operands) or operands.form != form or operands.is_staged != is_staged:
            operands = signature.operands = Operands(signature.plan, form, is_staged)
        if staged is not None and (size := max(operands.sent_bytes, operands.returned_bytes)) > len(staged):
            raise Malformed(f"the call stages {size} bytes, but the staging buffer has {len(staged)} there")
        Launch.__init__(self, launcher, signature, priority, operands.need_collecting)
        self.operands = operands
        self._data: Sequence[bytes] = sent
        """Of the operands that came with some."""
        self._staged = staged
        self._reports = reports
        self._offsets: list[int] = []
        """Of the operands that the current execution has placed."""
        self._scratch: Block | None = None
        """Holds all the operands that have no address."""

    @property
    def operator(self) -> type[Operator]:
        return type(self.signature.call)

    @property
    def outputs(self) -> list[int]:
        return [index for index, _, _, is_output, _, _ in self.operands.each if is_output]

    @property
    def work(self) -> Work:
        return partial(eagerly, self._fill_blanks) if self.signature.call.idle else self.execute

    def execute_on(self, *data: bytes) -> Started:
        """Executes with other data, of the same sizes, in the operands that have some."""
        self._data = data
        return self.execute()

    def place(self) -> Sequence[int]:
        memory, addresses, start = self.launcher.memory, self.addresses, 0
        offsets = self._offsets = []
        if self.operands.scratch_bytes:
            self._scratch = memory.blocks.take(self.operands.scratch_bytes)
            start = self._scratch.offset
        for index, name, size, is_output, in_scratch, array in self.operands.each:
            if not (address := addresses[index]):
                offsets.append(start + in_scratch)
            elif is_output:
                offsets.append(memory.allocate(address, size, array))
            else:
                offsets.append(memory.resolve(name, address, 0, size))
        return offsets

    def bind(self) -> binding.Bound:
        offsets = self.place()
        if self.operands.presets:
            [*self.load()]  # A tiny call has only one step.
        return self.launcher.bind(self.signature, offsets)

    def make_room(self) -> Iterable[None]:
        new = self.operands.new_bytes
        return self.launcher.memory.arena.make_room(new) if new > STEP_BYTES else ()

    def load(self) -> Iterable[None]:
        """Stores the inputs that came with the call, and clears the outputs that the kernel writes only in part."""
        mapping, done = self.launcher.memory.arena.mapping, 0
        sent: Iterator[bytes | memoryview] = iter(self._data)
        if self._staged is not None:
            sent = self._staged_inputs(self._staged)
        for index, size, is_sent in self.operands.presets:
            offset, data, start = self._offsets[index], next(sent) if is_sent else b"", 0
            while start < size:
                stop = size if size - start <= STEP_BYTES else start + STEP_BYTES
                if (done := done + stop - start) > STEP_BYTES:
                    done = stop - start
                    yield
                if data:
                    piece = data if size <= STEP_BYTES else memoryview(data)[start:stop]
                    mapping[offset + start : offset + stop] = piece
                else:
                    steps.view(mapping, offset + start, Region(0, stop - start)).fill(0)
                start = stop

    def _staged_inputs(self, staged: memoryview) -> Iterator[memoryview]:
        start = 0
        for _, size, is_sent in self.operands.presets:
            if is_sent:
                yield staged[start : start + size]
                start += size

    def collect(self, count: object) -> Iterable[Outcome]:
        """Cuts the outputs, and reads those that have no address."""
        result, mapping, done = Result(), self.launcher.memory.arena.mapping, 0
        streamed: list[list[bytes]] = []
        staged = self._staged
        for index, output in self.operands.returned:
            offset, size = self._offsets[index], (room := output.spec.bytes)
            if output.valid:
                size = yield from cut(self.signature, output, mapping, self._offsets, count, result)
            if address := self.addresses[index]:
                if output.valid:
                    self.launcher.memory.set_array(
                        address, (output.spec.dtype, output.cut(result.counts[-1]))
                    )
                if size < room <= READ_AHEAD_BYTES:  # So that a read of all of it is the same in every run.
                    mapping[offset + size : offset + room] = bytes(room - size)
            elif staged is None and self.operands.returned_bytes < _STREAMED_BYTES:
                result.data.append(mapping[offset : offset + size])
            else:
                parts: list[bytes] = []
                for start in range(0, size, STEP_BYTES):
                    stop = min(start + STEP_BYTES, size)
                    if (done := done + stop - start) > STEP_BYTES:
                        done = stop - start
                        yield None
                    if staged is None:
                        parts.append(mapping[offset + start : offset + stop])
                    else:
                        staged[start:stop] = memoryview(mapping)[offset + start : offset + stop]
                if staged is None:
                    streamed.append(parts)
                else:
                    staged = staged[size:]
        self.release()
        yield Streamed(result, streamed) if streamed else result

    def release(self) -> None:
        if scratch := self._scratch:
            self._scratch = None
            self.launcher.memory.blocks.give_back(scratch)

    def fail(self, cause: Exception) -> Outcome:
        self.release()
        return poison_outputs(self, self.launcher, cause, len(self._offsets), self._reports)

    async def _fill_blanks(self) -> Outcome:
        """Makes the outputs of a call that has nothing to run."""
        try:
            await steps.take(self.make_room())
            self.place()
            self.release()
            for index, output in self.operands.returned:
                if output.valid:
                    self.launcher.memory.set_array(self.addresses[index], (output.spec.dtype, output.cut(0)))
                else:
                    await steps.take(self.write_blank(index, output))
        except Exception as cause:
            return self.fail(cause)
        return None

    def write_blank(self, index: int, output: Returned) -> Iterable[None]:
        """The steps that fill one output. Its memory may be freed between two, so each resolves it again."""
        memory, call, size = self.launcher.memory, self.signature.call, output.spec.bytes
        is_zero = not call.outputs[output.name].blank(vars(call))
        element = b"\0" if is_zero else self.signature.plan.blank(output).tobytes()
        for start in range(0, size, STEP_BYTES):
            if start:
                yield
            stop = min(start + STEP_BYTES, size)
            offset = memory.resolve(output.name, self.addresses[index], start, stop)
            memory.store(offset + start, element * ((stop - start) // len(element)))


def poison_outputs(
    call: ArrayCall, launcher: Launcher, cause: Exception, placed: int, reports: bool
) -> Outcome:
    """As `ArrayCall.fail`, for a call that has `placed` so many of its operands. Raises the error if it `reports`."""
    error = Error.from_exception(cause).within(call.operator.c_name)
    for index in call.outputs:
        if address := call.addresses[index]:
            launcher.memory.poison(address, error, allocated=index < placed)
    if reports:
        raise error.again()
    if isinstance(error, Fault):
        launcher.usage.count_fault()
    return None


def cut(
    signature: Signature,
    output: Returned,
    mapping: mmap.mmap,
    places: Sequence[int],
    count: object,
    result: Result,
) -> Generator[None, None, int]:
    """Moves the valid part of an output to its start, adds its length to the result, and gives its size in bytes.

    The length is in another of the call's tensors, or else it is the `count` that the kernel returned.
    """
    spec, name, offsets = output.spec, output.valid or "", dict(zip(signature.specs, places, strict=True))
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
