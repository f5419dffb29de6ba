"""The functions of `mlupool.torch.ops`, which give the custom operators their types, names and docstrings."""

from typing import Any

from codegen import python, signatures
from codegen.signatures import TENSOR
from mlupool_proto.declare import Ints
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.gradients import derivative
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.libraries import catalog

_HEAD = """\
# A literal setting fits the first overload; any other value, only the second.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Sequence
from typing import Any, Literal, overload

import torch
from torch import Tensor

from mlupool.arrays.generated.ops import {results}
from mlupool.torch.operators import integers, member
{enums}
"""


def render() -> dict[str, str]:
    operators = catalog.operators(MLUOP).values()
    forms = [array_form(operator) for operator in operators]
    results = [signatures.result_name(form.operator) for form in forms if len(form.results) > 1]
    head = _HEAD.format(results=", ".join(results), enums=python.import_enums(operators))
    return python.module("torch", "ops", "MLU-OPS on PyTorch's CPU tensors.", head, *map(_function, forms))


def _function(form: ArrayForm) -> str:
    name, several = form.operator.python_name, f"{signatures.result_name(form.operator)}[Tensor]"
    arguments = [one.name for one in form.inputs] + [
        f"{one.name}={_value(name, one)}" for one in form.settings
    ]
    call, doc = f"torch.ops.mlupool.{name}({', '.join(arguments)})", signatures.docstring(form)
    if len(form.results) == 1:
        body = f"result: Tensor = {call}\nreturn result"
        return python.function(signatures.signature(form, TENSOR, TENSOR), doc, body)
    switch = signatures.switch(form)
    overloads = [
        f"@overload\ndef {signatures.signature(form, TENSOR, result, pinned)}: ...\n"
        for result, pinned in ([(several, switch), (TENSOR, None)] if switch else [])
    ]
    head = signatures.signature(form, TENSOR, "Any" if switch else several)
    body = signatures.returning_several(form, call)
    if (returned := derivative(form.operator).results) != form.results:
        ours, theirs = (", ".join(one.name for one in order) for order in (form.results, returned))
        body = f"{theirs} = {call}\nreturn {signatures.result_name(form.operator)}({ours})"
    return "".join(overloads) + python.function(head, doc, body)


def _value(operator: str, setting: Setting[Any]) -> str:
    if setting.type.enum:
        return f"member({operator!r}, {setting.name!r}, {setting.name})"
    return f"integers({setting.name})" if isinstance(setting, Ints) else setting.name
