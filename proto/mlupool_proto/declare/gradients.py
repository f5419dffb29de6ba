"""Reads the `gradients` of a declaration."""

import ast
from collections.abc import Callable
from functools import cache
from types import CodeType
from typing import NamedTuple, cast

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.declarations import Operator


class Formula(NamedTuple):
    inputs: list[str]
    """Those whose gradients it gives, in order."""
    code: CodeType
    """Not an Expression, which would replace a backward operator's error with one of its own."""
    names: set[str]
    """All that it reads."""


class Derivative:
    """An operator's formulas. Get one from `derivative`."""

    def __init__(self, operator: type[Operator]) -> None:
        self.formulas = [
            Formula(inputs.split(), compile(text, text, "eval"), _names(text))
            for inputs, text in operator.gradients.items()
        ]
        read = {name for formula in self.formulas for name in formula.names}
        results = array_form(operator).results
        self.differentiable = [one.name for one in results if f"grad_{one.name}" in read]
        """The outputs through which a gradient flows."""
        self.results = sorted(results, key=lambda one: one.name not in self.differentiable)
        """In the order of a PyTorch operator. Its `opcheck` fails on one whose first result is of integers."""


derivative = cast(Callable[[type[Operator]], Derivative], cache(Derivative))


def _names(text: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
