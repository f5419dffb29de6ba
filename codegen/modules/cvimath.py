"""The regular parts of cvimath_internal.h: its enums, its plain device functions and its plain generators of tables."""

from typing import Any, NamedTuple

from codegen import calls, python
from mlupool_proto.declare import prose
from mlupool_proto.declare.parameters import Parameter, Setting
from mlupool_proto.libraries import catalog
from mlupool_proto.libraries.cvimath.enums import CvkFmt, CvmMaskType
from mlupool_proto.libraries.cvimath.operators import CvimathOperator, Table

_IMPORTS = """\
from mlupool.cnrt.pointers import Pointer
from mlupool.cvimath.arguments import named
from mlupool.cvimath.tables import fill
from mlupool_proto.libraries.cvimath import tables
from mlupool.cvimath.launching import launch_regular
from mlupool.cvimath.tensors import cvk_context_t, cvk_tl_t
from mlupool_proto.libraries.cvimath.enums import CvkFmt, CvmMaskType
"""


class _Generator(NamedTuple):
    """A host function that only fills buffers with fixed tables."""

    name: str
    doc: str
    tables: dict[str, str]
    """For each buffer, the name of its entries in `libraries.cvimath.tables`."""

    def source(self) -> str:
        buffers = "".join(f"{buffer}: Pointer, " for buffer in self.tables)
        fills = [
            f"fill({buffer!r}, {buffer}, table_shape, tables.{name})" for buffer, name in self.tables.items()
        ]
        signature = f"{self.name}({buffers}table_shape: Sequence[int]) -> None"
        return "@named\n" + python.function(signature, python.docstring([self.doc]), "\n".join(fills))


_GENERATORS = (
    _Generator(
        "cvm_gen_sqrt",
        "By exponent: the root of the greatest power of 4 that fits. Negative numbers get no entries.",
        {"table_data": "SQRT"},
    ),
    _Generator(
        "cvm_gen_sqrt_mantissa",
        "By low byte: the root of what that power of 4 leaves.",
        {"table_mantissa": "SQRT_MANTISSA"},
    ),
    _Generator(
        "cvm_sqrt_tbl",
        "Both tables of `cvm_emit_sqrt`.",
        {"sqrt_table_data": "SQRT", "sqrt_table_data_mantissa": "SQRT_MANTISSA"},
    ),
    _Generator(
        "cvm_gen_reciprocal",
        "By exponent: the reciprocal of the greatest power of 4 that fits, with the number's sign.",
        {"table_data": "RECIPROCAL"},
    ),
    _Generator(
        "cvm_gen_reciprocal_mantissa",
        "By low byte: the reciprocal of what that power of 4 leaves.",
        {"table_mantissa": "RECIPROCAL_MANTISSA"},
    ),
    _Generator(
        "cvm_reciprocal_tbl",
        "Both tables of `cvm_emit_reciprocal`, which the arctangents need too.",
        {"table_data": "RECIPROCAL", "table_mantissa": "RECIPROCAL_MANTISSA"},
    ),
    _Generator("cvm_gen_0_tbl", "1 in the first entry, and 0 in the others.", {"table_0": "IS_ZERO"}),
    _Generator(
        "cvm_pos_neg_tbl",
        "By exponent: 1 if the sign bit is clear, and otherwise -1.",
        {"table_pos_neg": "SIGN"},
    ),
    _Generator("cvm_atan_pos_neg", "Deprecated: call `cvm_pos_neg_tbl`.", {"table_pos_neg": "SIGN"}),
    _Generator(
        "cvm_atan_s_01",
        "By exponent: 1 for a magnitude below 1, and otherwise -1.",
        {"table_invert": "INVERT"},
    ),
    _Generator(
        "cvm_atan_y0",
        "For k from 0 to 101: atan(100 / k) in entry k, and atan(k / 100) in entry k + 102.",
        {"table_data_y0": "RADIANS"},
    ),
    _Generator("cvm_atan_fast_degree_y0", "As `cvm_atan_y0`, in degrees.", {"table_data_y0": "DEGREES"}),
    _Generator(
        "cvm_atan_slope",
        "For k from 0 to 100: the rise from atan(k / 100) to the next.",
        {"table_slope": "ATAN_SLOPE"},
    ),
    _Generator(
        "cvm_atan_fast_degree_tbl",
        "The own tables of `cvm_atan2_fast_degree_emit`.",
        {
            "table_data_atan_y0": "DEGREES",
            "table_data_atan_invert": "INVERT",
            "table_data_atan_pos_neg": "SIGN",
        },
    ),
)


def render() -> dict[str, str]:
    declared = catalog.operators("cvimath").values()
    operators = [one for one in declared if issubclass(one, CvimathOperator) and one.is_regular]
    names = [one.c_name for one in operators] + [one.name for one in _GENERATORS]
    blocks = [*map(_function, operators), *map(_Generator.source, _GENERATORS)]
    files = calls.module("cvimath", "Functions of cvimath_internal.h.", _IMPORTS, names, blocks)
    return files | python.constants(
        "cvimath", "cvimath_internal.h", {"cvk_fmt_t": CvkFmt, "CVM_MASK_TYPE": CvmMaskType}
    )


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
