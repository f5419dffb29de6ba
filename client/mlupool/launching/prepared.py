"""Prepared launches, and the client's one cache of them, which is each link's `prepared` dict."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from struct import Struct
from typing import Any

from mlupool.transport.carrier import OnResult
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator
from mlupool_proto.encoding import wire
from mlupool_proto.host.switches import CACHES_LAUNCHES
from mlupool_proto.types.limits import MAX_PREPARED
from mlupool_proto.v1.pool_pb2 import Command

CACHE_CAPACITY = MAX_PREPARED // 2 if CACHES_LAUNCHES else 0
"""The most entries in a link's cache.

It is below the device's limit, as a launch that another thread is using outlives its entry.
"""


class Prepared:
    """A checked launch that the device keeps under an id, for as long as this object lives."""

    __slots__ = ("__del__", "call", "id", "relaunch")

    def __init__(self, link: Link, call: Operator, on_result: OnResult = None) -> None:
        """Without `on_result`, a device's refusal shows only when the launch is used."""
        self.call = call
        self.id = next(link.ids)
        head, pack = _relaunch_format(len(call.pointers))
        self.relaunch: Callable[..., bytes] = partial(pack, head + self.id.to_bytes(8, "little"))
        """Takes a queue's id and the pointers, and gives the `wire.entry` that runs the launch."""
        self.__del__ = link.destructor(wire.entry(wire.command(forget=self.id)))
        command = wire.prepare(self.id, call.encode_launch(), "on_arrays" in vars(call))
        if on_result:
            link.post(command, on_result)
        else:
            link.submit(command)


def store(link: Link, key: Hashable, entry: Any) -> None:
    """Adds an entry to the link's cache. A full cache drops its oldest eighth, so that a hit need record nothing."""
    entries = link.prepared
    entries[key] = entry
    if len(entries) > CACHE_CAPACITY:
        for oldest in list(entries)[: len(entries) - CACHE_CAPACITY * 7 // 8]:
            entries.pop(oldest, None)
    if link.lost:  # A hit is taken as proof that the link is alive.
        entries.clear()


@cache
def _relaunch_format(pointers: int) -> tuple[bytes, Callable[..., bytes]]:
    """The bytes of an entry before its id, and a function that packs (those bytes and the id, queue, *pointers)."""
    size = 8 * (2 + pointers)
    head = wire.entry(wire.field(Command.RELAUNCH_FIELD_NUMBER, bytes(size)))[:-size]
    return head, Struct(f"<{len(head) + 8}s{1 + pointers}Q").pack
