"""Kernels that are tied to their arrays, in the device's process and in a runner alike."""

import gc
import mmap
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from types import CellType, FunctionType

import numpy as np

from mlupool_devices.kernels import binding
from mlupool_devices.kernels.binding import FloatStatus
from mlupool_devices.launching import float_status
from mlupool_devices.launching.caches import Cache
from mlupool_devices.launching.signatures import Signature
from mlupool_proto.types.limits import KIB

_ENTRY_BYTES, _ARRAY_BYTES = KIB, 256
_DROPPED_AT_ONCE = 1024

Key = tuple[object, ...]
"""A signature, the float status if one is watched, and the arena offset of each tensor."""


class BoundKernels(Cache[Key, binding.Bound]):
    """Bound kernels by where their tensors are in the arena.

    A view of the arena is valid for ever, so a free makes no entry stale, and a recycled block hits under its new
    address. Whether a launch may touch those bytes is settled before, when its pointers are resolved.
    """

    def find(
        self, mapping: mmap.mmap, signature: Signature, status: FloatStatus | None, offsets: Sequence[int]
    ) -> binding.Bound:
        if kernel := self.entries.get(key := (signature, status, *offsets)):
            return kernel
        kernel = float_status.bind(signature.call, mapping, offsets, status)
        if signature.is_cached:
            if not signature.bound_size:
                signature.bound_size = _ENTRY_BYTES + _ARRAY_BYTES * len(offsets) + held_bytes(kernel)
            self.put(key, kernel, signature.bound_size, signature)
        return kernel

    def forget(self, signature: Hashable) -> None:
        """Drops a signature's kernels. If that would stall the device, they are left for eviction to take."""
        if len(self._by_source.get(signature, ())) <= _DROPPED_AT_ONCE:
            self.drop_made_from(signature)


def held_bytes(kernel: Callable[[], object]) -> int:
    """The size of the arrays that a bound kernel keeps for itself. Most have only views of device memory."""
    size, seen = 0, set()
    pending: list[object] = [kernel]
    while pending:
        if id(one := pending.pop()) in seen:
            continue
        seen.add(id(one))
        if isinstance(one, np.ndarray):
            size += one.nbytes if one.flags.owndata else 0
            pending.append(one.base)
        elif isinstance(one, FunctionType):
            pending += one.__closure__ or ()
        elif isinstance(one, (partial, CellType, tuple, list)):
            pending += gc.get_referents(one)
    return size
