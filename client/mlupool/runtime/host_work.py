"""Steps that the client runs in a queue's order: host functions, large asynchronous copies, waits on other devices.

A `hold` command stops the queue and is answered when the queue reaches it. The step then runs, and `release` follows.
"""

from collections import deque
from collections.abc import Callable
from threading import RLock, local
from typing import NamedTuple

from mlupool.transport import fork_barrier, forks
from mlupool.transport.carrier import Reply
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, Refused

# What a hold counts as in flow control. It takes far more room on the device than on the wire, and a flood of holds
# must not make the device stop reading, or it would never see their releases.
_HOLD_BYTES = 256

all_steps: set[object] = set()
"""A token for each queued step. While there is one, the commands behind it may stay on the device for long."""
host_writers: set[object] = set()
"""A token for each queued step that may yet write host memory. While there is one, no buffer is read early."""
user_functions: set[object] = set()
"""A token for each queued host function. One may wait for the program, so a blocking copy must not wait for it."""


def _forget_parents_steps() -> None:
    for tokens in (all_steps, host_writers, user_functions):
        tokens.clear()


forks.in_child(_forget_parents_steps)


class _Thread(local):
    in_host_function = False


this_thread = _Thread()


def refuse_in_host_function() -> None:
    """Call before waiting for a device, whose queue may be held for this very thread."""
    if this_thread.in_host_function:
        raise Refused("a host function must not wait for the device")


class _Step(NamedTuple):
    hold: Reply
    work: Callable[[], object]
    tokens: tuple[set[object], ...]


class HostWork:
    """One queue's host steps, and the thread that runs them, which exists only while there are any."""

    def __init__(self, link: Link, queue: int) -> None:
        self._link = link
        self._hold = wire.command(queue=queue, hold={})
        self._steps: deque[_Step] = deque()
        self._running = False
        self._lock = RLock()

    def add(self, work: Callable[[], object], *tokens: set[object]) -> None:
        """Queues a step. Until the step ends, it has a token in each of the sets in `tokens`."""
        tokens += (all_steps,)
        with self._lock:
            if not self._steps:
                fork_barrier.start_thread(
                    self._run, name="mlupool-host-work", is_busy=lambda: not self._steps
                )
            ticket = next(self._link.ids)
            try:
                for pending in tokens:
                    pending.add((self, ticket))
                hold = self._link.post(self._hold, size=_HOLD_BYTES, ticket=ticket)
                self._steps += [_Step(hold, work, tokens)]  # A signal handler could run after `append`.
            except BaseException:
                self._end(ticket, tokens)
                raise
        self._link.throttle()

    def _run(self) -> None:
        with self._lock:
            if self._running or not self._steps:  # An `add` was interrupted, and left a thread to spare.
                return
            self._running = True
        while True:
            self._perform(self._steps[0])
            with self._lock:
                self._steps.popleft()
                if not self._steps:
                    self._running = False
                    return

    def _perform(self, step: _Step) -> None:
        link = self._link
        try:
            link.wait(step.hold)
            step.work()
        except BaseException as cause:
            reason = cause.reason if isinstance(cause, Error) else f"a host function raised {cause!r:.400}"
            link.fail(reason)
        finally:
            self._end(step.hold.ticket, step.tokens)
            link.flush()

    def _end(self, ticket: int, tokens: tuple[set[object], ...]) -> None:
        for pending in tokens:
            pending.discard((self, ticket))
        self._link.submit_nowait(wire.command(release=ticket))
