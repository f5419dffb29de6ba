"""The text of cnrt.h and mlu_op.h."""

import textwrap
from collections.abc import Iterator
from enum import IntEnum
from types import ModuleType

from mlupool import cnrt, mluop
from mlupool.sdk.c_types import ENUMS, STRUCTS, tags
from mlupool.sdk.prototypes import signatures
from mlupool.sdk.signatures import parameter

NOTICE = "Written by `mlupool sdk`"

_FRAME = """\
/* {notice}. Do not edit. */
#ifndef {guard}
#define {guard}

{includes}

#ifdef __cplusplus
extern "C" {{
#endif

{body}

#ifdef __cplusplus
}}
#endif

#endif
"""

_RUNTIME = f"""\
#define cnrtQueuePerThread ((cnrtQueue_t){cnrt.cnrtQueuePerThread})
#define cnrtQueueLegacy ((cnrtQueue_t){cnrt.cnrtQueueLegacy})

typedef void (*cnrtHostFn_t)(void *userData);

#ifndef CNRT_CHECK_PRINT_CHANNEL
#define CNRT_CHECK_PRINT_CHANNEL stdout
#endif

#ifndef CNRT_CHECK_ERROR_BEHAVIOR
#define CNRT_CHECK_ERROR_BEHAVIOR(ret) exit(-1)
#endif

/* After a failed call, prints a line and exits. */
#ifndef CNRT_CHECK
#define CNRT_CHECK(call) \\
  do {{ \\
    const cnrtRet_t cnrt_check_code_ = (cnrtRet_t)(call); \\
    if (cnrt_check_code_ != cnrtSuccess) {{ \\
      fprintf(CNRT_CHECK_PRINT_CHANNEL, "[%s:%d] CNRT error, code=%d(%s) \\"%s\\"\\n", __FILE__, __LINE__, \\
              (int)cnrt_check_code_, cnrtGetErrorStr(cnrt_check_code_), #call); \\
      fflush(CNRT_CHECK_PRINT_CHANNEL); \\
      CNRT_CHECK_ERROR_BEHAVIOR(cnrt_check_code_); \\
    }} \\
  }} while (0)
#endif"""

_LIBRARY = """\
#ifndef MLUOP_WIN_API
#define MLUOP_WIN_API
#endif"""


def render() -> dict[str, str]:
    structs = [
        _typedef("struct", name, [f"{parameter(member).declaration};" for member in members])
        for name, members in STRUCTS.items()
    ]
    runtime = [_macros(cnrt, "CNRT_"), *_types("cnrt"), *structs, _RUNTIME, *_functions("cnrt")]
    library = [_macros(mluop, "MLUOP_"), _LIBRARY, *_types("mluOp"), *_functions("mluops")]
    standard = [f"<{name}.h>" for name in ("stdbool", "stddef", "stdint", "stdio", "stdlib")]
    return {
        "cn_api.h": _header("CN_API_H_", ["<stdint.h>"], ["/* The driver's API is not simulated. */"]),
        "cnrt.h": _header("CNRT_H_", standard, runtime),
        "mlu_op.h": _header("MLUOP_H_", ['"cn_api.h"', '"cnrt.h"'], library),
    }


def _header(guard: str, includes: list[str], blocks: list[str]) -> str:
    lines = "\n".join(f"#include {name}" for name in includes)
    return _FRAME.format(notice=NOTICE, guard=guard, includes=lines, body="\n\n".join(blocks))


def _comment(text: str | None) -> str:
    return textwrap.fill(f"/* {text} */", 110, subsequent_indent="   ") + "\n" if text else ""


def _typedef(kind: str, name: str, lines: list[str]) -> str:
    return "\n".join([f"typedef {kind} {{", *(f"  {line}" for line in lines), f"}} {name};"])


def _macros(module: ModuleType, prefix: str) -> str:
    """The numbers of an API that are not members of its enums under their own names."""
    spelled = {
        name: value.name if isinstance(value, IntEnum) else value
        for name, value in vars(module).items()
        if name.startswith(prefix) and isinstance(value, int)
    }
    return "\n".join(f"#define {name} {value}" for name, value in spelled.items() if name != value)


def _types(prefix: str) -> Iterator[str]:
    for name, enum in ENUMS.items():
        if name.startswith(prefix):
            yield _comment(enum.__doc__) + _typedef(
                "enum", name, [f"{one.name} = {one.value}," for one in enum]
            )
    yield "\n".join(
        f"typedef struct {tag} *{name};" for name, tag in tags().items() if name.startswith(prefix)
    )


def _functions(library: str) -> list[str]:
    return [
        f"{_comment(one.doc)}{one.declaration};" for one in signatures().values() if one.library == library
    ]
