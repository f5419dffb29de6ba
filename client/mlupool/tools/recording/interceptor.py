"""The base of the recorder's and the timeline's carriers."""

from functools import partial

from mlupool.transport import fork_barrier
from mlupool.transport.carrier import Carrier, Reply
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES
from mlupool_proto.v1.pool_pb2 import AttachResponse, Command, Result
from mlupool_proto.v1.recording_pb2 import Sent

LARGEST_BATCH = MAX_BATCH_BYTES - KIB

_GROWTH = 32  # The most that `outgoing` may add to a command.


class Interceptor(Carrier):
    """A carrier around another, which shows every batch to `outgoing` and every response to `incoming`."""

    def __init__(self, inner: Carrier) -> None:
        super().__init__(inner.inbox, inner.staging)
        self._unsent: list[bytes] = []
        self.wrap = bytes
        self.put = self._unsent.append
        self._inner = inner
        self._batches = 0
        self._closed: Reply | None = None
        """What the reading thread waits for, once there is one."""
        inner.deliver = self._deliver

    def outgoing(self, batch: Sent, number: int) -> None:
        """May edit the batch. After an interrupt it gets the same batch again, with the same number."""

    def incoming(self, response: AttachResponse) -> None:
        """Runs before the link gets the response. After an interrupt it may get the same response again."""

    def ensure_ticket(self, command: Command, ticket: int) -> None:
        """Gives a command this ticket unless it has one, so that `incoming` sees its result."""
        if command.ticket:
            return
        command.ticket, command.unasked = ticket, True
        if not self._closed:
            # A device stalls if its results go unread, and the program may never wait. So a thread reads them.
            self._closed = closed = Reply(0, None)
            fork_barrier.start_thread(
                partial(self.inbox.wait, closed),
                name="mlupool-results",
                is_busy=lambda: closed.result is not None,
            )

    def push(self) -> bool:
        unsent, inner = self._unsent, self._inner
        while unsent:
            batch = Sent.FromString(unsent[0])
            if (count := len(batch.commands)) > 1 and len(unsent[0]) + count * _GROWTH > LARGEST_BATCH:
                halves = batch.commands[: count // 2], batch.commands[count // 2 :]
                unsent[:1] = [Sent(commands=half).SerializeToString() for half in halves]
                continue
            self.outgoing(batch, self._batches)
            wrapped = inner.wrap(batch.SerializeToString())
            del unsent[0]
            self._batches += 1
            inner.put(wrapped)
        return inner.push()

    def wait_for_room(self, seconds: float) -> None:
        self._inner.wait_for_room(seconds)

    def close(self) -> None:
        self.staging = None
        self._closed = self._closed or Reply(0, None)
        self._closed.result = Result()
        self._inner.close()

    def release(self) -> None:
        self._inner.release()

    def _deliver(self, response: AttachResponse) -> None:
        self.incoming(response)
        self.deliver(response)
