"""Tenants as one device sees them."""

import asyncio
import math

from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.ledger import CACHED, OWNER, RECORDS, AccountRows, Ledger
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import KIB

# Each cache may have this much whatever the tenant's other contexts hold.
_LEAST_CACHE_BYTES = 64 * KIB


class TenantUsage:
    """What one tenant holds on this device, and what its limits leave it over the whole pool."""

    def __init__(self, rows: AccountRows) -> None:
        self.rows = rows
        self.limits = rows.limits
        self.row = ledger.blank_row()
        """Its row in the ledger. If its account is closed and another takes the slot, this becomes a private row."""
        self.overdrawn: object = None
        """The one context's queues that may pass the limit on queued work. See `Queues.is_over_quota`."""
        self.closing: set[asyncio.Task[None]] = set()
        """Its contexts that have ended, but have yet to free all that they held."""

    @property
    def weight(self) -> float:
        return self.limits[ledger.WEIGHT]

    def left(self, column: int) -> float:
        """What the quota leaves, over the whole pool: infinite without one, and negative if it was lowered."""
        limit = self.limits[column]
        return limit if limit == math.inf else limit - self.rows.total(column)

    def take(self, column: int, amount: int) -> bool:
        """Adds to what it holds, if its quota allows."""
        if self.limits[column] == math.inf:
            self.row[column] += amount
            return True
        with self.rows.locked():
            if fits := amount <= self.left(column):
                self.row[column] += amount
        return fits

    def add_one(self, column: int, name: str) -> None:
        if not self.take(column, 1):
            raise OutOfMemory(f"the tenant has reached its limit of {self.limits[column]:.0f} `{name}`")

    def add_record(self, size: int) -> None:
        if not self.take(RECORDS, size):
            raise OutOfMemory(
                f"the tenant's prepared launches, queues and failed results take {self.limits[RECORDS]:.0f} "
                "bytes, which is all that its limits `memory` and `queued_work` allow"
            )

    def cache_room(self, size: int) -> float:
        return max(size + self.left(CACHED), _LEAST_CACHE_BYTES)

    def count_cached(self, change: int) -> None:
        self.row[CACHED] += change


class Tenants:
    """Finds the one `TenantUsage` of each account on this device, and claims the account's row of the ledger."""

    def __init__(self, book: Ledger, device: int) -> None:
        self._ledger = book
        self._device = device
        self._by_slot: dict[int, TenantUsage] = {}

    def find(self, slot: int, serial: int) -> TenantUsage:
        known = self._by_slot.get(slot)
        if known and known.rows.serial == serial:
            return known
        tenant = TenantUsage(AccountRows(self._ledger, slot, serial))
        row = tenant.rows.by_device[self._device]
        if serial > row[OWNER]:
            if known:
                known.row = ledger.blank_row()
            row[:] = tenant.row
            row[OWNER] = serial
        if serial == row[OWNER]:
            tenant.row, self._by_slot[slot] = row, tenant
        return tenant
