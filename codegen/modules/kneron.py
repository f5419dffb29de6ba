"""The attribute structs and functions of KneronOp_imp.h."""

import textwrap

from codegen import calls, python
from mlupool_proto.declare import Operator, prose
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog

_IMPORTS = """\
from collections.abc import Sequence
from dataclasses import dataclass

from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.kneron.attributes import Attribute, launch
from mlupool.kneron.tensors import C_Tensor
from mlupool.launching.launches import MISSES, repeat
from mlupool_proto.host import interrupts
"""

# The header ends the other structs' fields with an underscore.
_PLAIN_FIELDS = ("Scale", "Cast")


def render() -> dict[str, str]:
    operators = catalog.operators("kneron").values()
    names = [f"{one.c_name}{suffix}" for one in operators for suffix in ("", "Attribute")]
    blocks = [block for one in operators for block in (_struct(one), _function(one))]
    body = "\n".join([_IMPORTS + calls.import_declarations(operators), f"__all__ = {names}\n", *blocks])
    return python.module("kneron", "operators", "The operators of KneronOp_imp.h.", body)


def _struct(operator: type[Operator]) -> str:
    suffix = "" if operator.__name__ in _PLAIN_FIELDS else "_"
    fields = "".join(calls.struct_field(one, one.name + suffix) for one in array_form(operator).settings)
    body = f'"""The settings of {operator.c_name}."""\n\ndeclared = _{operator.__name__}\n\n{fields}'
    return f"@dataclass\nclass {operator.c_name}Attribute(Attribute):\n{textwrap.indent(body, '    ')}"


def _function(operator: type[Operator]) -> str:
    struct, tensors = f"{operator.c_name}Attribute", calls.tensors(operator)
    parameters = ", ".join(f"{one.name}: {calls.annotation(one, 'C_Tensor')}" for one in tensors)
    slow_path = f"launch({struct}, attribute, queue, key, {python.keywords(one.name for one in tensors)})"
    return python.function(
        f"{operator.c_name}(attribute: {struct}, {parameters}, queue: cnrtQueue_t = None) -> None",
        python.docstring(
            prose.c_paragraphs(operator), Args={one.name: calls.explain(one) for one in tensors}
        ),
        calls.fast_path(operator, "queue", ["attribute.key"], slow_path),
    )
