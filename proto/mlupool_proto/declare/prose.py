"""Sentences about declarations, shared by comments, docstrings, help and the reference."""

import inspect
from enum import IntEnum
from typing import Any

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.declarations import Operator
from mlupool_proto.declare.expressions import Deduced
from mlupool_proto.declare.parameters import Output, Setting, Tensor, Vendor
from mlupool_proto.declare.values import short_names, takes_numbers


def paragraphs(declared: type) -> list[str]:
    return [
        " ".join(paragraph.split()) for paragraph in inspect.cleandoc(declared.__doc__ or "").split("\n\n")
    ]


def c_paragraphs(operator: type[Operator]) -> list[str]:
    """The manual entry of the C function, which keeps the real library's quirks."""
    quirks = [one.real for one in array_form(operator).settings if isinstance(one, Vendor)]
    return [*paragraphs(operator), *(f"As in the real library: {text}" for text in quirks)]


def stand_in(current: str, deprecated: bool = True) -> str:
    return f"Deprecated: call {current}." if deprecated else f"A short form of {current}."


def default(setting: Setting[Any]) -> str:
    match setting.default:
        case None:
            return "Required."
        case Deduced():
            return f"Default: {setting.default}."
        case str():
            return f"Default: {setting.default!r}."
        case IntEnum():
            return f"Default: {setting.default.name}."
    return f"Default: {str(setting.default).lower()}."


def choices(setting: Setting[Any]) -> str:
    if (enum := setting.type.enum) is None:
        return ""
    names = [
        f"{name} ({member.value})" if takes_numbers(enum) else name
        for name, member in short_names(enum).items()
    ]
    return f"A member of {enum.__name__}, or one of: {', '.join(names)}."


def array(tensor: Tensor) -> str:
    text = f"{tensor.doc} {tensor.describe()}"
    if isinstance(tensor, Output):
        text = text.removesuffix(" Optional.")
        if tensor.wanted and str(tensor.wanted) not in text.partition("Only if ")[2]:
            text += f" Only if {tensor.wanted}."
        if tensor.valid:
            text += " Cut to its valid length."
    return text
