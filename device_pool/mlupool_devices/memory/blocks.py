"""The blocks of the arena that one context holds, and what its tenant is charged for them."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from math import inf
from time import monotonic

from mlupool_devices.memory.arena import Arena, block_size, charge_for
from mlupool_devices.memory.host_memory import FRESH_SECONDS
from mlupool_devices.sharing.ledger import MEMORY, SPARE
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.protocol.deductions import ArrayType
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MIB

HOST_IS_FULL = "the pool's host has too little free memory behind its devices"

_MOST_SPARE_BYTES = 2048 * MIB
# Above this, spare blocks go before a fresh one is taken, so that they add little to the peak.
_BESIDE_FRESH_BYTES = 256 * MIB
_MOST_OF_A_SIZE = 512  # They are all given back in one go.
_SPARE_SECONDS = 0.5
# A context that comes back for a large block within this time is in a loop, such as that of training steps.
_LOOP_SECONDS = 60
_LARGE_SPAN = 4 * MIB


@dataclass(slots=True)
class Block:
    """A range of the arena. `size`, `address` and `array` are those of its latest use."""

    offset: int
    span: int
    backed: int = 0
    """The bytes for which the host's RAM is known to be reserved."""
    charge: int = 0
    size: int = 0
    address: int = 0
    array: ArrayType | None = None
    """What it holds, if a `call` made it."""


class Blocks:
    """A caching allocator. Freed blocks stay as *spares* for a moment, as a fresh page costs more than most kernels.

    Spares use only what the tenant's quota leaves, and go as soon as the tenant or the host needs the room.
    A context that has had to replace a large spare is *in a loop*. Its spares then stay through longer pauses.
    """

    def __init__(self, arena: Arena, usage: ContextUsage) -> None:
        self._arena = arena
        self._usage = usage
        self._tenant = usage.tenant
        self._spares: defaultdict[int, list[Block]] = defaultdict(list)
        self._spare_bytes = 0
        self._in_use = False
        self._timer: asyncio.TimerHandle | None = None
        self._dropped_at: dict[int, float] = {}
        """By span, when a large spare last went."""
        self._used_at = -inf
        """When a large block was last freed."""
        self._is_in_loop = False

    def take(self, size: int, backed: int = 0, zeroed: bool = False) -> Block:
        """A block with RAM reserved for all its bytes, or for as many as are `backed`. Raises OutOfMemory."""
        arena, tenant, charge = self._arena, self._tenant, charge_for(size)
        if charge > arena.free or not tenant.take(MEMORY, charge):
            raise self._refusal(size, charge)
        arena.free -= charge
        self._usage.memory += charge
        try:
            if (spares := self._spares[span := block_size(size)]) and not zeroed:
                block = spares.pop()
                self._spare_bytes -= span
                tenant.row[SPARE] -= span
            else:
                block = self._fresh(span)
            if block.backed < (backed := backed or charge):
                if not arena.commit(block.offset, backed):
                    arena.free_block(block.offset, span)
                    raise OutOfMemory(f"cannot allocate {size} bytes: {HOST_IS_FULL}")
                block.backed = backed
        except OutOfMemory:
            self._refund(charge)
            raise
        block.size, block.charge = size, charge
        return block

    def give_back(self, block: Block, keep: bool = True) -> None:
        self._refund(block.charge)
        span, tenant = block.span, self._tenant
        spares, total = self._spares[span], self._spare_bytes + span
        if (
            not keep
            or total > _MOST_SPARE_BYTES
            or len(spares) >= _MOST_OF_A_SIZE
            or (tenant.limits[MEMORY] < inf and self._crowd_the_quota(span))
            # Another device cannot have spares dropped, so large ones do not stay on a host that is filling up.
            or (total > MIB and not self._arena.host.is_plentiful())
        ):
            self._arena.free_block(block.offset, span)
            return
        spares.append(block)
        self._spare_bytes, self._in_use = total, True
        tenant.row[SPARE] += span
        if span >= _LARGE_SPAN:
            self._used_at = monotonic()
        if not self._timer:
            self._arena.reclaimers[self.drop_spares] = tenant
            self._timer = asyncio.get_running_loop().call_later(_SPARE_SECONDS, self._expire)

    def drop_spares(self) -> None:
        for span, spares in self._spares.items():
            if spares and span >= _LARGE_SPAN:
                self._dropped_at[span] = monotonic()
            while spares:
                self._arena.free_block(spares.pop().offset, span)
        self._tenant.row[SPARE] -= self._spare_bytes
        self._spare_bytes = 0
        if self._timer:
            self._timer.cancel()
            self._timer = None
            del self._arena.reclaimers[self.drop_spares]

    def _fresh(self, span: int) -> Block:
        self._is_in_loop |= monotonic() - self._dropped_at.get(span, -inf) < _LOOP_SECONDS
        if self._crowd_the_quota():
            self._arena.reclaim(self._tenant)
        elif self._spare_bytes > _BESIDE_FRESH_BYTES and not self._awaits_next_round():
            self.drop_spares()
        return Block(self._arena.take(span), span)

    def _refund(self, charge: int) -> None:
        self._arena.free += charge
        self._usage.memory -= charge
        self._tenant.row[MEMORY] -= charge

    def _refusal(self, size: int, charge: int) -> OutOfMemory:
        """A tenant with a quota is not told what is free, which would show what other tenants hold."""
        arena, limit, left = self._arena, self._tenant.limits[MEMORY], self._tenant.left(MEMORY)
        if limit == inf:
            reason = f"{arena.free} of the device's {arena.capacity} are free"
        elif arena.free < charge <= left:
            reason = "the device has too few free"
        else:
            reason = f"{max(left, 0):.0f} are left of the tenant's memory quota of {limit:.0f}"
        return OutOfMemory(f"cannot allocate {size} bytes: {reason}")

    def _crowd_the_quota(self, more: int = 0) -> bool:
        """Whether the tenant's spares on all devices, and `more`, exceed what its quota leaves."""
        tenant = self._tenant
        return (left := tenant.left(MEMORY)) < inf and left < tenant.rows.total(SPARE) + more

    def _awaits_next_round(self) -> bool:
        host, used_at = self._arena.host, self._used_at
        self._is_in_loop &= monotonic() - used_at < _LOOP_SECONDS
        return self._is_in_loop and not host.has_refused_since(used_at) and host.is_plentiful(FRESH_SECONDS)

    def _expire(self) -> None:
        if (self._in_use or self._awaits_next_round()) and not self._crowd_the_quota():
            self._in_use = False
            self._timer = asyncio.get_running_loop().call_later(_SPARE_SECONDS, self._expire)
        else:
            self.drop_spares()
