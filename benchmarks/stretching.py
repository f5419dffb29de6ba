"""Calls of any size, made by stretching each declaration's example. No kernel was tuned to their shapes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np

from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.types.errors import Refused

SMALL, LARGE = 16 << 10, 4 << 20
"""In bytes touched, with eight FLOPs counted as a byte."""

Extent = int | tuple[int, ...]

_SHORTEST = 8
_MULTIPLES = 1, 2, 4, 8


class Job:
    """Raises Refused."""

    def __init__(self, operator: type[Operator], changes: Mapping[str, Any], seed: int) -> None:
        self.operator, self.changes, self.seed = operator, changes, seed
        self.example = Example(operator, changes)
        self.call = self.example.checked()
        self.bytes = sum(spec.bytes for spec in self.call.specs.values())
        self.flops = max(0, Expression(operator.flops)(vars(self.call)))
        self.size = self.bytes + self.flops / 8

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.changes.items())

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return self.example.arrays(np.random.default_rng(self.seed))

    def but(self, **changes: Any) -> "Job":
        return Job(self.operator, {**self.changes, **changes}, self.seed)


def sized(operator: type[Operator], size: int, seed: int) -> Job:
    """Stretches all the long dimensions alike, each with a little chance, until the job has about that size."""
    random = np.random.default_rng([seed, size])
    job = Job(operator, _long_dimensions(operator), seed)
    axes = sum(np.size(extent) for extent in job.changes.values())
    for chance, stride in ((0.2, 1), *[(0, 0.5)] * 4):
        factor = (size / job.size) ** (stride / max(1, axes))
        for name, extent in job.changes.items():
            job = _stretched(job, name, factor * random.uniform(1 - chance, 1 + chance, np.shape(extent)))
    return job


def tenfold(job: Job) -> Iterator[tuple[str, Job, float]]:
    """For each long axis: its name, the job with that one ten times as long, and how much more there is to do.

    An axis that the size grows with twice over gets three times as long.
    """
    for name, extent in job.changes.items():
        for axis in np.eye(np.size(extent)):
            for factor in (10, 3):
                grown = _stretched(job, name, np.reshape(factor**axis, np.shape(extent)))
                if grown.size < 12 * job.size:
                    break
            if (longer := np.prod(grown.changes[name]) / np.prod(extent)) > 2:
                growth = max(longer, grown.bytes / job.bytes, grown.flops / max(1, job.flops))
                yield f"{name}={grown.changes[name]}", grown, growth


def halved(job: Job) -> Job | None:
    """The job in half precision, if it is in float and the operator has both."""
    for name in ("float16", "half"):
        with suppress(Refused):
            if (half := job.but(dtype=name)).bytes < job.bytes:
                return half
    return None


def _stretched(job: Job, name: str, factor: Any) -> Job:
    """Rounds to a multiple that the operator takes. If there is none, it goes less far."""
    for part, multiple in product((1, 0.5, 0.25), _MULTIPLES):
        extent = multiple * np.maximum(1, np.rint(factor**part * np.array(job.changes[name]) / multiple))
        with suppress(Refused):
            stretched = job.but(**{name: _plain(np.maximum(2, extent).astype(int))})
            if not stretched.call.idle:
                return stretched
    return job


def _plain(extent: np.ndarray) -> Extent:
    return tuple(extent.tolist()) if extent.ndim else int(extent)


@cache
def _long_dimensions(operator: type[Operator]) -> dict[str, Extent]:
    """Those that follow from no other, and with which the tensors grow. The short ones count corners and such."""
    job, stated = Job(operator, {}, 0), operator.example
    settings = {setting.name for setting in array_form(operator).settings}
    found = {}
    for name, value in job.example.scope().items():
        if isinstance(stated.get(name), str) or (name in settings and name not in stated):
            continue
        if {type(one) for one in (value if type(value) is tuple else [value])} == {int}:
            with suppress(Refused):
                if (
                    np.max(value) >= _SHORTEST
                    and job.but(**{name: _plain(2 * np.array(value))}).bytes > job.bytes
                ):
                    found[name] = value
    return found
