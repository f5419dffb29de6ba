"""Looks through a launch's tensors for NaN and infinity."""

import math
import mmap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from mlupool_devices.kernels import binding
from mlupool_devices.kernels.binding import Array
from mlupool_proto.declare import Operator
from mlupool_proto.types import dtypes

# The mask of the exponent of each number in an element. An exponent is all ones in NaN and in infinity.
_EXPONENTS: dict[int, tuple[int, ...]] = {
    dtypes.HALF: (0x7C00,),
    dtypes.BFLOAT16: (0x7F80,),
    dtypes.FLOAT: (0x7F80_0000,),
    dtypes.COMPLEX_HALF: (0x7C00, 0x7C00 << 16),
    dtypes.COMPLEX_FLOAT: (0x7F80_0000, 0x7F80_0000 << 32),
}
_BLOCK = 1 << 19


class Floats:
    """The tensors of a call that hold floats. `offsets` are those of `binding.bind`."""

    def __init__(self, call: Operator, mapping: mmap.mmap, offsets: Sequence[int]) -> None:
        self._call = call
        places = zip(call.specs.items(), offsets, strict=True)
        self.arrays = {name: binding.view(mapping, spec, at) for (name, spec), at in places}
        names = [name for name, spec in call.specs.items() if spec.dtype in _EXPONENTS]
        self.inputs = [name for name in names if name not in call.outputs]
        self.outputs = [name for name in names if name in call.outputs]
        self.partial = [name for name in self.outputs if call.outputs[name].partial]
        """The outputs that keep their old contents in places."""

    def shares_memory(self, name: str, others: Iterable[str]) -> bool:
        return any(np.may_share_memory(self.arrays[name], self.arrays[other]) for other in others)

    def defined_part(self, name: str, host_count: Any) -> Array:
        """The elements of an output that are valid, once the launch has run."""
        output, array = self._call.outputs[name], self.arrays[name]
        if not output.valid:
            return array
        count = int(self.arrays[output.valid].flat[0]) if output.valid in self.arrays else host_count
        return np.moveaxis(array, output.cut_axis(vars(self._call)), 0)[:count]

    def is_finite(self, name: str, block: Array) -> bool:
        """Whether one of the `blocks` of the named tensor holds neither NaN nor infinity."""
        if block.dtype == np.float32:
            # The fastest pass is a sum of squares. It is not finite either if the numbers are merely huge.
            return math.isfinite(np.vdot(block, block)) or bool(np.isfinite(block).all())
        bits = block.view(f"u{block.itemsize}")
        return all(
            (bits & exponent).max() < exponent for exponent in _EXPONENTS[self._call.specs[name].dtype]
        )


def blocks(array: Array, sparsity: float = 1) -> Iterator[Array]:
    """Cuts an array into pieces that are not empty, and small enough for the CPU's cache.

    They are smaller by `sparsity`, which is how many bytes of pages the array touches for each of its own.
    """
    size = max(int(_BLOCK / sparsity), 1)
    if 0 < array.size <= size:
        return iter([array])
    return map(np.asarray, np.nditer(array, ["external_loop", "buffered", "zerosize_ok"], buffersize=size))
