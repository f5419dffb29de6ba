"""Checks a declared operator on device pointers and queues it, for every library's own module.

A launch travels whole the first time, and is prepared the second. After that `repeat` finds it by its key.
Where shapes keep changing, most launches never come again, and preparing them would be a waste.
"""

import struct
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from mlupool import observers
from mlupool.launching import keys
from mlupool.launching.keys import Key
from mlupool.launching.prepared import Prepared, store
from mlupool.launching.tensors import DeviceTensor
from mlupool.runtime.context import Failure, Queue, find_queue
from mlupool.runtime.host_work import refuse_in_host_function
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.parameters import Setting, Tensor, Workspace
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.models import MLU590
from mlupool_proto.types.tensors import TensorSpec

MISSES = (AttributeError, KeyError, TypeError, ValueError, RuntimeError, struct.error, Error, Failure)
"""The exceptions after which a function gives up its cache lookup, and calls `launch`.

A signal handler may raise these too, even after the launch was sent, so the clause starts with `interrupts.reraise`.
"""


def repeat(queue: Any, key: Any, *pointers: int) -> None:
    """Queues the launch that `launch` cached under a key, on other pointers. Raises one of MISSES if it cannot."""
    if type(queue) is not Queue:
        queue = find_queue(queue)
    link = queue.link
    link.send(link.prepared[key].relaunch(queue.id, *pointers))


def launch(operator: type[Operator], queue: Any, key: Key | None, arguments: Mapping[str, Any]) -> int | None:
    """Checks a call and queues it. Waits for the operator's HostCount and gives it, if there is one.

    `arguments` has the declaration's settings, and for each of its tensors a `DeviceTensor`, a list of those, or None.
    A workspace that has no size among the C parameters is a `DeviceTensor` too.
    `key` must differ between calls that differ in more than addresses, and has the form that `keys` describes.
    With None the launch is not cached.
    """
    try:
        values = _values(operator, arguments)
        return submit(operator, find_queue(queue), key, values)
    except Failure as failure:
        raise Refused(failure.reason).within(operator.c_name) from None
    except Error as error:
        interrupts.reraise()
        raise error.within(operator.c_name) from None


def deduce(operator: type[Operator], arguments: Mapping[str, Any]) -> Operator:
    """Checks a call on these settings and inputs' specs, and deduces its outputs. Needs no device."""
    form = array_form(operator)
    inputs = {one.name: (spec.dtype, spec.dims) for one, spec in form.spread(arguments) if spec}
    try:
        return form.deduce(inputs, {**arguments, "vendor": True}, MLU590)
    except Error as error:
        interrupts.reraise()
        raise error.within(operator.c_name) from None


def submit(
    operator: type[Operator], queue: Queue, key: Key | None, values: Mapping[str, Any], round_mode: int = 0
) -> int | None:
    """As `launch`, for values that are already those of `Operator.checked`. Only observers read `round_mode`."""
    link = queue.device.link
    link.check()
    if key and key[1] and not keys.is_immutable(key[1]):
        key = None
    if (watching := observers.active and [one for one in observers.active if one.wants(operator)]) and key:
        key = operator, *key[1:]  # No function looks up this key, so every such launch comes here.
    prepared: Prepared | None = link.prepared.get(key)
    call = prepared.call if prepared else operator.checked(values, link.model)
    if call.idle:
        return 0 if operator.host_count else None
    send: Callable[[], int | None]
    if (host := operator.host_count) and host.only_if(vars(call)):
        refuse_in_host_function()
        send = partial(_wait_for_count, call, queue)
    elif prepared or watching or (key and _has_come_before(link, key)):
        if not prepared:
            prepared = Prepared(link, call)
            if key:
                store(link, keys.exact(key), prepared)
        send = partial(link.send, prepared.relaunch(queue.id, *operator.addresses(values)))
    else:
        link.submit(wire.launch(queue.id, call.encode_launch()))
        return None
    if not watching:
        return send()
    observed = observers.Launch(call, values, queue, round_mode, prepared.id if prepared else None, send)
    with observers.nested([one.launching(observed) for one in watching]):
        return observed.send()


def _has_come_before(link: Link, key: Key) -> bool:
    """A first use leaves only the key's hash in the cache. A collision merely prepares a launch early."""
    if link.prepared.pop(digest := hash(key), False):
        return True
    store(link, digest, True)
    return False


def _wait_for_count(call: Operator, queue: Queue) -> int:
    return queue.wait_for(wire.launch(queue.id, call.encode_launch())).counts[0]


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
            members = [_spec_and_pointer(*pair) for pair in parameter.spread(given)]
            values[name] = tuple(spec for spec, _ in members)
            values[f"{name}_ptr"] = tuple(pointer for _, pointer in members)
        elif isinstance(parameter, Tensor) and parameter.pointer == name:
            values[name], values[f"{name}_ptr"] = _spec_and_pointer(parameter, given)
        elif isinstance(parameter, Workspace):
            values[f"{name}_ptr"] = given.pointer if isinstance(given, DeviceTensor) else 0
    return values


def _spec_and_pointer(tensor: Tensor, given: object) -> tuple[TensorSpec | None, int]:
    if given is not None and not isinstance(given, DeviceTensor):
        raise Refused(f"{tensor.name} is a {type(given).__name__}, but must be a tensor in device memory")
    if given and given.spec:
        return given.spec, given.pointer
    if not (tensor.optional or tensor.only_if):
        raise Refused(f"{tensor.name} is no tensor, but is required")
    return None, 0
