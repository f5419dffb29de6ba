"""From a case file to a checked launch."""

from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

from mlupool.errors import FileError
from mlupool.tools.cases import enums, prototxt
from mlupool.tools.cases.forms import BY_OP_NAME, UNUSED, Field, Form
from mlupool.tools.cases.prototxt import Block
from mlupool.tools.cases.tensors import CaseTensor
from mlupool.tools.cases.writer import NOT_VENDOR, switch_marks
from mlupool.tools.recording.format import is_recording
from mlupool_proto.declare import Ints, Operator
from mlupool_proto.declare.expressions import Expression, new_scope
from mlupool_proto.declare.values import C_BOOL, C_FLOAT
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import FIRST_ADDRESS, MIB
from mlupool_proto.types.models import Model

MAX_TEXT_BYTES = 512 * MIB

# A case has a context to itself, so each pointer can be chosen before the size of its memory is known.
_SPACING = 1 << 48
_WORKSPACE_SIZE = _SPACING // 4

Tensors = dict[str, CaseTensor]


class Case(NamedTuple):
    node: Block
    form: Form
    call: Operator
    inputs: Tensors
    outputs: Tensors
    """Like `inputs`, keyed by the name of the C parameter that points to each."""


def read(path: Path, model: Model) -> Case:
    """Raises FileError, or Refused if the library would refuse the call."""
    node = prototxt.parse(text := _text(path))
    name = node.value("op_name", prototxt.string, "")
    if (form := BY_OP_NAME.get(name)) is None:
        raise FileError(f"op_name is {name!r:.80}, which is no operator of MLU-OPS v1.4.2")
    settings = _settings(form, node) | {"corrected": NOT_VENDOR in text}
    settings |= {name: mark in text for name, mark in switch_marks(form).items()}
    inputs, outputs = (
        [
            CaseTensor(block, f"{side} {index}", path.parent, ragged=form.ragged)
            for index, block in enumerate(node.blocks(side), 1)
        ]
        for side in ("input", "output")
    )
    refusals = []
    for ins, outs in product(_readings(form, inputs, False), _readings(form, outputs, True)):
        if all(_is_the_same(name, tensor, ins, form) for name, tensor in outs.items()):
            try:
                return Case(node, form, _checked(form, settings, outs | ins, model), ins, outs)
            except Refused as refusal:
                refusals.append(refusal)
    if refusals:
        raise refusals[0].within(form.operator.c_name)
    raise FileError(
        f"its {len(inputs)} inputs and {len(outputs)} outputs do not fit {name}, "
        f"which takes ({_listing(form.input_names)}) and gives ({_listing(form.output_names)})"
    )


def _text(path: Path) -> str:
    if path.suffix.lower() == ".pb":
        raise FileError("it is a binary case; convert it with the vendor's pb2prototxt")
    if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip"):
        raise FileError("it is compressed; unpack it")
    if is_recording(path):
        raise FileError("it is a recording, which cannot run beside cases; replay it by its own name")
    if not path.is_file():
        raise FileError("there is no such file")
    if (size := path.stat().st_size) > MAX_TEXT_BYTES:
        raise FileError(
            f"it has {size} bytes, above the limit of {MAX_TEXT_BYTES}; keep its data in side files"
        )
    text = path.read_text("utf-8-sig", "replace")
    if not text.strip():
        raise FileError("it is empty")
    if "\0" in text:
        raise FileError("it is neither a recording nor text in UTF-8")
    return text


def _settings(form: Form, node: Block) -> dict[str, Any]:
    blocks = form.block_name, "handle_param", "test_param"
    if strays := [name for name in node.fields if name.endswith("_param") and name not in blocks]:
        raise FileError(f"it has {strays[0]}, but the parameters of {form.op_name} go in {form.block_name}")
    block = node.block(form.block_name)
    for field in form.block_fields:  # The real library writes adamw's `scale` under its C name.
        if field.setting and field.name not in block.fields and field.setting.name in block.fields:
            block.fields[field.name] = block.fields.pop(field.setting.name)
    if unknown := block.fields.keys() - (known := [field.name for field in form.block_fields]):
        raise FileError(f"{form.block_name} has {min(unknown)}, but its fields are: {', '.join(known)}")
    return {field.setting.name: _setting(block, field) for field in form.block_fields if field.setting}


def _setting(block: Block, field: Field) -> Any:
    assert field.setting
    kind = field.setting.type
    if isinstance(field.setting, Ints):
        return kind.accept(field.name, block.values(field.name, prototxt.integer))

    def convert(word: str) -> Any:
        if kind.enum:
            return prototxt.one_of(enums.values_of(kind.enum))(word)
        if kind is C_FLOAT or kind is C_BOOL:
            return prototxt.number(word) if kind is C_FLOAT else prototxt.boolean(word)
        return enums.PLAIN_NAMES[word] if word in enums.PLAIN_NAMES else prototxt.integer(word)

    return kind.accept(field.name, block.value(field.name, convert, convert(field.default)))


def _readings(form: Form, tensors: list[CaseTensor], among_outputs: bool) -> Iterator[Tensors]:
    """Each way to match a file's tensors to parameters. A file leaves out absent ones, and does not say which."""
    names = form.output_names if among_outputs else form.input_names
    optional = [name for name in names if form.may_lack(name, among_outputs=among_outputs)]
    if len(tensors) <= len(names):
        for absent in combinations(reversed(optional), len(names) - len(tensors)):
            present = zip([name for name in names if name not in absent], tensors, strict=True)
            yield {name: tensor for name, tensor in present if name != UNUSED and not tensor.is_null}


def _is_the_same(name: str, output: CaseTensor, inputs: Tensors, form: Form) -> bool:
    """An output that is also an input must be the same tensor."""
    if name not in inputs:
        return name in form.operator.outputs
    first, second = inputs[name].spec, output.spec
    return (first.dtype, first.count, first.reach) == (second.dtype, second.count, second.reach)


def _checked(form: Form, settings: dict[str, Any], tensors: Tensors, model: Model) -> Operator:
    operator = form.operator
    values = new_scope(settings)
    for name in operator.tensors:
        values[name] = tensors[name].spec if name in tensors else None
    pointers = (FIRST_ADDRESS + index * _SPACING + _SPACING // 2 for index in range(1 << 8))
    for name in operator.pointers:
        values[f"{name}_ptr"] = 0 if name in operator.tensors and name not in tensors else next(pointers)
    for workspace in operator.workspaces:
        values[f"{workspace.name}_size"] = _WORKSPACE_SIZE
    if form.derived and (lacking := [name for name in _needed(form) if name not in tensors]):
        raise Refused(f"{lacking[0]} is NULL, but is required")
    values |= {name: Expression(text)(values) for name, text in form.derived.items()}
    for uses in operator.uses:
        values |= {name: next(pointers) for name in uses.declared.pointers}
        values[uses.name] = uses.declared.checked(values)
    return operator.checked({field.key: values[field.key] for field in operator.message_fields}, model)


def _needed(form: Form) -> list[str]:
    return [name for name, tensor in form.operator.tensors.items() if not (tensor.optional or tensor.only_if)]


def _listing(names: list[str]) -> str:
    return ", ".join(name for name in names if name != UNUSED)
