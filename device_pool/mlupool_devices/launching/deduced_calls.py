"""A `call` that carries its operator and settings, and whose outputs the device deduces when its turn comes."""

from collections.abc import Callable, Hashable
from math import prod
from typing import NamedTuple

from mlupool_devices.launching.calls import Call, poison_outputs
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.signatures import Signature, SignatureCache
from mlupool_devices.launching.work import Outcome, Started, finished
from mlupool_proto.declare import Ints, Operator
from mlupool_proto.protocol import deductions
from mlupool_proto.protocol.deductions import Argument, ArrayType, Binding
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1 import pool_pb2

_ABSENT = 0, b""
_ARGUMENT_BYTES = 256


class Deducer(NamedTuple):
    """What the deduced calls of one context share."""

    launcher: Launcher
    model: Model
    cached: SignatureCache[Hashable]
    """By a Deduce message, the types of its inputs and the values of its bindings."""
    call_kind: Callable[..., Call]


class DeducedCall:
    """Becomes a `Call` each time that it runs. Its operands are its inputs, its bindings and then its outputs."""

    __slots__ = (
        "_data",
        "_deducer",
        "_deduction",
        "_encoded",
        "_priority",
        "_reports",
        "addresses",
        "outputs",
        "size",
    )

    def __init__(self, deducer: Deducer, message: pool_pb2.Call, priority: int, reports: bool) -> None:
        """`reports` is as for a `Call`."""
        self._deducer = deducer
        self._deduction = deduction = deductions.from_message(message.deduce)
        self._encoded = message.deduce.SerializeToString()
        self._priority = priority
        self._reports = reports
        operands = message.operands[:]
        self.addresses = [operand.address for operand in operands]
        self._data = [operand.data for operand in operands[: len(deduction.inputs)]]
        self.outputs = range(len(deduction.inputs) + len(deduction.bindings), len(operands))
        if not (self.outputs and all(self.addresses[len(deduction.inputs) :])) or message.HasField(
            "staged_at"
        ):
            raise Malformed("a deduced call needs an address for each binding and output, and stages nothing")
        self.size = _ARGUMENT_BYTES * len(operands) + 40 * len(self._encoded) + sum(map(len, self._data))
        """Roughly the bytes of memory that it takes."""

    @property
    def operator(self) -> type[Operator]:
        return self._deduction.form.operator

    def execute(self) -> Started:
        try:
            call = self.deduce()
        except Exception as cause:
            return self.fail(cause)
        return call.work()

    async def execute_and_report(self) -> Outcome:
        """As `execute`, with the launch in the result."""
        try:
            call = self.deduce()
        except Exception as cause:
            return self.fail(cause)
        outcome = await finished(call.work())
        result = outcome if isinstance(outcome, pool_pb2.Result) else pool_pb2.Result()
        result.launch.ParseFromString(call.signature.encoded)
        return result

    def fail(self, cause: Exception) -> Outcome:
        return poison_outputs(self, self._deducer.launcher, cause, 0, self._reports)

    def deduce(self) -> Call:
        """The call for the arrays as they are now."""
        deducer, deduction, addresses = self._deducer, self._deduction, self.addresses
        types = list(map(self._type_of, deduction.inputs, addresses, self._data))
        bound = list(map(self._value_of, deduction.bindings, addresses[len(types) :]))
        if not (signature := deducer.cached.cache.entries.get(key := (self._encoded, *types, *bound))):
            numbers = sum(
                len(one) for one in (*(shape for _, shape in types), *bound) if isinstance(one, tuple)
            )
            signature = Signature(
                deduction.checked(types, bound, deducer.model), len(self._encoded) + 4 * numbers
            )
            deducer.cached.keep(key, signature)
        if len(returned := signature.plan.returned) != len(self.outputs):
            raise Malformed(f"the call has {len(returned)} outputs, but addresses for {len(self.outputs)}")
        given = {
            one.name: (addresses[index], self._data[index]) for index, one in enumerate(deduction.inputs)
        }
        for output, index in zip(returned, self.outputs, strict=True):
            given[output.name] = addresses[index], b""
        operands = [given.get(name, _ABSENT) for name in signature.specs]
        return deducer.call_kind(deducer.launcher, signature, self._priority, operands, self._reports, None)

    def _type_of(self, argument: Argument, address: int, data: bytes = b"") -> ArrayType:
        """Makes sure that the bytes exist, so that no deduction ever meets a shape that no array could have."""
        name, given = argument
        memory = self._deducer.launcher.memory
        if not given:
            return memory.array_at(name, address)
        size = prod(given[1]) * dtypes.size_of(given[0])
        if address:
            memory.resolve(name, address, 0, size)
        elif size != len(data):
            raise Malformed(f"{name:.80} must have an address, or else its {size} bytes")
        return given

    def _value_of(self, binding: Binding, address: int) -> int | Shape:
        name, array = binding.array.name, self._type_of(binding.array, address)
        if binding.is_length:
            if not array[1]:
                raise Refused(f"{name} is the length of an array of no dimensions")
            return array[1][0]
        numbers = self._deducer.launcher.memory.integers(name, address, array)
        setting = next(one for one in self._deduction.form.settings if one.name == name)
        if isinstance(setting, Ints) and binding.entry is None and array[1]:
            return numbers
        if len(numbers) != 1:
            raise Refused(f"{name} comes from an array of {len(numbers)} elements, but must be one integer")
        return numbers[0]
