"""The live contexts, and the leases by which they live."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import ExitStack

from grpc import StatusCode

from mlupool_proto.resending import Received
from mlupool_proto.v1.pool_pb2 import Open, Resume
from mlupool_server.contexts.device_links import DeviceLinks
from mlupool_server.contexts.outbox import Outbox
from mlupool_server.contexts.placement import Grant, Placement
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.journal import Cause
from mlupool_server.tenancy.tenants import Tenant

_REMEMBERED_ENDS = 4096


class Context:
    def __init__(self, grant: Grant, peer: str, resumable: bool, undo: ExitStack) -> None:
        self.id = secrets.token_hex(6)
        """Its public name. It is random, so that it says nothing of other tenants' contexts."""
        self.secret = secrets.token_bytes(16)
        self.tenant = grant.tenant
        self.peer = peer
        self.grant = grant
        self.resumable = resumable
        self.outbox = Outbox(resumable)
        self.received = Received()
        self.links = DeviceLinks(grant, grant.tenant.account, self.outbox)
        self.opened_at = self.active_at = time.monotonic()
        self.stream: list[asyncio.Task[None]] = []
        """What reads and writes the stream that carries it. Empty while it waits to be resumed."""
        self.ending: str | None = None
        """Why it ended, once it has."""
        self.warn: Callable[[str], None] | None = None
        """Tells a client on this host why, before its sockets close."""
        self._lease: asyncio.TimerHandle | None = None
        self._undo = undo

    def on_end(self, callback: Callable[[], object]) -> None:
        self._undo.callback(callback)

    def drop_stream(self) -> None:
        for task in self.stream:
            task.cancel()
        self.stream = []
        if self._lease:
            self._lease.cancel()

    def await_resume(self, seconds: float) -> None:
        self.drop_stream()
        reason = f"its lease ended {seconds:g} s after its connection broke"
        self._lease = asyncio.get_running_loop().call_later(seconds, self.end, "lease", reason)

    def end_if_idle(self, seconds: float) -> None:
        """Only the devices know of work that is under way, or that came by the local socket."""
        now = time.monotonic()
        for _, report in self.links.reports():
            self.active_at = max(self.active_at, now - report.idle_seconds)
        if seconds and now - self.active_at > seconds:
            self.end("idle", f"its lease ended after {seconds:g} s with no work")

    def end(self, cause: Cause, reason: str) -> None:
        """Frees all that it holds. The reason goes to its client."""
        if self.ending is None:
            self.ending = reason
            self.tenant.journal.end(self.id, cause, reason)
            if self.warn:
                self.warn(reason)
            self.drop_stream()
            self.links.close()
            self.outbox.clear()
            self._undo.close()


class Contexts:
    def __init__(self, placement: Placement) -> None:
        self.epoch = secrets.token_hex(8)
        """Tells this run of the server from any other."""
        self.by_secret: dict[bytes, Context] = {}
        self._placement = placement
        self._ended: dict[bytes, str | None] = {}

    async def open(self, tenant: Tenant, peer: str, wish: Open, resumable: bool) -> Context:
        grant = self._placement.request(tenant, wish)
        with ExitStack() as undo:
            undo.enter_context(tenant.holding_context(grant.count if grant.exclusive else 0))
            undo.callback(self._placement.release, grant)
            await self._placement.fill(grant, wish.wait_seconds)
            tenant.check_known()
            context = Context(grant, peer, resumable, undo.pop_all())
        self.by_secret[context.secret] = context
        context.on_end(lambda: self._forget(context))
        tenant.journal.open(context.id, peer, [slot.device.ordinal for slot in grant.slots])
        return context

    def find(self, tenant: Tenant, resume: Resume) -> Context:
        if resume.epoch != self.epoch:
            reason = "the server has restarted, or another answered in its place"
            raise Refusal(StatusCode.NOT_FOUND, reason, try_elsewhere=True)
        context = self.by_secret.get(resume.secret)
        if context and context.tenant is tenant and context.resumable:
            return context
        raise Refusal(StatusCode.NOT_FOUND, self._ended.get(resume.secret) or "there is no such context")

    def end_all(self, reason: str, of: Tenant | None = None) -> None:
        """Ends the contexts of a tenant that was removed, and their waits in line; or else all contexts."""
        for grant in self._placement.line:
            if grant.tenant is of:
                grant.settled.set()
        for context in list(self.by_secret.values()):
            if of in (None, context.tenant):
                context.end("tenant_removed" if of else "shutdown", reason)

    def _forget(self, context: Context) -> None:
        del self.by_secret[context.secret]
        self._ended[context.secret] = context.ending
        if len(self._ended) > _REMEMBERED_ENDS:
            del self._ended[next(iter(self._ended))]
