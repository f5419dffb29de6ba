"""The device functions of cvimath_internal.h that take just their declared parameters."""

from typing import Any

from codegen import calls, python
from mlupool_proto.declare import prose
from mlupool_proto.declare.parameters import Parameter, Setting
from mlupool_proto.libraries import catalog
from mlupool_proto.libraries.cvimath.operators import CvimathOperator, Table

_IMPORTS = """\
from mlupool.cvimath.launching import launch_regular
from mlupool.cvimath.tensors import cvk_context_t, cvk_tl_t
from mlupool.launching.launches import MISSES, repeat
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.cvimath.enums import CvkFmt, CvmMaskType
"""


def render() -> dict[str, str]:
    declared = catalog.operators("cvimath").values()
    operators = [one for one in declared if issubclass(one, CvimathOperator) and one.is_regular]
    head = _IMPORTS + calls.import_declarations(operators)
    body = "\n".join([head, f"__all__ = {[one.c_name for one in operators]}\n", *map(_function, operators)])
    return python.module("cvimath", "operators", "Device functions of cvimath_internal.h.", body)


def _function(operator: type[CvimathOperator]) -> str:
    context = operator.context
    taken = {name: one for name, one in operator.parameters.items() if one.fields()}
    kinds = {name: one.type.python if isinstance(one, Setting) else "cvk_tl_t" for name, one in taken.items()}
    parameters = ", ".join(f"{name}: {kind}" for name, kind in {context: "cvk_context_t", **kinds}.items())
    settings = [name for name in taken if name not in operator.pointers]
    slow_path = f"launch_regular(_{operator.__name__}, {context}, key, {python.keywords(taken)})"
    slow_path = slow_path if operator.is_void else f"return {slow_path}"
    body = calls.fast_path(operator, f"{context}.queue", settings, slow_path, f"type({context})")
    return python.function(
        f"{operator.c_name}({parameters}) -> {'None' if operator.is_void else 'int'}",
        python.docstring(
            prose.c_paragraphs(operator),
            Args={name: _explain(one) for name, one in taken.items()},
            Returns={str(status): f"Unless {condition}." for status, condition in operator.statuses},
        ),
        body if operator.is_void else f"{body}\nreturn 0",
    )


def _explain(parameter: Parameter[Any]) -> str:
    """A parameter's documentation. That of a table tells of a default, which these functions do not have."""
    return parameter.source if isinstance(parameter, Table) else parameter.doc
