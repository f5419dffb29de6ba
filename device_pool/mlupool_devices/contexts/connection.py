"""A context's socket: takes batches in, a slice at a time, and sends results out."""

import asyncio
import mmap
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import nullcontext
from operator import length_hint

from google.protobuf.message import DecodeError

from mlupool_devices.contexts.batches import UNCUT_BYTES, Batch, cut
from mlupool_devices.contexts.context import Context
from mlupool_devices.hardware import Hardware
from mlupool_devices.ipc.channel import Framed
from mlupool_devices.ipc.control import FRONT_QUEUES
from mlupool_devices.ipc.shared_messages import SharedBuffers, is_reference
from mlupool_devices.sharing.usage import ContextUsage
from mlupool_proto.encoding import wire
from mlupool_proto.encoding.frames import BULK_BYTES, FrameReader
from mlupool_proto.encoding.parsing import SAFE_BYTES
from mlupool_proto.types.errors import Error, Malformed
from mlupool_proto.types.limits import KIB, MAX_BATCH_BYTES, MIB
from mlupool_proto.v1.pool_pb2 import AttachResponse, Result

# With one more result, a response stays under the 4 MiB that gRPC clients accept by default.
_RESPONSE_BYTES = 256 * KIB

_NO_BATCH = Batch(memoryview(b""))


class Connection(Framed):
    """The device's end of a context's socket. The other end is a client on this host, or the front.

    An empty message ends the context gracefully: the device finishes its work, sends the results, and answers with
    an empty message of its own.
    """

    def __init__(
        self,
        kind: type[Context],
        hardware: Hardware,
        usage: ContextUsage,
        ordinal: int,
        shared: mmap.mmap | SharedBuffers,
        on_end: Callable[[], object],
        *,
        is_borrowed: bool,
    ) -> None:
        """`shared` is the memory through which bulk bytes pass. The front borrows contexts for one-shot calls."""
        super().__init__(
            shared if isinstance(shared, SharedBuffers) else None, FrameReader(MAX_BATCH_BYTES, UNCUT_BYTES)
        )
        staging = shared if isinstance(shared, mmap.mmap) else None
        # A result's outputs may fill a message, but for a MiB that is left for its other fields.
        self._context = kind(hardware, usage, self, staging, MAX_BATCH_BYTES - MIB)
        self._context.queues.provides = FRONT_QUEUES * is_borrowed
        self._usage = usage
        self._ordinal = ordinal
        self._poller = hardware.poller
        self._is_borrowed = is_borrowed
        self._on_end: Callable[[], object] | None = on_end
        self._envelope = AttachResponse(device=ordinal).SerializeToString()
        self._batch = _NO_BATCH
        self._parts: Iterator[Batch] | None = None
        """The rest of a large message. Nothing is read meanwhile, as that would overwrite it."""
        self._slices = hardware.slices
        self._awaits_slice = False
        self._results: list[bytes | memoryview] = []
        self._result_bytes = 0
        self._incoming = self._unread = 0
        """The bytes of a large message, and of responses, that count against the tenant."""
        self._taking = False
        """True during `_take`, which flushes the results itself."""
        self._background: asyncio.Task[object] | None = None

    def reply(self, result: Result, *data: Sequence[bytes | memoryview]) -> None:
        """Each of `data` is the parts of an entry of Result.data."""
        encoded = result.SerializeToString()
        parts: list[bytes | memoryview] = [encoded]
        size = len(encoded)
        for entry in data:
            length = sum(map(len, entry))
            parts.append(opening := wire.opening(Result.DATA_FIELD_NUMBER, length))
            parts += entry if length >= BULK_BYTES else map(bytes, entry)
            size += len(opening) + length
        if self._result_bytes + size > _RESPONSE_BYTES:
            self._flush()
        if not self._results and not self._taking:
            asyncio.get_running_loop().call_soon(self._flush)
        self._results += wire.opening(AttachResponse.RESULTS_FIELD_NUMBER, size), *parts
        self._result_bytes += size
        # Large data was not copied, and may be device memory that the next task changes.
        if size >= BULK_BYTES:
            self._flush()

    def notify(self, notice: str) -> None:
        self.send(AttachResponse(device=self._ordinal, notice=notice).SerializeToString())

    def close(self) -> None:
        super().close()
        if on_end := self._on_end:
            self._on_end = self._parts = None
            if self._background:
                self._background.cancel()
            self._context.close()
            del self._context, self._background  # Both refer back here, and a device must leave no cycles.
            on_end()

    def lose(self, account: int, error: Error) -> None:
        """Ends the context as an injected device loss, if its tenant's ledger account has this serial, or that is 0."""
        if self._transport and account in (0, self._usage.tenant.rows.serial):
            self._flush()
            self.send(AttachResponse(device=self._ordinal, lost=error.to_message()).SerializeToString())
            transport, self._transport = self._transport, None
            # The client's sends must still succeed, or it would give up before it read the reason.
            transport.pause_reading()
            transport.set_protocol(asyncio.Protocol())
            transport.resume_reading()
            transport.write_eof()
            self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.close()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._count_unread()

    def buffer_updated(self, nbytes: int) -> None:
        self._reader.filled(nbytes)
        self._poller.end()
        if self._awaits_slice:
            self._set_reading(False)
        elif self._slices.admits(self._usage.tenant):
            self._take()
        else:
            self._ask_for_slice()

    def _ask_for_slice(self) -> None:
        self._awaits_slice = True
        self._slices.ask(self._usage.tenant, self._take)

    def _take(self) -> None:
        """Accepts commands until there are none, or it is another context's turn."""
        self._awaits_slice = False
        if self.closed:
            return None
        slices, queues = self._slices, self._context.queues
        start = slices.begin()
        self._taking = True
        try:
            while not self.closed:
                if length_hint(self._batch.rest):  # The number of commands left.
                    if queues.size and (until := self._obstacle()):
                        return self._pause(until)
                    self._context.accept(self._batch)
                elif self._parts:
                    self._batch = next(self._parts, _NO_BATCH)
                elif (message := self._reader.pop()) is None:
                    self._flush()  # First, as the client may be waiting.
                    self._batch = _NO_BATCH  # It may be large, and the next one long in coming.
                    return self._admit_frame()
                elif not message:
                    return self._hang_up(None)
                elif len(message) <= SAFE_BYTES and not is_reference(message):
                    self._batch = Batch(message)
                else:
                    self._parts = self._in_parts(message)
                if slices.is_over() and (
                    length_hint(self._batch.rest) or self._parts or self._reader.peek() is not None
                ):
                    self._set_reading(False)
                    return self._ask_for_slice()
        except DecodeError:
            self._hang_up(Malformed("a batch is not a valid AttachRequest"))
        except Malformed as error:
            self._hang_up(error)
        finally:
            self._taking = False
            self._flush()
            slices.end(self._usage, start)
        return None

    def _obstacle(self) -> Coroutine[None, None, object] | None:
        """What the next command must wait for, if anything: a long `at_once` copy, or room in the backlogs."""
        context, queues = self._context, self._context.queues
        if context.awaited and (transfer := queues.busy.get(context.awaited)):
            return asyncio.wait([transfer])
        if queues.is_full:
            return queues.short.wait()
        return queues.within_quota() if queues.is_over_quota() else None

    def _admit_frame(self) -> None:
        """Reads on, once the tenant has room for the whole of a large message that has begun to arrive."""
        queues, size = self._context.queues, self._reader.size
        more = (size if size > UNCUT_BYTES else 0) - self._incoming
        if more > 0 and queues.is_over_quota(more):
            return self._pause(queues.within_quota(more))
        if more:
            self._incoming += more
            queues.count_buffers(more)
        return self._set_reading(True)

    def _count_unread(self) -> None:
        if self._transport and not self.closed:
            size = 0 if self.writable.is_set() else self._transport.get_write_buffer_size()
            self._context.queues.count_buffers(size - self._unread)
            self._unread = size

    def _in_parts(self, message: memoryview) -> Iterator[Batch]:
        """Opens a message that is too large to split in one step, or that refers to a shared buffer."""
        with self._buffers.opened(message) if self._buffers else nullcontext(message) as whole:
            yield from map(Batch, cut(whole, SAFE_BYTES if self._slices.shared else UNCUT_BYTES))
        self._parts = None

    def _pause(self, until: Coroutine[None, None, object]) -> None:
        self._set_reading(False)
        self._background = asyncio.ensure_future(until)
        self._background.add_done_callback(lambda _: self._ask_for_slice())

    def _hang_up(self, error: Error | None) -> None:
        """Closes the socket: after the work has ended, or at once if the peer broke the protocol with `error`."""

        async def hang_up() -> None:
            if error:
                self.send(AttachResponse(device=self._ordinal, lost=error.to_message()).SerializeToString())
            else:
                await self._context.finish()
                self._flush()
                self.send()
            if self._transport:
                self._transport.close()

        self._set_reading(False)
        self._background = asyncio.create_task(hang_up())

    def _flush(self) -> None:
        if self._results:
            self._usage.publish()
            self.send(self._envelope, *self._results)
            self._results, self._result_bytes = [], 0
            if not self.writable.is_set():
                self._count_unread()
            # A poll's `sched_yield` could delay those that wait.
            # One-shot calls that overlap take turns with several contexts, and need the core more than a poll does.
            pays = not self._is_borrowed or self._poller.is_again_for(id(self))
            if pays and not self._slices.has_waiters():
                self._poller.begin()
