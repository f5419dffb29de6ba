"""The NumPy-like functions of a pool, which make device arrays. Each is a call of the library `array`."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from mlupool.arrays import inputs, operands
from mlupool.arrays.device_array import DeviceArray, Owner
from mlupool.arrays.inputs import HostArray
from mlupool.arrays.operations import Extents, as_tuple, fitted
from mlupool_proto.types import dtypes

Operand: TypeAlias = HostArray | DeviceArray

_WEAKNESS = {complex: 1, float: 2, int: 3, bool: 4}


class Creation:
    """A base of the pools. Arguments may be on the host or on the device, and results are on the device."""

    @property
    def _memory(self) -> Owner:
        raise NotImplementedError

    def concat(self, arrays: Sequence[Operand], axis: int | None = 0) -> DeviceArray:
        """Joins arrays along one of their axes, or with None, flattened."""
        parts = _of_one_type("array.Concat", arrays)
        return self._make("array.concat", [one.ravel() for one in parts] if axis is None else parts, axis)

    def stack(self, arrays: Sequence[Operand], axis: int = 0) -> DeviceArray:
        """Joins arrays of one shape along a new axis."""
        return self._make("array.stack", _of_one_type("array.Stack", arrays), axis)

    def where(self, condition: Operand, x: Operand, y: Operand) -> DeviceArray:
        """Has the elements of `x` where the condition is true, and those of `y` elsewhere. All three broadcast."""
        choices: list[Any] = [x, y]
        # Arrays come first, and then scalars from the highest kind, as a scalar takes its type from the other choice.
        first, second = sorted((0, 1), key=lambda index: _WEAKNESS.get(type(choices[index]), 0))
        choices[first] = _array("xy"[first], choices[first])
        if type(value := choices[second]) in operands.SCALARS:
            choices[second] = operands.scalar(value, choices[first].dtype)
        return self._make("array.where", [_array("condition", condition), *map(_array, "xy", choices)])

    def zeros(self, shape: Extents, dtype: DTypeLike = np.float32) -> DeviceArray:
        """An extent may be another array's `length`."""
        return self._make("array.full", [np.zeros((), operands.dtype_named(dtype))], as_tuple(shape))

    def full(self, shape: Extents, value: Operand, dtype: DTypeLike | None = None) -> DeviceArray:
        """Fills an array with a value, or with an array that broadcasts. A Python number is float32 or int32."""
        if dtype is None:
            return self._make("array.full", [_array("value", value)], as_tuple(shape))
        dtype = operands.dtype_named(dtype)
        if not isinstance(value, DeviceArray):
            value = inputs.to_ndarray("value", value, lambda _: dtypes.from_numpy(dtype))
        return self._make("array.full", [value.astype(dtype)], as_tuple(shape))

    def _make(self, name: str, arrays: list[Any], *settings: Any) -> DeviceArray:
        result: DeviceArray = self._memory.call_on_device(name, arrays, list(settings))[0]
        return result


def _array(name: str, value: Any) -> Any:
    return (
        value
        if inputs.is_ready(value) or isinstance(value, DeviceArray)
        else inputs.to_ndarray(name, value, inputs.plain_dtype)
    )


def _of_one_type(function: str, arrays: Sequence[Operand]) -> list[Any]:
    """The tensors of an operator's list share their type, so any that differ are converted first."""
    parts = [_array("arrays", one) for one in inputs.listed(function, "arrays", arrays)]
    if len(types := {one.dtype for one in parts}) == 1:
        return parts
    # Imported late: it loads the declarations' language, which would slow `import mlupool` down.
    from mlupool_proto.libraries.array.types import promoted

    common = promoted(*sorted(map(dtypes.from_numpy, types))).dtype
    return [fitted(one, common) for one in parts]
