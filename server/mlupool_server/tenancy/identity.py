"""The configured tenants, and which of them is calling."""

from collections.abc import Callable, Mapping
from functools import partial

from grpc import StatusCode

from mlupool_devices.sharing.accounts import Accounts
from mlupool_proto.protocol import tokens
from mlupool_proto.types.limits import MAX_CONTEXTS, MAX_DEVICES
from mlupool_server.configuration import config
from mlupool_server.rpcs import Refusal, Rpc, header
from mlupool_server.tenancy.activity import ActivityLog
from mlupool_server.tenancy.callers import Caller, RunningRpcs, interrupt_withdrawn
from mlupool_server.tenancy.owner import Owner
from mlupool_server.tenancy.tenants import Tenant

ANYONE = "anyone"
"""The one tenant of a server that has none in its configuration."""


class Tenants:
    def __init__(self, accounts: Accounts, owner: Owner | None) -> None:
        """`owner` is None for an embedded server, to which only its own user can connect."""
        self.by_name: dict[str, Tenant] = {}
        self.anonymous_activity = ActivityLog()
        self._accounts = accounts
        self._owner = owner
        self._running: RunningRpcs = {}
        self._anyone: Tenant | None = None
        self._by_digest: dict[str, Tenant] = {}
        self._by_subject: dict[str, Tenant] = {}
        self._former_digests: set[str] = set()

    def configure(self, configured: Mapping[str, config.TenantConfig]) -> list[Tenant]:
        """Applies a configuration, and interrupts the RPCs whose credential it withdraws.

        Returns the removed tenants. The caller must end their contexts and close their accounts.
        """
        unlimited = config.TenantConfig(
            admin=True, contexts=MAX_CONTEXTS, exclusive_devices=MAX_DEVICES * MAX_CONTEXTS
        )
        wanted = configured or {ANYONE: unlimited}
        kept = {} if configured and self._anyone else wanted
        removed = [self.by_name.pop(name) for name in list(self.by_name) if name not in kept]
        for tenant in removed:
            tenant.removed = True
        for name, limits in wanted.items():
            if name not in self.by_name:
                self.by_name[name] = Tenant(name, limits, self._accounts.open(limits.quota))
            self.by_name[name].limits, self.by_name[name].account.quota = limits, limits.quota
        tenants = self.by_name.values()
        self._anyone = None if configured else self.by_name[ANYONE]
        self._former_digests.update(self._by_digest)
        self._by_digest = {digest: one for one in tenants for digest in one.limits.tokens}
        self._by_subject = {subject: one for one in tenants for subject in one.limits.subjects}
        interrupt_withdrawn(self._running)
        return removed

    def caller(self, rpc: Rpc) -> Caller:
        if self._anyone:
            return Caller(self._anyone, self._running)
        return self.caller_by(header(rpc, "authorization"), partial(_names, rpc), rpc.peer)

    def caller_by(
        self, authorization: str, certificate_names: Callable[[], list[str]], peer: Callable[[], str]
    ) -> Caller:
        """Identifies a caller by its token if it has one, and else by its certificate's names. Raises Refusal."""
        if self._anyone:
            return Caller(self._anyone, self._running)
        if authorization:
            scheme, _, token = authorization.partition(" ")
            digest = tokens.digest(token.strip()) if scheme.lower() == "bearer" else ""
            if tenant := self._by_digest.get(digest):
                return Caller(tenant, self._running, token=digest)
            reason = "the bearer token is no tenant's"
            reason += ": it was withdrawn" if digest in self._former_digests else ""
        elif tenant := next(filter(None, map(self._by_subject.get, names := certificate_names())), None):
            return Caller(tenant, self._running, names=names)
        else:
            reason = "the client's certificate is no tenant's, and " if names else ""
            reason += "there is no token: set MLUPOOL_TOKEN, or send `authorization: Bearer TOKEN`"
        refusal = Refusal(StatusCode.UNAUTHENTICATED, reason)
        self.anonymous_activity.refuse(refusal, peer())
        raise refusal

    async def check_user(self, rpc: Rpc) -> None:
        """Guards an RPC that acts on others' work. With no tenants, only the server's own OS user may make it."""
        if self._anyone and self._owner:
            await self._owner.check(rpc)


def _names(rpc: Rpc) -> list[str]:
    certificate = rpc.auth_context()
    names = *certificate.get("x509_subject_alternative_name", ()), *certificate.get("x509_common_name", ())
    return [name.decode(errors="surrogateescape") for name in names]
