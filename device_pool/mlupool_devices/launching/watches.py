"""Runs a launch, and finds out whether it turned finite numbers into NaN or infinity."""

import asyncio
import math
from collections.abc import Iterable

from mlupool_devices.launching.launches import PointerLaunch
from mlupool_devices.launching.not_finite import Floats, blocks
from mlupool_devices.launching.work import Outcome, finished
from mlupool_devices.memory.steps import STEP_BYTES, tensor_footprint
from mlupool_proto.types.errors import Error
from mlupool_proto.v1.pool_pb2 import Result


class Watches:
    """One context's `watch` commands."""

    def __init__(self) -> None:
        self._all_finite = True
        """True while no watched output has held NaN or infinity."""

    async def run(self, launch: PointerLaunch, inputs_watched: bool) -> Outcome:
        try:
            return await self._run(launch, inputs_watched)
        except Error as error:
            return launch.fail(error)

    async def _run(self, launch: PointerLaunch, inputs_watched: bool) -> Result:
        """Names an output that holds NaN or infinity, unless an input or a setting held some already.

        Inputs are searched last, as only a bad output makes that necessary. What the launch overwrites cannot wait:
        inputs that share an output's memory, and outputs that keep some old contents. `inputs_watched` says that
        such inputs came from earlier watches.
        """
        call, tensors = launch.signature.call, _Tensors(launch)
        inputs, outputs = tensors.inputs, tensors.outputs
        overwritten = [name for name in inputs if tensors.shares_memory(name, outputs)]
        early = tensors.partial + ([] if inputs_watched and self._all_finite else overwritten)
        settings = [value for value in vars(call).values() if isinstance(value, float)]
        began_finite = all(map(math.isfinite, settings)) and not await tensors.first_not_finite(early)

        outcome = await finished(launch.execute())
        result = outcome if isinstance(outcome, Result) else Result()
        if output := await tensors.first_not_finite(outputs, after=result):
            self._all_finite = False
            if began_finite and not await tensors.first_not_finite(set(inputs) - set(overwritten)):
                result.not_finite = call.tensors[output].pointer  # The C parameter's name.
        return result


class _Tensors(Floats):
    """Searches a launch's floats in steps."""

    def __init__(self, launch: PointerLaunch) -> None:
        self._place = launch.place
        super().__init__(launch.signature.call, launch.launcher.memory.arena.mapping, launch.place())

    async def first_not_finite(self, names: Iterable[str], *, after: Result | None = None) -> str | None:
        """The first of these tensors that holds NaN or infinity. `after` a launch, only valid parts count."""
        done, host_count = 0.0, after.counts[0] if after and after.counts else None
        for name in names:
            array = self.arrays[name] if after is None else self.defined_part(name, host_count)
            spec = self._call.specs[name]
            sparsity = tensor_footprint(spec) / spec.bytes if spec.bytes else 1
            for block in blocks(array, sparsity):
                if not self.is_finite(name, block):
                    return name
                if (done := done + block.nbytes * sparsity) >= 2 * STEP_BYTES:
                    done = 0
                    await asyncio.sleep(0)
                    self._place()  # Raises if another queue has freed the memory meanwhile.
        return None
