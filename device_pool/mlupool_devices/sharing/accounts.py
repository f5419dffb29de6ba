"""The front's side of the ledger: an account for each tenant, with its quota and its usage."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import count

from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.ledger import AccountRows, Ledger
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.types.limits import MAX_TENANTS, MIB

_LEAST_RECORDS = 32 * MIB


@dataclass(frozen=True)
class Quota:
    """Each limit is a total over all devices and contexts, and None is no limit."""

    weight: float = 1
    memory: int | None = None
    """In bytes."""
    queues: int | None = None
    handles: int | None = None
    queued_work: int | None = None
    """In bytes of commands that wait on the devices."""


@dataclass(frozen=True)
class Usage:
    """What a tenant holds now and, in the last three fields, its totals so far."""

    memory: int
    queues: int
    handles: int
    queued_work: int
    device_seconds: float
    launches: int
    faults: int


_LIMITED = {
    "memory": ledger.MEMORY,
    "queues": ledger.QUEUES,
    "handles": ledger.HANDLES,
    "queued_work": ledger.QUEUED_WORK,
}


class Account:
    def __init__(self, accounts: "Accounts", rows: AccountRows, quota: Quota) -> None:
        self.rows = rows
        self._accounts = accounts
        self._last_usage: Usage | None = None
        """The final usage, once the account is closed."""
        self.quota = quota

    @property
    def quota(self) -> Quota:
        """A new quota applies at once. What is already held above it stays until it is freed."""
        return self._quota

    @quota.setter
    def quota(self, quota: Quota) -> None:
        self._quota = quota
        if self._last_usage is None:
            self.rows.limits[ledger.WEIGHT] = quota.weight
            for name, column in _LIMITED.items():
                self.rows.limits[column] = math.inf if (limit := getattr(quota, name)) is None else limit
            limits = self.rows.limits
            records = min(limits[ledger.MEMORY], limits[ledger.QUEUED_WORK])
            limits[ledger.RECORDS] = max(records, _LEAST_RECORDS)
            limits[ledger.CACHED] = limits[ledger.RECORDS] / 4

    def usage(self) -> Usage:
        total = self.rows.total
        return self._last_usage or Usage(
            **{name: int(total(column)) for name, column in _LIMITED.items()},
            device_seconds=total(ledger.SECONDS),
            launches=int(total(ledger.LAUNCHES)),
            faults=int(total(ledger.FAULTS)),
        )

    def close(self) -> None:
        """Frees the account's slot in the ledger. The caller must end the tenant's contexts, before or after."""
        if self._last_usage is None:
            self._last_usage = self.usage()
            self._accounts.release(self.rows)


class Accounts:
    def __init__(self, devices: int) -> None:
        self.ledger = Ledger.create(devices)
        self._free_slots = deque(range(MAX_TENANTS))
        self._open: set[AccountRows] = set()
        self._serials = count(1)

    def open(self, quota: Quota) -> Account:
        if not self._free_slots:
            raise Unavailable(f"the pool has {MAX_TENANTS} tenants, which is the limit")
        rows = AccountRows(self.ledger, self._free_slots.popleft(), next(self._serials))
        self._open.add(rows)
        return Account(self, rows, quota)

    def release(self, rows: AccountRows) -> None:
        self._open.remove(rows)
        self._free_slots.append(rows.slot)

    def clear_device(self, device: int) -> None:
        """Clears what was held on a device whose process has ended."""
        for row in self.ledger.host_rows()[device], *(rows.by_device[device] for rows in self._open):
            for column in ledger.HELD:
                row[column] = 0
