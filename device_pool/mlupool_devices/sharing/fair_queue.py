"""The order in which tenants get something that they share by weight."""

from collections import defaultdict, deque
from typing import Generic, TypeVar

from mlupool_devices.sharing.tenants import TenantUsage

T = TypeVar("T")

# The most that the heaviest tenant can be owed. It carries a busy one over the gaps between its batches.
_CREDIT_SECONDS = 0.05


class FairQueue(Generic[T]):
    """Serves the tenant that has had the least time for its weight, and each tenant's items in order."""

    def __init__(self) -> None:
        self.waiting: dict[TenantUsage, deque[T]] = {}
        self._had: defaultdict[int, float] = defaultdict(float)
        """Seconds over weight, by the tenant's slot, so that it outlasts the tenant's contexts."""
        self._level = 0.0
        """What a tenant that never stopped asking would have had."""
        self._weights: dict[int, float] = {}
        self.credit = 0.0
        """The most that a tenant is owed when it comes back from idling, in seconds over weight."""

    def push(self, tenant: TenantUsage, item: T) -> None:
        if tenant not in self.waiting:
            self._cap_credit(tenant)
            self.waiting[tenant] = deque()
        self.waiting[tenant].append(item)

    def had(self, tenant: TenantUsage) -> float:
        return self._had[tenant.rows.slot]

    def first(self) -> TenantUsage:
        return min(self.waiting, key=self.had)

    def pop(self) -> T:
        tenant = self.first()
        self._level = max(self._level, self.had(tenant))
        items = self.waiting[tenant]
        if len(items) == 1:
            del self.waiting[tenant]
        return items.popleft()

    def charge(self, tenant: TenantUsage, seconds: float) -> None:
        self._had[tenant.rows.slot] += seconds / tenant.weight
        if not self.waiting:  # Time that nobody else wanted is no debt.
            self._level = max(self._level, self.had(tenant))

    def debit(self, tenant: TenantUsage, seconds: float) -> None:
        """Charges for work that was done for a tenant outside its turns."""
        self._cap_credit(tenant)
        self._had[tenant.rows.slot] += seconds / tenant.weight

    def _cap_credit(self, tenant: TenantUsage) -> None:
        slot = tenant.rows.slot
        if self._weights.get(slot) != (weight := tenant.weight):
            self._weights[slot] = weight
            self.credit = _CREDIT_SECONDS / max(self._weights.values())
        self._had[slot] = max(self._had[slot], self._level - self.credit)
