"""Runs an operator on arrays, as one command."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlupool import observers
from mlupool.arrays import deduced, inputs, reading
from mlupool.arrays.device_array import DeviceArray, Length
from mlupool.arrays.memory import Memory
from mlupool.arrays.templates import Array, CallTemplate, IdleTemplate, PreparedTemplate
from mlupool.launching import keys
from mlupool.launching.prepared import store
from mlupool.transport.link import Link
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.parameters import Setting, Switch
from mlupool_proto.host import interrupts
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import Result, Welcome

T = TypeVar("T")

observers.start_capture_if_asked()


class Calls(Memory):
    """A context of the NumPy API: its memory, and what the generated methods and the device arrays call."""

    _may_wait = True
    """Whether a call can wait for its inputs' shapes."""

    def __init__(self, link: Link, welcome: Welcome, close: Callable[..., None], is_remote: bool) -> None:
        super().__init__(link, welcome, close, is_remote)
        self._cache = self.link.prepared
        self._is_timing_only = any(device.timing == TIMING_ONLY for device in welcome.devices)

    def call(
        self, name: str, arrays: list[Any], settings: list[Any], on_device: bool = False
    ) -> Sequence[Any]:
        """One result for each of the operator's: an array, a list of them, or None if this call does not have it.

        `arrays` has the tensors of a list in place of the list. The results are device arrays if any input is one.
        """
        template: CallTemplate | None
        try:
            template = self._cache.get(_key(name, settings, arrays, on_device))
        except (TypeError, AttributeError):  # An argument that must be converted first, such as a list.
            interrupts.reraise()
            template = None
        if template is None or (observers.active and not template.call and _is_observed(name)):
            if any(isinstance(one, DeviceArray) for one in arrays):
                self.check_arrays()
            self.link.check()
            form = array_form(catalog.find(name))
            try:
                template, arrays = self._find(form, self._accept(form, arrays, settings), settings, on_device)
            except Error as error:
                interrupts.reraise()
                raise error.within(form.operator.c_name) from None
        if not observers.active or not template.call:
            return template.run(self, arrays)
        run: Callable[[Any], Sequence[Any]] = partial(template.run, self)
        for observer in observers.active:
            run = observer.array_call(template.call, run)
        return run(arrays)

    def call_on_device(self, name: str, arrays: list[Any], settings: list[Any]) -> Sequence[Any]:
        """As `call`, but the results are device arrays whatever the inputs are."""
        return self.call(name, arrays, settings, on_device=True)

    def download(self, arrays: Sequence[DeviceArray], timeout: float | None = None) -> list[NDArray[Any]]:
        return reading.download(self, arrays, timeout)

    async def fetch(self, arrays: Sequence[DeviceArray]) -> list[NDArray[Any]]:
        raise Refused("only the arrays of mlupool.aio.connect() can be awaited; call this one's .numpy()")

    def measure(self, arrays: Sequence[DeviceArray]) -> None:
        reading.wait(self.link, reading.measure(self, arrays))

    def _find(
        self, form: ArrayForm, arrays: list[Any], settings: list[Any], on_device: bool
    ) -> tuple[CallTemplate, list[Any]]:
        """The template for accepted inputs, and the arrays to run it on."""
        name, held = form.operator.full_name, [one for one in arrays if isinstance(one, DeviceArray)]
        if _is_observed(name):
            # An observer never makes a call fail. If the numbers cannot be had, the call is deduced, and goes unseen.
            with interrupts.suppress(Error):
                settings = self._resolve(form, held, settings)
        # A timing-only device would fail a deduced call unnoticed, in no time. `_resolve` raises its refusal.
        if (held or on_device) and not self._is_timing_only:
            bound, sources = deduced.bind(form, settings)
            if sources or not all(one.is_sized for one in held):
                bound, taken = list(map(_hashable, form.settings, bound)), arrays + sources
                if not (template := self._cache.get(key := _key(name, bound, taken, on_device))):
                    template = deduced.template(self.link, form, taken, bound, self._may_wait)
                    # If another thread has sized an array meanwhile, the template suits that one shape alone.
                    if key == _key(name, bound, taken, on_device):
                        self._keep(key, template)
                if template:
                    return template, taken
        settings = self._resolve(form, held, settings)
        key = _key(name, settings, arrays, on_device)
        template = self._cache.get(key) or self._keep(
            key, self._prepare(form, arrays, settings, bool(held) or on_device)
        )
        return template, arrays

    def _resolve(self, form: ArrayForm, held: list[DeviceArray], settings: list[Any]) -> list[Any]:
        """Waits for the arrays' shapes, and gives the settings with the values of any that come from arrays."""
        self.measure([one for one in held if one.memory is self])
        return list(map(_hashable, form.settings, settings))

    def _keep(self, key: keys.Key, template: T) -> T:
        if template and keys.is_immutable(key[1]):
            store(self.link, keys.exact(key), template)
        return template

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
                    allowed = form.usual_dtypes(tensor, known, self.link.model)
                    value = inputs.accept(tensor, value, allowed)
                known[tensor.name] = dtypes.from_numpy(value.dtype)
            arrays.append(value)
        return arrays

    def _prepare(
        self, form: ArrayForm, arrays: list[Any], settings: list[Any], on_device: bool
    ) -> CallTemplate:
        given = {
            tensor.name: (dtypes.from_numpy(array.dtype), array.shape)
            for tensor, array in zip(form.flat_inputs(len(arrays)), arrays, strict=True)
            if array is not None
        }
        chosen = {setting.name: value for setting, value in zip(form.settings, settings, strict=True)}
        plan = Plan(form.deduce(given, chosen, self.link.model))
        if not self.welcome.corrects:
            _check_for_old_server(form, vars(plan.call))
        if plan.call.idle and not on_device:
            return IdleTemplate(form, plan)
        template = PreparedTemplate(
            self.link, form, plan, arrays, on_device, partial(_clear_if_refused, self._cache)
        )
        if (plan.call.idle or template.has_unsized_outputs) and not self.welcome.deduces:
            raise Refused(
                "the server is of version 0.1.0, and cannot keep such results on the device; upgrade it"
            )
        return template


def _check_for_old_server(form: ArrayForm, call: dict[str, Any]) -> None:
    """A server of version 0.1.0 would skip the fields that it does not know."""
    if call.get("corrected"):
        raise Refused(
            "the server is of version 0.1.0, and would give the real library's result where that is wrong; "
            "upgrade the server, or pass vendor=True"
        )
    for setting in form.settings:
        if isinstance(setting, Switch) and call[setting.name]:
            raise Refused(f"the server is of version 0.1.0, and would ignore {setting.name}; upgrade it")


def _is_observed(name: str) -> bool:
    """Whether an observer wants to see the operator's calls, which it can only if they are not deduced."""
    return any(one.wants_arrays(catalog.find(name)) for one in observers.active)


def _key(name: str, settings: Iterable[Any], arrays: Iterable[Any], on_device: bool) -> keys.Key:
    """The functions of the other APIs spell their keys out, which saves a call."""
    key: keys.Key = name, tuple(settings), on_device
    for array in arrays:
        if (kind := type(array)) is DeviceArray:
            key += array.is_sized, array.dtype, array.outline
        else:
            key += (None,) if array is None else (kind, array.dtype, array.shape)
    return key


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
    if isinstance(value, list | tuple):
        value = tuple(operator.index(one) if isinstance(one, Length) else one for one in value)
    elif isinstance(value, Length):
        value = operator.index(value)
    try:
        hash(value)
    except TypeError:
        interrupts.reraise()
        raise Refused(
            f"{name} is {value!r:.80}, but must be a number, a name or a list of integers"
        ) from None
    return value
