"""The state that a running server's handlers share. Only the event loop's thread changes it."""

import asyncio
from collections import Counter
from itertools import count

from mlupool_devices.pool import Pool
from mlupool_proto.host import allocator
from mlupool_proto.v1.pool_pb2 import DirectSocket
from mlupool_server.configuration.config import Config
from mlupool_server.contexts.context import Contexts
from mlupool_server.contexts.placement import Placement
from mlupool_server.flow_control.anonymous import AnonymousRpcs
from mlupool_server.network.liveness import Liveness
from mlupool_server.programs.holdings import Holdings
from mlupool_server.tenancy.identity import Tenants
from mlupool_server.tenancy.owner import Owner
from mlupool_server.tenancy.tenants import Tenant

_SWEEP_SECONDS = 0.5
_SWEEPS_PER_TRIM = 4
_DRAIN_POLL_SECONDS = 0.05


class State:
    def __init__(self, pool: Pool, config: Config, owner: Owner | None) -> None:
        self.pool = pool
        self.tenants = Tenants(pool.accounts, owner)
        self.anonymous = AnonymousRpcs()
        self.liveness = Liveness()
        self.placement = Placement(pool.devices, config.contexts)
        self.contexts = Contexts(self.placement)
        self.holdings = Holdings(self.placement)
        self.local_socket = ""
        self.direct_socket: DirectSocket | None = None
        """What each welcome offers, once the front listens there."""
        self.reloads = Counter[str]()
        """By result: ok or failed."""
        self.is_config_stale = False
        """Whether the latest reload failed."""
        self.configure(config)

    def configure(self, config: Config) -> None:
        self.config = config
        removed = self.tenants.configure(config.tenants)
        self.contexts.end_withdrawn()
        for tenant in removed:
            self.holdings.close_all(tenant)
            tenant.account.close()
        self.placement.capacity = config.contexts
        self.placement.advance()

    def is_contended(self, tenant: Tenant) -> bool:
        """Whether another tenant has a context or has lately used the front. Notes that `tenant` is using it."""
        contexts = self.contexts.by_secret.values()
        return tenant.pacer.is_contended() or any(one.tenant is not tenant for one in contexts)

    async def sweep(self) -> None:
        """Ends idle contexts and gives back unused memory periodically, until it is cancelled."""
        for sweeps in count(1):
            await asyncio.sleep(_SWEEP_SECONDS)
            self.holdings.close_idle()
            for tenant in self.tenants.by_name.values():
                tenant.one_shot_budget.stalled()  # Keeps the connections' measurements fresh.
            self.contexts.end_idle(self.config.idle_seconds, self.liveness)
            if not (sweeps % _SWEEPS_PER_TRIM or self.holdings.has_large_calls):
                allocator.trim()

    async def emptied(self) -> None:
        while any(tenant.contexts for tenant in self.tenants.by_name.values()):
            await asyncio.sleep(_DRAIN_POLL_SECONDS)
