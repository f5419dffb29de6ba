"""The base of the recorder's and the timeline's carriers."""

import mmap
from collections.abc import Callable

from mlupool.transport.carrier import Carrier, Deliver, Rows, ignore
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES
from mlupool_proto.v1.pool_pb2 import AttachResponse
from mlupool_proto.v1.recording_pb2 import Sent

LARGEST_BATCH = MAX_BATCH_BYTES - KIB

_GROWTH = 32  # The most that `outgoing` may add to a command.


class Interceptor:
    """A `Carrier` around another, which shows every batch to `outgoing` and every response to `incoming`."""

    def __init__(self, inner: Carrier) -> None:
        self.inbox = inner.inbox
        self.staging: mmap.mmap | None = inner.staging
        self.deliver: Deliver = ignore
        self.destinations: dict[int, Rows] = {}
        """Not the inner carrier's, so that `incoming` sees all data."""
        self._unsent: list[bytes] = []
        self.wrap: Callable[[bytes], bytes] = bytes
        self.put: Callable[[bytes], object] = self._unsent.append
        self._inner = inner
        self._batches = 0
        inner.deliver = self._deliver

    def outgoing(self, batch: Sent, number: int) -> None:
        """May edit the batch. After an interrupt it gets the same batch again, with the same number."""

    def incoming(self, response: AttachResponse) -> None:
        """Runs before the link gets the response. After an interrupt it may get the same response again."""

    def put_chunk(self, *parts: bytes | memoryview) -> None:
        self.put(self.wrap(b"".join(parts)))

    def push(self) -> None:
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
        inner.push()

    def close(self) -> None:
        self.staging = None
        self._inner.close()

    def release(self) -> None:
        self._inner.release()

    def _deliver(self, response: AttachResponse) -> None:
        self.incoming(response)
        self.deliver(response)
