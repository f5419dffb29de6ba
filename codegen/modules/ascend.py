"""The operators of npu_loss_scale_ops.h, as functions."""

from codegen import calls, python
from mlupool_proto.declare import Operator
from mlupool_proto.libraries import catalog

_IMPORTS = """\
from mlupool.ascend.tensors import Tensor
from mlupool.launching.launches import launch
"""


def render() -> dict[str, str]:
    operators = catalog.operators("ascend").values()
    names, functions = [one.c_name for one in operators], map(_function, operators)
    return calls.module("ascend", "The operators of npu_loss_scale_ops.h.", _IMPORTS, names, functions)


def _function(operator: type[Operator]) -> str:
    tensors = calls.tensors(operator)
    parameters = ", ".join(f"{one.name}: Tensor" for one in tensors)
    arguments = ", ".join(f"{one.name!r}: {one.name}" for one in tensors)
    return python.function(
        f"{operator.c_name}({parameters}, queue: cnrtQueue_t = None) -> None",
        calls.function_doc(operator),
        calls.fast_path(operator, "queue", [], f"launch(_{operator.__name__}, queue, key, {{{arguments}}})"),
    )
