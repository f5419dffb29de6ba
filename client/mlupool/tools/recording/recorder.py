"""MLUPOOL_RECORD: writes each batch as it leaves and each result as it comes, so that a crash loses none."""

import time
from itertools import count

from mlupool.observers import Observer
from mlupool.tools.recording import format
from mlupool.tools.recording.commands import data_holders, is_deduced
from mlupool.tools.recording.destination import Destination, once
from mlupool.tools.recording.interceptor import Interceptor
from mlupool.transport.carrier import Carrier
from mlupool.variables import switch
from mlupool_proto.host import interrupts
from mlupool_proto.types.limits import MAX_BATCH_BYTES
from mlupool_proto.types.models import Model
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import AttachResponse, Command, Read, Result, Write
from mlupool_proto.v1.recording_pb2 import Deduced, Record, RecordingHeader, Sent

_FIRST_TICKET = 1 << 61  # Above any of the link's own, and below those of a replay and of the timeline.


class Recorder(Observer):
    def __init__(self, path: str) -> None:
        self.has_data = switch("MLUPOOL_RECORD_DATA") is not False
        self._destination = Destination("MLUPOOL_RECORD", path)
        self._started = time.monotonic_ns()
        self._links = count(1)
        self.last_batches: dict[int, int] = {}
        """For each link, the number of the last batch that was written."""
        self._write(format.opening(RecordingHeader(has_data=self.has_data, started=time.time_ns())))

    def intercept(self, carrier: Carrier, device: int, model: Model) -> Carrier:
        link = next(self._links)
        self.add(Record(link=link, opened={"device": device, "model": model.name}))
        return _Interceptor(carrier, self, link)

    def add(self, record: Record, batch: int | None = None) -> None:
        record.time = time.monotonic_ns() - self._started
        self._write(format.frame(record), record.link, batch)

    def _write(self, data: bytes, link: int = 0, batch: int | None = None) -> None:
        """One system call, so threads need no lock, and no signal handler runs between `last_batches` and it."""
        destination = self._destination
        if destination.failed:
            return
        try:
            if batch is not None:
                self.last_batches[link] = batch
            if destination.file.write(data) != len(data):
                destination.fail("the disk is full")
        except OSError as error:
            interrupts.reraise()
            destination.fail(error.strerror)


start = once(Recorder)


class _Interceptor(Interceptor):
    def __init__(self, inner: Carrier, recorder: Recorder, link: int) -> None:
        super().__init__(inner)
        self._recorder, self._link = recorder, link
        self._outstanding: dict[int, slice | None] = {}
        """The tickets that await results, each with the part of the staging buffer that will hold its data."""
        self._deducing: set[int] = set()
        """The tickets whose results will tell shapes that the data decides."""
        self._buffer = inner.staging

    def outgoing(self, batch: Sent, number: int) -> None:
        recorder = self._recorder
        # A batch that comes again gets the same tickets, as the file may have them already.
        for ticket, command in enumerate(batch.commands, _FIRST_TICKET + number * MAX_BATCH_BYTES):
            if command.HasField("call") and is_deduced(command):
                command.call.deduce.reports_launch = True
                self.ensure_ticket(command, ticket)
            if command.ticket and is_deduced(command):
                self._deducing.add(command.ticket)
        record = Record(link=self._link, sent=batch)
        for command, copy in zip(batch.commands, record.sent.commands, strict=True):
            if command.ticket and not command.unasked:
                self._outstanding[command.ticket] = None
            if command.WhichOneof("action") in ("allocate", "write", "read", "call"):
                self._record_data(command, copy, record)
        if recorder.last_batches.get(self._link) != number:
            recorder.add(record, number)

    def incoming(self, response: AttachResponse) -> None:
        for result in response.results:
            if result.ticket in self._deducing:
                self._recorder.add(Record(link=self._link, deduced=_shapes_in(result)))
                self._deducing.remove(result.ticket)
            if result.ticket in self._outstanding:
                record = Record(
                    link=self._link, result=self._as_recorded(result, self._outstanding[result.ticket])
                )
                self._recorder.add(record)
                del self._outstanding[result.ticket]

    def close(self) -> None:
        self._recorder.add(Record(link=self._link, closed={}))
        self._recorder.last_batches.pop(self._link, None)
        super().close()

    def _record_data(self, command: Command, copy: Command, record: Record) -> None:
        has_data = self._recorder.has_data
        if has_data and command.allocate.size > len(command.allocate.data):
            # Otherwise bytes that a program reads but never wrote would differ from run to run.
            command.allocate.zeroed = copy.allocate.zeroed = True
        if command.read.HasField("staged_at"):
            self._outstanding[command.ticket] = _staged(command.read)
            copy.read.ClearField("staged_at")
        if self._buffer and command.write.HasField("staged_at"):
            copy.write.ClearField("staged_at")
            part = _staged(command.write)
            if has_data:
                copy.write.data = self._buffer[part]
            else:
                record.omitted.append(part.stop - part.start)
        elif not has_data:
            for holder in data_holders(copy):
                record.omitted.append(len(holder.data))
                holder.ClearField("data")

    def _as_recorded(self, result: Result, staged: slice | None) -> Result:
        """The result as the file keeps it. Without data it loses an error's reason too, which can quote the data."""
        kept = Result(ticket=result.ticket)
        if result.HasField("error"):
            kept.error.CopyFrom(result.error)
            if not self._recorder.has_data:
                kept.error.ClearField("reason")
        elif self._recorder.has_data:
            kept.counts.extend(result.counts)
            kept.dims.extend(result.dims)
            kept.data.extend([self._buffer[staged]] if self._buffer and staged else result.data)
        return kept


def _shapes_in(result: Result) -> Deduced:
    launch = result.launch if result.HasField("launch") else None
    return Deduced(ticket=result.ticket, launch=launch, size=sum(map(len, result.data)))


def _staged(copy: Read | Write) -> slice:
    return slice(copy.staged_at, copy.staged_at + Region.from_message(copy.region).bytes)
