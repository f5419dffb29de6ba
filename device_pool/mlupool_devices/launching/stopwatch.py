"""Measures when a command arrived, started and ended, for a client that asks with `timed`."""

from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from mlupool_devices.clock import Clock
from mlupool_devices.launching.work import Outcome, Started, Streamed, Work
from mlupool_proto.v1.pool_pb2 import Result, Times

_restart: ContextVar[Callable[[], None]] = ContextVar("restart", default=lambda: None)


def timed(work: Work, clock: Clock) -> Work:
    """The same work, with the times in its result. It counts as having arrived now."""
    times = Times(arrived=clock.nanoseconds())

    def begin() -> None:
        times.started = clock.nanoseconds()

    def end(outcome: Outcome) -> Outcome:
        times.ended = clock.nanoseconds()
        return stamp(outcome, times)

    async def end_later(waiting: Awaitable[Outcome]) -> Outcome:
        _restart.set(begin)
        return end(await waiting)

    def start() -> Started:
        begin()
        outer = _restart.set(begin)
        try:
            outcome = work()
        finally:
            _restart.reset(outer)
        return end(outcome) if isinstance(outcome, Outcome) else end_later(outcome)

    return start


def restart() -> None:
    """Says that the running command has only waited so far: for its turn, or for its kernel to be loaded."""
    _restart.get()()


def stamp(outcome: Outcome, times: Times) -> Result | Streamed:
    """The outcome as a result that has these times, unless the timing model has already given it some."""
    if isinstance(outcome, Streamed):
        stamp(outcome.result, times)
        return outcome
    result = Result(data=[bytes(outcome)]) if isinstance(outcome, memoryview) else outcome or Result()
    if not result.HasField("times"):
        result.times.CopyFrom(times)
    return result
