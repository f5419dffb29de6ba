"""Draws a scenario's requests ahead of a run, so that making data takes none of the run's time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.pool import Pool
from mlupool.tools.load.references import Earlier, StepTensor, asking_for_last, find
from mlupool.tools.load.scenario import Distribution, Request, Scenario, Step
from mlupool.tools.load.steps import Copy, Launch, Variant
from mlupool.tools.load.workload import LoadError
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import MLU590
from mlupool_proto.types.tensors import Shape

_MAX_BYTES = 2048 * MIB
_MAX_LAUNCHES = 4096


_Stored = dict[tuple[str, tuple[int, Shape]], NDArray[Any]]
"""A step's stored inputs by name, type and shape, so that its variants share them."""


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
        earlier: list[Earlier] = [{} for _ in range(request.variants)]
        columns = [
            self._draw(step, step.name or str(number), earlier)
            for number, step in enumerate(request.steps, 1)
        ]
        for row in zip(*columns, strict=True):
            steps = [
                one
                for one, step in zip(asking_for_last(row), request.steps, strict=True)
                for _ in range(step.repeat)
            ]
            yield Variant(request.name, request.weight / request.variants, request.tenant, steps)

    def _draw(self, step: Step, name: str, earlier: list[Earlier]) -> list[Launch] | list[Copy]:
        """The step in each variant."""
        count = len(earlier)
        if step.operator is None:
            size = max(1, round(MIB * (step.upload_mib or step.download_mib or 0)))
            return [Copy(size, up=step.upload_mib is not None)] * count
        # Stratified sampling: one value from each of `count` equally likely slices of a distribution.
        drawn = {
            key: [one.at((rank + 0.5) / count) for rank in self._random.permutation(count)]
            for key, one in step.set.items()
            if isinstance(one, Distribution)
        }
        operator = catalog.find(step.operator)
        changes = [
            step.set | {key: values[number] for key, values in drawn.items()} for number in range(count)
        ]
        try:
            if self._data:
                stored: _Stored = {}
                return [
                    self._launch(step, name, Example(operator, one), known, stored)
                    for one, known in zip(changes, earlier, strict=True)
                ]
            # Without data, equal shapes make equal launches, which then share their device memory.
            distinct = {repr(one): _without_data(Example(operator, one)) for one in changes}
            return [distinct[repr(one)] for one in changes]
        except Error as error:
            raise LoadError(f"{step.operator}: {error.reason}") from None

    def _launch(self, step: Step, name: str, example: Example, earlier: Earlier, stored: _Stored) -> Launch:
        """Also adds the step's tensors to `earlier`."""
        inputs = {key: find(reference, earlier) for key, reference in step.references().items()}
        example.shapes = {
            key: one for key, one in example.shapes.items() if key.partition("[")[0] not in step.inputs
        }
        fed = {key: (one.dtype, one.shape) for key, one in inputs.items()}
        call = (
            array_form(example.operator).deduce(example.shapes | fed, example.settings, MLU590)
            if fed
            else _checked(example)
        )
        self._bytes += sum(spec.bytes for spec in call.specs.values())
        if self._bytes > _MAX_BYTES:
            raise Refused(
                f"the tensors pass {_MAX_BYTES // MIB} MiB in all; use smaller shapes or fewer variants"
            )
        for key, array in example.arrays(self._random).items():
            is_stored = key.partition("[")[0] in step.stored
            shared = stored.setdefault((key, example.shapes[key]), array) if is_stored else array
            inputs[key] = StepTensor(*example.shapes[key], shared, stored=is_stored)
        example.shapes |= fed

        arrays = {key: one.array for key, one in inputs.items() if one.array is not None}
        expected = _results(self._reference, example, arrays) if self._reference else None
        outputs = {}
        for one in Plan(call).returned:
            result = expected[one.name] if expected else None
            shape = one.spec.dims if result is None else result.shape
            outputs[one.name] = StepTensor(one.spec.dtype, shape, result, f"{name}.{one.name}")
        earlier[name] = outputs | {key: one for key, one in inputs.items() if key not in outputs}

        results_of = {key: one.result_of for key, one in inputs.items() if one.result_of}
        sent = {key: array for key, array in arrays.items() if key not in results_of}
        kept = frozenset(key for key, one in inputs.items() if one.stored)
        return Launch(example, sent, expected, name, results_of, kept, list(outputs))


def _checked(example: Example) -> Operator:
    if (call := example.checked()).idle:
        raise Refused("with these settings it has nothing to do")
    return call


def _without_data(example: Example) -> Launch:
    _checked(example)
    return Launch(example, None, None)


def _results(pool: Pool, example: Example, inputs: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    form, method = array_form(example.operator), pool.operator(example.operator.full_name)
    return form.name_results(method(**form.gather(inputs), **example.settings))
