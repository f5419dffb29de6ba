"""Parses C prototypes into signatures, which say what each parameter is for.

A pointer or an array that is not const is an out-parameter, and three things are added:

- `Handle` stands for `mluOpHandle_t`, and likewise any type with a capital.
- `host *` is a `void *` that may point to host memory, while a plain `void *` is only an address.
- `?` follows an out-parameter that may be NULL. It makes a `host *` a place to write bytes.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from mlupool_proto.types.enums import Status


class Role(Enum):
    VALUE = auto()
    ARRAY = auto()
    GROUP = auto()
    """An array of pointers to descriptors, whose length is the function's last parameter."""
    OUT = auto()
    OUT_ARRAY = auto()


@dataclass(frozen=True)
class Parameter:
    name: str
    declaration: str
    """The parameter's text in the header."""
    type: str
    """The C type of the value, or of what it points to."""
    role: Role
    optional: bool = False

    @property
    def is_out(self) -> bool:
        return self.role in (Role.OUT, Role.OUT_ARRAY)


@dataclass(frozen=True)
class Signature:
    name: str
    result: str
    parameters: tuple[Parameter, ...]
    doc: str = ""
    null_out: Status | None = None
    """The status for a NULL out-parameter, unless it is the library's usual one."""
    outs_after: str | None = None
    """A parameter that is checked for NULL before the out-parameters are, as in the real library."""
    outs_last: bool = False
    """Whether a NULL out-parameter is refused only once there is something other than 0 to write."""

    @property
    def library(self) -> str:
        return "cnrt" if self.name.startswith("cnrt") else "mluops"

    @property
    def declaration(self) -> str:
        parameters = ",".join(f"\n    {parameter.declaration}" for parameter in self.parameters)
        return f"{self.result} {self.name}({parameters or 'void'})"


_PARAMETER = re.compile(r"(const )?([\w ]+) (\**)(\w+)(\[\d*\])?(\?)?")


def c_type(word: str) -> str:
    return f"mluOp{word}_t" if word[0].isupper() else word


def parameter(text: str) -> Parameter:
    parts = _PARAMETER.fullmatch(text.strip())
    assert parts, text
    const, word, stars, name, brackets, optional = parts.groups("")
    kind = c_type(word)
    declaration = f"{const}{'void' if kind == 'host' else kind} {stars}{name}{brackets}"
    if kind in ("void", "host"):
        if optional:
            return Parameter(name, declaration, "char", Role.OUT_ARRAY, optional=True)
        kind, stars = f"{kind} *", stars[1:]
    if not (stars or brackets):
        role = Role.VALUE
    elif const:
        role = Role.ARRAY
    elif brackets:
        role = Role.GROUP if stars else Role.OUT_ARRAY
    else:
        role = Role.OUT
    return Parameter(name, declaration, kind, role, bool(optional))


def parse(prefix: str, result: str, prototypes: str) -> list[Signature]:
    """Reads prototypes that each end with `;`. Each name gets the prefix, and `result` unless it has its own."""
    signatures = []
    for text in prototypes.split(";")[:-1]:
        head, _, listed = " ".join(text.split()).removesuffix(")").partition("(")
        returned, _, name = head.rpartition(" ")
        parameters = tuple(map(parameter, listed.split(","))) if listed else ()
        signatures.append(Signature(prefix + name, returned or result, parameters))
    return signatures
