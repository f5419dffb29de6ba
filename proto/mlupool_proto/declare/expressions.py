"""The small Python expressions in declarations, such as "0 <= offset <= 1".

They are text so that one spelling serves the check, its error message and the reference. Only a
declaration supplies the text; a request supplies nothing but values.
"""

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from types import CodeType
from typing import Any, Generic, TypeVar

from mlupool_proto.host import interrupts
from mlupool_proto.types.enums import ENUMS, DataType, TensorLayout
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import TensorSpec, jointly_dense

T = TypeVar("T")

Scope = dict[str, Any]
"""What an expression can name: parameters, named dimensions and `device`, the model."""

VOCABULARY: Scope = {
    **{function.__name__: function for function in (abs, all, any, len, max, min, range, sum, tuple, zip)},
    **{function.__name__: function for function in (math.ceil, math.log2, math.prod, jointly_dense)},
    "inf": math.inf,
    **{member.name: member for enum in ENUMS for member in enum},
    **{member.name.removeprefix("MLUOP_DTYPE_"): member for member in DataType},
    **{member.name.removeprefix("MLUOP_LAYOUT_"): member for member in TensorLayout},
}

Function = TypeVar("Function", bound=Callable[..., Any])


def term(function: Function) -> Function:
    """Lets expressions name a function, or a library's enum. All libraries share these names."""
    known = VOCABULARY.setdefault(function.__name__, function)
    assert known is function, "the name is taken"
    return function


def new_scope(values: Mapping[str, Any]) -> Scope:
    return {**values, "__builtins__": VOCABULARY}


class Expression:
    """Python text, which is evaluated by calling it with a scope. Raises Refused if it has no value there."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text

    @cached_property
    def _code(self) -> CodeType:
        return compile(self.text, self.text, "eval")

    def __call__(self, scope: Scope) -> Any:
        try:
            return eval(self._code, scope)
        except (ArithmeticError, IndexError, ValueError):
            interrupts.reraise()
            raise Refused(f"{self.facts(scope)}, so {self} has no value") from None

    def facts(self, scope: Scope, labels: Mapping[str, str] = {}) -> str:
        """The values that the expression reads, as in "n is 3 and x.rank is 2", some under `labels`."""
        paths = dict.fromkeys(_paths(ast.parse(self.text), scope))
        return " and ".join(
            f"{labels.get(path, path)} is {_spell(path, eval(path, scope))}" for path in paths
        )


class Deduced(Expression):
    """A default that follows from the inputs."""


class Cases(Generic[T]):
    """A value that may depend on conditions: the first that holds wins, and "else" always does."""

    def __init__(self, cases: Mapping[str, T]) -> None:
        self.cases = [(None if text == "else" else Expression(text), value) for text, value in cases.items()]

    def __call__(self, scope: Scope) -> T:
        for condition, value in self.cases:
            if condition is None or condition(scope):
                return value
        raise AssertionError('the last case must be "else"')

    def source(self, spell: Callable[[T], str]) -> str:
        """One expression for all the cases, from an expression for each."""
        cases = [f"({spell(value)})" + (f" if {when} else" if when else "") for when, value in self.cases]
        return f"({' '.join(cases)})"

    def describe(self, spell: Callable[[T], str]) -> str:
        if len(self.cases) == 1:
            return spell(self.cases[0][1])
        return "; ".join(
            f"{spell(value)} if {condition}" if condition else f"else {spell(value)}"
            for condition, value in self.cases
        )


def member_name(enum: type[DataType] | type[TensorLayout], number: int) -> str:
    """The short name of a dtype or layout, or the number if it has none."""
    return enum(number).name.split("_", 2)[2] if number in list(enum) else str(number)


def _paths(node: ast.AST, scope: Scope) -> Iterator[str]:
    """The names and attributes under a node that stand for values, as in "n" and "x.rank"."""
    root = node.value if isinstance(node, ast.Attribute) else node
    if isinstance(root, ast.Name) and not callable(scope.get(root.id, len)):
        yield ast.unparse(node)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _paths(child, scope)


def _spell(path: str, value: object) -> str:
    match value:
        case None:
            return "NULL"
        case TensorSpec():
            return f"a tensor of shape {value.dims}" + (
                "" if value.contiguous else f" and strides {value.strides}"
            )
        case int() if path.endswith("dtype"):
            return member_name(DataType, value)
        case int() if path.endswith("layout") and "." in path:
            return member_name(TensorLayout, value)
        case tuple([TensorSpec(), *_]):
            return f"{len(value)} tensors of shapes {', '.join(str(one.dims) for one in value):.200}"
        case str():
            return repr(value)
        case float():
            return f"{value:.7g}"
    return str(getattr(value, "name", value))
