"""What the declarations of array operations share."""

from collections.abc import Callable, Iterator, Sequence
from math import prod
from typing import Any, ClassVar

from mlupool_proto.declare import Contiguous, DoneIfEmpty, Dtypes, Need, Operator, Pointers, Shapes, term
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.declare.parameters import ParameterList
from mlupool_proto.declare.rules import Rule, Test
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import TensorSpec


@term
def refusal_of(function: Callable[..., object], *arguments: Any) -> str | None:
    try:
        function(*arguments)
    except Refused as error:
        interrupts.reraise()
        return error.reason
    return None


class Defined(Rule):
    """A term has a value. The term explains itself when it has none, by raising Refused."""

    def __init__(self, call: str, summary: str) -> None:
        super().__init__()
        self._refusal = Expression(f"refusal_of({call.replace('(', ', ', 1)}")
        self._summary = summary

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        yield Test(f"{self._refusal} is None", self._refusal)

    def describe(self) -> str:
        return self._summary


@term
def volume(tensor: TensorSpec) -> int:
    """The product of the extents other than 0, which NumPy limits even in an empty array."""
    return tensor.count or prod(filter(None, tensor.dims))


WELL_FORMED = (
    Dtypes(),
    Shapes(),
    Contiguous(),
    Need("volume(result) < 2**48", "no device holds a larger result"),
)


class ArrayOperator(Operator):
    """An operation with one output, `result`."""

    checks: ClassVar[Sequence[Rule]] = (*WELL_FORMED, DoneIfEmpty("result"), Pointers())
