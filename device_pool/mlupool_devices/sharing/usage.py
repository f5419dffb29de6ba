"""What each context uses of a device, counted for it and for its tenant."""

from mlupool_devices.clock import Clock
from mlupool_devices.ipc.reports import ContextReport
from mlupool_devices.sharing.ledger import FAULTS, LAUNCHES, SECONDS
from mlupool_devices.sharing.tenants import TenantUsage


class ContextUsage:
    """One context's counters. All but `launches` reach its tenant's row of the ledger as they change."""

    def __init__(self, key: int, tenant: TenantUsage, clock: Clock) -> None:
        self._now = clock.seconds
        self.key = key
        self.tenant = tenant
        self.memory = self.launches = self._published = 0
        self.busy_seconds = 0.0
        self.working = 0
        """How many of its queues have work that will end without the client's help."""
        self.pays_for_host = True
        """Whether the host's time counts as the device's, as it does unless timing is modelled."""
        self._active_at = self._now()

    def charge(self, since: float) -> float:
        """Counts the device's time from `since`, in the clock's seconds, until now, and returns it."""
        self._active_at = self._now()
        seconds = self._active_at - since
        self.publish()
        if self.pays_for_host:
            self.add_seconds(seconds)
        return seconds

    def add_seconds(self, seconds: float) -> None:
        self.busy_seconds += seconds
        self.tenant.row[SECONDS] += seconds

    def publish(self) -> None:
        """Adds the latest launches to the ledger, which would be too slow to do for each."""
        self.tenant.row[LAUNCHES] += self.launches - self._published
        self._published = self.launches

    def count_fault(self) -> None:
        self.tenant.row[FAULTS] += 1

    def report(self, now: float) -> ContextReport:
        idle_seconds = 0 if self.working else now - self._active_at
        return ContextReport(self.memory, self.launches, self.busy_seconds, idle_seconds)


class DeviceUsage:
    """The usage of all the contexts on a device, past and present."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._by_key: dict[int, ContextUsage] = {}
        self._past_seconds = 0.0
        self._past_launches = 0

    def open(self, key: int, tenant: TenantUsage) -> ContextUsage:
        usage = self._by_key[key] = ContextUsage(key, tenant, self._clock)
        return usage

    def close(self, usage: ContextUsage) -> None:
        del self._by_key[usage.key]
        self._past_seconds += usage.busy_seconds
        self._past_launches += usage.launches

    def report(self) -> tuple[float, int, dict[int, ContextReport]]:
        """The seconds and launches of all the contexts there have been, and a report of each that there is."""
        now, live = self._clock.seconds(), self._by_key.values()
        return (
            self._past_seconds + sum(usage.busy_seconds for usage in live),
            self._past_launches + sum(usage.launches for usage in live),
            {usage.key: usage.report(now) for usage in live},
        )
