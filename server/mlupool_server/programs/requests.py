"""An operator's one-shot request, as a one-shot call or a program's step has it: reads it, and checks it."""

from collections.abc import Sequence
from functools import cache, cached_property
from math import prod
from typing import Any, NamedTuple

from google.protobuf.message import Message

from mlupool_proto.declare import Ints, Operator, WideFloat
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.encoding import parsing
from mlupool_proto.protocol.deductions import ArrayType, deduce
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Malformed, Refused
from mlupool_proto.types.limits import KIB
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.programs import elements, outlines
from mlupool_server.programs.elements import Elements
from mlupool_server.programs.outlines import Span
from mlupool_server.programs.recent import Recent

KEPT_BYTES = 2 * KIB
"""What follows from a request is kept for later ones only if its shapes and settings take no more than this."""
KEPT_TENSORS = 32

BoundSetting = tuple[str, int | None, int | Shape]
"""A setting's name, the entry of it to replace if not the whole, and the value that an earlier step gave."""


class Reference(NamedTuple):
    """An input that is already on the device. One of `result_of` and `stored` is set."""

    name: str
    result_of: str
    stored: str
    dtype: int
    dims: Shape

    def view(self, array: ArrayType) -> ArrayType:
        """The array as the step takes it, with any new `dims`. Raises Refused."""
        (dtype, shape), dims = array, self.dims
        if self.dtype not in (0, dtype):
            raise Refused(f"{self.name} is {DataType(dtype).name}, so its dtype must be that or unset")
        if not dims:
            return array
        if dims.count(-1) == 1 and (others := -prod(dims)) > 0:
            dims = tuple(prod(shape) // others if extent == -1 else extent for extent in dims)
        if min(dims) < 0 or prod(dims) != prod(shape):
            raise Refused(f"{self.name} has the shape {list(shape)}, which cannot become {list(self.dims)}")
        return dtype, dims


class Checked:
    """A request that has passed its operator's checks."""

    def __init__(self, plan: Plan, carried: dict[str, Elements]) -> None:
        self.plan = plan
        self.is_small = len(plan.operands) <= KEPT_TENSORS and len(self.launch) <= KEPT_BYTES
        """Whether it may be kept, here and on a device, for later requests."""
        self.carried = {name: carried[name] for name in plan.operands if name in carried}
        """The operands whose elements come in the request, in the plan's order."""
        self.unused = [one for name, one in carried.items() if name not in plan.operands]
        """The inputs that the plan does not use. Their values must still fit their types."""
        self.carried_bytes = sum([one.size for one in carried.values()])

    @cached_property
    def launch(self) -> bytes:
        return self.plan.call.encode_launch()


class Request:
    """All that follows from a request's outline alone."""

    def __init__(self, form: ArrayForm, outline: Message, size: int) -> None:
        self.form = form
        self.size = size
        """The bytes of its outline."""
        self.references: list[Reference] = []
        self.has_data = False
        """Whether any tensor carries its elements as `data`."""
        self._outline = outline
        self._tensors = form.spread({field.name: value for field, value in outline.ListFields()})
        for tensor, given in self._tensors:
            if given.result_of or given.stored:
                self.references.append(_reference(tensor.name, given))
            elif given.data and outlines.data_runs(given):
                self.has_data = True

    @property
    def tensors(self) -> int:
        return len(self._tensors)

    def checked(
        self, model: Model, arrays: Sequence[ArrayType], bound: Sequence[BoundSetting]
    ) -> Checked | None:
        """What `check` has lately given for the same, if it is still known."""
        return _checked.get((self, model.name, *arrays, *bound))

    def check(self, model: Model, arrays: Sequence[ArrayType], bound: Sequence[BoundSetting]) -> Checked:
        """`arrays` has one for each of `references`. Raises Refused, Malformed or DecodeError."""
        specs = {one.name: one.view(array) for one, array in zip(self.references, arrays, strict=True)}
        types: dict[str, int] = {}
        carried: dict[str, Elements] = {}
        for tensor, given in self._tensors:
            if (name := tensor.name) not in specs:
                dtype = given.dtype or self.form.usual_dtypes(tensor, types, model)[0]
                found = elements.find(name, given, dtype)
                specs[name] = dtype, elements.shape_of(name, elements.dims_of(name, given), dtype, found.size)
                if found.size:
                    carried[name] = found
            types[name] = specs[name][0]
        checked = Checked(Plan(deduce(self.form, specs, self._settings(bound), model)), carried)
        if checked.is_small and self.size <= KEPT_BYTES:
            _checked.put((self, model.name, *arrays, *bound), checked)
        return checked

    def _settings(self, bound: Sequence[BoundSetting]) -> dict[str, Any]:
        given, lists = _settings(self.form, self._outline), dict[str, list[Any]]()
        for name, entry, value in bound:
            if entry is None:
                given[name] = value
                continue
            if name not in lists:
                lists[name] = getattr(self._outline, name)[:]
            if entry >= len(lists[name]):
                raise Malformed(
                    f"{name} has {len(lists[name])} entries, so a binding cannot replace entry {entry}"
                )
            lists[name][entry] = value
        return given | {name: tuple(entries) for name, entries in lists.items()}


_requests = Recent[tuple[type[Operator], bytes], Request](1024)
_checked = Recent[tuple[Any, ...], Checked](1024)


def read(operator: type[Operator], encoded: memoryview) -> tuple[Request, list[Span]]:
    """A request, and where its elements are. Raises Refused, Malformed or DecodeError."""
    kind, tags = _kind_and_tags(operator)  # type: ignore[arg-type]
    outline, spans = outlines.outline(encoded, tags, kind.__name__)
    if len(outline) > KEPT_BYTES or not (request := _requests.get((operator, outline))):
        request = Request(array_form(operator), parsing.parse(kind, outline), len(outline))
        if len(outline) <= KEPT_BYTES and request.tensors <= KEPT_TENSORS:
            _requests.put((operator, outline), request)
    return request, spans


def message_kind(operator: type[Operator], suffix: str) -> Any:
    """An operator's one-shot message, whose name ends with "Request" or "Response"."""
    return getattr(operator.library.one_shot_messages(), operator.__name__ + suffix)


@cache
def _kind_and_tags(operator: type[Operator]) -> tuple[type[Message], set[int]]:
    return (kind := message_kind(operator, "Request")), outlines.tensor_tags(kind)


def _reference(name: str, tensor: Tensor) -> Reference:
    if (tensor.result_of and tensor.stored) or outlines.data_runs(tensor) or outlines.values_runs(tensor):
        raise Malformed(f"{name} must have only one of values, data, result_of and stored")
    return Reference(name, tensor.result_of, tensor.stored, tensor.dtype, elements.dims_of(name, tensor))


def _settings(form: ArrayForm, request: Message) -> dict[str, Any]:
    given = {}
    for setting in form.settings:
        value = getattr(request, setting.name)
        if isinstance(setting, Ints):
            if value:
                given[setting.name] = value[0] if len(value) == 1 else setting.type.decode(value)
        elif isinstance(setting, WideFloat) and request.HasField(wide := setting.message_field().name):
            given[setting.name] = getattr(request, wide)
        elif request.HasField(setting.name):
            given[setting.name] = setting.member(value)
    return given
