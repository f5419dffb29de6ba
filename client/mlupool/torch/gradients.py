"""Autograd for the custom operators, from the `gradients` of their declarations."""

import ast
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mlupool.torch.symbolic import SymbolicScope
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.libraries import catalog


class _Formula(NamedTuple):
    inputs: list[str]
    """Those whose gradients it gives, in order."""
    expression: Expression
    names: set[str]
    """All that it reads."""


class Gradients:
    """One operator's `setup_context` and backward function.

    An input that has no formula raises if its gradient is needed, as PyTorch would take none for zero.
    """

    def __init__(self, form: ArrayForm) -> None:
        self._form = form
        self._inputs = [tensor.name for tensor in form.inputs]
        self._outputs = [tensor.name for tensor in form.results]

    def save(
        self, ctx: Any, inputs: tuple[Any, ...], output: Any, keyword_only_inputs: Mapping[str, Any] = {}
    ) -> None:
        """Keeps the dimensions, and only the tensors that the needed formulas read."""
        outputs = dict(zip(self._outputs, output if isinstance(output, tuple) else [output], strict=True))
        tensors = dict(zip(self._inputs, inputs, strict=True)) | outputs
        ctx.needed = [
            name for name in self._inputs if tensors[name] is not None and tensors[name].requires_grad
        ]
        ctx.formulas = [one for one in self._formulas if any(name in ctx.needed for name in one.inputs)]
        ctx.saved_names = [name for name in tensors if any(name in one.names for one in ctx.formulas)]
        ctx.save_for_backward(*(tensors[name] for name in ctx.saved_names))
        ctx.scope = SymbolicScope(self._form, tensors, keyword_only_inputs)
        ctx.set_materialize_grads(False)
        if self._formulas:
            ctx.mark_non_differentiable(
                *(
                    one
                    for name, one in outputs.items()
                    if one is not None and name not in self._differentiable
                )
            )

    def backward(self, ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        if lacking := [name for name in ctx.needed if not any(name in one.inputs for one in ctx.formulas)]:
            raise NotImplementedError(
                f"mlupool's {self._form.operator.python_name} has no gradient for {' or '.join(lacking)}; "
                "pass such a tensor's .detach()"
            )
        scope = {**ctx.scope, **dict(zip(ctx.saved_names, ctx.saved_tensors, strict=True)), "torch": torch}
        for output, grad in zip(self._form.results, grads, strict=True):
            if output.name in self._differentiable:
                scope[f"grad_{output.name}"] = ctx.scope.zeros(output.name) if grad is None else grad
        found: dict[str, Tensor | None] = {}
        for formula in ctx.formulas:
            backwards = formula.names & catalog.operators(MLUOP).keys()
            value = formula.expression(scope | {name: _with_settings(name, ctx.scope) for name in backwards})
            found |= zip(formula.inputs, value if len(formula.inputs) > 1 else [value], strict=True)
        gradients = [found[name] if name in ctx.needed else None for name in self._inputs]
        return tuple(gradients[: len(ctx.needs_input_grad)])

    @cached_property
    def _formulas(self) -> list[_Formula]:
        return [
            _Formula(
                inputs.split(),
                Expression(text),
                {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)},
            )
            for inputs, text in self._form.operator.gradients.items()
        ]

    @cached_property
    def _differentiable(self) -> set[str]:
        return {name for name in self._outputs if any(f"grad_{name}" in one.names for one in self._formulas)}


def _with_settings(name: str, forward: SymbolicScope) -> Callable[..., Any]:
    """A backward operator, whose settings default to the forward call's of the same names."""
    shared = [one.name for one in array_form(catalog.find(name)).settings if forward.has(one.name)]
    return partial(getattr(torch.ops.mlupool, name), **{setting: forward[setting] for setting in shared})
