"""Device pointers. The client picks them, so that an allocation need not wait for one."""

from threading import RLock

from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import KIB

_DEVICE_MEMORY = 1 << 62  # Above any host address.
_DEVICE_SHIFT = 54
GAP = 64 * KIB


class AddressSpace:
    """One context's addresses on one device. None is used twice, so a stale pointer stays stale.

    Each context starts at a random place, so that another's pointer is unlikely to mean anything here.
    """

    def __init__(self, device: int, seed: int) -> None:
        first = _DEVICE_MEMORY | device << _DEVICE_SHIFT
        self._next = first + seed % (1 << _DEVICE_SHIFT - 1) // GAP * GAP
        self._end = first + (1 << _DEVICE_SHIFT)
        self._lock = RLock()

    def reserve(self, size: int) -> int:
        """A new address, with a gap after its bytes so that an overrun lands in no other allocation."""
        with self._lock:
            address = self._next
            if (end := address + (size // GAP + 2) * GAP) > self._end:
                raise OutOfMemory(f"cannot allocate {size} bytes: the context has used up its addresses")
            self._next = end
        return address
