"""The open contexts, and the rules by which they end."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack

from grpc import StatusCode

from mlupool_proto.protocol.resending import Receipts
from mlupool_proto.v1.pool_pb2 import Open, Resume
from mlupool_server.contexts.device_links import DeviceLinks
from mlupool_server.contexts.placement import Grant, Placement
from mlupool_server.flow_control.outbox import Outbox
from mlupool_server.network.liveness import STOPPED_SECONDS, Liveness
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.activity import Cause
from mlupool_server.tenancy.callers import Caller
from mlupool_server.tenancy.tenants import Tenant

_REMEMBERED_ENDS = 4096
_AWAITED_IDLE_SECONDS = 3600


class Context:
    """A client's session on one or more devices. If it is `resumable`, it outlives a broken stream for a lease."""

    def __init__(self, grant: Grant, peer: str, resumable: bool, undo: ExitStack) -> None:
        self.id = secrets.token_hex(6)
        """The public name. It is random, so that it says nothing of other tenants' contexts."""
        self.secret = secrets.token_bytes(16)
        self.tenant = grant.caller.tenant
        self.peer = self.latest_peer = peer
        self.grant = grant
        self.resumable = resumable
        self.outbox = Outbox(resumable, self.tenant.outboxes)
        self.received = 0
        """The number of requests that have been applied."""
        self.receipts = Receipts()
        self.carrier = ""
        """What its latest stream came by, as in ContextStatus."""
        self.links = DeviceLinks(grant, self.tenant.account, self.outbox)
        self.opened_at = self.active_at = time.monotonic()
        self.stream: list[asyncio.Task[None]] = []
        """The reader and writer tasks of the current stream. Empty while the context waits to be resumed."""
        self.ready: asyncio.Event | None = None
        """Backpressure: the next request is read only once this is set, even on a resumed stream."""
        self.end_reason: str | None = None
        self.notify_end: Callable[[str], None] | None = None
        """Sends a same-host client the reason for the end, on its lifeline, before its other sockets close."""
        self._lease: asyncio.TimerHandle | None = None
        self._held_back_at = -math.inf
        self._undo = undo

    def drop_stream(self) -> None:
        for task in self.stream:
            task.cancel()
        self.stream, self.outbox.on_change = [], None
        if self._lease:
            self._lease.cancel()

    def await_resume(self, seconds: float) -> None:
        self.drop_stream()
        reason = f"its lease ended {seconds:g} s after its connection broke"
        self._lease = asyncio.get_running_loop().call_later(seconds, self.end, "lease", reason)

    def idle_seconds(self) -> float:
        """The time since any work. Uses the devices' reports, as only they know of running or same-host work."""
        now = time.monotonic()
        for _, report in self.links.reports():
            self.active_at = max(self.active_at, now - report.idle_seconds)
        return now - self.active_at

    def is_stopped(self, liveness: Liveness) -> bool:
        """Whether its client has long been silent, of its own accord. Ask often, as this samples the backpressure.

        A direct socket is not read while a device is full, and then not even a live client's pings can arrive. Unread
        responses are no such excuse, as a live client takes them.
        """
        now = time.monotonic()
        if self.carrier == "direct" and self.ready and not self.ready.is_set() and self.outbox.has_room:
            self._held_back_at = now
        return now > self._held_back_at + STOPPED_SECONDS and liveness.is_stopped(self.latest_peer)

    def end(self, cause: Cause, reason: str) -> None:
        """Frees all that the context holds. `cause` labels a metric, and `reason` goes to the client."""
        if self.end_reason is None:
            self.end_reason = reason
            self.tenant.activity.end(self.id, cause, reason)
            if self.notify_end:
                self.notify_end(reason)
            self.drop_stream()
            self.links.close()
            self.outbox.close()
            self._undo.close()


class Contexts:
    """All the open contexts of a server, and the reasons why recent ones ended."""

    def __init__(self, placement: Placement) -> None:
        self.epoch = secrets.token_hex(8)
        """Tells this run of the server from any other."""
        self.by_secret: dict[bytes, Context] = {}
        self._placement = placement
        self._ended: dict[bytes, str | None] = {}

    async def open(self, caller: Caller, peer: str, opening: Open, resumable: bool) -> Context:
        tenant, grant = caller.tenant, self._placement.request(caller, opening)
        tenant.check_unread()
        with ExitStack() as undo:
            undo.enter_context(tenant.holding_context(grant.count if grant.exclusive else 0))
            undo.callback(self._placement.release, grant)
            await self._placement.fill(grant, opening.wait_seconds)
            held = undo.pop_all()
        context = Context(grant, peer, resumable, held)
        self.by_secret[context.secret] = context
        held.callback(self._forget, context)
        tenant.activity.open(context.id, peer, [slot.device.ordinal for slot in grant.slots])
        return context

    def find(self, tenant: Tenant, resume: Resume) -> Context:
        if resume.epoch != self.epoch:
            reason = "the server has restarted, or another answered in its place"
            raise Refusal(StatusCode.NOT_FOUND, reason, try_elsewhere=True)
        context = self.by_secret.get(resume.secret)
        if context and context.tenant is tenant and context.resumable:
            return context
        raise Refusal(StatusCode.NOT_FOUND, self._ended.get(resume.secret) or "there is no such context")

    def end_all(self, reason: str) -> None:
        for context in list(self.by_secret.values()):
            context.end("shutdown", reason)

    def end_withdrawn(self) -> None:
        """Ends the contexts whose tenant or credential a reload has removed."""
        for context in list(self.by_secret.values()):
            if reason := context.grant.caller.withdrawal:
                context.end("tenant_removed" if context.tenant.removed else "withdrawn", reason)

    def end_idle(self, limit: float | None, liveness: Liveness) -> None:
        """Ends the contexts that have been idle for `limit` seconds. A limit of 0 ends none for idleness.

        If another context waits for an exclusive device, its holder also ends once stopped, or with no limit set, after
        an hour idle.
        """
        for context in list(self.by_secret.values()):
            idle, seconds = context.idle_seconds(), _AWAITED_IDLE_SECONDS if limit is None else limit
            is_idle = 0 < seconds < idle
            if is_idle and limit:
                context.end("idle", f"its lease ended after {limit:g} s with no work")
            elif is_idle or (context.grant.exclusive and context.is_stopped(liveness)):
                why = f"had no work for {seconds:g}" if is_idle else f"was stopped for {STOPPED_SECONDS}"
                if self._placement.is_awaited(context.grant):
                    context.end("idle", f"its client {why} s, and another waited for its exclusive device")

    def _forget(self, context: Context) -> None:
        del self.by_secret[context.secret]
        self._ended[context.secret] = context.end_reason
        if len(self._ended) > _REMEMBERED_ENDS:
            del self._ended[next(iter(self._ended))]
