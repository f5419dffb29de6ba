"""What the front holds for each tenant's programs between RPCs."""

from mlupool_server.contexts.placement import Placement
from mlupool_server.programs.borrowed_contexts import Stock
from mlupool_server.programs.stores import Stores
from mlupool_server.tenancy.tenants import Tenant


class Holdings:
    def __init__(self, placement: Placement) -> None:
        self._placement = placement
        self._by_tenant: dict[Tenant, tuple[Stock, Stores]] = {}

    @property
    def has_large_calls(self) -> bool:
        """Whether any tenant has made one lately, so that the next is likely to need the same memory."""
        return any(one.staging.warm_bytes for stock, _ in self._by_tenant.values() for one in stock.all)

    def of(self, tenant: Tenant) -> tuple[Stock, Stores]:
        if not (found := self._by_tenant.get(tenant)):
            found = self._by_tenant[tenant] = Stock(tenant), Stores(self._placement)
        return found

    def stored_tensors(self, tenant: Tenant) -> int:
        return len(found[1].tensors) if (found := self._by_tenant.get(tenant)) else 0

    def close_idle(self) -> None:
        for stock, _ in self._by_tenant.values():
            stock.close_idle()

    def close_all(self, tenant: Tenant) -> None:
        """Ends a tenant's programs and stored tensors."""
        if found := self._by_tenant.pop(tenant, None):
            found[0].close_all()
