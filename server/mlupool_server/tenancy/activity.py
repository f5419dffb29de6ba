"""Counts each tenant's contexts, refusals and one-shot calls for the metrics, and logs them up to a rate."""

import logging
from bisect import bisect_left
from collections import Counter, defaultdict
from typing import Literal

from grpc import StatusCode

from mlupool_devices.logs import event
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.rates import TokenBucket

log = logging.getLogger(__name__)

Cause = Literal[
    "closed", "client_gone", "lease", "idle", "evicted", "error", "withdrawn", "tenant_removed", "shutdown"
]
"""Why a context ended."""

REFUSALS = (
    *("calls_per_second", "contexts", "exclusive_devices", "queued_work"),
    *("full", "unavailable", "server_limit", "permission", "not_found", "bad_request"),
)
"""Why a tenant's RPC was refused. The first four are the tenant's own limits."""

LATENCY_BOUNDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)

_BY_CODE = {
    StatusCode.UNAUTHENTICATED: "identity",
    StatusCode.PERMISSION_DENIED: "permission",
    StatusCode.NOT_FOUND: "not_found",
    StatusCode.UNAVAILABLE: "unavailable",
    StatusCode.RESOURCE_EXHAUSTED: "server_limit",
}
# Log lines a second, and in a burst.
_REFUSAL_LINES = 0.2, 10
_OTHER_LINES = 10, 1000
_REASON_LENGTH = 300


class ActivityLog:
    def __init__(self, tenant: str = "") -> None:
        """With no `tenant`, it records the callers that could not be identified."""
        self.opened = self.resumed = 0
        self.ended = Counter[str]()
        self.refused = Counter[str]()
        self.one_shots = [0] * (len(LATENCY_BOUNDS) + 1)
        """A histogram of latencies: a count for each of LATENCY_BOUNDS, and one for longer."""
        self.one_shot_seconds = 0.0
        self._tenant = tenant
        self._lines = defaultdict[str, TokenBucket](TokenBucket)
        self._unlogged = Counter[str]()

    def open(self, context: str, peer: str, devices: list[int]) -> None:
        self.opened += 1
        message = f"context {context} was opened from {peer}, with devices {devices}"
        self.note("context_opened", message, context=context, peer=peer, devices=devices)

    def resume(self, context: str) -> None:
        self.resumed += 1
        self.note("context_resumed", f"context {context} was resumed", context=context)

    def end(self, context: str, cause: Cause, reason: str) -> None:
        self.ended[cause] += 1
        message = f"context {context} ended: {reason[:_REASON_LENGTH]}"
        self.note("context_ended", message, context=context, cause=cause)

    def refuse(self, refusal: Refusal, peer: str) -> None:
        if refusal.code == StatusCode.ABORTED:  # No refusal: it tells a stream that its context ended.
            return
        is_full = refusal.code == StatusCode.RESOURCE_EXHAUSTED and refusal.try_elsewhere
        reason = refusal.limit or ("full" if is_full else _BY_CODE.get(refusal.code, "bad_request"))
        self.refused[reason] += 1
        message = f"a call from {peer} was refused: {refusal.reason[:_REASON_LENGTH]}"
        self._write(reason, _REFUSAL_LINES, "refused", message, reason=reason, peer=peer)

    def time_one_shot(self, seconds: float, count: int = 1) -> None:
        self.one_shots[bisect_left(LATENCY_BOUNDS, seconds)] += count
        self.one_shot_seconds += count * seconds

    def note(self, name: str, message: str, **fields: object) -> None:
        self._write(name, _OTHER_LINES, name, message, **fields)

    def _write(self, kind: str, rate: tuple[float, int], name: str, message: str, **fields: object) -> None:
        """Logs a line. Each `kind` has its own rate limit, so that a flood of one kind hides no other."""
        if not self._lines[kind].take(*rate):
            self._unlogged[kind] += 1
            return
        if self._tenant:
            message, fields["tenant"] = f"{self._tenant}: {message}", self._tenant
        if unlogged := self._unlogged.pop(kind, 0):
            message, fields["unlogged"] = f"{message} (after {unlogged} more of the kind)", unlogged
        log.info("%s", message, extra=event(name, **fields))
