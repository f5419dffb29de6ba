"""One recorded link, played on a context of its own."""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from time import monotonic

from mlupool.tools.load.workload import WRONG, Failure
from mlupool.tools.recording.commands import ACTIONS, deduced_operator, is_deduced, operator_name
from mlupool.tools.replay import synthetic
from mlupool.tools.replay.checker import Checker, Source
from mlupool.tools.replay.shapes import FixedShapes, Lookahead
from mlupool.transport.carrier import Reply
from mlupool.transport.connection import Connection
from mlupool.transport.link import INSPECT, JOIN
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, Malformed, Unavailable
from mlupool_proto.types.limits import MAX_PREPARED, MIB
from mlupool_proto.v1.pool_pb2 import CAUSE_CANCELLED, CAUSE_UNAVAILABLE, Command, Result
from mlupool_proto.v1.recording_pb2 import Record

KINDS = ACTIONS | {
    "allocate": "allocation",
    "free": "free",
    "end": "last work of a context",
    "other": "other",
}
"""What requests are counted as, by action, beside the operators' names."""

_FIRST_TICKET = 1 << 62  # Above those of the recording.
_WORK = frozenset(("relaunch", "launch", "call", "watch", "write", "read", "copy", "fill"))
_TIMED_PER_BATCH = 16
_UNREAD_TIMES = 256
_MAX_OUTSTANDING = 1 << 16
_MAX_UNCLAIMED_BYTES = 256 * MIB


@dataclass(slots=True)
class Request:
    """A command whose result the program waited for. Times are by `time.monotonic`."""

    kind: str | None
    """What reports count it as, or None for a command that the program did not ask for, such as `pace`."""
    due: float
    sent: float
    sources: list[Source] = field(default_factory=list)
    ended: float = 0.0
    executed: float = 0.0
    """The device's seconds on the link's work since the request before."""
    failure: Failure | None = None
    checked: bool = False


class ReplayedLink:
    """Sends a recorded link's commands with their original addresses, ids and tickets, and judges their results."""

    def __init__(
        self, connection: Connection, tolerance: float | None, *, has_data: bool, shapes_only: bool
    ) -> None:
        self._connection = connection
        self.link = connection.link(0)
        self.link.ids = count(_FIRST_TICKET)
        self._checker = None if tolerance is None else Checker(self.link.model, tolerance)
        self._synthetic = None if has_data or shapes_only else synthetic.SyntheticInputs(self.link.model)
        self._shapes_only = shapes_only
        self._fixed_shapes = FixedShapes(self.link.model, self.link.ids)
        self._can_deduce = has_data and not shapes_only
        """Whether the device will compute what it did for the program, and so come to the same shapes."""
        self._outstanding: dict[int, tuple[Request, Reply]] = {}
        self._holds: set[int] = set()
        self._operators: dict[int, str | None] = {}
        self._failed_as_recorded = False
        # These need no lock: in each pair, the reading thread writes the first, and the playing thread the second.
        self._executed = self._counted = 0.0
        self._received = self._claimed = 0
        self._unread = 0

    def send(self, record: Record, due: float, lookahead: Lookahead) -> None:
        """Raises Error if the link is lost."""
        link, commands = self.link, record.sent.commands
        if record.omitted:
            synthetic.put_zeros(record)
        # Timing a launch costs more than a tiny one does, so a batch's share of the device comes from a sample.
        timed = set(random.sample(range(len(commands)), min(len(commands), _TIMED_PER_BATCH)))
        weight, now = len(commands) / max(len(timed), 1), monotonic()
        # Commands may be added to a batch of a replay that cannot deduce, so they go one by one.
        is_whole = self._can_deduce or not (self._synthetic or any(map(is_deduced, commands)))
        for index, command in enumerate(commands):
            action = command.WhichOneof("action")
            kind = self._kind(command, action) if command.ticket else None
            if action != "relaunch":
                self._follow(command, action)
            fixed = command
            if was_deduced := action != "relaunch" and is_deduced(command):
                fixed = self._fix_shapes(command, record.link, lookahead)
                action = fixed.WhichOneof("action")
            sources = self._checker.follow(fixed, action) if self._checker else []
            command = command if self._can_deduce else fixed
            command.timed = is_timed = index in timed and action in _WORK
            if command.ticket:
                self._expect(command, Request(kind, due, now, sources), weight)
            elif is_timed:
                command.ticket, command.unasked = next(link.ids), True
                link.expect(self._counter(weight), command.ticket)
                self._unread += 1
            if self._synthetic:
                for write in self._synthetic.follow(command, action, was_deduced):
                    link.post(write)  # With a ticket, a write to an array that failed is no fault.
                    self._unread += 1
            if not is_whole:
                link.submit(command.SerializeToString())
        if is_whole:
            link.send(record.sent.SerializeToString())
        link.flush()
        if self._unread > _UNREAD_TIMES:  # A device stops when its results are not read.
            self._unread = 0
            link.ask(INSPECT)

    def wait(self, recorded: Result) -> Request | None:
        if (found := self._outstanding.pop(recorded.ticket, None)) is None:
            return None
        request, reply = found
        with suppress(Error):
            self.link.wait(reply)
        assert reply.result is not None
        self._claimed += reply.result.ByteSize()
        self._unread = 0
        self._judge(request, reply.result, recorded)
        if request.kind is None and not request.failure:
            return None
        return self._with_work(request)

    def finish(self, due: float) -> Request:
        """Lets the queued work end, as it had time to in the recording."""
        request = Request(KINDS["end"], due, monotonic())
        try:
            for hold in self._holds:
                self.link.submit(wire.command(release=hold))
            self.link.submit(JOIN)
            self.link.ask(wire.command(mark={}))
        except Error as error:
            if not self._failed_as_recorded:
                request.failure = Failure.of(error)
        request.ended = monotonic()
        return self._with_work(request)

    def close(self) -> None:
        self._connection.close()

    def _fix_shapes(self, command: Command, link: int, lookahead: Lookahead) -> Command:
        """Takes the recorder's additions out of a deduced command, and gives it with its recorded shapes if need be."""
        ticket = command.ticket
        if command.unasked:
            command.ticket, command.unasked = 0, False
        if command.HasField("call"):
            command.call.deduce.reports_launch = False
        if self._can_deduce and not self._checker:
            return command
        *preparations, fixed = self._fixed_shapes.rewrite(command, lookahead.take(link, ticket))
        for one in preparations:
            if self._checker:
                self._checker.follow(one, one.WhichOneof("action"))
            if self._synthetic:
                self._synthetic.follow(one, one.WhichOneof("action"))
            if not self._can_deduce:
                self.link.submit(one.SerializeToString())
        return fixed

    def _follow(self, command: Command, action: str | None) -> None:
        if action == "prepare" and len(self._operators) < MAX_PREPARED:
            self._operators[command.prepare.id] = operator_name(command.prepare.launch)
        elif action == "forget":
            self._operators.pop(command.forget, None)
        elif action == "allocate" and not self._checker:
            command.allocate.zeroed = False
        elif action == "hold":
            self._holds.add(command.ticket)
        elif action == "release":
            self._holds.discard(command.release)

    def _kind(self, command: Command, action: str | None) -> str | None:
        if operator := deduced_operator(command):
            return operator.full_name
        if action == "call":
            return self._operators.get(command.call.id) or KINDS["other"]
        if action == "launch":
            return operator_name(command.launch) or KINDS["other"]
        is_internal = action in ("pace", "hold", "watch", "prepare")
        return None if is_internal else KINDS.get(action or "", KINDS["other"])

    def _expect(self, command: Command, request: Request, weight: float) -> None:
        awaited = max(len(self._outstanding), len(self._holds))
        if awaited >= _MAX_OUTSTANDING or command.ticket in self._outstanding:
            self._refuse(f"reuses a ticket, or awaits more than {_MAX_OUTSTANDING} results")
        count_work = self._counter(weight)

        def on_result(result: Result) -> None:
            request.ended = monotonic()
            count_work(result)
            self._received += result.ByteSize()
            if self._received - self._claimed > _MAX_UNCLAIMED_BYTES:
                self._refuse(f"leaves over {_MAX_UNCLAIMED_BYTES} bytes of results unread")

        command.shapes_only = self._shapes_only
        self._outstanding[command.ticket] = request, self.link.expect(on_result, command.ticket)

    def _refuse(self, what: str) -> None:
        self.link.end(Malformed(f"the recording {what}"))

    def _counter(self, weight: float) -> Callable[[Result], None]:
        def count_work(result: Result) -> None:
            self._executed += weight * (result.times.ended - result.times.started) / 1e9

        return count_work

    def _with_work(self, request: Request) -> Request:
        executed = self._executed
        request.executed, self._counted = executed - self._counted, executed
        return request

    def _judge(self, request: Request, got: Result, recorded: Result) -> None:
        """Compares a result with the recorded one. An error counts as right if the program got the same one."""
        # The program gave up on a command that it cancelled, and only timing decides whether that still runs.
        if (
            CAUSE_CANCELLED in (got.error.cause, recorded.error.cause)
            and got.error.cause != CAUSE_UNAVAILABLE
        ):
            return
        request.checked = bool(self._checker and request.kind)
        if got.HasField("error"):
            error = Error.from_message(got.error)
            # Without the data, the calls that follow a failed one have no shapes, and fail in a way of their own.
            is_alike = got.error.cause == recorded.error.cause or (
                recorded.HasField("error") and not self._can_deduce
            )
            if is_alike and not isinstance(error, Unavailable):
                self._failed_as_recorded = True
            else:
                request.failure = Failure.of(error)
        elif self._checker and recorded.HasField("error"):
            request.failure = Failure(
                WRONG, f"a call succeeded that had failed: {recorded.error.reason:.300}"
            )
        elif self._checker and (difference := self._checker.difference(got, recorded, request.sources)):
            request.failure = Failure(WRONG, difference)
