"""Freed blocks that a context keeps for a moment, as a fresh page costs more than most kernels spend on it."""

import asyncio
import math
from collections import defaultdict

from mlupool_devices.memory.arena import Arena
from mlupool_devices.sharing.ledger import MEMORY, SPARE
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_proto.types.limits import MIB

_MOST_BYTES = 2048 * MIB
# Above this, spare blocks go before a fresh one is taken, so that they add little to the peak.
_BESIDE_FRESH_BYTES = 256 * MIB
_MOST_OF_A_SIZE = 512  # They are all given back in one go.
_SECONDS = 0.5


class SpareBlocks:
    """They use only what the tenant's quota leaves, and go as soon as the tenant or the host needs the room."""

    def __init__(self, arena: Arena, tenant: TenantUsage) -> None:
        self._arena = arena
        self._tenant = tenant
        self._by_size: defaultdict[int, list[int]] = defaultdict(list)
        self._bytes = 0
        self._in_use = False
        self._timer: asyncio.TimerHandle | None = None

    def take(self, block: int, fresh: bool) -> int:
        """The offset of a spare block, or else of a fresh one."""
        if (spare := self._by_size[block]) and not fresh:
            self._count(-block)
            return spare.pop()
        if self._crowd_the_quota():
            self._arena.reclaim(self._tenant)
        elif self._bytes > _BESIDE_FRESH_BYTES:
            self.drop()
        return self._arena.take(block)

    def keep(self, offset: int, block: int) -> None:
        # Another device cannot have them dropped, so large ones do not stay on a host that is filling up.
        is_full = self._bytes + block > _MOST_BYTES or len(self._by_size[block]) >= _MOST_OF_A_SIZE
        if (is_full or self._crowd_the_quota(block)) or (
            self._bytes + block > MIB and not self._arena.host.is_plentiful()
        ):
            self._arena.give_back(offset, block)
            return
        self._by_size[block].append(offset)
        self._count(block)
        self._in_use = True
        if self._timer is None:
            self._arena.lenders[self.drop] = self._tenant
            self._timer = asyncio.get_running_loop().call_later(_SECONDS, self._expire)

    def drop(self) -> None:
        for block, offsets in self._by_size.items():
            while offsets:
                self._arena.give_back(offsets.pop(), block)
        self._count(-self._bytes)
        if self._timer:
            self._timer.cancel()
            self._timer = None
            del self._arena.lenders[self.drop]

    def _crowd_the_quota(self, more: int = 0) -> bool:
        tenant = self._tenant
        return (left := tenant.left(MEMORY)) < math.inf and left < tenant.rows.total(SPARE) + more

    def _count(self, size: int) -> None:
        self._bytes += size
        self._tenant.row[SPARE] += size

    def _expire(self) -> None:
        if self._in_use and not self._crowd_the_quota():
            self._in_use = False
            self._timer = asyncio.get_running_loop().call_later(_SECONDS, self._expire)
        else:
            self.drop()
