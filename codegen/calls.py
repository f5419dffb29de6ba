"""Pieces of the functions and structs that stand on `mlupool.launching.launches` and `mlupool.launching.structs`."""

from collections.abc import Iterable
from typing import Any

from codegen import python
from mlupool_proto.declare import Deduced, Ints, Operator, prose
from mlupool_proto.declare.parameters import Setting, Tensor
from mlupool_proto.libraries import catalog

_IMPORTS = """\
from collections.abc import Sequence
from dataclasses import dataclass

from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.launching.launches import MISSES, repeat
from mlupool_proto.host import interrupts
"""
ON_MISS = "except MISSES:\n    interrupts.reraise()\n"
"""What follows a fast path, before its slow path."""


def module(
    library: str, summary: str, imports: str, names: list[str], blocks: Iterable[str]
) -> dict[str, str]:
    """A library's `generated.operators`, which exports `names`.

    Each declaration is imported with an underscore in front, as the client's class takes the plain name.
    """
    declared = catalog.operators(library).values()
    imports += "".join(
        f"from {one.__module__} import {one.__name__} as _{one.__name__}\n" for one in declared
    )
    return python.module(library, "operators", summary, _IMPORTS + imports, *blocks, exports=names)


def tensors(operator: type[Operator]) -> list[Tensor]:
    """The tensors that a caller passes."""
    return [tensor for tensor in operator.tensors.values() if tensor.fields()]


def annotation(parameter: Tensor | Setting[Any], tensor_type: str = "") -> str:
    if isinstance(parameter, Setting):
        return "Sequence[int]" if isinstance(parameter, Ints) else python.setting_type(parameter)
    if parameter.many:
        return f"Sequence[{tensor_type}]"
    return f"{tensor_type} | None" if parameter.optional or parameter.only_if else tensor_type


def explain(parameter: Tensor | Setting[Any]) -> str:
    return prose.array(parameter) if isinstance(parameter, Tensor) else parameter.doc


def function_doc(operator: type[Operator]) -> str:
    return python.docstring(
        prose.c_paragraphs(operator), Args={one.name: explain(one) for one in tensors(operator)}
    )


def struct_field(setting: Setting[Any], name: str) -> str:
    kind = annotation(setting)
    if setting.default is None or isinstance(setting.default, Deduced):
        line = f"{name}: {kind} | None = None"
    elif isinstance(setting, Ints):
        line = f"{name}: {kind} = {(setting.default,) * int(str(setting.length or 1))}"
    else:
        line = f"{name}: {kind} = {python.literal(setting.default)}"
    return f"{line}\n{python.docstring([setting.doc])}\n"


def fast_path(
    operator: type[Operator], queue: str, settings: Iterable[str], slow_path: str, *more_key: str
) -> str:
    """The body of a function that tries the cache first. `settings` go in the key, and `slow_path` may use `key`."""
    keys, pointers = [repr(operator.full_name), as_tuple(settings), *more_key], []
    for name in operator.pointers:
        tensor = operator.parameters[name]
        if isinstance(tensor, Tensor) and tensor.many:
            keys.append(f"type({name}), *[one.key for one in {name}]")
            pointers.append(f"*[one.pointer for one in {name}]")
        elif isinstance(tensor, Tensor) and (tensor.optional or tensor.only_if):
            keys.append(f"{name} and {name}.key")
            pointers.append(f"{name}.pointer if {name} else 0")
        else:
            keys.append(f"{name}.key")
            pointers.append(f"{name}.pointer")
    return (
        f"key = None\ntry:\n    key = {', '.join(keys)}\n"
        f"    repeat({queue}, key, {', '.join(pointers)})\n{ON_MISS}    {slow_path}"
    )


def as_tuple(parts: Iterable[str]) -> str:
    listed = list(parts)
    return f"({', '.join(listed)}{',' * (len(listed) == 1)})"


def array_key(name: str) -> str:
    """A host array in a key. The slice refuses an iterator, which the key would use up before the checks saw it."""
    return f"tuple({name}[:])"
