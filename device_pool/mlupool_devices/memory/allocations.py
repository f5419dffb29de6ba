"""One context's allocations. Every address that a client sends is resolved here."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mlupool_devices.memory.arena import Arena, block_size, charge_for
from mlupool_devices.memory.spare_blocks import SpareBlocks
from mlupool_devices.sharing.ledger import MEMORY, RECORDS
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.host.addresses import AddressMap
from mlupool_proto.types.errors import Error, Fault, Malformed, OutOfMemory
from mlupool_proto.types.limits import ALIGNMENT, FIRST_ADDRESS, MAX_ALLOCATIONS, MIB

# A larger allocation has this much RAM reserved at once, and the rest a chunk at a time as it is first used.
_UP_FRONT_BYTES = 4096 * MIB
_CHUNK_BYTES = 2 * MIB
_REMEMBERED_FREES = 1024
_HOST_IS_FULL = "the pool's host has too little free memory behind its devices"


@dataclass(slots=True)
class Allocation:
    address: int
    size: int
    offset: int
    """Where its bytes are in the arena."""


def _charge_for(size: int) -> int:
    """Even an empty allocation counts as a page, as the device keeps a record of it."""
    return charge_for(size or 1)


def _poisoned_bytes(error: Error) -> int:
    return 640 + len(error.reason)


class Memory:
    """Maps the addresses that the client picked to blocks of the arena, and charges the tenant for them."""

    def __init__(self, arena: Arena, usage: ContextUsage) -> None:
        self.arena = arena
        self.on_end: Callable[[int], None] = lambda address: None
        """Told of each allocation that pointers no longer resolve to, as it was freed or poisoned."""
        self._usage = usage
        self._allocations: AddressMap[Allocation] = AddressMap()
        self._poisoned: dict[int, Error] = {}
        """The addresses of results that failed. Any use of one fails with the same error."""
        self._unrecorded: Error | None = None
        """The latest failure for which `_poisoned` had no room. Any unknown address may then be one of those."""
        self._freed: deque[Allocation] = deque(maxlen=_REMEMBERED_FREES)
        self._spares = SpareBlocks(arena, usage.tenant)
        self._used_chunks: dict[int, bytearray] = {}
        """By the address of each allocation whose RAM is not all reserved, a flag for each chunk."""

    @property
    def available(self) -> int:
        """The free bytes, as far as the context may know. With a quota, they say nothing of other tenants."""
        tenant = self._usage.tenant
        if (left := tenant.left(MEMORY)) == math.inf:
            return self.arena.free
        return int(max(0, min(left, self.arena.capacity - tenant.row[MEMORY])))

    @property
    def is_partly_backed(self) -> bool:
        """Whether using an allocation may reserve more RAM."""
        return bool(self._used_chunks)

    def up_front(self, size: int) -> int:
        """How much RAM to reserve at once for an allocation that may never be used in full."""
        return size if self.arena.host.most < math.inf else min(size, _UP_FRONT_BYTES)

    def allocate(self, address: int, size: int, backed: int, zeroed: bool = False) -> int:
        """Makes an allocation with RAM reserved for `backed` of its bytes, and returns its offset in the arena."""
        if address < FIRST_ADDRESS or address % ALIGNMENT:
            raise Malformed(
                f"address {address:#x} is not a multiple of {ALIGNMENT} from {FIRST_ADDRESS:#x} up"
            )
        if address in self._poisoned or not self._is_vacant(address, size):
            raise Malformed(f"{size} bytes at {address:#x} overlap another allocation")
        if len(self._allocations.by_start) >= MAX_ALLOCATIONS:
            raise OutOfMemory(f"the context has {MAX_ALLOCATIONS} allocations, which is the limit")
        offset = self.take(size, None if backed == size else backed, zeroed)
        if backed < size:
            self._used_chunks[address] = bytearray(-(-size // _CHUNK_BYTES))
        self._allocations.add(address, Allocation(address, size, offset))
        return offset

    def store(self, offset: int, data: bytes) -> None:
        self.arena.mapping[offset : offset + len(data)] = data

    def poison(self, address: int, error: Error, *, allocated: bool = False) -> None:
        """Makes every use of an allocation that could not be made fail with `error`.

        A live allocation is poisoned only if the work that failed has `allocated` it.
        """
        if address in self._poisoned or not (allocated or self._is_vacant(address)):
            return
        tenant, size = self._usage.tenant, _poisoned_bytes(error)
        if allocated:  # Its pages count against the tenant already, so these cannot be many.
            tenant.row[RECORDS] += size
            self.on_end(address)
        elif len(self._poisoned) >= MAX_ALLOCATIONS or not tenant.take(RECORDS, size):
            self._unrecorded = error.again()
            return
        self._poisoned[address] = error.again()

    def free(self, address: int) -> None:
        if error := self._poisoned.pop(address, None):
            self._usage.tenant.row[RECORDS] -= _poisoned_bytes(error)
        if address in self._allocations.by_start:
            allocation = self._allocations.remove(address)
            self._used_chunks.pop(address, None)
            self._freed.append(allocation)
            self.on_end(address)
            self.give_back(allocation.offset, allocation.size)
        elif not (error or self._unrecorded):
            raise Fault(f"cannot free {address:#x}, which is not the start of a live allocation")

    def resolve(self, name: str, pointer: int, low: int, high: int, noting: set[int] | None = None) -> int:
        """The offset of `pointer` in the arena, if the bytes from `low` to `high` past it are in one allocation.

        The allocation's address is added to `noting`.
        """
        if self._poisoned and (error := self._poisoned.get(pointer)):
            raise error.again()
        found = self._allocations.by_start.get(pointer) or self._allocations.at_or_below(pointer)
        if found is None or pointer > found.address + found.size:
            if self._unrecorded:
                raise self._unrecorded.again()
            raise Fault(f"{name} {self._whereabouts(pointer)}")
        start = pointer - found.address
        if start + low < 0 or start + high > found.size:
            raise Fault(
                f"{name} needs bytes {start + low} to {start + high} of the allocation at {found.address:#x}, "
                f"which has {found.size}"
            )
        if found.address in self._used_chunks:
            self._back_chunks(name, found, start + low, start + high)
        if noting is not None:
            noting.add(found.address)
        return found.offset + start

    def take(self, size: int, backed: int | None = None, zeroed: bool = False) -> int:
        """The offset of `size` bytes that have no address, to be handed to `give_back`."""
        self._charge(size)
        block = block_size(size)
        try:
            offset = self._spares.take(block, zeroed)
            if not self.arena.back(offset, backed or _charge_for(size)):
                self.arena.give_back(offset, block)
                raise OutOfMemory(f"cannot allocate {size} bytes: {_HOST_IS_FULL}")
        except OutOfMemory:
            self._refund(_charge_for(size))
            raise
        return offset

    def give_back(self, offset: int, size: int) -> None:
        self._refund(_charge_for(size))
        self._spares.keep(offset, block_size(size))

    def close(self) -> Iterator[None]:
        """Yields after each thing that it frees."""
        self._spares.drop()
        while self._allocations.by_start:
            _, allocation = self._allocations.by_start.popitem()
            self.arena.give_back(allocation.offset, block_size(allocation.size))
            yield
        self._refund(self._usage.memory)
        while self._poisoned:
            self._usage.tenant.row[RECORDS] -= _poisoned_bytes(self._poisoned.popitem()[1])
            yield

    def _is_vacant(self, address: int, size: int = 1) -> bool:
        other = self._allocations.at_or_below(address + max(size, 1) - 1)
        return not other or other.address + max(other.size, 1) <= address

    def _back_chunks(self, name: str, allocation: Allocation, start: int, stop: int) -> None:
        used = self._used_chunks[allocation.address]
        first, end = start // _CHUNK_BYTES, -(-stop // _CHUNK_BYTES)
        if new := used.count(0, first, end):
            if not self.arena.back(allocation.offset, (used.count(1) + new) * _CHUNK_BYTES):
                raise OutOfMemory(f"{name} covers {stop - start} bytes, and {_HOST_IS_FULL}")
            used[first:end] = b"\1" * (end - first)

    def _charge(self, size: int) -> None:
        arena, tenant, charge = self.arena, self._usage.tenant, _charge_for(size)
        if charge > arena.free and tenant.limits[MEMORY] == math.inf:
            raise OutOfMemory(
                f"cannot allocate {size} bytes: {arena.free} of the device's {arena.capacity} are free"
            )
        if charge > arena.free and charge <= tenant.left(MEMORY):
            raise OutOfMemory(f"cannot allocate {size} bytes: the device has too few free")
        if charge > arena.free or not tenant.take(MEMORY, charge):
            raise OutOfMemory(
                f"cannot allocate {size} bytes: {max(tenant.left(MEMORY), 0):.0f} are left of the tenant's "
                f"memory quota of {tenant.limits[MEMORY]:.0f}"
            )
        arena.free -= charge
        self._usage.memory += charge

    def _refund(self, charge: int) -> None:
        self.arena.free += charge
        self._usage.memory -= charge
        self._usage.tenant.row[MEMORY] -= charge

    def _whereabouts(self, pointer: int) -> str:
        if not pointer:
            return "is NULL"
        if any(0 <= pointer - freed.address <= freed.size for freed in self._freed):
            return f"is {pointer:#x}, in an allocation that was freed"
        return f"is {pointer:#x}, which is in none of this context's allocations on this device"
