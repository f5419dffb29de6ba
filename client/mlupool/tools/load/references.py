"""How the steps of a program name the tensors of earlier ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from mlupool.tools.load.steps import Copy, Launch
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape


class StepTensor(NamedTuple):
    """An input or an output of a step, as a later step can use it."""

    dtype: int
    shape: Shape
    """Of an output whose length the data decides, the longest, unless `array` is known."""
    array: NDArray[Any] | None
    result_of: str | None = None
    stored: bool = False


Earlier = dict[str, dict[str, StepTensor]]
"""The tensors of one variant's steps so far, by step and name. A step's first output comes first."""


def find(reference: str, earlier: Earlier) -> StepTensor:
    step, _, name = reference.partition(".")
    tensors = earlier[step]
    if name and name not in tensors:
        raise Refused(f"{reference!r} names none of the tensors of {step}: {', '.join(tensors)}")
    return tensors[name or next(iter(tensors))]


def asking_for_last(steps: Sequence[Launch | Copy]) -> list[Launch | Copy]:
    """The steps, of which only those that feed no other have outputs to ask for and to check."""
    launches = [one for one in steps if isinstance(one, Launch)]
    used = {source.partition(".")[0] for one in launches for source in one.results_of.values()}
    return [
        replace(one, expected=None, outputs=()) if isinstance(one, Launch) and one.name in used else one
        for one in steps
    ]
