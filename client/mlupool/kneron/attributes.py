"""An operator's attribute struct, which names its declaration and holds its settings."""

from dataclasses import dataclass
from typing import Any

from mlupool.cnrt.queues import cnrtQueue_t
from mlupool.kneron.tensors import C_Shape
from mlupool.launching import launches
from mlupool.launching.structs import Struct
from mlupool.launching.tensors import float_spec
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape

__all__ = ["Attribute", "output_shapes"]


@dataclass
class Attribute(Struct):
    """The base of the attribute structs."""

    name_: str | None = None
    """A label, which has no effect."""


def output_shapes(attribute: Attribute, *input_shapes: C_Shape) -> list[Shape]:
    """The shapes that the outputs of the attribute's operator must have. It is mlupool's own, and needs no device."""
    operator = attribute.declared
    names = [tensor.name for tensor in array_form(operator).inputs]
    if len(input_shapes) > len(names):
        reason = f"{len(input_shapes)} shapes are too many for {', '.join(names)}"
        raise Refused(reason).within(operator.c_name)
    specs = dict(zip(names, map(float_spec, input_shapes), strict=False))
    call = launches.deduce(operator, attribute.settings() | specs)
    return [vars(call)[name].dims for name in operator.outputs]


def launch(kind: type[Attribute], attribute: object, queue: cnrtQueue_t, key: Any, **tensors: Any) -> None:
    if not isinstance(attribute, kind):
        reason = f"attribute is a {type(attribute).__name__}, but must be a {kind.__name__}"
        raise Refused(reason).within(kind.declared.c_name)
    launches.launch(kind.declared, queue, key, attribute.settings() | tensors)
