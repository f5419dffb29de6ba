"""Checks the operands of a `call`, and lays out their memory once for all the calls that pass them alike."""

from mlupool_devices.memory.arena import charge_for
from mlupool_proto.protocol.deductions import ArrayType
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.errors import Malformed

_OPERAND_BYTES = 160


class Operands:
    """All that follows from a signature and a `form`: whether each operand has an address, and the size of its data."""

    def __init__(self, plan: Plan, form: list[tuple[bool, int]], is_staged: bool) -> None:
        """With `is_staged`, the inputs that have no address are in the staging buffer, and come with no data."""
        call, specs = plan.call, plan.call.specs
        if call.clears or len(form) != len(specs):
            raise Malformed(f"a call of {call.c_name} needs work to do and {len(specs)} operands")
        self.form = form
        self.is_staged = is_staged
        self.each: list[tuple[int, str, int, bool, int, ArrayType | None]] = []
        """An operand's index, name and size, whether it is an output, its offset in the scratch block if any, and
        its dtype and shape unless the data decides those."""
        self.presets: list[tuple[int, int, bool]] = []
        """Each operand to write before the kernel runs: its index, its size, and true for data or false for zeros."""
        self.scratch_bytes = self.new_bytes = self.sent_bytes = 0
        for index, ((name, spec), (has_address, given)) in enumerate(zip(specs.items(), form, strict=True)):
            output, size = call.outputs.get(name), spec.bytes
            sent = 0 if has_address or output else size
            if not spec.contiguous or given != (0 if is_staged else sent):
                raise Malformed(f"{name} must be contiguous, with an address or else its {size} bytes")
            array = None if output and output.valid and not call.idle else (spec.dtype, spec.dims)
            self.each.append((index, name, size, output is not None, self.scratch_bytes, array))
            self.scratch_bytes += 0 if has_address else charge_for(size)
            self.new_bytes += size if output or not has_address else 0
            self.sent_bytes += sent
            if sent or (output and output.partial):
                self.presets.append((index, size, sent > 0))
        indices = {name: index for index, name in enumerate(specs)}
        self.returned = [(indices[output.name], output) for output in plan.returned]
        self.returned_bytes = sum([one.spec.bytes for index, one in self.returned if not form[index][0]])
        """Of the outputs that travel in the result. A hidden output has no address either, but is not returned."""
        if call.idle and not all(form[index][0] for index, _ in self.returned):
            raise Malformed(f"a call of {call.c_name} has nothing to run, so each output needs an address")
        self.need_collecting = bool(self.scratch_bytes) or any(one.valid for one in plan.returned)
        self.size = self.sent_bytes + self.returned_bytes + _OPERAND_BYTES * len(specs)
        """Roughly the bytes of memory that such a call and its result take."""
