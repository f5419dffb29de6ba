"""An operator's call when it is not a repeat: its handle and descriptors as the declaration's values."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np

from mlupool import observers
from mlupool.launching.keys import Exact, is_plain
from mlupool.launching.launches import submit
from mlupool.mluop.descriptors import OperatorDescriptor
from mlupool.mluop.handles import Handle
from mlupool.mluop.objects import live
from mlupool.mluop.statuses import FAILURES, SUCCESS, status_of
from mlupool.mluop.tensors import TensorDescriptor
from mlupool_proto.declare import Operator, Query
from mlupool_proto.declare.parameters import Field
from mlupool_proto.declare.values import POINTER, TENSOR, ValueType
from mlupool_proto.libraries import catalog
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Refused

observers.start_capture_if_asked()


def launch(name: str, handle: object, *arguments: object) -> Status:
    operator = catalog.find(name)
    try:
        _launch(operator, live("handle", handle, Handle), arguments)
    except FAILURES as error:
        return status_of(operator.c_name, error)
    return SUCCESS


def workspace_size_of(name: str, c_name: str, handle: object, *arguments: object) -> tuple[Status, int]:
    operator, query, fields = _query(name, c_name)
    try:
        model = live("handle", handle, Handle).find_device().link.model
        return SUCCESS, operator.workspace_bytes(query, _accept(fields, arguments, []), model)
    except FAILURES as error:
        return status_of(c_name, error), 0


@cache
def _query(name: str, c_name: str) -> tuple[type[Operator], Query, list[Field]]:
    operator = catalog.find(name)
    query = next(query for query in operator.queries if query.c_name == c_name)
    return operator, query, operator.query_fields(query)


def _launch(operator: type[Operator], handle: Handle, arguments: Sequence[Any]) -> None:
    queue = handle.find_queue()
    queue.device.link.check()
    parts: list[Hashable] = [operator.python_name]
    values = _accept(operator.fields, arguments, parts)
    key = tuple(parts)
    count = submit(operator, queue, key, values, handle.value.round_mode)
    if count is not None and (host := operator.host_count):
        arguments[list(values).index(host.stored_in)].stored[host.name] = count


def _accept(fields: Sequence[Field], arguments: Sequence[Any], parts: list[Hashable]) -> dict[str, Any]:
    """Also adds to `parts` what the generated function has in its key, where a float is not yet rounded."""
    values: dict[str, Any] = {}
    for (name, key, kind, _), argument in zip(fields, arguments):  # noqa: B905 (faster)
        if kind is POINTER:
            value = kind.accept(name, argument)
            parts.append(not value)
        elif kind.is_message:
            value = None if argument is None else _described(name, kind, argument)
            parts.append(value)
        else:
            value = kind.accept(name, argument)
            given = (
                tuple(argument)
                if isinstance(value, tuple) and isinstance(argument, list | np.ndarray)
                else argument
            )
            parts.append(Exact(given if is_plain(given) else value))
        values[key] = value
    return values


def _described(name: str, kind: ValueType, descriptor: object) -> Hashable:
    if kind is TENSOR:
        return live(name, descriptor, TensorDescriptor).value
    value = live(name, descriptor, OperatorDescriptor).value
    if (found := type(descriptor).__name__) != kind.proto:
        raise Refused(f"{name} is a {found}, but must be a {kind.proto}")
    if value is None:
        raise Refused(f"{name} was created but never set")
    return value
