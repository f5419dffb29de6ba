"""One context's allocations. Every address that a client sends is resolved here."""

import math
import struct
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from mlupool_devices.memory.arena import Arena
from mlupool_devices.memory.blocks import HOST_IS_FULL, Block, Blocks
from mlupool_devices.sharing.ledger import MEMORY, RECORDS
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.host.addresses import AddressMap
from mlupool_proto.protocol.deductions import ArrayType
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error, Fault, Malformed, OutOfMemory, Refused
from mlupool_proto.types.limits import ALIGNMENT, FIRST_ADDRESS, MAX_ALLOCATIONS, MAX_HOST_ARRAY, MIB

# A larger allocation has this much RAM reserved at once, and the rest a chunk at a time as it is first used.
_UP_FRONT_BYTES = 4096 * MIB
_CHUNK_BYTES = 2 * MIB
_REMEMBERED_FREES = 1024


def _poisoned_bytes(error: Error) -> int:
    return 640 + len(error.reason)


class Memory:
    """Maps the addresses that the client picked to blocks of the arena."""

    def __init__(self, arena: Arena, usage: ContextUsage) -> None:
        self.arena = arena
        self.blocks = Blocks(arena, usage)
        self.on_end: Callable[[int], None] = lambda address: None
        """Told of each allocation that pointers no longer resolve to, as it was freed or poisoned."""
        self._usage = usage
        self._allocations: AddressMap[Block] = AddressMap()
        self._poisoned: dict[int, Error] = {}
        """The addresses of results that failed. Any use of one fails with the same error."""
        self._unrecorded: Error | None = None
        """The latest failure for which `_poisoned` had no room. Any unknown address may then be one of those."""
        self._freed: deque[tuple[int, int]] = deque(maxlen=_REMEMBERED_FREES)
        """The address and size of the latest, only so that an error can say that a pointer is stale."""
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

    def allocate(
        self,
        address: int,
        size: int,
        array: ArrayType | None = None,
        zeroed: bool = False,
        lazily: bool = False,
    ) -> int:
        """Returns the offset in the arena. `lazily`, a huge allocation gets its RAM reserved only as it is used."""
        if address < FIRST_ADDRESS or address % ALIGNMENT:
            raise Malformed(
                f"address {address:#x} is not a multiple of {ALIGNMENT} from {FIRST_ADDRESS:#x} up"
            )
        if (self._poisoned and address in self._poisoned) or not self._is_vacant(address, size):
            raise Malformed(f"{size} bytes at {address:#x} overlap another allocation")
        if len(self._allocations.by_start) >= MAX_ALLOCATIONS:
            raise OutOfMemory(f"the context has {MAX_ALLOCATIONS} allocations, which is the limit")
        if lazily and (backed := self.up_front(size)) < size:
            block = self.blocks.take(size, backed, zeroed)
            self._used_chunks[address] = bytearray(-(-size // _CHUNK_BYTES))
        else:
            block = self.blocks.take(size, 0, zeroed)
        block.address, block.array = address, array
        self._allocations.add(address, block)
        return block.offset

    def set_array(self, address: int, array: ArrayType) -> None:
        if block := self._allocations.by_start.get(address):
            block.array = array

    def array_at(self, name: str, address: int) -> ArrayType:
        """The dtype and shape of a call's output."""
        self.resolve(name, address, 0, 0)
        if not (block := self._allocations.by_start.get(address)) or not block.array:
            raise self._unknown_shape(name)
        return block.array

    def holds(self, address: int) -> bool:
        """Whether there is anything at the address to free."""
        return address in self._allocations.by_start or address in self._poisoned

    def covers_any(self, address: int, offsets: Iterable[int]) -> bool:
        """Whether any of these arena offsets is in the allocation that starts at the address, or at its end."""
        block = self._allocations.by_start.get(address)
        return block is not None and any(0 <= offset - block.offset <= block.size for offset in offsets)

    def move(self, old: int, new: int) -> None:
        """Gives what it `holds` at an address another, which must be vacant. The bytes stay where they are."""
        if old in self._poisoned:
            self._poisoned[new] = self._poisoned.pop(old)
        if old in self._used_chunks:
            self._used_chunks[new] = self._used_chunks.pop(old)
        if old in self._allocations.by_start:
            (block := self._allocations.remove(old)).address = new
            self._allocations.add(new, block)
            self.on_end(old)

    def integers(self, name: str, address: int, array: ArrayType) -> tuple[int, ...]:
        """The elements of a short array, as a setting takes them."""
        dtype, count = array[0], math.prod(array[1])
        if dtype not in (dtypes.INT32, dtypes.INT64) or count > MAX_HOST_ARRAY:
            raise Refused(
                f"{name} must come from an array of int32 or int64, with at most {MAX_HOST_ARRAY} elements"
            )
        offset = self.resolve(name, address, 0, count * dtypes.size_of(dtype))
        return struct.unpack_from(
            f"<{count}{'i' if dtype == dtypes.INT32 else 'q'}", self.arena.mapping, offset
        )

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
        if error := self._poisoned.pop(address, None) if self._poisoned else None:
            self._usage.tenant.row[RECORDS] -= _poisoned_bytes(error)
        if address in self._allocations.by_start:
            block = self._allocations.remove(address)
            if self._used_chunks:
                self._used_chunks.pop(address, None)
            self._freed.append((address, block.size))
            self.on_end(address)
            self.blocks.give_back(block)
        elif not (error or self._unrecorded):
            raise Fault(f"cannot free {address:#x}, which is not the start of a live allocation")

    def resolve(self, name: str, pointer: int, low: int, high: int, noting: set[int] | None = None) -> int:
        """The offset of `pointer` in the arena, if the bytes from `low` to `high` past it are in one allocation.

        The allocation's address is added to `noting`.
        """
        if self._poisoned and (error := self._poisoned.get(pointer)):
            raise error.again()
        found = self._allocations.by_start.get(pointer) or self._allocations.at_or_below(pointer)
        if found is None or (start := pointer - found.address) > found.size:
            if self._unrecorded:
                raise self._unrecorded.again()
            raise Fault(f"{name} {self._whereabouts(pointer)}")
        if start + low < 0 or start + high > found.size:
            raise Fault(
                f"{name} needs bytes {start + low} to {start + high} of the allocation at {found.address:#x}, "
                f"which has {found.size}"
            )
        if self._used_chunks and found.address in self._used_chunks:
            self._commit_chunks(name, found, start + low, start + high)
        if noting is not None:
            noting.add(found.address)
        return found.offset + start

    def close(self) -> Iterator[None]:
        """Yields after each thing that it frees."""
        self.blocks.drop_spares()
        while self._allocations.by_start:
            self.blocks.give_back(self._allocations.by_start.popitem()[1], keep=False)
            yield
        while self._poisoned:
            self._usage.tenant.row[RECORDS] -= _poisoned_bytes(self._poisoned.popitem()[1])
            yield

    def _unknown_shape(self, name: str) -> Error:
        return Malformed(f"{name} is no output of a call, so the device does not know its shape")

    def _is_vacant(self, address: int, size: int = 1) -> bool:
        """Even an empty allocation takes up its address."""
        other = self._allocations.at_or_below(address + (size or 1) - 1)
        return not other or other.address + (other.size or 1) <= address

    def _commit_chunks(self, name: str, allocation: Block, start: int, stop: int) -> None:
        used = self._used_chunks[allocation.address]
        first, end = start // _CHUNK_BYTES, -(-stop // _CHUNK_BYTES)
        if new := used.count(0, first, end):
            if not self.arena.commit(allocation.offset, (used.count(1) + new) * _CHUNK_BYTES):
                raise OutOfMemory(f"{name} covers {stop - start} bytes, and {HOST_IS_FULL}")
            used[first:end] = b"\1" * (end - first)

    def _whereabouts(self, pointer: int) -> str:
        if not pointer:
            return "is NULL"
        if any(0 <= pointer - address <= size for address, size in self._freed):
            return f"is {pointer:#x}, in an allocation that was freed"
        return f"is {pointer:#x}, which is in none of this context's allocations on this device"
