"""The `Deduce` message: a call whose shapes or settings are known only once earlier calls have run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mlupool_proto.declare import Ints, Operator
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.host import interrupts
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.limits import MAX_HOST_ARRAY, MAX_RANK, MAX_STRING
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1 import pool_pb2

_LONGEST_EXTENT = 2**63 - 1

ArrayType = tuple[int, Shape]
"""The dtype and shape of a row-major array."""


class Argument(NamedTuple):
    """An array that a deduced call takes: an input, or the source of a setting."""

    name: str
    """The input's or the setting's."""
    type: ArrayType | None
    """None if only the device knows it."""


class Binding(NamedTuple):
    """A setting that comes from a device array."""

    array: Argument
    is_length: bool
    """True if the setting is the array's first extent, and false if it is the array's elements."""
    entry: int | None = None
    """Which entry of a list it gives, if not the whole setting."""


class Deduction(NamedTuple):
    """All that a deduced call says but where its arrays are."""

    form: ArrayForm
    inputs: Sequence[Argument]
    settings: Mapping[str, Any]
    """As `accept_setting` gives them."""
    bindings: Sequence[Binding]

    def checked(self, types: Iterable[ArrayType], bound: Iterable[int | Shape], model: Model) -> Operator:
        """The call, given the type of each input and the value of each binding. Raises Refused."""
        settings = dict(self.settings)
        for ((name, _), _, entry), value in zip(self.bindings, bound, strict=True):
            if entry is not None:
                settings[name] = (*settings[name][:entry], value, *settings[name][entry + 1 :])
            else:
                settings[name] = value
        inputs = {one.name: given for one, given in zip(self.inputs, types, strict=True)}
        return deduce(self.form, inputs, settings, model)

    def to_message(self) -> pool_pb2.Deduce:
        message = pool_pb2.Deduce(operator=self.form.operator.full_name)
        message.inputs.extend(map(_argument_message, self.inputs))
        for name, value in self.settings.items():
            field = _FIELDS.get(type(value), "integer")
            message.settings.add(name=name, **{field: int(value) if field == "integer" else value})
        for array, is_length, entry in self.bindings:
            message.bindings.add(array=_argument_message(array), length=is_length, entry=entry)
        return message


_FIELDS: dict[type, str] = {float: "real", str: "text", tuple: "integers"}


def from_message(message: pool_pb2.Deduce) -> Deduction:
    """Raises Malformed or Refused."""
    try:
        form = array_form(catalog.find(message.operator))
        offered = {setting.name: setting for setting in form.settings}
        settings = {one.name: _setting(offered[one.name], one) for one in message.settings[:]}
        bindings = [_binding(offered[one.array.name], one, settings) for one in message.bindings[:]]
    except KeyError as error:
        interrupts.reraise()
        raise Malformed(f"a deduced call names {error!s:.80}, which this server does not know") from None
    inputs = list(map(_argument, message.inputs[:]))
    _check_names(form, [one.name for one in inputs])
    if replaced := {one.array.name for one in bindings if one.entry is None}:
        for one in bindings:
            if one.entry is not None and one.array.name in replaced:
                raise Malformed(f"{one.array.name} comes from arrays both whole and by its entries")
    return Deduction(form, inputs, settings, bindings)


def deduce(
    form: ArrayForm, inputs: Mapping[str, ArrayType | None], settings: Mapping[str, Any], model: Model
) -> Operator:
    """As `ArrayForm.deduce`, but also refuses a tensor whose shape no message could hold."""
    call = form.deduce(inputs, settings, model)
    for name, spec in call.specs.items():
        # Only an empty tensor passes the operator's checks with such an extent.
        if not spec.count and max(spec.dims, default=0) > _LONGEST_EXTENT:
            raise Refused(
                f"{name} would have an extent of {max(spec.dims)}, above the limit of {_LONGEST_EXTENT}"
            )
    return call


def can_bind(setting: Setting[Any]) -> bool:
    """Whether a setting can come from a device array, as integers can."""
    return setting.type.python == "int" or isinstance(setting, Ints)


def _check_names(form: ArrayForm, names: list[str]) -> None:
    """An input that was passed over would give a wrong result, and not an error."""
    members = sum("[" in name for name in names)
    unused = {one.name for one in form.flat_inputs(len(form.inputs) - 1 + members)}
    for name in names:
        if name not in unused:
            raise Malformed(f"{name!r:.80} is no input of {form.operator.full_name}, or comes twice")
        unused.remove(name)


def _argument_message(argument: Argument) -> pool_pb2.DeducedInput:
    dtype, dims = argument.type or (0, ())
    return pool_pb2.DeducedInput(name=argument.name, dtype=dtype, dims=dims)  # type: ignore[arg-type]


def _argument(message: pool_pb2.DeducedInput) -> Argument:
    if not (dtype := message.dtype):
        return Argument(message.name, None)
    if (
        not dtypes.size_of(dtype)
        or len(message.dims) > MAX_RANK
        or min(dims := message.dims[:], default=0) < 0
    ):
        raise Malformed(f"{message.name:.80} needs a known dtype, and at most {MAX_RANK} dims from 0 up")
    return Argument(message.name, (dtype, tuple(dims)))


def _setting(setting: Setting[Any], message: pool_pb2.Setting) -> Any:
    if len(message.text) > MAX_STRING:
        raise Refused(f"{setting.name} has {len(message.text)} characters, but can have {MAX_STRING}")
    if field := message.WhichOneof("value"):
        return setting.member(getattr(message, field))
    if len(message.integers) > MAX_HOST_ARRAY:
        raise Refused(f"{setting.name} has {len(message.integers)} entries, but can have {MAX_HOST_ARRAY}")
    return tuple(message.integers[:])


def _binding(setting: Setting[Any], message: pool_pb2.Binding, settings: Mapping[str, Any]) -> Binding:
    entry, listed = message.entry if message.HasField("entry") else None, settings.get(setting.name)
    if not can_bind(setting):
        raise Malformed(f"{setting.name} is no integer, so it cannot come from an array")
    if entry is not None and not (isinstance(listed, tuple) and entry < len(listed)):
        raise Malformed(f"{setting.name} has no entry {entry}")
    return Binding(_argument(message.array), message.length, entry)
