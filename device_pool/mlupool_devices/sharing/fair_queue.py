"""Weighted fair queuing: the order in which tenants get something that they share."""

from collections import defaultdict, deque
from typing import Generic, TypeVar

from mlupool_devices.sharing.tenants import TenantUsage

T = TypeVar("T")

# The most that the heaviest tenant can be owed for idling. It carries a busy tenant over the gaps between batches.
_CREDIT_SECONDS = 0.05


class FairQueue(Generic[T]):
    """Serves the tenant that has had the least time for its weight, and each tenant's items in order."""

    def __init__(self) -> None:
        self.waiting: dict[TenantUsage, deque[T]] = {}
        self._virtual_times: defaultdict[int, float] = defaultdict(float)
        """The seconds that each tenant has had, over its weight. Keyed by ledger slot, to outlast its contexts."""
        self._now = 0.0
        """The virtual time of a tenant that never stopped asking."""
        self._weights: dict[int, float] = {}
        self.credit = 0.0
        """The most that a tenant is owed when it comes back from idling, in virtual time."""

    def push(self, tenant: TenantUsage, item: T) -> None:
        if tenant not in self.waiting:
            self._cap_credit(tenant)
            self.waiting[tenant] = deque()
        self.waiting[tenant].append(item)

    def virtual_time(self, tenant: TenantUsage) -> float:
        return self._virtual_times[tenant.rows.slot]

    def first(self) -> TenantUsage:
        return min(self.waiting, key=self.virtual_time)

    def pop(self) -> T:
        tenant = self.first()
        self._now = max(self._now, self.virtual_time(tenant))
        items = self.waiting[tenant]
        if len(items) == 1:
            del self.waiting[tenant]
        return items.popleft()

    def charge(self, tenant: TenantUsage, seconds: float) -> None:
        self._virtual_times[tenant.rows.slot] += seconds / tenant.weight
        if not self.waiting:  # Time that nobody else wanted is no debt.
            self._now = max(self._now, self.virtual_time(tenant))

    def debit(self, tenant: TenantUsage, seconds: float) -> None:
        """Charges for work that was done for a tenant outside its turns."""
        self._cap_credit(tenant)
        self._virtual_times[tenant.rows.slot] += seconds / tenant.weight

    def _cap_credit(self, tenant: TenantUsage) -> None:
        slot = tenant.rows.slot
        if self._weights.get(slot) != (weight := tenant.weight):
            self._weights[slot] = weight
            self.credit = _CREDIT_SECONDS / max(self._weights.values())
        self._virtual_times[slot] = max(self._virtual_times[slot], self._now - self.credit)
