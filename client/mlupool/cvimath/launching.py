"""The part of a device function that runs when the cache has no such launch: statuses, assertions and checks."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlupool import logs
from mlupool.cvimath.arguments import instance
from mlupool.cvimath.tensors import cvk_context_t, cvk_tl_t
from mlupool.errors import report
from mlupool.launching import launches
from mlupool.launching.tensors import DeviceTensor
from mlupool_proto.declare.expressions import Expression, new_scope
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.cvimath.operators import CvimathOperator, Scratch
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.layouts import ARRAY
from mlupool_proto.types.tensors import tensor_spec

log = logs.logger("mlupool.cvimath")


def launch_regular(operator: type[CvimathOperator], context: Any, key: Any, **arguments: Any) -> int:
    """Launches a function whose every tensor is a `cvk_tl_t`, and gives its status."""
    try:
        scope = new_scope({name: _accepted(operator, name, value) for name, value in arguments.items()})
        for status, text in operator.statuses:
            if not (condition := Expression(text))(scope):
                report(operator.c_name, f"{condition.facts(scope)}, but the rule is {condition}", log)
                return status
        for name, one in operator.parameters.items():
            if isinstance(one, Scratch) and scope[name].bytes < (needed := one.size(scope)):
                raise Refused(f"{name} has {scope[name].bytes} bytes, but needs {needed}")
    except Refused as error:
        interrupts.reraise()
        raise error.within(operator.c_name) from None
    launch(operator, context, key, arguments)
    return 0


def launch(operator: type[CvimathOperator], context: Any, key: Any, arguments: Mapping[str, Any]) -> None:
    try:
        queue = instance(operator.context, context, cvk_context_t).queue
    except Refused as error:
        interrupts.reraise()
        raise error.within(operator.c_name) from None
    launches.launch(operator, queue, key, arguments)


def at(
    address: int | None, dtype: int, dims: Sequence[int], strides: Sequence[int] | None = None
) -> DeviceTensor:
    """A tensor that a function's arguments imply."""
    return DeviceTensor(tensor_spec(ARRAY, dtype, tuple(dims), tuple(strides or ()) or None, 0), address)


def _accepted(operator: type[CvimathOperator], name: str, value: Any) -> Any:
    if isinstance(parameter := operator.parameters[name], Setting):
        return parameter.type.accept(name, value)
    return instance(name, value, cvk_tl_t).spec
