"""Brings device arrays, or only their shapes, to the host in one round trip.

A reading is a generator that does no waiting itself. It yields each reply that it needs, and is sent its result or
thrown its error. So a thread and an event loop can drive the same code. Closing it, or throwing in a TimeoutError,
withdraws its reads and postpones the queued calls.
"""

from collections.abc import Generator, Sequence
from time import monotonic
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.memory import Memory
from mlupool.transport import transfers
from mlupool.transport.carrier import Reply
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Cancelled, Unavailable
from mlupool_proto.types.limits import MAX_READ_BYTES, READ_AHEAD_BYTES
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Result

T = TypeVar("T")

Reading = Generator[Reply, Result, T]

_MOST_OUTLINES = 1024


def download(
    memory: Memory, arrays: Sequence[DeviceArray], timeout: float | None = None
) -> list[NDArray[Any]]:
    """The arrays' values, for which this thread waits."""
    deadline = None if timeout is None else monotonic() + timeout
    hosts = wait(memory.link, read(memory, arrays), deadline)
    return [
        copy_large(memory, array, deadline) if host is None else host
        for array, host in zip(arrays, hosts, strict=True)
    ]


def copy_large(
    memory: Memory, array: DeviceArray, deadline: float | None = None, into: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Copies an array that `read` has waited for, and left out, to a new or a contiguous one. This thread waits."""
    host = np.empty(array.shape, array.dtype) if into is None else into
    transfers.download(memory.link, Region(array.address, host.nbytes), transfers.rows_of(host), deadline)
    return host


def wait(link: Link, reading: Reading[T], deadline: float | None = None) -> T:
    """Drives a reading on this thread."""
    try:
        reply = next(reading)
        while True:
            try:
                result = link.wait(reply, deadline)
            except BaseException as error:
                reply = reading.throw(error)
            else:
                reply = reading.send(result)
    except StopIteration as end:
        interrupts.reraise()
        value: T = end.value
        return value


def read(memory: Memory, arrays: Sequence[DeviceArray]) -> Reading[list[NDArray[Any] | None]]:
    """The arrays' values, with None for each that is ready but too large to come through the queue."""
    posted: list[Reply] = []
    hosts: list[NDArray[Any] | None] = []
    try:
        requests = _request(memory, arrays, memory.queued_bytes, posted)
        for array, replies in zip(arrays, requests, strict=True):
            data = yield from _receive(memory, array, replies)
            # The replies were for a smaller array, or were cancelled.
            if data is None and (
                not array.is_sized or array.nbytes <= memory.queued_bytes or _failed(replies)
            ):
                data = yield from _receive(memory, array, _post(memory, array, memory.queued_bytes, posted))
            hosts.append(None if data is None else np.ndarray(array.shape, array.dtype, data))
    except (TimeoutError, GeneratorExit):
        _withdraw(memory, posted)
        raise
    return hosts


def measure(memory: Memory, arrays: Sequence[DeviceArray]) -> Reading[None]:
    """Makes the arrays sized. Over a network the small ones come along, as their values are often read next."""
    posted: list[Reply] = []
    try:
        while unsized := [array for array in arrays if not array.is_sized]:
            requests = _request(memory, unsized, READ_AHEAD_BYTES if memory.is_remote else 0, posted)
            for array, replies in zip(unsized, requests, strict=True):
                if (yield from _receive(memory, array, replies)) is not None:
                    array.reads = replies
    except (TimeoutError, GeneratorExit):
        _withdraw(memory, posted)
        raise


def _request(
    memory: Memory, arrays: Sequence[DeviceArray], most: int, posted: list[Reply]
) -> list[Sequence[Reply]]:
    """The replies that will bring each array, if it has at most `most` bytes. Adds them to `posted`."""
    memory.check_arrays()
    requests = []
    for array in arrays:
        if id(array.memory) != id(memory):
            raise memory.foreign(
                array, "a device array of another connection can be read only by its own .numpy()"
            )
        replies, array.reads = array.reads, ()
        posted += replies
        requests.append(replies or _post(memory, array, most, posted))
    while memory.unread:
        with interrupts.suppress(IndexError):  # Another thread took the last one.
            other = memory.unread.popleft()()
            if other is None or other.reads or any(other is array for array in arrays):
                continue
            if not other.is_sized or other.nbytes <= READ_AHEAD_BYTES:
                other.reads = _post(memory, other, READ_AHEAD_BYTES, posted)
    return requests


def _post(memory: Memory, array: DeviceArray, most: int, posted: list[Reply]) -> list[Reply]:
    address = array.address
    if array.is_sized:
        # A read of nothing still waits for the array, and reports its error.
        size = size if (size := array.nbytes) <= most else 0
        parts = range(0, size or 1, MAX_READ_BYTES)
        commands = [
            transfers.read_command(Region(address + at, min(size - at, MAX_READ_BYTES))) for at in parts
        ]
    else:
        if most > MAX_READ_BYTES and array.outline in memory.were_small:
            most = MAX_READ_BYTES
        region = {"address": address, "size": min(most, MAX_READ_BYTES)}
        parts = range(0, most or 1, MAX_READ_BYTES)
        commands = [
            wire.command(read={"region": region, "array": {"offset": at, "most": most}}) for at in parts
        ]
    posted += (replies := list(map(memory.link.post, commands)))
    return replies


def _receive(memory: Memory, array: DeviceArray, replies: Sequence[Reply]) -> Reading[bytearray | None]:
    """Sizes the array, and gives its bytes if the replies have them all."""
    parts: list[bytes] = []
    try:
        for reply in replies:
            result = yield reply
            parts += result.data[:]
    except Cancelled:  # It was read ahead for somebody who gave up.
        interrupts.reraise()
        return None
    except Unavailable:
        interrupts.reraise()
        memory.check_arrays()
        raise
    if not array.is_sized:
        outline, array.outline = array.outline, tuple(result.dims[:])
        array.is_sized = True
        if array.nbytes > MAX_READ_BYTES // 2:
            memory.were_small.discard(outline)
        elif len(memory.were_small) < _MOST_OUTLINES:
            memory.were_small.add(outline)
    return bytearray().join(parts) if sum(map(len, parts)) == array.nbytes else None


def _failed(replies: Sequence[Reply]) -> bool:
    return any(reply.result is None or reply.result.HasField("error") for reply in replies)


def _withdraw(memory: Memory, posted: list[Reply]) -> None:
    """Nobody waits for the reads any more, so the work before them need not run."""
    if memory.welcome.deduces:
        memory.link.withdraw([reply.ticket for reply in posted if reply.result is None])
