"""A tenant, and the limits that the front holds it to. The devices enforce the others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grpc import StatusCode

from mlupool_devices.sharing.accounts import Account
from mlupool_server.configuration import config
from mlupool_server.contexts.outbox import Outboxes
from mlupool_server.one_shots.holdings import Holdings
from mlupool_server.one_shots.turns import Turns
from mlupool_server.receiving.intake import READ_BYTES, Intake
from mlupool_server.receiving.pace import Pace
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.journal import Journal
from mlupool_server.tenancy.rates import TokenBucket

# Beyond its contexts, for calls that resume one, ask for status or have yet to say what they want.
_SPARE_CALLS = 64


class Tenant:
    def __init__(self, name: str, limits: config.Tenant, account: Account) -> None:
        self.name = name
        self.limits = limits
        self.account = account
        self.journal = Journal(name)
        self.intake = Intake(
            lambda: max(self.limits.queued_work, READ_BYTES),
            lambda size: self._exceeded(f"has {size} bytes of requests on their way", "queued_work"),
        )
        self.holdings = Holdings(lambda: self.limits, self._exceeded)
        self.pace = Pace()
        self.turns = Turns()
        self.outboxes = Outboxes(account)
        self.removed = False
        self.contexts = 0
        """Open or waiting in line. A one-shot call is one from when its request has come."""
        self.exclusive_devices = 0
        self._calls = 0
        self._rate = TokenBucket()

    @property
    def sees_all(self) -> bool:
        return self.limits.admin or self.limits.monitor

    @contextmanager
    def calling(self, peer: Callable[[], str], *, rated: bool = True) -> Iterator[None]:
        """Holds a call of any kind to the tenant's limits, and notes its refusal."""
        self._calls += 1
        try:
            if rated:
                self.check_rate()
            if self._calls > self.limits.contexts + _SPARE_CALLS and not self.intake.drop_silent():
                raise self._exceeded(f"has {self._calls - 1} calls under way", "contexts")
            yield
        except Refusal as refusal:
            self.journal.refuse(refusal, peer())
            raise
        finally:
            self._calls -= 1

    def check_contexts(self) -> None:
        if self.contexts >= self.limits.contexts:
            raise self._exceeded(f"has {self.contexts} contexts and one-shot calls", "contexts")

    @contextmanager
    def holding_context(self, exclusive_devices: int = 0) -> Iterator[None]:
        self.check_contexts()
        wanted = self.exclusive_devices + exclusive_devices
        if exclusive_devices and wanted > self.limits.exclusive_devices:
            raise self._exceeded(f"would have {wanted} devices to itself", "exclusive_devices")
        self.contexts += 1
        self.exclusive_devices += exclusive_devices
        try:
            yield
        finally:
            self.contexts -= 1
            self.exclusive_devices -= exclusive_devices

    def check_rate(self) -> None:
        """Counts a call, and allows bursts of one second's worth."""
        rate = self.limits.calls_per_second
        if not self._rate.take(rate, max(rate, 1)):
            raise self._exceeded(f"makes more than {rate:g} calls a second", "calls_per_second")

    def check_unread(self) -> None:
        """Before a new context."""
        if (unread := self.outboxes.stalled_bytes()) > self.outboxes.limit:
            raise self._exceeded(f"has contexts that leave {unread} bytes of responses unread", "queued_work")

    def check_admin(self) -> None:
        if not self.limits.admin:
            raise Refusal(StatusCode.PERMISSION_DENIED, f"tenant {self.name} is not an admin")

    def _exceeded(self, deed: str, key: str) -> Refusal:
        reason = f"tenant {self.name} {deed}, and its limit `{key}` is {getattr(self.limits, key):.15g}"
        return Refusal(StatusCode.RESOURCE_EXHAUSTED, reason, limit=key)
