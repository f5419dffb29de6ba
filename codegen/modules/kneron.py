"""The attribute structs and functions of KneronOp_imp.h."""

import textwrap

from codegen import calls, python
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog

_IMPORTS = """\
from mlupool.kneron.attributes import Attribute, launch
from mlupool.kneron.tensors import C_Tensor
"""

# The header ends the other structs' fields with an underscore.
_PLAIN_FIELDS = ("Scale", "Cast")


def render() -> dict[str, str]:
    operators = catalog.operators("kneron").values()
    names = [f"{one.c_name}{suffix}" for one in operators for suffix in ("", "Attribute")]
    blocks = [block for one in operators for block in (_struct(one), _function(one))]
    return calls.module("kneron", "The operators of KneronOp_imp.h.", _IMPORTS, names, blocks)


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
        calls.function_doc(operator),
        calls.fast_path(operator, "queue", ["attribute.key"], slow_path),
    )
