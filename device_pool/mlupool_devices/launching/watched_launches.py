"""Runs a launch, and finds out whether it turned finite numbers into NaN or infinity."""

import asyncio
import math
from collections.abc import Awaitable, Iterable, Sequence
from functools import partial

from mlupool_devices.launching.launches import Launches
from mlupool_devices.launching.not_finite import Floats, blocks
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.memory.allocations import Memory
from mlupool_devices.memory.steps import STEP_BYTES, tensor_footprint
from mlupool_proto.types.errors import Error
from mlupool_proto.v1.pool_pb2 import Result


class WatchedLaunches:
    def __init__(self, launches: Launches, memory: Memory) -> None:
        self._launches = launches
        self._memory = memory
        self._all_finite = True
        """Whether every output so far was."""

    async def run(
        self, signature: Signature, pointers: Sequence[int], priority: int, watched: bool
    ) -> Result:
        try:
            return (
                Result() if signature.call.idle else await self._run(signature, pointers, priority, watched)
            )
        except Error as error:
            raise error.within(signature.call.c_name) from None

    async def _run(
        self, signature: Signature, pointers: Sequence[int], priority: int, watched: bool
    ) -> Result:
        """Reads the inputs only if an output is not finite, but for those that the launch itself may change."""
        call, tensors = signature.call, _Tensors(self._memory, signature, pointers)
        inputs, outputs = tensors.inputs, tensors.outputs
        changed = [name for name in inputs if tensors.shares_memory(name, outputs)]
        early = tensors.partial + ([] if watched and self._all_finite else changed)
        settings = [value for value in vars(call).values() if isinstance(value, float)]
        began_finite = all(map(math.isfinite, settings)) and not await tensors.first_not_finite(early)

        result = self._launches.launch(signature, pointers, priority)
        result = (await result if isinstance(result, Awaitable) else result) or Result()
        if poisoned := await tensors.first_not_finite(outputs, after=result):
            self._all_finite = False
            if began_finite and not await tensors.first_not_finite(set(inputs) - set(changed)):
                result.not_finite = call.tensors[poisoned].pointer
        return result


class _Tensors(Floats):
    def __init__(self, memory: Memory, signature: Signature, pointers: Sequence[int]) -> None:
        self._place = partial(signature.place, memory, pointers)
        super().__init__(signature.call, memory.arena.mapping, self._place())

    async def first_not_finite(self, names: Iterable[str], *, after: Result | None = None) -> str | None:
        """Looks only at the defined part of outputs, `after` the launch that gave this result."""
        done = 0.0
        for name in names:
            array = (
                self.arrays[name]
                if after is None
                else self.defined_part(name, next(iter(after.counts), None))
            )
            spec = self._call.specs[name]
            spread = tensor_footprint(spec) / spec.bytes if spec.bytes else 1
            for block in blocks(array, spread):
                if not self.is_finite(name, block):
                    return name
                if (done := done + block.nbytes * spread) >= 2 * STEP_BYTES:
                    done = 0
                    await asyncio.sleep(0)
                    self._place()  # Another queue may have freed the memory.
        return None
