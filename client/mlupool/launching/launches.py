"""Checks a declared operator on device pointers and queues it, for every library's own module.

A launch travels whole the first time, and is prepared the second. After that `repeat` finds it by its key.
"""

import struct
from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache, partial
from typing import Any

from mlupool import observers
from mlupool.launching import keys
from mlupool.launching.prepared import Prepared, is_new
from mlupool.runtime.context import Failure, Queue, find_queue
from mlupool.runtime.host_work import refuse_in_host_function
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.parameters import Setting, Tensor, Workspace
from mlupool_proto.declare.values import POINTER
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.models import MLU590
from mlupool_proto.types.tensors import TensorSpec

MISSES = (AttributeError, KeyError, TypeError, ValueError, RuntimeError, struct.error, Error, Failure)
"""What ends a function's fast path, and leaves the call to `launch`.

A signal handler may raise these too, even after the launch was sent, so the clause starts with `interrupts.reraise`.
"""


class Placed:
    """A tensor in device memory, which a library's own tensor type extends. It does not own the memory.

    `spec` is None for no tensor. Only a constructor may set the attributes.
    """

    __slots__ = ("key", "pointer", "spec")

    def __init__(self, spec: TensorSpec | None, pointer: int | None, key: Hashable = None) -> None:
        self.spec = spec
        self.pointer: int = POINTER.accept("the pointer", pointer)
        self.key: Hashable = _token(type(self).__name__, key or spec, not self.pointer)
        """Stands for all that the checks read of it: its class, the spec unless there is more, and if it is NULL."""


@lru_cache(maxsize=4096)
def _token(*parts: object) -> object:
    """The same object for equal parts, if they came recently. Nothing is quicker to hash and to compare."""
    return object()


def repeat(queue: Any, key: Any, *pointers: int) -> None:
    """Queues the launch that `launch` kept under a key, on other pointers. Raises one of MISSES if it cannot."""
    if type(queue) is not Queue:
        queue = find_queue(queue)
    link = queue.link
    link.send(link.prepared[key].relaunch(queue.id, *pointers))


def launch(operator: type[Operator], queue: Any, key: Any, arguments: Mapping[str, Any]) -> int | None:
    """Checks a call and queues it. Waits for the operator's HostCount and gives it, if there is one.

    `arguments` has the declaration's settings, and for each of its tensors a `Placed`, a list of those, or None.
    A workspace that has no size among the C parameters is a `Placed` too.
    `key` must differ between calls that differ in more than addresses, and has the form that `keys` describes.
    If it is None one is made here, which is slower, and which `repeat` cannot be given.
    """
    try:
        values = _values(operator, arguments)
        key = (key and keys.exact(key)) or _key(operator, values)
        return submit(operator, find_queue(queue), key, values)
    except Failure as failure:
        raise Refused(failure.reason).within(operator.c_name) from None
    except Error as error:
        interrupts.reraise()
        raise error.within(operator.c_name) from None


def deduce(operator: type[Operator], arguments: Mapping[str, Any]) -> Operator:
    """The call on these settings and inputs' specs, with its outputs deduced. It needs no device."""
    form = array_form(operator)
    inputs = {one.name: (spec.dtype, spec.dims) for one, spec in form.spread(arguments) if spec}
    try:
        return form.deduce(inputs, {**arguments, "vendor": True}, MLU590)
    except Error as error:
        interrupts.reraise()
        raise error.within(operator.c_name) from None


def submit(
    operator: type[Operator], queue: Queue, key: Any, values: Mapping[str, Any], round_mode: int = 0
) -> int | None:
    """As `launch`, for values that are already those of `Operator.checked`. Only observers read `round_mode`."""
    link = queue.device.link
    link.check()
    if watching := observers.active and [one for one in observers.active if one.wants(operator)]:
        key = (None, key)  # No fast path finds it there, so every call comes this way.
    send: Callable[[], int | None]
    prepared = link.prepared.get(key)
    call = prepared.call if prepared else operator.checked(values, link.model)
    if not prepared and call.idle:
        return 0 if operator.host_count else None
    if not prepared and (host := operator.host_count) and host.only_if(vars(call)):
        refuse_in_host_function()
        send = partial(_wait_for_count, call, queue)
    elif not (prepared or watching) and is_new(link, key):
        send = partial(link.submit, _command(call, queue.id))
    else:
        prepared = prepared or Prepared(link, call).keep(key)
        send = partial(link.send, prepared.relaunch(queue.id, *operator.addresses(values)))
    if not watching:
        return send()
    observed = observers.Launch(call, values, queue, round_mode, prepared.id if prepared else None, send)
    with observers.nested([one.launching(observed) for one in watching]):
        return observed.send()


def _wait_for_count(call: Operator, queue: Queue) -> int:
    return queue.wait_for(_command(call, queue.id)).counts[0]


def _command(call: Operator, queue: int) -> bytes:
    return wire.launch(queue, call.encode_launch())


def _values(operator: type[Operator], arguments: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, parameter in operator.parameters.items():
        given = arguments.get(name)
        if isinstance(parameter, Setting) and parameter.fields():
            if given is None:
                raise Refused(f"{name} is not set, but is required")
            values[name] = parameter.type.accept(name, given)
        elif isinstance(parameter, Tensor) and parameter.many:
            if not isinstance(given, list | tuple):
                raise Refused(f"{name} is {given!r:.80}, but must be a list of tensors")
            members = [_placed(*pair) for pair in parameter.spread(given)]
            values[name] = tuple(spec for spec, _ in members)
            values[f"{name}_ptr"] = tuple(pointer for _, pointer in members)
        elif isinstance(parameter, Tensor) and parameter.pointer == name:
            values[name], values[f"{name}_ptr"] = _placed(parameter, given)
        elif isinstance(parameter, Workspace):
            values[f"{name}_ptr"] = given.pointer if isinstance(given, Placed) else 0
    return values


def _placed(tensor: Tensor, given: object) -> tuple[TensorSpec | None, int]:
    if given is not None and not isinstance(given, Placed):
        raise Refused(f"{tensor.name} is a {type(given).__name__}, but must be a tensor in device memory")
    if given and given.spec:
        return given.spec, given.pointer
    if not (tensor.optional or tensor.only_if):
        raise Refused(f"{tensor.name} is no tensor, but is required")
    return None, 0


def _key(operator: type[Operator], values: Mapping[str, Any]) -> tuple[Any, ...]:
    """The settings are spelled out, as -0.0 equals 0.0 and NaN does not equal itself."""
    settings = [values.get(name) for name, one in operator.parameters.items() if isinstance(one, Setting)]
    nulls = [not pointer for pointer in operator.addresses(values)]
    return operator, repr(settings), *map(values.get, operator.tensors), *nulls
