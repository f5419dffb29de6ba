"""The text of a case file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from mlupool.tools.cases import enums
from mlupool.tools.cases.forms import Field, Form
from mlupool_proto.declare import Operator, Switch
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.declare.values import C_BOOL, C_FLOAT
from mlupool_proto.types import dtypes
from mlupool_proto.types.enums import DataType, QuantizeRoundMode, TensorLayout
from mlupool_proto.types.tensors import TensorSpec, tensor_spec

NOT_VENDOR = "# mlupool: vendor=False"
"""Marks a call that left out the real library's quirks. It is a comment, so the vendor's tools still read the file."""

_SEED = 233
_PLACEHOLDER = tensor_spec(TensorLayout.MLUOP_LAYOUT_ARRAY, dtypes.FLOAT, (1,), None, 0)


class Entry(NamedTuple):
    """A tensor's place in the file."""

    side: str
    id: str
    spec: TensorSpec
    name: str | None
    """The parameter, or None for a placeholder."""


def entries(form: Form, call: Operator) -> list[Entry]:
    scope, found = vars(call), []
    for side, names in ("input", form.input_names), ("output", form.output_names):
        absent = [name for name in names if scope.get(name) is None]
        lacking = form.places - len(names) + len(absent) if side == "input" else 0
        for name in absent[max(lacking, 0) :]:
            names = [other for other in names if other != name]
        for number, name in enumerate(names, 1):
            id = f"{side}{number}" if form.numbered else "NULL" if name in absent else name
            found.append(Entry(side, id, scope.get(name) or _PLACEHOLDER, None if name in absent else name))
    return found


def heading(form: Form) -> str:
    return f'op_name: "{form.op_name}"\nop_type: {form.op_type or form.op_name.upper()}\n'


def opening(entry: Entry) -> str:
    """A tensor's block, up to its data."""
    spec = entry.spec
    shape = [f"dims: {extent}" for extent in spec.dims]
    if not spec.contiguous:
        shape += [f"dim_stride: {stride}" for stride in spec.strides]
    lines = [
        f'id: "{entry.id}"',
        *_block("shape", shape),
        f"layout: {enums.name_of(TensorLayout, spec.layout)}",
        f"dtype: {enums.name_of(DataType, spec.dtype)}",
    ]
    if spec.onchip_dtype:
        lines.append(f"onchip_dtype: {enums.name_of(DataType, spec.onchip_dtype)}")
    return _text(_block(entry.side, lines)[:-1])


def random_data(form: Form, call: Operator, entry: Entry) -> str:
    lower, upper = Expression(form.bounds.get(entry.name or "", "0, 1"))(vars(call))
    lines = [f"seed: {_SEED}", "distribution: UNIFORM", f"upper_bound: {upper}", f"lower_bound: {lower}"]
    return _text(_indented(_block("random_data", lines)))


def switch_marks(form: Form) -> dict[str, str]:
    """For each of the operator's switches, the comment that marks a call which had it on."""
    return {
        one.name: f"# mlupool: {one.name}=True" for one in form.operator.extended if isinstance(one, Switch)
    }


def closing(form: Form, call: Operator, round_mode: int) -> str:
    """What follows the tensors."""
    settings = [f"{field.name}: {word}" for field in form.block_fields for word in _words(field, call)]
    test = [f"error_func: {name}" for name in form.thresholds]
    test += [f"error_threshold: {threshold:g}" for threshold in form.thresholds.values()]
    return _text(
        ([NOT_VENDOR] if vars(call).get("corrected") else [])
        + [mark for name, mark in switch_marks(form).items() if vars(call)[name]]
        + (_block(form.block_name, settings) if settings else [])
        + _block("handle_param", [f"round_mode: {enums.name_of(QuantizeRoundMode, round_mode)}"])
        + _block("test_param", [*test, "baseline_device: CPU"])
    )


def _words(field: Field, call: Operator) -> Iterator[str]:
    scope = vars(call)
    if field.name == "inplace" and "on_arrays" not in scope:
        yield _boolean(len({scope[f"{name}_ptr"] for name in call.pointers}) == 1)
    elif field.setting is None:
        yield field.default
    elif isinstance(value := scope[field.setting.name], tuple):
        yield from map(str, value)
    elif (kind := field.setting.type).enum:
        yield enums.name_of(kind.enum, value)
    else:
        yield _boolean(value) if kind is C_BOOL else f"{value:.9g}" if kind is C_FLOAT else str(value)


def _boolean(value: Any) -> str:
    return "true" if value else "false"


def _block(name: str, lines: list[str]) -> list[str]:
    return [f"{name} {{", *_indented(lines), "}"]


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _text(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
