"""Lays out generated Python."""

import subprocess
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any

from codegen import GENERATED
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.parameters import Setting

_WIDTH = 100


def module(
    api: str, name: str, summary: str, head: str, *blocks: str, exports: Sequence[str] = ()
) -> dict[str, str]:
    """A module of the API's `generated` package, formatted, with unused imports dropped and the rest sorted."""
    folder = f"client/mlupool/{api}/generated"
    path = f"{folder}/{name}.py"
    body = "\n".join([head, f"__all__ = {exports}\n" if exports else "", *blocks])
    text = f'"""{summary}\n\n{GENERATED}\n"""\n\n{body}'
    for command in (["check", "--select", "F401,I,RUF022", "--fix-only", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", path]
        text = subprocess.run(ruff, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {f"{folder}/__init__.py": f'"""{GENERATED}"""\n', path: text}


def constants(api: str, header: str, by_c_name: Mapping[str, type[IntEnum]]) -> dict[str, str]:
    """An API's `generated.constants`: each enum and each member as a plain name, as C has them."""
    (source,) = {enum.__module__ for enum in by_c_name.values()}
    blocks = [
        f"{alias} = _enums.{enum.__name__}\n" + "".join(f"{one.name} = {alias}.{one.name}\n" for one in enum)
        for alias, enum in by_c_name.items()
    ]
    return module(api, "constants", f"The enums of {header}.", f"import {source} as _enums", *blocks)


def import_enums(operators: Iterable[type[Operator]]) -> str:
    enums = {setting.type.enum for operator in operators for setting in array_form(operator).settings}
    return "".join(sorted(f"from {enum.__module__} import {enum.__name__}\n" for enum in enums if enum))


def setting_type(setting: Setting[Any]) -> str:
    """A name can stand for an enum's member."""
    return setting.type.python + (" | str" if setting.type.enum else "")


def literal(value: object) -> str:
    return f"{type(value).__name__}.{value.name}" if isinstance(value, IntEnum) else repr(value)


def keywords(names: Iterable[str]) -> str:
    return ", ".join(f"{name}={name}" for name in names)


def function(signature: str, doc: str, body: str) -> str:
    return f"def {signature}:\n" + textwrap.indent(f"{doc}\n{body}\n", "    ")


def docstring(paragraphs: Iterable[str], **sections: Mapping[str, str]) -> str:
    blocks = [textwrap.fill(paragraph, _WIDTH) for paragraph in paragraphs]
    for title, entries in sections.items():
        lines = [
            textwrap.fill(f"{name}: {text}", _WIDTH, initial_indent="    ", subsequent_indent="        ")
            for name, text in entries.items()
        ]
        if lines:
            blocks.append("\n".join([f"{title}:", *lines]))
    text = "\n\n".join(blocks)
    return f'"""{text}\n"""' if "\n" in text else f'"""{text}"""'
