"""Runs an operator on arrays, as one command."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import ref

import numpy as np

from mlupool import observers
from mlupool.arrays import inputs
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.memory import Memory
from mlupool.arrays.recipes import Array, Recipe
from mlupool.launching import keys
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.host import interrupts
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.v1.pool_pb2 import Result

_RECIPES = 2048

observers.start_capture_if_asked()


class Calls:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._recipes: dict[tuple[Any, ...], Recipe] = {}

    def call(self, name: str, arrays: list[Any], settings: list[Any]) -> Sequence[Any]:
        """One result for each of the operator's: an array, a list of them, or None if this call does not have it.

        `arrays` has the tensors of a list in place of the list.
        """
        try:
            recipe = self._recipes.get(_key(name, arrays, tuple(settings)))
        except (TypeError, AttributeError):  # Lists, mostly.
            interrupts.reraise()
            recipe = None
        if recipe is None:
            form = array_form(catalog.find(name))
            try:
                arrays = self._accept(form, arrays, settings)
                settings = [
                    _hashable(one.name, value) for one, value in zip(form.settings, settings, strict=True)
                ]
                key = _key(name, arrays, tuple(settings))
                recipe = self._recipes.get(key) or self._make(form, key, arrays, settings)
            except Error as error:
                interrupts.reraise()
                raise error.within(form.operator.c_name) from None
        run: Callable[[list[Any]], Sequence[Any]] = recipe.run
        for observer in observers.active:
            run = observer.array_call(recipe.call, run)
        return run(arrays)

    def _accept(self, form: ArrayForm, values: list[Any], settings: list[Any]) -> list[Array | None]:
        arrays: list[Array | None] = []
        known: dict[str, int] = {}
        for tensor, value in zip(form.flat_inputs(len(values)), values, strict=True):
            if value is None and tensor.member_of:
                raise Refused(f"{tensor.name} is None, but must be an array")
            if value is not None:
                if not inputs.is_ready(value):
                    chosen = {one.name: given for one, given in zip(form.settings, settings, strict=True)}
                    value = inputs.by_column_names(form, tensor, value, chosen)
                    allowed = form.usual_dtypes(tensor, known, self._memory.link.model)
                    value = inputs.accept(tensor, value, allowed)
                known[tensor.name] = dtypes.from_numpy(value.dtype)
            arrays.append(value)
        return arrays

    def _make(self, form: ArrayForm, key: tuple[Any, ...], arrays: list[Any], settings: list[Any]) -> Recipe:
        given = {
            tensor.name: (dtypes.from_numpy(array.dtype), array.shape)
            for tensor, array in zip(form.flat_inputs(len(arrays)), arrays, strict=True)
            if array is not None
        }
        chosen = {setting.name: value for setting, value in zip(form.settings, settings, strict=True)}
        plan = Plan(form.deduce(given, chosen, self._memory.link.model))
        if vars(plan.call).get("corrected") and not self._memory.welcome.corrects:
            raise Refused(
                "the server is of version 0.1.0, and would give the real library's result where that is wrong; "
                "upgrade the server, or pass vendor=True"
            )
        if len(self._recipes) >= _RECIPES:
            self._recipes.clear()
        recipe = Recipe(self._memory, form, plan, arrays, partial(_drop_if_refused, ref(self)))
        if exact := keys.exact(key):
            self._recipes[exact] = recipe
        return recipe


def _drop_if_refused(owner: ref[Calls], prepared: Result) -> None:
    """A device that would not prepare a launch has no room for it. This makes room, and the next call asks again.

    The reference is weak as the link holds it until the result is read, and a pool ends when nothing refers to it.
    """
    if prepared.HasField("error") and (calls := owner()):
        calls._recipes.clear()


def _key(name: str, arrays: list[Any], settings: tuple[Any, ...]) -> tuple[Any, ...]:
    key: list[Any] = [name, settings]
    for array in arrays:
        key += (None,) if array is None else (type(array), array.dtype, array.shape)
    return tuple(key)


def _hashable(name: str, value: Any) -> Any:
    elements.check_unmasked(value, name)
    if isinstance(value, DeviceArray):
        value = value.numpy()
    if isinstance(value, np.ndarray):
        value = value.tolist()
    value = tuple(value) if isinstance(value, list) else value
    try:
        hash(value)
    except TypeError:
        interrupts.reraise()
        raise Refused(
            f"{name} is {value!r:.80}, but must be a number, a name or a list of integers"
        ) from None
    return value
