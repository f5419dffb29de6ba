"""The C-style Python functions for operators, their workspace queries and their descriptors."""

import re
from collections.abc import Iterable, Mapping

from codegen import calls, python
from mlupool_proto.declare import Descriptor, Operator, Query, prose
from mlupool_proto.declare.parameters import Field
from mlupool_proto.declare.values import C_INT64S, C_INTS, POINTER
from mlupool_proto.libraries import catalog
from mlupool_proto.types import cnrt_enums, enums

_HANDLE = "handle: Handle | None"
_SIZE = "tuple[Status, int]"

_IMPORTS = f"""\
# A NULL argument raises in an operator's fast path, which leaves it to `launch`.
# mypy: disable-error-code="union-attr, arg-type, index"

from collections.abc import Sequence

from mlupool.mluop.descriptors import OperatorDescriptor, destroy, set_descriptor
from mlupool.mluop.handles import Handle
from mlupool.launching.launches import MISSES
from mlupool.mluop.launches import launch, workspace_size_of
from mlupool.mluop.log import warn_deprecated
from mlupool.mluop.statuses import SUCCESS
from mlupool.mluop.tensors import TensorDescriptor
from mlupool_proto.host import interrupts
from mlupool_proto.types.enums import {", ".join(enum.__name__ for enum in enums.ENUMS)}
"""


def render() -> dict[str, str]:
    blocks = [block for descriptor in catalog.descriptors().values() for block in _descriptor(descriptor)]
    for operator in catalog.operators().values():
        blocks.append(_operator(operator))
        for spelling in operator.spellings:
            taken = operator.spelling_fields(spelling)
            values = [_passed(field, taken, spelling.implies) for field in operator.fields]
            blocks.append(
                _stand_in(spelling.c_name, taken, "Status", operator.c_name, values, spelling.deprecated)
            )
        for query in operator.queries:
            blocks.append(_query(operator, query))
            if query.old_name:
                taken = operator.query_fields(query._replace(takes=query.old_takes or query.takes))
                values = [_passed(field, taken, {}) for field in operator.query_fields(query)]
                blocks.append(_stand_in(query.old_name, taken, _SIZE, query.c_name, values, True))
    names = re.findall(r"^(?:def|class) (\w+)", "\n".join(blocks), re.M)
    mluop_enums = {f"mluOp{enum.__name__}_t": enum for enum in enums.ENUMS}
    runtime_enums = {name: enum for name, enum in vars(cnrt_enums).items() if name.endswith("_t")}
    return {
        **python.module("mluop", "functions", "The operators of mlu_op.h.", _IMPORTS, *blocks, exports=names),
        **python.constants("mluop", "mlu_op.h", mluop_enums),
        **python.constants("cnrt", "cnrt.h", runtime_enums),
    }


def _parameters(fields: Iterable[Field]) -> str:
    return ", ".join(f"{field.name}: {field.type.python}" for field in fields)


def _arguments(fields: Iterable[Field]) -> str:
    return ", ".join(field.name for field in fields)


def _docs(fields: Iterable[Field]) -> dict[str, str]:
    return {field.name: field.doc for field in fields}


def _descriptor(declared: type[Descriptor]) -> list[str]:
    name, destroyed = declared.__name__, declared.destroy_argument or declared.argument
    blocks = [
        f'class {name}(OperatorDescriptor):\n    """{prose.paragraphs(declared)[0]}"""\n\n    __slots__ = ()\n',
        python.function(
            f"mluOpCreate{name}() -> tuple[Status, {name}]",
            python.docstring([f"Makes a new {name}."]),
            f"return SUCCESS, {name}()",
        ),
        python.function(
            f"mluOpDestroy{name}({destroyed}: {name} | None) -> Status",
            python.docstring(["Ends the descriptor's life. Work that was queued with it still runs."]),
            f"return destroy({name}, {destroyed})",
        ),
    ]
    if declared.setter:
        setter = python.function(
            f"{declared.setter}({declared.argument}: {name} | None, {_parameters(declared.fields)}) -> Status",
            python.docstring(["Checks the settings and stores them."], Args=_docs(declared.fields)),
            f"return set_descriptor({name}, {declared.argument}, {_arguments(declared.fields)})",
        )
        blocks.append(setter)
    return blocks


def _operator(operator: type[Operator]) -> str:
    """The body is `launches.repeat` written out, as a call would add half to the cost of a repeated launch."""
    name, fields = operator.python_name, operator.fields
    settings = [
        calls.array_key(field.name) if field.type in (C_INTS, C_INT64S) else field.name
        for field in fields
        if not (field.type is POINTER or field.type.is_message)
    ]
    tensors = [
        _tensor_key(operator, field) for field in fields if field.type is POINTER or field.type.is_message
    ]
    pointers = ", ".join(f"0 if {pointer} is None else {pointer}" for pointer in operator.pointers)
    body = (
        "key = None\n"
        "try:\n"
        f"    key = {name!r}, {calls.as_tuple(settings)}, {', '.join(tensors)}\n"
        "    queue = handle.target\n"
        "    if prepared := queue.link.prepared.get(key):\n"
        f"        queue.link.send(prepared.relaunch(queue.id, {pointers}))\n"
        "        return SUCCESS\n"
        f"{calls.ON_MISS}"
        f"return launch({name!r}, key, handle, {_arguments(fields)})"
    )
    doc = python.docstring(prose.c_paragraphs(operator), Args=_docs(fields))
    return python.function(f"{operator.c_name}({_HANDLE}, {_parameters(fields)}) -> Status", doc, body)


def _tensor_key(operator: type[Operator], field: Field) -> str:
    """A pointer's or a descriptor's part of the key. `or 0` tells a descriptor that was never set from NULL."""
    if field.type is POINTER:
        return f"not {field.name}"
    return (
        f"{field.name}.value" if field in operator.required else f"{field.name} and ({field.name}.value or 0)"
    )


def _query(operator: type[Operator], query: Query) -> str:
    fields = operator.query_fields(query)
    return python.function(
        f"{query.c_name}({_HANDLE}, {_parameters(fields)}) -> {_SIZE}",
        python.docstring([f"Gives the bytes of workspace that {operator.c_name} needs."], Args=_docs(fields)),
        f"return workspace_size_of({operator.python_name!r}, {query.c_name!r}, handle, {_arguments(fields)})",
    )


def _passed(field: Field, taken: list[Field], implied: Mapping[str, int]) -> str:
    if field in taken:
        return field.name
    return "None" if field.type.is_message else str(implied.get(field.name, 0))


def _stand_in(
    name: str, fields: list[Field], result: str, current: str, arguments: list[str], deprecated: bool
) -> str:
    warning = f"warn_deprecated({name!r}, {current!r})\n" if deprecated else ""
    return python.function(
        f"{name}({_HANDLE}, {_parameters(fields)}) -> {result}",
        python.docstring([prose.stand_in(current, deprecated)]),
        f"{warning}return {current}(handle, {', '.join(arguments)})",
    )
