"""A tenant, and the limits that the front holds it to. The devices enforce the others."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grpc import StatusCode

from mlupool_devices.sharing.accounts import Account
from mlupool_server.configuration import config
from mlupool_server.flow_control.intake import READ_BYTES, Intake
from mlupool_server.flow_control.one_shot_budget import OneShotBudget
from mlupool_server.flow_control.one_shot_gate import OneShotGate
from mlupool_server.flow_control.outbox import Outboxes
from mlupool_server.flow_control.pacing import Pacer
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.activity import ActivityLog
from mlupool_server.tenancy.rates import TokenBucket

# RPCs allowed beyond the `contexts` limit: those that resume, ask for status or have not yet sent a request.
_SPARE_RPCS = 64


class Tenant:
    def __init__(self, name: str, limits: config.TenantConfig, account: Account) -> None:
        self.name = name
        self.limits = limits
        self.account = account
        self.activity = ActivityLog(name)
        self.intake = Intake(
            lambda: max(self.limits.queued_work, READ_BYTES),
            lambda size: self._exceeded(f"has {size} bytes of requests on their way", "queued_work"),
        )
        self.one_shot_budget = OneShotBudget(lambda: self.limits, self._exceeded)
        self.pacer = Pacer()
        self.one_shot_gate = OneShotGate()
        self.outboxes = Outboxes(account)
        self.removed = False
        self.contexts = 0
        """Contexts that are open or on the wait list. A one-shot call counts as one once its request has come."""
        self.exclusive_devices = 0
        self._rpcs = 0
        self._rate = TokenBucket()

    @property
    def sees_all(self) -> bool:
        return self.limits.admin or self.limits.monitor

    @contextmanager
    def serving_rpc(self, peer: Callable[[], str], *, rated: bool = True) -> Iterator[None]:
        """Wraps every RPC: enforces the limits on concurrent RPCs and, if `rated`, their rate. Logs any refusal."""
        self._rpcs += 1
        try:
            if rated:
                self.check_rate()
            if self._rpcs > self.limits.contexts + _SPARE_RPCS and not self.intake.drop_silent():
                raise self._exceeded(f"has {self._rpcs - 1} calls under way", "contexts")
            yield
        except Refusal as refusal:
            self.activity.refuse(refusal, peer())
            raise
        finally:
            self._rpcs -= 1

    def check_contexts(self) -> None:
        if self.contexts >= self.limits.contexts:
            raise self._exceeded(f"has {self.contexts} contexts and one-shot calls", "contexts")

    def add_context(self, exclusive_devices: int = 0) -> None:
        self.check_contexts()
        wanted = self.exclusive_devices + exclusive_devices
        if exclusive_devices and wanted > self.limits.exclusive_devices:
            raise self._exceeded(f"would have {wanted} devices to itself", "exclusive_devices")
        self.contexts += 1
        self.exclusive_devices += exclusive_devices

    def remove_context(self, exclusive_devices: int = 0) -> None:
        self.contexts -= 1
        self.exclusive_devices -= exclusive_devices

    @contextmanager
    def holding_context(self, exclusive_devices: int = 0) -> Iterator[None]:
        self.add_context(exclusive_devices)
        try:
            yield
        finally:
            self.remove_context(exclusive_devices)

    def check_rate(self) -> None:
        """Counts an RPC against `calls_per_second`, which allows bursts of one second's worth."""
        rate = self.limits.calls_per_second
        if not self._rate.take(rate, max(rate, 1)):
            raise self._exceeded(f"makes more than {rate:g} calls a second", "calls_per_second")

    def check_unread(self) -> None:
        """Refuses a new context while the tenant's other contexts leave too many responses unread."""
        if (unread := self.outboxes.stalled_bytes()) > self.outboxes.limit:
            raise self._exceeded(f"has contexts that leave {unread} bytes of responses unread", "queued_work")

    def check_admin(self) -> None:
        if not self.limits.admin:
            raise Refusal(StatusCode.PERMISSION_DENIED, f"tenant {self.name} is not an admin")

    def _exceeded(self, excess: str, key: str) -> Refusal:
        reason = f"tenant {self.name} {excess}, and its limit `{key}` is {getattr(self.limits, key):.15g}"
        return Refusal(StatusCode.RESOURCE_EXHAUSTED, reason, limit=key)
