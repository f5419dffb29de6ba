"""What an operator's method in the NumPy API and its function for PyTorch have in common."""

from typing import Any

from codegen import python
from mlupool_proto.declare import Deduced, Ints, Operator, Output, prose
from mlupool_proto.declare.arrays import ArrayForm
from mlupool_proto.declare.parameters import Setting, Tensor

TENSOR = "Tensor"


def type_of(tensor: Tensor, array: str) -> str:
    if not tensor.many:
        return array
    return f"list[{array}]" if isinstance(tensor, Output) else f"Sequence[{array}]"


def result_name(operator: type[Operator]) -> str:
    return f"{operator.__name__}Result"


def switch(form: ArrayForm) -> tuple[str, str] | None:
    """The setting and its value, if one value of it adds all the results after the first."""
    conditions = {str(output.wanted) for output in form.results[1:]}
    name, equals, value = conditions.pop().partition(" == ") if len(conditions) == 1 else ("", "", "")
    return (name, value) if equals and form.results[0].wanted is None else None


def _setting(setting: Setting[Any], integers: str) -> str:
    kind = python.setting_type(setting)
    if isinstance(setting, Ints):
        kind = f"int | Sequence[int] | {integers}"
    match setting.default:
        case None:
            return f"{setting.name}: {kind}"
        case Deduced():
            return f"{setting.name}: {kind} | None = None"
    return f"{setting.name}: {kind} = {python.literal(setting.default)}"


def signature(form: ArrayForm, array: str, result: str, pinned: tuple[str, str] | None = None) -> str:
    """That of a method whose inputs have the type `array`, or for PyTorch's tensors that of a function."""
    inputs: list[str] = []
    keywords: list[str] = []
    for index, tensor in enumerate(form.inputs):
        if tensor.required:
            inputs.append(f"{tensor.name}: {type_of(tensor, array)}")
        else:
            is_last = not any(later.required for later in form.inputs[index:])
            (inputs if is_last else keywords).append(f"{tensor.name}: {array} | None = None")
    for setting in form.settings:
        if pinned and setting.name == pinned[0]:
            default = " = ..." if str(setting.default) == pinned[1] else ""
            keywords.append(f"{setting.name}: Literal[{pinned[1]}]{default}")
        else:
            keywords.append(_setting(setting, array if array == TENSOR else "NDArray[Any] | DeviceArray"))
    parameters = ", ".join(
        [*([] if array == TENSOR else ["self"]), *inputs, *(["*", *keywords] if keywords else [])]
    )
    return f"{form.operator.python_name}({parameters}) -> {result}"


def docstring(form: ArrayForm) -> str:
    arguments = {tensor.name: prose.array(tensor) for tensor in form.inputs}
    for setting in form.settings:
        deduced = prose.default(setting) if isinstance(setting.default, Deduced) else ""
        arguments[setting.name] = " ".join(filter(None, [setting.doc, prose.choices(setting), deduced]))
    return python.docstring(
        prose.paragraphs(form.operator),
        Args=arguments,
        Returns={one.name: prose.array(one) for one in form.results},
    )


def returning_several(form: ArrayForm, call: str) -> str:
    """The statements that return the results of a call which has more than one."""
    name = result_name(form.operator)
    if switch(form):
        return f"results = {call}\nreturn results[0] if results[1] is None else {name}(*results)"
    return f"return {name}(*{call})"
