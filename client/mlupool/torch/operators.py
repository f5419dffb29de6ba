"""Registers each MLU-OPS operator as `torch.ops.mlupool.<name>`, from its declaration."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import index
from typing import Any

import torch
from torch import Tensor

from mlupool.torch import serving
from mlupool.torch.device import Device
from mlupool.torch.gradients import Gradients, refuse_tangents
from mlupool.torch.symbolic import SymbolicScope, plain_setting
from mlupool_proto.declare import Deduced, Ints, Operator
from mlupool_proto.declare.arrays import ArrayForm, accept_setting, array_form
from mlupool_proto.declare.gradients import derivative
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.models import MLU590

_SCHEMA_TYPES = {"int": "SymInt", "float": "float", "bool": "bool"}
_LIBRARY = torch.library.Library("mlupool", "IMPL")


def member(operator: str, name: str, value: Any) -> int | None:
    """The number of an enum's member, which may be given by name. A schema has no enums."""
    # torch.compile may hold an integer as a symbol. `index` makes it a constant.
    number: int | None = _member(operator, name, index(value) if type(value) is int else value)
    return number


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _member(operator: str, name: str, value: Any) -> int | None:
    setting = next(one for one in array_form(catalog.find(operator)).settings if one.name == name)
    return None if value is None else int(accept_setting(setting, value))


def integers(value: Sequence[int] | Tensor | int | None) -> Any:
    """A setting that is a list of integers, as the schema takes it."""
    if isinstance(value, Tensor):
        value = value.tolist()
    return value if value is None or isinstance(value, list | tuple) else [value]


def _register(declared: type[Operator]) -> None:
    form, name = array_form(declared), declared.python_name
    kernel = partial(serving.run, partial(_compute, form))
    operator = torch.library.custom_op(f"mlupool::{name}", kernel, mutates_args=(), schema=_schema(form))
    operator.register_fake(partial(_fake, form))
    if form.inputs:
        gradients = Gradients(form)
        operator.register_autograd(gradients.backward, setup_context=gradients.save)
        autograd = torch.library.get_kernel(f"mlupool::{name}", "AutogradCPU")
        _LIBRARY.impl(name, partial(refuse_tangents, name, autograd), "AutogradCPU", with_keyset=True)
        _LIBRARY.impl(name, partial(_autocast, form, operator), "AutocastCPU")


def _schema(form: ArrayForm) -> str:
    """Settings are keywords. An output that a call lacks is None, as in PyTorch's own backward operators."""
    parameters = []
    for position, tensor in enumerate(form.inputs):
        is_needed = any(later.required for later in form.inputs[position:])
        kind = "Tensor" if tensor.required else "Tensor?"
        parameters.append(f"{kind} {tensor.name}" + ("" if is_needed else "=None"))
    if form.settings:
        parameters += ["*", *map(_schema_setting, form.settings)]
    results = ", ".join(f"Tensor {output.name}" for output in derivative(form.operator).results)
    return f"({', '.join(parameters)}) -> ({results})"


def _schema_setting(setting: Setting[Any]) -> str:
    default = setting.default
    if isinstance(setting, Ints):
        return f"SymInt[] {setting.name}" if default is None else f"SymInt[]? {setting.name}=None"
    kind = "int" if setting.type.enum else _SCHEMA_TYPES[setting.type.python]
    if isinstance(default, Deduced):
        return f"{kind}? {setting.name}=None"
    if default is None:
        return f"{kind} {setting.name}"
    return f"{kind} {setting.name}={int(default) if setting.type.enum else default}"  # type: ignore[call-overload]


def _compute(form: ArrayForm, device: Device, /, *tensors: Tensor | None, **settings: Any) -> Any:
    arrays = [None if tensor is None else device.upload(tensor) for tensor in _padded(form, tensors)]
    chosen = [plain_setting(one, settings.get(one.name)) for one in form.settings]
    computed = device.call(form.operator.full_name, arrays, chosen)
    results = [computed[form.results.index(output)] for output in derivative(form.operator).results]
    arrived = iter(device.download(*(array for array in results if array is not None)))
    return _returned([None if array is None else next(arrived) for array in results])


def _fake(form: ArrayForm, /, *tensors: Tensor | None, **settings: Any) -> Any:
    named = dict(zip((one.name for one in form.inputs), _padded(form, tensors), strict=True))
    scope = SymbolicScope(form, named, settings)
    place = next((tensor.device for tensor in tensors if tensor is not None), "cpu")
    return _returned([scope.empty(output, place) for output in derivative(form.operator).results])


def _autocast(
    form: ArrayForm, operator: Callable[..., Any], /, *tensors: Tensor | None, **settings: Any
) -> Any:
    """Computes in float32, as kernels do in any case, so that tensors of mixed precision go together."""
    cast, known = [], dict[str, int]()
    for declared, tensor in zip(form.inputs, tensors, strict=False):
        if tensor is not None:
            allowed = form.usual_dtypes(declared, known, MLU590)
            known[declared.name] = dtypes.FLOAT if dtypes.FLOAT in allowed else allowed[0]
            if tensor.dtype in (torch.float16, torch.bfloat16) and dtypes.FLOAT in allowed:
                tensor = tensor.float()
        cast.append(tensor)
    with torch.autocast("cpu", enabled=False):
        return operator(*cast, **settings)


def _padded(form: ArrayForm, tensors: Sequence[Tensor | None]) -> list[Tensor | None]:
    """The dispatcher drops trailing arguments that have their default."""
    return [*tensors, *[None] * (len(form.inputs) - len(tensors))]


def _returned(tensors: list[Tensor | None]) -> Any:
    return tuple(tensors) if len(tensors) > 1 else tensors[0]


for _declared in catalog.operators(MLUOP).values():
    _register(_declared)
