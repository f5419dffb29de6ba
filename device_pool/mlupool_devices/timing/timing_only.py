"""A context on a timing-only device, which checks every command and pointer but has no bytes and runs no kernel."""

from collections.abc import Iterable, Sequence

from mlupool_devices.contexts.tasks import Task
from mlupool_devices.contexts.transfers import Transfers
from mlupool_devices.kernels import binding
from mlupool_devices.launching.calls import Call
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.launching.work import Streamed
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.timing.modelled import ModelledContext
from mlupool_proto.protocol.deductions import ArrayType
from mlupool_proto.protocol.plans import Returned
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Command, Result


class _Memory(Memory):
    def store(self, offset: int, data: bytes) -> None:
        pass

    def integers(self, name: str, address: int, array: ArrayType) -> tuple[int, ...]:
        raise _refusal(f"the values of {name}")

    def _unknown_shape(self, name: str) -> Error:
        return _refusal(f"the length of {name}")


class _Launcher(Launcher):
    def runs_inline(self, signature: Signature) -> bool:
        return True

    def bind(self, signature: Signature, offsets: Sequence[int]) -> binding.Bound:
        return lambda: None


class _Call(Call):
    def load(self) -> Iterable[None]:
        return ()

    def write_blank(self, index: int, output: Returned) -> Iterable[None]:
        return ()

    def collect(self, count: object) -> Iterable[None]:
        self.release()
        return [None]


class _Transfers(Transfers):
    def write(self, region: Region, data: bytes | memoryview, staged_at: int | None) -> None:
        self._check("the destination of a copy", region)

    def read(self, region: Region, staged_at: int | None) -> None:
        self._check("the source of a copy", region)

    def read_array(self, address: int, offset: int, size: int, most: int) -> Streamed:
        return Streamed(Result(dims=self.array_part(address, offset, size, most)[0]), [])

    def copy(self, destination: Region, source: Region) -> None:
        self.write(destination, b"", None)
        self.read(source, None)

    def fill(self, region: Region, value: int) -> None:
        self._check("the memory to set", region)

    def _check(self, name: str, region: Region) -> None:
        self._memory.resolve(name, region.address, 0, region.span)


class TimingOnlyContext(ModelledContext):
    memory_kind, launcher_kind, call_kind, transfers_kind = _Memory, _Launcher, _Call, _Transfers

    def _watch(self, command: Command) -> Task:
        return self._relaunch(Command(relaunch=command.watch.relaunch))

    def _intercept(self, command: Command, task: Task) -> None:
        if command.shapes_only or not (wanted := _values_wanted(command, task.signature)):
            super()._intercept(command, task)
            return
        task.work = self._failing(command, task, _refusal(wanted))


def _refusal(wanted: str) -> Refused:
    reason = f"the pool is timing-only and runs no kernels, so it cannot give {wanted}"
    return Refused(reason, Status.MLUOP_STATUS_NOT_SUPPORTED)


def _values_wanted(command: Command, signature: Signature | None) -> str | None:
    """What the client would learn from a command that only the data can say."""
    if command.HasField("read"):
        wanted = (
            "the length or values of an array"
            if command.read.HasField("array")
            else "the contents of device memory"
        )
        return wanted if command.read.region.size else None
    if not (signature and command.ticket) or signature.call.idle:
        return None
    if not command.HasField("call"):
        return "the count that this launch returns" if signature.call.host_count else None
    operands = dict(zip(signature.specs, command.call.operands, strict=True))
    for output in signature.plan.returned:
        if not operands[output.name].address:
            return f"the values of {output.name}"
        if output.valid:
            return f"the length of {output.name}"
    return None
