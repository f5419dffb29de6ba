"""Copies between host memory and a device: small ones as one command, and large ones in pipelined chunks."""

from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from threading import get_ident
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.transport.carrier import OnResult, Reply, Rows
from mlupool.transport.link import INSPECT, Link
from mlupool_proto.encoding import wire
from mlupool_proto.host.interrupts import suppress
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import KIB, MAX_READ_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Command, Result, Write

INLINE_BYTES = 256 * KIB
"""Up to here a copy is one command, which can wait its turn in a queue."""

_CHUNK_BYTES = MAX_READ_BYTES
# The chunks under way on a stream. Few stay in the processor's cache, but a far server needs more to fill the network.
_NEAR_WINDOW, _FAR_WINDOW = 4, 8
_NEAR_SECONDS = 0.005

_Parts = list[bytes | memoryview]
_Chunk = tuple[_Parts, OnResult]

_AT_ONCE = wire.command(at_once=True)


class _Slot(NamedTuple):
    """A chunk's place in the staging buffer."""

    offset: int
    rows: Rows


def rows_of(array: NDArray[Any]) -> Rows:
    """A contiguous array as one row."""
    return array.reshape(1, -1).view(np.uint8)


def write_command(region: Region, host: Rows) -> bytes:
    return b"".join(_write_parts(region, host))


def _write_parts(region: Region, host: Rows) -> _Parts:
    """Encodes a `write` by hand around a view of the data. Building the message would copy the data three times."""
    data = np.ascontiguousarray(host).reshape(-1).data
    head = Write(region=region.to_message()).SerializeToString()
    head += wire.opening(Write.DATA_FIELD_NUMBER, len(data))
    return [wire.opening(Command.WRITE_FIELD_NUMBER, len(head) + len(data)), head, data]


def read_command(region: Region) -> bytes:
    return wire.command(read={"region": region.to_message()})


def store(host: Rows, result: Result) -> None:
    """Copies the data of a `read`'s result to host memory."""
    for data in result.data:
        host[...] = np.ndarray(host.shape, np.uint8, data)


def queue_upload(link: Link, region: Region, host: Rows) -> None:
    """Copies in the default queue's order. The commands have the bytes, so `host` is free when this returns."""
    for piece in region.pieces(_CHUNK_BYTES):
        link.post_parts(*_write_parts(region.part(*piece), host[piece]))


def upload(link: Link, region: Region, host: Rows) -> None:
    """Copies now, outside every queue."""

    def start(ticket: int, part: Region, block: Rows, slot: _Slot | None) -> _Chunk:
        if slot is None:
            return _write_parts(part, block), None
        slot.rows[...] = block
        return [wire.command(write={"region": part.to_message(), "staged_at": slot.offset})], None

    _in_chunks(link, region, host, start)


def download(link: Link, region: Region, host: Rows, deadline: float | None = None) -> None:
    """Copies now, outside every queue. Raises TimeoutError at the deadline."""
    keys: list[tuple[int, int]] = []

    def start(ticket: int, part: Region, block: Rows, slot: _Slot | None) -> _Chunk:
        if slot is None:
            keys.append(key := (get_ident(), ticket))
            link.carrier.destinations[key] = block
            return [read_command(part)], partial(store, block)
        command = wire.command(read={"region": part.to_message(), "staged_at": slot.offset})
        return [command], lambda _: np.copyto(block, slot.rows)

    try:
        _in_chunks(link, region, host, start, deadline)
    finally:
        for key in keys:
            link.carrier.destinations.pop(key, None)


def _in_chunks(
    link: Link,
    region: Region,
    host: Rows,
    start: Callable[[int, Region, Rows, _Slot | None], _Chunk],
    deadline: float | None = None,
) -> None:
    """Keeps a window of chunks under way, so that both ends copy at once and neither holds much."""
    link.check()
    # Whoever uses the staging buffer must be free to wait: for its lock, and for the device to be done with it.
    may_stage = deadline is None and not link.holds_lock()
    staging = link.carrier.staging if may_stage else None
    most = len(staging) // _CHUNK_BYTES if staging else _NEAR_WINDOW
    window: deque[tuple[Reply, OnResult]] = deque()

    def finish_oldest() -> None:
        nonlocal most
        (reply, finish), started = window[0], monotonic()
        result = link.wait(reply, deadline)
        if not staging and monotonic() > started + _NEAR_SECONDS:
            most = _FAR_WINDOW
        window.popleft()
        if finish:
            finish(result)

    with link.staging_lock if may_stage else nullcontext():
        try:
            for index, piece in enumerate(region.pieces(_CHUNK_BYTES)):
                if len(window) == most:
                    finish_oldest()
                block, offset = host[piece], index % most * _CHUNK_BYTES
                slot = _Slot(offset, np.ndarray(block.shape, np.uint8, staging, offset)) if staging else None
                command, finish = start(ticket := next(link.ids), region.part(*piece), block, slot)
                window.append((link.post_chunk(_AT_ONCE, *command, ticket=ticket), finish))
            while window:
                finish_oldest()
        except BaseException:  # The device must be done with the staging buffer before another copy has it.
            link.carrier.stop_borrowing()  # A lost link ends the waits at once, and a C program may then free `host`.
            if deadline is not None:
                raise
            with suppress(Error):  # A barrier behind any chunk that was sent but never reached the window.
                window.append((link.post_chunk(INSPECT), None))
            for reply, _ in window:
                with suppress(Error):
                    link.wait(reply)
            raise
