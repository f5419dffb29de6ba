"""The operators of npu_loss_scale_ops.h, as functions."""

from codegen import calls, python
from mlupool_proto.declare import Operator, prose
from mlupool_proto.libraries import catalog

_IMPORTS = """\
from mlupool.ascend.tensors import Tensor
from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.launching.launches import MISSES, launch, repeat
from mlupool_proto.host import interrupts
"""


def render() -> dict[str, str]:
    operators = catalog.operators("ascend").values()
    head = _IMPORTS + calls.import_declarations(operators)
    body = "\n".join([head, f"__all__ = {[one.c_name for one in operators]}\n", *map(_function, operators)])
    return python.module("ascend", "operators", "The operators of npu_loss_scale_ops.h.", body)


def _function(operator: type[Operator]) -> str:
    tensors = calls.tensors(operator)
    parameters = ", ".join(f"{one.name}: Tensor" for one in tensors)
    arguments = ", ".join(f"{one.name!r}: {one.name}" for one in tensors)
    return python.function(
        f"{operator.c_name}({parameters}, queue: cnrtQueue_t = None) -> None",
        python.docstring(
            prose.c_paragraphs(operator), Args={one.name: calls.explain(one) for one in tensors}
        ),
        calls.fast_path(operator, "queue", [], f"launch(_{operator.__name__}, queue, key, {{{arguments}}})"),
    )
