"""Draws a scenario's requests ahead of a run, so that making data takes none of the run's time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.pool import Pool
from mlupool.tools.load.scenario import Distribution, Request, Scenario, Step
from mlupool.tools.load.steps import Copy, Launch, Variant
from mlupool.tools.load.workload import LoadError
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.limits import MIB

_MAX_BYTES = 2048 * MIB
_MAX_LAUNCHES = 4096


class Variants:
    """Draws variants, and gets their expected results from `reference`, if any. Without `data` they are only shapes."""

    def __init__(self, seed: int, reference: Pool | None, data: bool) -> None:
        self._random = np.random.default_rng(seed)
        self._reference = reference
        self._data = data
        self._bytes = 0

    def of(self, scenario: Scenario) -> list[Variant]:
        launches = sum(
            one.variants * sum(bool(step.operator) for step in one.steps) for one in scenario.request
        )
        if launches > _MAX_LAUNCHES:
            raise LoadError(f"the variants have {launches} calls in all, but may have {_MAX_LAUNCHES}")
        return [variant for request in scenario.request for variant in self._of_request(request)]

    def _of_request(self, request: Request) -> Iterator[Variant]:
        columns = [self._draw(step, request.variants) for step in request.steps]
        for row in zip(*columns, strict=True):
            steps = [one for one, step in zip(row, request.steps, strict=True) for _ in range(step.repeat)]
            yield Variant(request.name, request.weight / request.variants, request.tenant, steps)

    def _draw(self, step: Step, count: int) -> list[Launch] | list[Copy]:
        if step.operator is None:
            size = max(1, round(MIB * (step.upload_mib or step.download_mib or 0)))
            return [Copy(size, up=step.upload_mib is not None)] * count
        # Stratified sampling: one value from each of `count` equally likely slices of a distribution.
        drawn = {
            name: [one.at((rank + 0.5) / count) for rank in self._random.permutation(count)]
            for name, one in step.set.items()
            if isinstance(one, Distribution)
        }
        operator = catalog.find(step.operator)
        changes = [
            step.set | {name: values[number] for name, values in drawn.items()} for number in range(count)
        ]
        try:
            if self._data:
                return [self._launch(Example(operator, one)) for one in changes]
            # Without data, equal shapes make equal launches, which then share their device memory.
            distinct = {repr(one): self._launch(Example(operator, one)) for one in changes}
            return [distinct[repr(one)] for one in changes]
        except Error as error:
            raise LoadError(f"{step.operator}: {error.reason}") from None

    def _launch(self, example: Example) -> Launch:
        call = example.checked()
        if call.idle:
            raise Refused("with these settings it has nothing to do")
        if not self._data:
            return Launch(example, None, None)
        self._bytes += sum(spec.bytes for spec in call.specs.values())
        if self._bytes > _MAX_BYTES:
            raise Refused(
                f"the tensors pass {_MAX_BYTES // MIB} MiB in all; use smaller shapes or fewer variants"
            )
        inputs = example.arrays(self._random)
        return Launch(
            example, inputs, _results(self._reference, example, inputs) if self._reference else None
        )


def _results(pool: Pool, example: Example, inputs: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    form, method = array_form(example.operator), pool.operator(example.operator.full_name)
    return form.name_results(method(**form.gather(inputs), **example.settings))
