"""Binds a kernel together with a search of its outputs, which sets the float status on NaN or infinity.

An overflow shows in an output, as infinity or as the operator's `overflow_bits`, so no kernel need report one.
"""

import mmap
from collections.abc import Sequence
from functools import partial

from mlupool_devices.kernels import binding
from mlupool_devices.kernels.algorithms.elements import map_elements
from mlupool_devices.kernels.binding import FloatStatus
from mlupool_devices.launching.not_finite import Floats, blocks
from mlupool_proto.declare import Operator


def bind(
    call: Operator, mapping: mmap.mmap, offsets: Sequence[int], status: FloatStatus | None
) -> binding.Bound:
    """As `binding.bind`, which is all that it does for a context that has no float status."""
    kernel = binding.bind(call, mapping, offsets)
    if call.uses_float_status:
        return partial(kernel, status)  # type: ignore[call-arg]
    if not status or call.only_moves or call.clears or not (floats := Floats(call, mapping, offsets)).outputs:
        return kernel
    return partial(_run, kernel, floats, call.overflow_bits, status)


def _run(kernel: binding.Bound, floats: Floats, overflow: int | None, status: FloatStatus) -> object:
    if status.is_set:
        return kernel()
    # NaN that is already in an output which the kernel writes only in part is not this launch's doing.
    stale = [name for name in floats.partial if not _is_sound(floats, overflow, name, floats.arrays[name])]
    count = kernel()
    for name in floats.outputs:
        if name not in stale and not _is_sound(floats, overflow, name, floats.defined_part(name, count)):
            status.is_set = True
            break
    return count


def _is_sound(floats: Floats, overflow: int | None, name: str, array: binding.Array) -> bool:
    def test(block: binding.Array) -> bool:
        return floats.is_finite(name, block) and (overflow is None or not (block == overflow).any())

    verdicts: list[bool] = []
    map_elements(lambda piece: verdicts.extend(list(map(test, blocks(piece)))), array)
    return all(verdicts)
