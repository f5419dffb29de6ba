"""What a context keeps only to make a repeat cheap, within its tenant's limit."""

import gc
from collections.abc import Callable
from functools import partial
from types import CellType, FunctionType
from typing import Generic, TypeVar

import numpy as np

from mlupool_devices.sharing.ledger import CACHED
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_proto.types.limits import KIB, MIB

K = TypeVar("K")
V = TypeVar("V")

_MOST_BYTES = 64 * MIB
# Each cache may have this much whatever the tenant's other contexts hold.
_LEAST_BYTES = 64 * KIB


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


class Cache(Generic[K, V]):
    """Evicts its oldest entries when it is full, or when the tenant's caches together are."""

    def __init__(self, tenant: TenantUsage) -> None:
        self.entries: dict[K, V] = {}
        """For reading only."""
        self.on_drop: list[Callable[[K], None]] = []
        """Each hears the key of an entry that goes, except by `clear`."""
        self._tenant = tenant
        self._sizes: dict[K, int] = {}
        self._size = 0

    def put(self, key: K, value: V, size: int) -> None:
        """Keeps the value if there is room for it."""
        self.drop(key)
        room = max(min(self._size + self._tenant.left(CACHED), _MOST_BYTES), _LEAST_BYTES)
        if size > room:
            return
        while self._size + size > room:
            self.drop(next(iter(self.entries)))
        self.entries[key], self._sizes[key] = value, size
        self._count(size)

    def drop(self, key: K) -> None:
        if key in self.entries:
            del self.entries[key]
            self._count(-self._sizes.pop(key))
            for hear in self.on_drop:
                hear(key)

    def clear(self) -> None:
        if self.entries:
            self.entries.clear()
            self._sizes.clear()
            self._count(-self._size)

    def _count(self, size: int) -> None:
        self._size += size
        self._tenant.row[CACHED] += size
