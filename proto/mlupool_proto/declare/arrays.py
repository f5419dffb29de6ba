"""An operator as the array interfaces see it: inputs and settings in, outputs deduced.

The NumPy API, the one-shot RPCs and `mlupool run` all come through here.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import count, takewhile
from typing import Any, cast

from mlupool_proto.declare.declarations import Operator, Uses
from mlupool_proto.declare.expressions import Deduced, Expression, Scope, new_scope
from mlupool_proto.declare.parameters import Extended, Input, Ints, Outputs, Parameter, Setting
from mlupool_proto.declare.rules import Shapes
from mlupool_proto.declare.tables import Table
from mlupool_proto.declare.values import C_INT, POINTER, POINTERS, short_names, takes_numbers
from mlupool_proto.host import interrupts
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_HOST_ARRAY
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape, tensor_spec

_NOT_NULL = 1


class ArrayForm:
    """An operator's inputs, settings and results in the array interfaces. Get one from `array_form`."""

    def __init__(self, operator: type[Operator]) -> None:
        self.operator = operator
        flat: list[Parameter[Any]] = []
        for parameter in operator.parameters.values():
            flat += parameter.declared.parameters.values() if isinstance(parameter, Uses) else [parameter]
        self.all_settings = [parameter for parameter in flat if isinstance(parameter, Setting)]
        self.settings = [setting for setting in self.all_settings if setting.offered]
        self._extended = [(one.message_field().key, one) for one in flat if isinstance(one, Extended)]
        self.inputs = [parameter for parameter in flat if isinstance(parameter, Input)]
        counts = {output.valid for output in operator.outputs.values()}
        self.results = [one for name, one in operator.outputs.items() if not (name in counts or one.hidden)]
        self._shapes = Table(operator, [Shapes()])
        self._input_checks = Table(operator, operator.input_checks) if operator.input_checks else None
        self._dimensions = {name: Expression(text) for name, text in operator.deduce.items()}

    def spread(self, arguments: Mapping[str, Any]) -> list[tuple[Input, Any]]:
        """Each input that is among the arguments, and its value. A list gives each of its tensors."""
        given = [one for one in self.inputs if arguments.get(one.name) is not None]
        return [pair for one in given for pair in one.spread(arguments[one.name])]

    def gather(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Undoes `spread`: makes a list of the values whose names are those of a list's tensors."""
        arguments: dict[str, Any] = {}
        for name, value in values.items():
            whole, is_member, _ = name.partition("[")
            if is_member:
                arguments.setdefault(whole, []).append(value)
            else:
                arguments[name] = value
        return arguments

    def name_results(self, returned: Any) -> dict[str, Any]:
        """The arrays that a method of the NumPy API returned, by name. A list gives each of its tensors."""
        values = returned if isinstance(returned, tuple) else [returned]
        pairs = [pair for one, value in zip(self.results, values, strict=False) for pair in one.spread(value)]
        return {one.name: array for one, array in pairs if array is not None}

    def response_tensors(self, response: Any) -> dict[str, Any]:
        """The Tensor messages of a successful one-shot call, by the same names as `name_results`."""
        fields = {field.name: value for field, value in response.ListFields()}
        return self.name_results(tuple(fields.get(one.name) for one in self.results))

    def flat_inputs(self, number: int) -> list[Input]:
        """The inputs of a call that has `number` arrays, with a list's tensors in place of the list."""
        if not self.operator.lists:
            return self.inputs
        length = number - len(self.inputs) + 1
        return [member for one in self.inputs for member, _ in one.spread(range(length))]

    def usual_dtypes(self, tensor: Input, known: Mapping[str, int], device: Model) -> tuple[int, ...]:
        """The types that suit an input which comes as plain numbers, given those of the earlier inputs."""
        if (first := known.get(f"{tensor.member_of}[0]")) is not None:
            return (first,)
        specs: Scope = {one.name: None for one in self.inputs if not one.required}
        specs |= {name: tensor_spec(0, dtype, (), None, 0) for name, dtype in known.items()}
        specs |= {name[:-3]: (spec,) for name, spec in specs.items() if name.endswith("[0]")}
        try:
            return tuple(tensor.allowed_dtypes(new_scope({**specs, "device": device})))
        except (KeyError, NameError, AttributeError):
            interrupts.reraise()
            return (DataType.MLUOP_DTYPE_FLOAT,)

    def deduce(
        self, inputs: Mapping[str, tuple[int, Shape] | None], settings: Mapping[str, Any], device: Model
    ) -> Operator:
        """The checked call for inputs of these types and shapes. A setting that is None takes its default.

        The tensors of a list come one by one, as `spread` names them.
        """
        operator = self.operator
        scope = new_scope({"device": device})
        for setting in self.all_settings:
            if (value := settings.get(setting.name)) is None and (value := setting.default) is None:
                raise Refused(f"{setting.name} is missing, but is required")
            if not isinstance(value, Deduced):
                scope[setting.name] = accept_setting(setting, value)
        for key, extended in self._extended:
            scope[key] = extended.pack(scope)
        for tensor in self.inputs:
            scope[tensor.name] = _input_spec(tensor, inputs, scope)

        self._shapes.run(scope)
        # What was given comes first, so that a deduced default can use any of it.
        for setting in sorted(self.all_settings, key=lambda setting: setting.name not in scope):
            if isinstance(setting.default, Deduced) and setting.name not in scope:
                scope[setting.name] = accept_setting(setting, setting.default(scope))
            if isinstance(setting, Ints):
                scope[setting.name] = to_length(setting, scope[setting.name], scope)
        self._add_descriptors(scope)
        if self._input_checks:
            self._input_checks.run(scope)
        scope.update((name, extent(scope)) for name, extent in self._dimensions.items())
        for name, output in operator.outputs.items():
            if isinstance(output, Outputs):
                shapes = output.spread(output.shapes(scope))
                scope[name] = tuple(operator.declared_spec(output, scope, shape) for _, shape in shapes)
            else:
                wanted = output.wanted is None or output.wanted(scope)
                scope[name] = operator.declared_spec(output, scope) if wanted else None
        operator.complete(scope)
        self._add_descriptors(scope)
        return operator.checked(self._arguments(scope), device, on_arrays=True)

    def _add_descriptors(self, scope: Scope) -> None:
        """Checks each descriptor as soon as its values are known, which for a plan is after the outputs."""
        for uses in self.operator.uses:
            if uses.name not in scope and all(field.key in scope for field in uses.declared.fields):
                scope[uses.name] = uses.declared.checked(scope)

    def _arguments(self, scope: Scope) -> Scope:
        """What a C caller would pass. Pointers say only whether they are NULL."""
        operator = self.operator
        for workspace in operator.workspaces:
            scope[f"{workspace.name}_size"] = 0
        arguments = {name: scope[name] for name in operator.tensors}
        for field in operator.message_fields:
            if field.type is POINTER:
                arguments[field.key] = 0 if scope.get(field.name, ...) is None else _NOT_NULL
            elif field.type is POINTERS:
                arguments[field.key] = (_NOT_NULL,) * len(scope[field.name])
            else:
                arguments[field.key] = scope[field.key]
        return arguments


array_form = cast(Callable[[type[Operator]], ArrayForm], cache(ArrayForm))


def _input_spec(tensor: Input, inputs: Mapping[str, tuple[int, Shape] | None], scope: Scope) -> Any:
    layout = tensor.layout(scope)
    if tensor.many and f"{tensor.name}[0]" in inputs:
        members = takewhile(bool, (inputs.get(f"{tensor.name}[{index}]") for index in count()))
        return tuple(tensor_spec(layout, *one, None, 0) for one in members if one)
    if (given := inputs.get(tensor.name)) is None and tensor.required:
        raise Refused(f"{tensor.name} is missing, but is required")
    if given is None and tensor.may_omit:
        given = tensor.allowed_dtypes(scope)[0], (0,)
    return given and tensor_spec(layout, *given, None, 0)


def accept_setting(setting: Setting[Any], value: Any) -> Any:
    """A setting as a Python caller gives it, where a name can stand for an enum's member."""
    if isinstance(setting, Ints) and not hasattr(value, "__len__"):
        return C_INT.accept(setting.name, value)
    if (enum := setting.type.enum) and not isinstance(value, enum):
        names = short_names(enum)
        if (member := names.get(str(value).lower(), enum.__members__.get(str(value)))) is not None:
            return int(member)
        if isinstance(value, str) or not takes_numbers(enum):
            raise Refused(f"{setting.name} is {value!r}, but must be one of {', '.join(names)}")
    return setting.type.accept(setting.name, value)


def to_length(array: Ints, value: int | tuple[int, ...], scope: Scope) -> tuple[int, ...]:
    if array.length is None:
        return (value,) if isinstance(value, int) else value
    length = array.length(scope)
    if not 0 <= length <= MAX_HOST_ARRAY:
        raise Refused(
            f"{array.name} would have {array.length} = {length} entries, but can have {MAX_HOST_ARRAY}"
        )
    numbers: tuple[int, ...] = (value,) * length if isinstance(value, int) else value
    if len(numbers) != length:
        raise Refused(f"{array.name} has {len(numbers)} entries, but must have {length}")
    return numbers
