"""Reads an encoded program or one-shot request into a `Program`: its steps, and which outputs go where."""

import gc
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import combinations
from math import isfinite
from typing import TYPE_CHECKING, Any, NamedTuple

from mlupool_proto.declare import Ints, Operator, libraries
from mlupool_proto.encoding import fields
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.deductions import can_bind
from mlupool_proto.protocol.program_limits import (
    MAX_BINDINGS,
    MAX_NAMED_OUTPUTS,
    MAX_OUTLINE_BYTES,
    MAX_STEPS,
    time_to_live,
)
from mlupool_proto.types.errors import Error, Malformed
from mlupool_server.programs import outlines, requests
from mlupool_server.programs.outlines import Span, Stencil
from mlupool_server.programs.recent import Recent
from mlupool_server.programs.requests import KEPT_BYTES, KEPT_TENSORS, Request

if TYPE_CHECKING:
    from mlupool_proto.v1.binding_pb2 import Binding as BindingMessage

_NAME = re.compile(r"[\w-]{0,64}", re.ASCII)
_OUTPUT = re.compile(r"(\w+)(\[(?:0|[1-9]\d{0,3})\])?", re.ASCII)
_STEPS_TAG, _ID_TAG = 1 << 3 | fields.SIZED, 6 << 3 | 5
_SPARE_FIELDS = 16
_ALIKE = 4

Output = tuple[int, str]
"""A step's index, and the name of one of its outputs."""


class Binding(NamedTuple):
    """A setting that comes from an earlier output: from its length, or else from its elements."""

    setting: str
    entry: int | None
    source: Output
    is_length: bool
    is_list: bool
    """Whether it takes any number of elements."""


@dataclass(slots=True)
class Step:
    label: str
    """Its name for errors. Empty for a one-shot call."""
    request: Request
    start: int
    """Where its request starts in the program's."""
    inputs: list[Output | str]
    """For each of the request's references, an earlier output or a stored tensor's id."""
    bindings: Sequence[Binding] = ()


@dataclass(slots=True)
class Program:
    """All that follows from a request's outline. Requests that differ only in elements and id share one."""

    steps: list[Step] = field(default_factory=list)
    outputs: list[Output] | None = None
    """None for a one-shot call, which returns them all."""
    keep: Sequence[Output] = ()
    ttl_seconds: float = 0.0
    timeout_seconds: float = 0.0
    is_packed: bool = False
    stored: dict[str, str] = field(default_factory=dict)
    """The ids of the stored tensors that it uses, each with the label of the first step that does."""
    is_kept: bool = False
    """Whether later requests may find it, and so what is worked out for it."""
    schedules: dict[str, Any] = field(default_factory=dict)
    """By model, the schedule that all its runs share, if it has one."""
    formats: dict[str, Any] = field(default_factory=dict)
    """By model, what a series of it needs, or None if it cannot be in one."""
    id_field: slice | None = None


class Reader:
    """Reads the requests of one RPC method. Its methods raise Refused, Malformed or DecodeError."""

    def __init__(self, operator: type[Operator] | None) -> None:
        """`operator` is that of a one-shot call, or None for programs."""
        self.operator = operator

    def recognize(self, request: memoryview) -> Program | None:
        """The program of a recent request with the same outline. This is much quicker than `read`."""
        for stencil, program in _known.get((self, len(request))) or ():
            if stencil.cut(request) == stencil.fixed:
                return program
        return None

    def read(self, request: memoryview, progress: "Progress") -> Program:
        if self.operator:
            found, holes = requests.read(self.operator, request)
            program = Program(is_packed=found.has_data)
            _add_step(program, "", found, 0, (), {})
        else:
            program, holes = _read_program(request, progress)
        tensors = sum([step.request.tensors for step in program.steps])
        size = len(request) - sum([stop - start for start, stop in holes])
        if size <= KEPT_BYTES and max(tensors, len(holes), len(program.steps)) <= KEPT_TENSORS:
            key, program.is_kept = (self, len(request)), True
            _known.put(key, [(Stencil(request, holes), program), *(_known.get(key) or ())][:_ALIKE])
        return program


_known = Recent[tuple[Reader, int], list[tuple[Stencil, Program]]](256)


class Progress:
    """How far a program has come, which an answer needs if it fails."""

    id_field = b""
    """The encoded RunRequest.id."""
    step = ""
    """The label of the step that is being read, checked or run."""
    program: Program | None = None
    """Set once all of it has been read."""

    @property
    def operator_name(self) -> str:
        """That of the step which `step` names, if the program has been read."""
        steps = self.program.steps if self.program else ()
        return next((one.request.form.operator.c_name for one in steps if one.label == self.step), "")


@cache
def messages() -> Any:
    """The module of program.proto. It brings in every library's messages, but no library's operators."""
    return import_module("mlupool_proto.v1.program_pb2")


@cache
def load(library: str) -> dict[str, type[Operator]]:
    """Loads a library for good, and gives its operators by their class names."""
    libraries.library(library).one_shot_messages()
    operators = {operator.__name__: operator for operator in catalog.operators(library).values()}
    gc.collect()
    gc.freeze()  # Otherwise each full collection stalls every RPC while it walks the library.
    return operators


def _read_program(request: memoryview, progress: Progress) -> tuple[Program, list[Span]]:
    program, rest = Program(), []
    steps: list[Span] = []
    holes: list[Span] = []
    most = MAX_STEPS + 2 * MAX_NAMED_OUTPUTS + _SPARE_FIELDS
    excess = f"a program can have {MAX_STEPS} steps, and name {MAX_NAMED_OUTPUTS} outputs to send or to keep"
    for tag, start, value, stop in outlines.split(request, 0, len(request), most, excess):
        if tag == _STEPS_TAG:
            steps.append((value, stop))
        elif tag == _ID_TAG:
            program.id_field, progress.id_field = slice(start, stop), bytes(request[start:stop])
            holes.append((value, stop))
        else:
            rest.append(request[start:stop])
    if not 1 <= len(steps) <= MAX_STEPS:
        raise Malformed(f"the program has {len(steps)} steps, but must have from 1 to {MAX_STEPS}")
    left = _take(MAX_OUTLINE_BYTES, sum(map(len, rest)))
    message = messages().RunRequest.FromString(b"".join(rest))
    names: dict[str, int] = {}
    for start, stop in steps:
        left = _read_step(program, request, (start, stop), names, holes, left, progress)
    progress.step = ""
    if max(len(message.outputs), len(message.keep)) > MAX_NAMED_OUTPUTS:
        raise Malformed(excess)
    program.outputs = [_output(program, names, text) for text in message.outputs[:]]
    program.keep = [_output(program, names, text) for text in message.keep[:]]
    if len(set(program.keep)) < len(program.keep):
        raise Malformed("`keep` names an output twice")
    program.ttl_seconds, program.timeout_seconds = time_to_live(message.ttl_seconds), message.timeout_seconds
    if not (isfinite(message.timeout_seconds) and message.timeout_seconds >= 0):
        raise Malformed(
            f"timeout_seconds is {message.timeout_seconds:g}, but must be finite and not negative"
        )
    has_data = any(step.request.has_data for step in program.steps)
    program.is_packed = message.packed if message.HasField("packed") else has_data
    return program, holes


def _read_step(
    program: Program,
    request: memoryview,
    span: Span,
    names: dict[str, int],
    holes: list[Span],
    left: int,
    progress: Progress,
) -> int:
    """Adds a step to the program, its name to `names` and its elements to `holes`. Gives what it leaves of `left`."""
    index, rest, operators = len(program.steps), [], []
    progress.step = f"steps[{index}]"
    excess = f"a step can have {MAX_BINDINGS} bindings"
    for tag, start, value, stop in outlines.split(request, *span, MAX_BINDINGS + _SPARE_FIELDS, excess):
        if tag in _operator_fields():
            operators.append((tag, value, stop))
        else:
            rest.append(request[start:stop])
    left = _take(left, sum(map(len, rest)))
    message = _step_kind().FromString(b"".join(rest))
    if not _NAME.fullmatch(name := message.name):
        raise Malformed(f"the name {name!r:.80} is not up to 64 letters, digits, `_` and `-`")
    if name in names:
        raise Malformed(f"an earlier step has the name {name!r}")
    progress.step = name or progress.step
    if len(message.bindings) > MAX_BINDINGS:
        raise Malformed(excess)
    if len(operators) != 1:
        raise Malformed("a step must have one operator that this server knows")
    ((tag, start, stop),) = operators
    library, class_name = _operator_fields()[tag]
    operator = load(library)[class_name]
    try:
        found, spans = requests.read(operator, request[start:stop])
        _add_step(program, progress.step, found, start, message.bindings[:], names)
    except Error as error:
        raise error.within(operator.c_name) from None
    holes += [(start + low, start + high) for low, high in spans]
    if name:
        names[name] = index
    return _take(left, found.size)


def _add_step(
    program: Program,
    label: str,
    request: Request,
    start: int,
    bindings: Sequence["BindingMessage"],
    names: dict[str, int],
) -> None:
    inputs: list[Output | str] = []
    for one in request.references:
        inputs.append(one.stored or _output(program, names, one.result_of))
        if one.stored:
            program.stored.setdefault(one.stored, label)
    bound = [_binding(program, names, request, one) for one in bindings]
    for (setting, entry, *_), other in combinations(bound, 2):
        if setting == other.setting and (entry == other.entry or None in (entry, other.entry)):
            raise Malformed(f"two bindings give {setting}, but must then name different entries")
    program.steps.append(Step(label, request, start, inputs, bound))


def _binding(program: Program, names: dict[str, int], request: Request, message: "BindingMessage") -> Binding:
    setting = next((one for one in request.form.settings if one.name == message.setting), None)
    if not (setting and can_bind(setting)):
        raise Malformed(
            f"a binding names {message.setting!r:.80}, which is no integer setting of the operator"
        )
    entry = message.entry if message.HasField("entry") else None
    if entry is not None and not isinstance(setting, Ints):
        raise Malformed(f"a binding names an entry of {setting.name}, which is no list")
    if not (source := message.WhichOneof("source")):
        raise Malformed(f"the binding of {setting.name} needs `elements_of` or `length_of`")
    output, is_list = _output(program, names, getattr(message, source)), isinstance(setting, Ints)
    return Binding(setting.name, entry, output, source == "length_of", is_list and entry is None)


def _output(program: Program, names: dict[str, int], text: str) -> Output:
    """The output that "STEP" or "STEP.OUTPUT" names. Only a step's checks tell whether it makes an optional one."""
    step, has_dot, name = text.partition(".")
    if (index := names.get(step)) is None:
        raise Malformed(f"{text!r:.80} names no earlier step")
    results = program.steps[index].request.form.results
    if not has_dot and results:
        return index, results[0].name + "[0]" * results[0].many
    match = _OUTPUT.fullmatch(name)
    if not (match and any(one.name == match[1] and one.many == bool(match[2]) for one in results)):
        offered = ", ".join(one.name + "[N]" * one.many for one in results) or "none"
        raise Malformed(f"{text!r:.80} names no output of step {step}, which has {offered}")
    return index, name


def _take(left: int, size: int) -> int:
    if size > left:
        raise Malformed(f"a program's names, shapes and settings can take {MAX_OUTLINE_BYTES} bytes")
    return left - size


@cache
def _step_kind() -> Any:
    return import_module("mlupool_proto.v1.step_pb2").Step


@cache
def _operator_fields() -> dict[int, tuple[str, str]]:
    """By the tag of its field in Step, each operator's library and class name."""
    by_package = {library.package: library.name for library in libraries.every_library()}
    return {
        one.number << 3 | fields.SIZED: (by_package[kind.file.package], kind.name.removesuffix("Request"))
        for one in _step_kind().DESCRIPTOR.oneofs_by_name["operator"].fields
        for kind in [one.message_type]
    }
