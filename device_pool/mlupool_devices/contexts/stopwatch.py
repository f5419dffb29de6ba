"""When a command arrived, started and ended, for a client that asks."""

from collections.abc import Awaitable
from contextvars import ContextVar
from time import monotonic_ns

from mlupool_devices.contexts.queues import Outcome, Streamed, Work
from mlupool_proto.v1.pool_pb2 import Result, Times

_running: ContextVar[Times | None] = ContextVar("times", default=None)


def timed(work: Work) -> Work:
    """The same work, with the times in its result. It counts as having arrived now."""
    times = Times(arrived=monotonic_ns())

    async def finish(waiting: Awaitable[Outcome]) -> Outcome:
        _running.set(times)
        return stamp(await waiting, times)

    def start() -> Awaitable[Outcome] | Outcome:
        times.started = monotonic_ns()
        outcome = work()
        return stamp(outcome, times) if isinstance(outcome, Outcome) else finish(outcome)

    return start


def restart() -> None:
    """Says that the running command has only waited so far: for its turn, or for its kernel to be loaded."""
    if (times := _running.get()) is not None:
        times.started = monotonic_ns()


def stamp(outcome: Outcome, times: Times) -> Result | Streamed:
    """The outcome as a result, with the times unless the timing model has given it its own."""
    if isinstance(outcome, Streamed):
        stamp(outcome.result, times)
        return outcome
    result = Result(data=[bytes(outcome)]) if isinstance(outcome, memoryview) else outcome or Result()
    if not result.HasField("times"):
        times.ended = times.ended or monotonic_ns()
        result.times.CopyFrom(times)
    return result
