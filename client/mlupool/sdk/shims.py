"""The C source of the libraries' functions. Each hands its arguments to `native/bridge.c`."""

import os

from mlupool.sdk.c_types import ENUMS, codes
from mlupool.sdk.calls import python_function
from mlupool.sdk.prototypes import signatures
from mlupool.sdk.signatures import Signature

_CASTS = {"i": "int", "I": "unsigned", "L": "long long", "K": "unsigned long long", "f": "double"}
# What a function gives if Python cannot start, and if it raises.
_FAILURES = {
    "cnrtRet_t": "cnrtErrorInit, cnrtErrorUnknown",
    "mluOpStatus_t": "MLUOP_STATUS_NOT_INITIALIZED, MLUOP_STATUS_INTERNAL_ERROR",
}


def render(library: str) -> str:
    functions = [
        f"{one.declaration} {{\n{_table(one) if one.result == 'const char *' else _forward(one)}}}\n"
        for one in signatures().values()
        if one.library == library
    ]
    return "\n".join(['#include "bridge.h"\n#include "mlu_op.h"\n', *functions])


def literal(text: str) -> str:
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(text)) + '"'


def _forward(signature: Signature) -> str:
    spelled, result = codes(signature), signature.result
    casts = [
        f"({_CASTS[code]}){one.name}" for code, one in zip(spelled[1:-1], signature.parameters, strict=True)
    ]
    fields = f'"{signature.name}", "{spelled}", {_FAILURES.get(result, "0, 0")}, NULL'
    call = f"({result})mlupool_call({', '.join(['&function_', *casts])})"
    statement = call if result == "void" else f"return {call}"
    return f"  static struct mlupool_function function_ = {{{fields}}};\n  {statement};\n"


def _table(signature: Signature) -> str:
    """The body of a function that names a code. It is all C, so its strings last, and it works without Python."""
    (code,), text_of = signature.parameters, python_function(signature)
    cases = [f"    case {one.name}: return {literal(text_of(one))};\n" for one in ENUMS[code.type]]
    return f"  switch ({code.name}) {{\n{''.join(cases)}  }}\n  return {literal(text_of(-1))};\n"
