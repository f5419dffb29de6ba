"""Who made a call or opened a context, and by what proof. A reload may withdraw the proof at any time."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeAlias

from grpc import StatusCode

from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.tenants import Tenant

Calls: TypeAlias = "dict[asyncio.Task[Any], Caller]"
"""The handlers that a withdrawal interrupts."""


@dataclass(slots=True)
class Caller:
    """On a server with no tenants it has neither a token nor names."""

    tenant: Tenant
    calls: Calls
    token: str = ""
    """Its hash, as in the configuration."""
    names: Sequence[str] = ()
    """Those of its certificate, if it has no token."""

    @property
    def subject(self) -> str:
        """The name by which its certificate is the tenant's."""
        return next((name for name in self.names if name in self.tenant.limits.subjects), "")

    @property
    def withdrawal(self) -> str | None:
        """Why it is no longer its tenant's, if it is not."""
        if self.tenant.removed:
            return "its tenant was removed"
        if self.token and self.token not in self.tenant.limits.tokens:
            return "its token was withdrawn"
        if self.names and not self.subject:
            return "its certificate's subject was withdrawn"
        return None

    @contextmanager
    def until_withdrawn(self) -> Iterator[None]:
        """A withdrawal cancels whatever the block waits for, and it then raises Refusal."""
        task = asyncio.current_task()
        assert task
        self.calls[task] = self
        try:
            yield
        except asyncio.CancelledError:
            if task in self.calls or task.uncancel():  # gRPC has cancelled it.
                raise
            reason = f"tenant {self.tenant.name} was removed" if self.tenant.removed else self.withdrawal
            raise Refusal(StatusCode.UNAUTHENTICATED, reason or "its proof was withdrawn") from None
        finally:
            self.calls.pop(task, None)


def interrupt_withdrawn(calls: Calls) -> None:
    for task, caller in list(calls.items()):
        if caller.withdrawal:
            del calls[task]
            task.cancel()
