"""Builds a call whose shapes or settings only the device will know, and checks as much of it as can be checked.

The client needs the outputs' types and ranks, and a mistake is best reported at the call. So it tries the operator's
checks with *stand-ins* for the unknown numbers. The device then checks the real ones.
"""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import chain
from math import prod
from typing import Any

import numpy as np

from mlupool.arrays.device_array import DeviceArray, Length, Outline
from mlupool.arrays.templates import Array, DeducedTemplate, outline_of
from mlupool.transport.link import Link
from mlupool_proto.declare import Ints
from mlupool_proto.declare.arrays import ArrayForm, accept_setting
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.host import interrupts
from mlupool_proto.protocol.deductions import Argument, Binding, Deduction, can_bind
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.limits import MAX_HOST_ARRAY
from mlupool_proto.types.tensors import Shape

# A number with many divisors suits a reshape, and 1 suits a broadcast. A huge one reaches past the start
# of a slice such as [1000:], whose length would otherwise seem to be always 0.
_STAND_INS = 720, 1, 720 << 21, 2, 1440
_MOST_TRIALS = 13
_ENOUGH_PLANS = 3


class Bound(Enum):
    """Takes the place of a setting, or of an entry of one, that comes from a device array."""

    LENGTH = auto()
    ELEMENTS = auto()


def bind(form: ArrayForm, settings: Sequence[Any]) -> tuple[list[Any], list[DeviceArray]]:
    """The settings with `Bound` for each that the device can look up, and the arrays that those come from."""
    sources: list[DeviceArray] = []

    def bound(setting: Setting[Any], value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) <= MAX_HOST_ARRAY and isinstance(setting, Ints):
            return tuple(one if isinstance(one, list | tuple) else bound(setting, one) for one in value)
        if isinstance(value, Length) and not value.array.is_sized and can_bind(setting):
            sources.append(value.array)
            return Bound.LENGTH
        if isinstance(value, DeviceArray) and value.dtype in (np.int32, np.int64) and can_bind(setting):
            if isinstance(setting, Ints) and value.outline == (None,):
                return value  # A list of unknown length, such as a shape, could decide an output's rank.
            sources.append(value)
            return Bound.ELEMENTS
        return value

    return list(map(bound, form.settings, settings)), sources


def template(
    link: Link, form: ArrayForm, arrays: Sequence[Array | None], settings: Sequence[Any], may_wait: bool
) -> DeducedTemplate | None:
    """`arrays` has the inputs and then the sources from `bind`. None if only the real numbers can tell.

    Raises Refused for a call that no numbers could mend. Unless the caller `may_wait` for the real ones, it also
    does for a call that suits no stand-in.
    """
    deduction, outlines = _deduction(form, arrays, settings)
    present = [array for array in arrays if array is not None]
    plans, refusals = _trials(link, deduction, present, outlines)
    if not plans:
        # An unsized array's extents came from stand-ins themselves, so a certain refusal cannot rest on them.
        ranks = [
            outline if argument.type else (None,) * len(outline)
            for argument, outline in zip(
                [*deduction.inputs, *(one.array for one in deduction.bindings)], outlines, strict=True
            )
        ]
        plans, others = _trials(link, deduction, present, ranks)
        if not plans and len({refusal.reason for refusal in others}) == 1:
            raise others[0].again()
        if may_wait:
            return None
        if not plans:
            raise Refused(
                f"{refusals[0].reason}. That is with a guess for each extent that depends on data; "
                "to have the real ones checked, first `await pool.shape(array)`",
                refusals[0].status,
            )
    trials = [list(map(outline_of, plan.returned)) for plan in plans]
    if len({tuple(map(len, outlines)) for outlines in trials}) > 1:
        return None
    return DeducedTemplate(link, deduction, arrays, plans[0].returned, list(map(_common, *trials)))


def _trials(
    link: Link, deduction: Deduction, arrays: Sequence[Array], outlines: Sequence[Outline]
) -> tuple[list[Plan], list[Error]]:
    """Checks the call with one stand-in after another, until enough have passed to show which extents vary."""
    plans: list[Plan] = []
    refusals: list[Error] = []
    count = len(deduction.inputs)
    for number in _stand_ins(deduction, outlines):
        shapes = [tuple(number if extent is None else extent for extent in one) for one in outlines]
        types = [(dtypes.from_numpy(one.dtype), shape) for one, shape in zip(arrays, shapes, strict=True)]
        bound = [
            _stand_in_for(one, shape, number)
            for one, shape in zip(deduction.bindings, shapes[count:], strict=True)
        ]
        try:
            plans.append(Plan(deduction.checked(types[:count], bound, link.model)))
        except Refused as refusal:
            interrupts.reraise()
            refusals.append(refusal.again())
        if len(plans) == _ENOUGH_PLANS:
            break
    return plans, refusals


def _deduction(
    form: ArrayForm, arrays: Sequence[Array | None], settings: Sequence[Any]
) -> tuple[Deduction, list[Outline]]:
    """Also gives the outline of each array that is present."""
    accepted: dict[str, Any] = {}
    places: list[tuple[str, bool, int | None]] = []
    for setting, value in zip(form.settings, settings, strict=True):
        if isinstance(value, Bound):
            places.append((setting.name, value is Bound.LENGTH, None))
        elif value is not None and value is not setting.default:
            if isinstance(value, tuple):
                places += [
                    (setting.name, one is Bound.LENGTH, at)
                    for at, one in enumerate(value)
                    if isinstance(one, Bound)
                ]
                value = tuple(0 if isinstance(one, Bound) else one for one in value)
            accepted[setting.name] = accept_setting(setting, value)
    names = [tensor.name for tensor in form.flat_inputs(len(arrays) - len(places))] + [
        name for name, _, _ in places
    ]
    arguments, outlines = [], []
    for name, array in zip(names, arrays, strict=True):
        if array is not None:
            is_sized = not isinstance(array, DeviceArray) or array.is_sized
            outlines.append(array.outline if isinstance(array, DeviceArray) else array.shape)
            arguments.append(
                Argument(name, (dtypes.from_numpy(array.dtype), array.shape) if is_sized else None)
            )
    count = len(arguments) - len(places)
    bindings = [Binding(one, *place[1:]) for one, place in zip(arguments[count:], places, strict=True)]
    return Deduction(form, arguments[:count], accepted, bindings), outlines


def _stand_ins(deduction: Deduction, outlines: Sequence[Outline]) -> list[int]:
    """An unknown extent may also have to equal a known one, or to divide into a new shape such as (-1, 7)."""
    known = (extent for outline in outlines for extent in outline if extent is not None)
    shape = deduction.settings.get("shape")
    row = prod(extent for extent in shape if extent > 0) if isinstance(shape, tuple) else 1
    return list(dict.fromkeys(chain(_STAND_INS, known, (row, 720 * row))))[:_MOST_TRIALS]


def _stand_in_for(binding: Binding, shape: Shape, number: int) -> int | Shape:
    if binding.is_length:
        return shape[0]
    is_list = binding.entry is None and len(shape) == 1 and 1 < shape[0] <= MAX_HOST_ARRAY
    return (number,) * shape[0] if is_list else number


def _common(*outlines: Outline) -> Outline:
    return tuple(extents[0] if len(set(extents)) == 1 else None for extents in zip(*outlines, strict=True))
