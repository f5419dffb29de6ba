"""The part of an MLU-OPS function that runs when the cache has no such launch: C arguments become checked values."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from mlupool import observers
from mlupool.launching.keys import Key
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


def launch(name: str, key: Key | None, handle: object, *arguments: Any) -> Status:
    operator = catalog.find(name)
    try:
        handle = live("handle", handle, Handle)
        queue = handle.find_queue()
        queue.device.link.check()
        values, has_hidden_null = _accept(operator.fields, arguments)
        count = submit(operator, queue, None if has_hidden_null else key, values, handle.value.round_mode)
    except FAILURES as error:
        return status_of(operator.c_name, error)
    if count is not None and (host := operator.host_count):
        arguments[list(values).index(host.stored_in)].stored[host.name] = count
    return SUCCESS


def workspace_size_of(name: str, c_name: str, handle: object, *arguments: object) -> tuple[Status, int]:
    operator, query, fields = _query(name, c_name)
    try:
        model = live("handle", handle, Handle).find_device().link.model
        return SUCCESS, operator.workspace_bytes(query, _accept(fields, arguments)[0], model)
    except FAILURES as error:
        return status_of(c_name, error), 0


@cache
def _query(name: str, c_name: str) -> tuple[type[Operator], Query, list[Field]]:
    operator = catalog.find(name)
    query = next(query for query in operator.queries if query.c_name == c_name)
    return operator, query, operator.query_fields(query)


def _accept(fields: Sequence[Field], arguments: Sequence[Any]) -> tuple[dict[str, Any], bool]:
    """Also says whether a pointer is NULL although the object that holds it is true, which a key cannot show."""
    values: dict[str, Any] = {}
    has_hidden_null = False
    for (name, key, kind, _), argument in zip(fields, arguments):  # noqa: B905 (faster)
        # The first two cases only save calls, for the commonest arguments.
        if kind is POINTER and type(argument) is int and 0 <= argument < 1 << 64:
            values[key] = argument
        elif kind is TENSOR and type(argument) is TensorDescriptor and hasattr(argument, "value"):
            values[key] = argument.value
        elif kind.is_message:
            values[key] = None if argument is None else _descriptor_value(name, kind, argument)
        else:
            values[key] = value = kind.accept(name, argument)
            if kind is POINTER and argument and not value:
                has_hidden_null = True
    return values, has_hidden_null


def _descriptor_value(name: str, kind: ValueType, descriptor: object) -> object:
    if kind is TENSOR:
        return live(name, descriptor, TensorDescriptor).value
    value = live(name, descriptor, OperatorDescriptor).value
    if (found := type(descriptor).__name__) != kind.proto:
        raise Refused(f"{name} is a {found}, but must be a {kind.proto}")
    if value is None:
        raise Refused(f"{name} was created but never set")
    return value
