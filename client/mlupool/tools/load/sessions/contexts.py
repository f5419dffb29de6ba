"""Requests on contexts. Each tenant has one, with a link to each device, on which launches are pipelined."""

from collections import deque
from collections.abc import Mapping, Sequence
from threading import Lock
from time import monotonic
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mlupool.tools.load.sessions.executor import SerialExecutor
from mlupool.tools.load.sessions.ready import Check, Phase, ReadyCopy, ReadyLaunch, make_ready
from mlupool.tools.load.steps import Variant
from mlupool.tools.load.workload import Done, Failure, Outcome
from mlupool.transport.carrier import Inbox, Reply
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool.transport.link import Link
from mlupool_proto.types.errors import Error, Unavailable
from mlupool_proto.v1.pool_pb2 import Result

# This many results fit a socket's buffers. The thread that reads them also sends, and with more it could deadlock.
_LAUNCHES_IN_FLIGHT = 4096
# With more requests in flight, the link's flusher thread does the sending, as a stalled device could block it.
_FLUSHED_REQUESTS = 32
_REOPEN_SECONDS = 0.5


class Contexts:
    def __init__(
        self, variants: Sequence[Variant], targets: Mapping[str | None, Target], shapes_only: bool
    ) -> None:
        self._tenants = {
            name: _TenantContext(
                target, [one if one.tenant == name else None for one in variants], shapes_only
            )
            for name, target in targets.items()
        }
        self._devices = [self._tenants[variant.tenant].devices for variant in variants]
        self._checks = not shapes_only
        self.capacity = max(1, _LAUNCHES_IN_FLIGHT // max(len(variant.steps) for variant in variants))

    def start(self, request: int, check: bool, done: Done) -> None:
        """Uses the device on which this worker has the fewest requests in flight, round-robin among equals."""
        devices = self._devices[request]
        devices.rotate()
        _Request(min(tuple(devices), key=_Device.load), request, check and self._checks, done).begin()

    def close(self) -> None:
        for tenant in self._tenants.values():
            tenant.close()


class _Opened(NamedTuple):
    link: Link
    reader: SerialExecutor
    """Reads the link's results. Links over gRPC share one."""
    phases: list[list[Phase]]
    """The phases of each variant."""


class _TenantContext:
    def __init__(self, target: Target, variants: Sequence[Variant | None], shapes_only: bool) -> None:
        self._target = target
        self._variants = variants
        self._shapes_only = shapes_only
        self._connection = Connection(target)
        self._opening = Lock()
        self._closed = False
        self._readers: WeakKeyDictionary[Inbox, SerialExecutor] = WeakKeyDictionary()
        self.devices = deque(_Device(self, device) for device in range(len(self._connection.devices)))

    def open(self, device: int) -> _Opened:
        with self._opening:
            if self._connection.lost and not self._closed:
                self._connection.close()
                self._connection = Connection(self._target)
            if device >= len(self._connection.devices):
                raise Unavailable(f"the pool no longer has {device + 1} devices")
            link = self._connection.link(device)
            reader = self._readers.setdefault(link.carrier.inbox, SerialExecutor())
        try:
            return _Opened(link, reader, make_ready(link, self._variants, self._shapes_only))
        except Error as error:
            link.end(error)
            raise

    def close(self) -> None:
        self._closed = True
        self._connection.close()


class _Device:
    """One device of a tenant's context."""

    def __init__(self, tenant: _TenantContext, device: int) -> None:
        self.requests: set[_Request] = set()
        self.blocking = SerialExecutor()
        """Runs what has to wait: copies, checks and reopening."""
        self._tenant = tenant
        self._ordinal = device
        self._tried = 0.0
        self.opened = tenant.open(device)

    def load(self) -> int:
        return len(self.requests)

    def reopen(self) -> None:
        """Opens a new link if this one is lost, as a program would. Raises Error if there is still none."""
        if self.opened.link.lost and monotonic() > self._tried + _REOPEN_SECONDS:
            try:
                self.opened = self._tenant.open(self._ordinal)
            finally:
                self._tried = monotonic()
        self.opened.link.check()


class _Request:
    """A request in flight. Whichever thread ends one of its phases starts the next."""

    def __init__(self, device: _Device, number: int, check: bool, done: Done) -> None:
        self._device = device
        self._number = number
        self._done = done
        self._checks: list[Check] | None = [] if check else None
        self._queued = self._executed = 0.0
        device.requests.add(self)

    def begin(self) -> None:
        self._link, self._reader, ready = self._device.opened
        if self._link.lost:
            self._device.blocking.submit(self._begin_again)
        else:
            self._phases = iter(ready[self._number])
            self._advance()

    def _begin_again(self) -> None:
        try:
            self._device.reopen()
        except Error as error:
            self._end(error)
        else:
            self.begin()

    def _advance(self) -> None:
        match phase := next(self._phases, None):
            case list():
                self._launch(phase)
            case ReadyCopy():
                self._device.blocking.submit(self._copy, phase)
            case None:
                self._end(None)

    def _copy(self, copy: ReadyCopy) -> None:
        try:
            copy.run()
        except Error as error:
            self._end(error)
        else:
            if self._checks is not None:
                self._checks.append(copy.check)
            self._advance()

    def _launch(self, launches: list[ReadyLaunch]) -> None:
        results: list[Result] = []
        count = len(launches)

        def on_result(result: Result) -> None:
            results.append(result)
            if len(results) == count:
                self._launched(results)

        try:
            replies = [self._link.expect(on_result) for _ in launches]
        except Error as error:
            self._device.blocking.submit(self._end, error)
        else:
            entries = [one.entries(reply, self._checks) for one, reply in zip(launches, replies, strict=True)]
            self._link.send_together(b"".join(entries), now=self._device.load() <= _FLUSHED_REQUESTS)
            self._reader.submit(_read, self._link.carrier.inbox, replies)

    def _launched(self, results: list[Result]) -> None:
        for result in results:
            if result.HasField("error"):
                return self._end(Error.from_message(result.error))
        executed = sum(result.times.ended - result.times.started for result in results)
        self._queued += (results[-1].times.ended - results[0].times.arrived - executed) / 1e9
        self._executed += executed / 1e9
        return self._advance()

    def _end(self, error: Error | None) -> None:
        self._device.requests.discard(self)
        outcome = Outcome(monotonic(), self._queued, self._executed, Failure.of(error) if error else None)
        if self._checks:
            self._device.blocking.submit(self._check, self._checks, outcome)
        else:
            self._done(outcome)

    def _check(self, checks: list[Check], outcome: Outcome) -> None:
        failure, checked = outcome.failure, outcome.failure is None
        for check in checks:
            try:
                found = check()
            except Error as error:
                found, checked = Failure.of(error), False
            failure = failure or found
        self._done(outcome._replace(failure=failure, checked=checked))


def _read(inbox: Inbox, replies: list[Reply]) -> None:
    for reply in replies:
        inbox.wait(reply)
