"""Runs an operator on arrays, as one command."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from mlupool import observers
from mlupool.arrays import inputs
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.memory import Memory
from mlupool.arrays.templates import Array, CallTemplate
from mlupool.launching import keys
from mlupool.launching.prepared import store
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.host import interrupts
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.v1.pool_pb2 import Result

observers.start_capture_if_asked()


class Calls:
    """What the generated methods of one pool call."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._cache = memory.link.prepared

    def call(self, name: str, arrays: list[Any], settings: list[Any]) -> Sequence[Any]:
        """One result for each of the operator's: an array, a list of them, or None if this call does not have it.

        `arrays` has the tensors of a list in place of the list.
        """
        template: CallTemplate | None
        try:
            template = self._cache.get(keys.of_arrays(name, settings, arrays))
        except (TypeError, AttributeError):  # An argument that must be converted first, such as a list.
            interrupts.reraise()
            template = None
        if template is None:
            self._memory.link.check()
            form = array_form(catalog.find(name))
            try:
                arrays = self._accept(form, arrays, settings)
                settings = list(map(_hashable, form.settings, settings))
                key = keys.of_arrays(name, settings, arrays)
                template = self._cache.get(key) or self._prepare(form, key, arrays, settings)
            except Error as error:
                interrupts.reraise()
                raise error.within(form.operator.c_name) from None
        if not observers.active:
            return template.run(self._memory, arrays)
        run: Callable[[Any], Sequence[Any]] = partial(template.run, self._memory)
        for observer in observers.active:
            run = observer.array_call(template.call, run)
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

    def _prepare(
        self, form: ArrayForm, key: keys.Key, arrays: list[Any], settings: list[Any]
    ) -> CallTemplate:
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
        template = CallTemplate(
            self._memory.link, form, plan, arrays, partial(_clear_if_refused, self._cache)
        )
        if keys.is_immutable(key[1]):
            store(self._memory.link, keys.exact(key), template)
        return template


def _clear_if_refused(cache: dict[Any, Any], prepared: Result) -> None:
    """A device refuses to prepare a launch when the tenant has no room left. This makes room for the next call."""
    if prepared.HasField("error"):
        cache.clear()


def _hashable(setting: Setting[Any], value: Any) -> Any:
    elements.check_unmasked(value, name := setting.name)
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
