"""A recording as a replay reads it: record by record, each checked against those before."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mlupool.errors import FileError
from mlupool.tools.recording.commands import deduced_operator, operator_name
from mlupool.tools.recording.format import Reader
from mlupool.tools.recording.interceptor import LARGEST_BATCH
from mlupool_proto.types.limits import MAX_CONTEXTS
from mlupool_proto.v1.recording_pb2 import Record

_FIELD_BYTES = 12  # The most that putting one field's data back adds, beside the data.


class Script(NamedTuple):
    """A summary of one recording."""

    path: Path
    has_data: bool
    start: float
    seconds: float
    """From the first record, which is `start` seconds into the recording, to the last."""
    models: set[str]
    operators: set[str]
    cut: bool


def survey(path: Path) -> Script:
    """Reads the whole file, so that damage is found before any of it runs. Raises FileError."""
    first, last, models, links = None, 0, set[str](), 0
    operators: set[str | None] = set()
    with Reader(path) as reader:
        for event, record in events(reader):
            first, last = record.time if first is None else first, max(last, record.time)
            links += (event == "opened") - (event == "closed")
            if event == "opened" and len(models) < MAX_CONTEXTS:
                models.add(record.opened.model[:40])
            for command in record.sent.commands:
                if (action := command.WhichOneof("action")) in ("launch", "prepare"):
                    launch = command.launch if action == "launch" else command.prepare.launch
                    operators.add(operator_name(launch))
                elif action == "call" and (operator := deduced_operator(command)):
                    operators.add(operator.full_name)
    if first is None:
        raise FileError(f"{path} was cut off before its first call")
    names, cut = set(filter(None, operators)), reader.cut or links > 0
    return Script(path, reader.header.has_data, first / 1e9, (last - first) / 1e9, models, names, cut)


def events(reader: Reader) -> Iterator[tuple[str, Record]]:
    """Each record with its kind. Skips those that raced with their link's closing, which had no effect."""
    links: set[int] = set()
    for record in reader:
        event = record.WhichOneof("event")
        if event == "opened":
            if record.link in links or len(links) >= MAX_CONTEXTS:
                raise reader.damaged(f"it opens a link twice, or more than {MAX_CONTEXTS} at a time")
            links.add(record.link)
        elif event is None or record.link not in links:
            continue
        elif event == "closed":
            links.remove(record.link)
        elif event == "sent":
            omitted = sum(size + _FIELD_BYTES for size in record.omitted if size)
            if record.sent.ByteSize() + omitted > LARGEST_BATCH:
                raise reader.damaged(f"a batch has more than {LARGEST_BATCH} bytes")
        yield event, record
