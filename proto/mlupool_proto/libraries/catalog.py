"""Finds the declared operators and descriptors."""

from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from mlupool_proto.declare import Descriptor, Operator, libraries
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.encoding import parsing
from mlupool_proto.types.errors import Malformed
from mlupool_proto.v1.launch_pb2 import Launch

T = TypeVar("T")


@cache
def operators(library: str = MLUOP) -> dict[str, type[Operator]]:
    """One library's operators, by their full names."""
    return {operator.full_name: operator for operator in _declared(library, Operator)}


def every_operator() -> dict[str, type[Operator]]:
    """The operators of all libraries, by their full names. This loads every library."""
    return {name: one for library in libraries.names() for name, one in operators(library).items()}


@cache
def find(full_name: str) -> type[Operator]:
    """The operator with a full name, such as "abs" or "kneron.roll". Loads only its library. Raises KeyError."""
    if (library := full_name.rpartition(".")[0] or MLUOP) not in libraries.names():
        raise KeyError(full_name)
    return operators(library)[full_name]


@cache
def descriptors(library: str = MLUOP) -> dict[str, type[Descriptor]]:
    """One library's operator descriptors, by their class names."""
    return {descriptor.__name__: descriptor for descriptor in _declared(library, Descriptor)}


def open_launch(launch: Launch) -> tuple[type[Operator], Message]:
    """The operator that a launch names, and the message with its arguments."""
    if (name := launch.WhichOneof("operator")) is None:
        raise Malformed("a launch names no operator that this server has")
    if name != "other":
        return find(name), getattr(launch, name)
    operator, kind = _by_type_name(launch.other.TypeName())
    try:
        return operator, parsing.parse(kind, launch.other.value)
    except DecodeError:
        raise Malformed(f"a launch holds no valid {kind.DESCRIPTOR.full_name}") from None


@cache
def _by_type_name(type_name: str) -> tuple[type[Operator], type[Message]]:
    package, _, name = type_name.rpartition(".")
    for library in libraries.every_library():
        for operator in operators(library.name).values() if library.package == package else ():
            if operator.__name__ == name:
                return operator, getattr(library.launch_messages(), name)
    raise Malformed(f"a launch holds a {type_name!r:.80}, which is no operator that this server has")


def _declared(library: str, base: type[T]) -> list[type[T]]:
    """A library's subclasses of `base`. Only the families' folders hold declarations; other modules are shared code."""
    folder = import_module(f"{__package__}.{library}")
    modules = [
        import_module(found.name)
        for found in walk_packages(folder.__path__, f"{folder.__name__}.")
        if found.name.count(".") > 3
    ]
    return [
        value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, base)
        if value.__module__ == module.__name__ and not name.startswith("_")
    ]
