"""The configured tenants, and which of them is calling."""

from collections.abc import Callable, Mapping
from functools import partial

from grpc import StatusCode

from mlupool_devices.sharing.accounts import Accounts
from mlupool_proto import tokens
from mlupool_proto.limits import MAX_CONTEXTS, MAX_DEVICES
from mlupool_server.configuration import config
from mlupool_server.rpcs import Refusal, Rpc, header
from mlupool_server.tenancy.journal import Journal
from mlupool_server.tenancy.tenants import Tenant

ANYONE = "anyone"
"""The one tenant of a server that has none in its configuration."""


class Tenants:
    def __init__(self, accounts: Accounts) -> None:
        self.by_name: dict[str, Tenant] = {}
        self.strangers = Journal()
        self._accounts = accounts
        self._anyone: Tenant | None = None
        self._by_digest: dict[str, Tenant] = {}
        self._by_subject: dict[bytes, Tenant] = {}

    def configure(self, configured: Mapping[str, config.Tenant]) -> list[Tenant]:
        """Returns the tenants that are no more. The caller ends their work, and closes their accounts."""
        unlimited = config.Tenant(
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
        self._by_digest = {digest: one for one in tenants for digest in one.limits.tokens}
        self._by_subject = {subject.encode(): one for one in tenants for subject in one.limits.subjects}
        return removed

    def identify(self, rpc: Rpc) -> Tenant:
        return self._anyone or self.identify_by(header(rpc, "authorization"), partial(_names, rpc), rpc.peer)

    def identify_by(
        self, authorization: str, names: Callable[[], list[bytes]], peer: Callable[[], str]
    ) -> Tenant:
        """By the token if there is one, and else by the names in the client's certificate."""
        if self._anyone:
            return self._anyone
        if authorization:
            scheme, _, token = authorization.partition(" ")
            if scheme.lower() == "bearer" and (tenant := self._by_digest.get(tokens.digest(token.strip()))):
                return tenant
            reason = "the bearer token is no tenant's"
        elif tenant := next(filter(None, map(self._by_subject.get, names())), None):
            return tenant
        else:
            reason = "the client's certificate is no tenant's, and " if names() else ""
            reason += "there is no token: set MLUPOOL_TOKEN, or send `authorization: Bearer TOKEN`"
        refusal = Refusal(StatusCode.UNAUTHENTICATED, reason)
        self.strangers.refuse(refusal, peer())
        raise refusal


def _names(rpc: Rpc) -> list[bytes]:
    certificate = rpc.auth_context()
    return [*certificate.get("x509_subject_alternative_name", ()), *certificate.get("x509_common_name", ())]
