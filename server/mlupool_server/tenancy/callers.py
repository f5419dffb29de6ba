"""Who made an RPC or opened a context, and with what credential. A reload may withdraw that at any time."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from grpc import StatusCode

from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.tenants import Tenant

RunningRpcs: TypeAlias = "dict[asyncio.Task[Any], Caller]"
"""The handlers' tasks, which `interrupt_withdrawn` cancels if their caller's credential is withdrawn."""


@dataclass(slots=True)
class Caller:
    """A tenant, and the credential that identified it. A server with no tenants needs no credential."""

    tenant: Tenant
    running: RunningRpcs
    token: str = ""
    """The bearer token's hash, as in the configuration."""
    names: Sequence[str] = ()
    """The names in the client's certificate, if there is no token."""

    @property
    def subject(self) -> str:
        """The certificate name that the tenant's configuration lists, or "" if there is none."""
        return next((name for name in self.names if name in self.tenant.limits.subjects), "")

    @property
    def withdrawal(self) -> str | None:
        """Why the credential is no longer valid, or None if it still is."""
        if self.tenant.removed:
            return "its tenant was removed"
        if self.token and self.token not in self.tenant.limits.tokens:
            return "its token was withdrawn"
        if self.names and not self.subject:
            return "its certificate's subject was withdrawn"
        return None

    @contextmanager
    def until_withdrawn(self) -> Iterator[None]:
        """If the credential is withdrawn, cancels whatever the block awaits and raises Refusal."""
        task = asyncio.current_task()
        assert task
        self.running[task] = self
        try:
            yield
        except asyncio.CancelledError:
            if task in self.running or task.uncancel():  # gRPC cancelled the task.
                raise
            reason = f"tenant {self.tenant.name} was removed" if self.tenant.removed else self.withdrawal
            raise Refusal(StatusCode.UNAUTHENTICATED, reason or "its proof was withdrawn") from None
        finally:
            self.running.pop(task, None)


def interrupt_withdrawn(running: RunningRpcs) -> None:
    for task, caller in list(running.items()):
        if caller.withdrawal:
            del running[task]
            task.cancel()
