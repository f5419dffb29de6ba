"""Tenants as one device sees them."""

import asyncio
import math

from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.ledger import OWNER, RECORDS, Ledger, Sheet
from mlupool_proto.errors import OutOfMemory


class Tenant:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.limits = sheet.limits
        self.row = ledger.blank_row()
        """Its row in the ledger, or a private one if its account was closed and another has the slot."""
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
        return limit if limit == math.inf else limit - self.sheet.total(column)

    def take(self, column: int, amount: int) -> bool:
        """Adds to what it holds, if its quota allows."""
        if self.limits[column] == math.inf:
            self.row[column] += amount
            return True
        with self.sheet.locked():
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


class Tenants:
    def __init__(self, book: Ledger, device: int) -> None:
        self._ledger = book
        self._device = device
        self._by_slot: dict[int, Tenant] = {}

    def find(self, slot: int, serial: int) -> Tenant:
        known = self._by_slot.get(slot)
        if known and known.sheet.serial == serial:
            return known
        tenant = Tenant(Sheet(self._ledger, slot, serial))
        row = tenant.sheet.rows[self._device]
        if serial > row[OWNER]:
            if known:
                known.row = ledger.blank_row()
            row[:] = tenant.row
            row[OWNER] = serial
        if serial == row[OWNER]:
            tenant.row, self._by_slot[slot] = row, tenant
        return tenant
