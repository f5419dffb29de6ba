"""A valid call of any operator, made from its declaration, for load tests."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.declare import contents
from mlupool_proto.declare.arrays import accept_setting, array_form
from mlupool_proto.declare.declarations import Operator
from mlupool_proto.declare.expressions import Deduced, Expression, Scope, new_scope
from mlupool_proto.declare.parameters import Input
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_RANK
from mlupool_proto.types.models import MLU590, Model
from mlupool_proto.types.tensors import Shape, tensor_spec

_EXTENT = 8
_AXES = (64, 64)


class Example:
    """The shapes and settings of `Operator.example`, with some of them `changed`. Raises Refused.

    `dtype` is the type of the inputs that can have it, unless the operator has a setting of that name.
    """

    def __init__(self, operator: type[Operator], changed: Mapping[str, Any] = {}) -> None:
        self.operator = operator
        form = array_form(operator)
        self._changed = dict(changed)
        scope, offered = self.scope(), {setting.name for setting in form.settings}
        self.settings = {name: scope[name] for name in sorted(offered) if name in scope}
        self.shapes: dict[str, tuple[int, Shape]] = {
            one.name: (spec.dtype, spec.dims) for one, spec in form.spread(scope)
        }
        """The type and shape of each input that the call has, and of each tensor of a list."""
        if "dtype" in changed and "dtype" not in offered:
            found = {dtypes.numpy_name(dtype) for dtype, _ in self.shapes.values()}
            if changed["dtype"] not in found:
                raise Refused(f"dtype is {changed['dtype']!r}, but no input can have that type")

    def checked(self, device: Model = MLU590) -> Operator:
        return array_form(self.operator).deduce(self.shapes, self.settings, device)

    def arrays(self, random: np.random.Generator) -> dict[str, NDArray[Any]]:
        """Random inputs, by the names in `shapes`."""
        scope = self.scope() | vars(contents) | new_scope({"random": random})
        arrays = {}
        for name, (dtype, shape) in self.shapes.items():
            array = arrays[name] = np.empty(shape, dtypes.to_numpy(dtype))
            if array.size:
                text = self.operator.example.get(name.partition("[")[0])
                scope["shape"] = shape
                with np.errstate(over="ignore"):  # An example may ask for infinities.
                    array[...] = Expression(text)(scope) if text else _plain(random, array)
        return arrays

    def scope(self) -> Scope:
        """Dimensions, settings and the inputs' specs."""
        form, changed = array_form(self.operator), self._changed
        settings = {setting.name: setting for setting in form.settings}
        words = {word for one in form.inputs for _, pattern in one.pattern.cases for word in pattern.words}
        stars = {word[1:] for word in words if word.startswith("*")}
        dimensions = {word for word in words if word.isidentifier() and word not in settings} | stars
        of_tensors = {*self.operator.tensors, *(f"{one.name}_shapes" for one in self.operator.lists)}
        stated = {key: value for key, value in self.operator.example.items() if key not in of_tensors}
        if unknown := changed.keys() - (known := {*dimensions, *stated, *settings, "dtype"} - {"_"}):
            raise Refused(
                f"{min(unknown)!r} is none of its dimensions and settings: {', '.join(sorted(known))}"
            )

        scope = new_scope({name: _AXES if name in stars else _EXTENT for name in sorted(dimensions)})
        scope["device"] = MLU590
        for name, setting in settings.items():
            if not isinstance(setting.default, Deduced):
                scope[name] = _EXTENT if setting.default is None else setting.default
        for name, value in {**changed, **{key: stated[key] for key in stated if key not in changed}}.items():
            if isinstance(value, str) and name not in changed:
                value = Expression(value)(scope)
            if name in settings:
                scope[name] = settings[name].member(accept_setting(settings[name], value))
            elif name != "dtype":
                scope[name] = _extents(name, value, many=name in stars)
        scope |= dict.fromkeys(one.name for one in form.inputs)
        for tensor in form.inputs:
            if tensor.required or tensor.name in self.operator.example:
                self._add_spec(tensor, scope)
        return scope

    def _add_spec(self, tensor: Input, scope: Scope) -> None:
        layout = tensor.layout(scope)
        # With no axes yet, a tensor meets none of the conditions on its own shape, and gets the usual pattern.
        scope[tensor.name] = tensor_spec(layout, dtypes.FLOAT, (), None, 0)
        allowed = tensor.allowed_dtypes(scope)
        wanted = [one for one in allowed if dtypes.numpy_name(one) == self._changed.get("dtype")]
        dtype = (wanted or allowed)[0]
        if tensor.many:
            shapes = Expression(self.operator.example[f"{tensor.name}_shapes"])(scope)
            scope[tensor.name] = tuple(tensor_spec(layout, dtype, shape, None, 0) for shape in shapes)
        else:
            scope[tensor.name] = tensor_spec(layout, dtype, tensor.pattern(scope).shape(scope), None, 0)


def _extents(name: str, value: Any, *, many: bool) -> int | Shape:
    numbers = tuple(value) if many and isinstance(value, list | tuple) else (value,)
    if len(numbers) > MAX_RANK or not all(type(one) is int and 0 < one < 2**31 for one in numbers):
        kind = f"up to {MAX_RANK} positive integers" if many else "a positive integer"
        raise Refused(f"{name} is {value!r:.80}, but must be {kind} below 2^31")
    return numbers if many else value


def _plain(random: np.random.Generator, array: NDArray[Any]) -> NDArray[Any]:
    """Default data: floats in the domain of every function, or integers that can index an axis of the usual extent."""
    if array.dtype.kind == "b":
        return random.random(array.shape) < 0.5
    if array.dtype.kind in "iu":
        return random.integers(1, _EXTENT, array.shape)
    return 0.1 + random.random(array.shape, np.float32)
