"""Autograd for the custom operators, from the `gradients` of their declarations."""

import builtins
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd.forward_ad import unpack_dual

from mlupool.torch.symbolic import SymbolicScope
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.expressions import VOCABULARY
from mlupool_proto.declare.gradients import derivative
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.libraries import catalog


class Gradients:
    """One operator's `setup_context` and backward function.

    An input that has no formula raises if its gradient is needed, as PyTorch would take none for zero.
    """

    def __init__(self, form: ArrayForm) -> None:
        self._form = form
        self._inputs = [tensor.name for tensor in form.inputs]
        declared = derivative(form.operator)
        self._outputs = [tensor.name for tensor in declared.results]
        self._formulas, self._differentiable = declared.formulas, declared.differentiable

    def save(
        self, ctx: Any, inputs: tuple[Any, ...], output: Any, keyword_only_inputs: Mapping[str, Any] = {}
    ) -> None:
        """Keeps the dimensions, and only the tensors that the needed formulas read."""
        outputs = dict(zip(self._outputs, _as_tuple(output), strict=True))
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
        # PyTorch's C++ imports modules through its caller's builtins.
        scope = {**ctx.scope, "torch": torch, "__builtins__": vars(builtins) | VOCABULARY}
        scope |= zip(ctx.saved_names, ctx.saved_tensors, strict=True)
        for name, grad in zip(self._differentiable, grads, strict=False):
            scope[f"grad_{name}"] = ctx.scope.zeros(name) if grad is None else grad
        found: dict[str, Tensor | None] = {}
        for formula in ctx.formulas:
            backwards = formula.names & catalog.operators(MLUOP).keys()
            operators = {name: _with_settings(name, ctx.scope) for name in backwards}
            value = eval(formula.code, scope | operators)
            found |= zip(formula.inputs, value if len(formula.inputs) > 1 else [value], strict=True)
        gradients = [found[name] if name in ctx.needed else None for name in self._inputs]
        return tuple(gradients[: len(ctx.needs_input_grad)])


def refuse_tangents(
    name: str, autograd: Any, keys: torch.DispatchKeySet, /, *tensors: Tensor | None, **settings: Any
) -> Any:
    """Wraps an operator's autograd kernel. In forward mode PyTorch would give its results derivatives of zero."""
    output = autograd.call_boxed(keys, *tensors, **settings)
    if any(one is not None and unpack_dual(one).tangent is not None for one in tensors) and any(
        one is not None and (one.is_floating_point() or one.is_complex()) for one in _as_tuple(output)
    ):
        raise NotImplementedError(f"mlupool's {name} has no derivative in forward mode; use backward()")
    return output


def _as_tuple(output: Any) -> tuple[Any, ...]:
    return output if isinstance(output, tuple) else (output,)


def _with_settings(name: str, forward: SymbolicScope) -> Callable[..., Any]:
    """A backward operator, whose settings default to the forward call's of the same names."""
    shared = [one.name for one in array_form(catalog.find(name)).settings if forward.has(one.name)]
    return partial(getattr(torch.ops.mlupool, name), **{setting: forward[setting] for setting in shared})
