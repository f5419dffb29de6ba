"""The one way to a kernel: every command that launches an operator becomes a `Launch`, and calls `execute`."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial

from mlupool_devices.kernels import binding
from mlupool_devices.launching import stopwatch
from mlupool_devices.launching.launcher import Launcher
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.launching.work import Outcome, Started, eagerly, finished
from mlupool_devices.memory import steps
from mlupool_proto.types.errors import Cancelled, Error
from mlupool_proto.v1.pool_pb2 import Result


class Launch:
    """A signature and its tensors, which can be executed any number of times, though only once at a time.

    A subclass says where the tensors are, and what happens before and after the kernel.
    """

    __slots__ = ("collects", "kernel", "launcher", "priority", "signature", "usage")

    def __init__(self, launcher: Launcher, signature: Signature, priority: int, collects: bool) -> None:
        self.launcher = launcher
        self.usage = launcher.usage
        self.signature = signature
        self.priority = priority
        self.collects = collects
        """True if `collect` has anything to do."""
        self.kernel: binding.Bound | None = None
        """Set by `Launcher.memoize`, for as long as the pointers are sure to resolve as they last did."""

    def execute(self) -> Started:
        """Runs a tiny kernel here and now, and any other in the runner."""
        if not (self.kernel or self.signature.is_loaded or self.launcher.runs_inline(self.signature)):
            return eagerly(self._execute_later)
        try:
            kernel = self.kernel or self.bind()
            self.usage.launches += 1
            count = kernel()
            if not self.collects:
                return None
            *_, outcome = self.collect(count)
        except Exception as cause:
            return self.fail(cause)
        return outcome

    def place(self) -> Sequence[int]:
        """Resolves or allocates the tensors, and returns their arena offsets."""
        raise NotImplementedError

    def bind(self) -> binding.Bound:
        """Readies the tensors of a tiny kernel, and returns the kernel on their arrays."""
        raise NotImplementedError

    def make_room(self) -> Iterable[None]:
        """The steps that clear freed memory, if `place` might need more RAM than the host has left."""
        raise NotImplementedError

    def load(self) -> Iterable[None]:
        """The steps between `place` and the kernel."""
        return ()

    def collect(self, count: object) -> Iterable[Outcome]:
        """The steps after the kernel, which returned `count`. The last item is the outcome, and the others are None."""
        return [Result(counts=[count]) if isinstance(count, int) else None]

    def release(self) -> None:
        """Gives back what `place` took for the kernel alone. It may be called twice."""

    def fail(self, cause: Exception) -> Outcome:
        raise Error.from_exception(cause).within(self.signature.call.c_name) from None

    async def _execute_later(self) -> Outcome:
        compiler, signature = self.launcher.compiler, self.signature
        try:
            if not compiler.compiled.issuperset(signature.modules):
                notice = compiler.notice(signature.call.c_name)
                await compiler.compile(signature.modules, partial(self.launcher.notify, notice))
            if not signature.tiny:
                return await self._execute_in_runner()
            await compiler.load(signature.modules)
        except Exception as cause:
            return self.fail(cause)
        stopwatch.restart()
        return await finished(self.execute())

    async def _execute_in_runner(self) -> Outcome:
        launcher, signature = self.launcher, self.signature
        await launcher.runner_lock.acquire(self.priority)
        try:
            if launcher.is_cancelled and launcher.is_cancelled(self):
                raise Cancelled("the command was cancelled before it began")
            await steps.take(self.make_room())
            launcher.in_runner = offsets = self.place()
            await steps.take(self.load())
            status = None if signature.isolated else launcher.status
            count = await launcher.runners.run(self.usage, signature, offsets, status, launcher.may_block())
            for outcome in self.collect(count) if self.collects else ():
                if outcome:
                    return outcome
                await asyncio.sleep(0)
            return None
        finally:
            self.release()
            launcher.in_runner = ()
            launcher.runner_lock.release()


class PointerLaunch(Launch):
    """A launch as C makes it, on memory that the client allocated."""

    __slots__ = ("_has_run", "pointers")

    def __init__(
        self, launcher: Launcher, signature: Signature, priority: int, pointers: Sequence[int]
    ) -> None:
        Launch.__init__(self, launcher, signature, priority, signature.call.host_count is not None)
        self.pointers = pointers
        self._has_run = False

    def place(self) -> Sequence[int]:
        return self.signature.place(self.launcher.memory.resolve, self.pointers)

    def bind(self) -> binding.Bound:
        launcher, signature = self.launcher, self.signature
        if not self._has_run:  # Most launches that are never repeated end here, and pay for no memo.
            self._has_run = True
            return launcher.bind(signature, self.place())
        held: set[int] = set()
        offsets = signature.place(partial(launcher.memory.resolve, noting=held), self.pointers)
        kernel = launcher.bind(signature, offsets)
        launcher.memoize(self, signature, offsets, held)
        return kernel

    def make_room(self) -> Iterable[None]:
        if not (memory := self.launcher.memory).is_partly_backed:
            return ()
        return memory.arena.make_room(
            sum(one.reach[1] - one.reach[0] for one in self.signature.specs.values())
        )
