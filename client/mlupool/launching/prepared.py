"""A launch that the client and the device have each checked once."""

from collections.abc import Callable
from functools import cache, partial
from struct import Struct
from typing import Any, Self

from mlupool.transport.carrier import OnResult
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator
from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MAX_PREPARED
from mlupool_proto.v1.pool_pb2 import Command

# Half of the device's limit, as a launch that another thread is using outlives its entry.
_KEPT = MAX_PREPARED // 2


class Prepared:
    """The device keeps it for as long as this object lives."""

    __slots__ = ("__del__", "_link", "call", "id", "relaunch")

    def __init__(self, link: Link, call: Operator, on_result: OnResult = None) -> None:
        """Without `on_result`, a device that refuses to keep it gives the context a fault."""
        self._link = link
        self.call = call
        self.id = next(link.ids)
        head, pack = _relaunch_format(len(call.pointers))
        self.relaunch: Callable[..., bytes] = partial(pack, head + self.id.to_bytes(8, "little"))
        """From the queue and the pointers, the `wire.entry` that runs the launch."""
        self.__del__ = link.destructor(wire.entry(wire.command(forget=self.id)))
        command = wire.prepare(self.id, call.encode_launch())
        if on_result:
            link.post(command, on_result)
        else:
            link.submit(command)

    def keep(self, key: tuple[Any, ...]) -> Self:
        """Puts it in the link's cache."""
        cache = self._link.prepared
        if len(cache) >= _KEPT:
            cache.clear()
        cache[key] = self
        if self._link.lost:
            cache.clear()
        return self


def is_new(link: Link, key: tuple[Any, ...]) -> bool:
    """Whether a launch is the first of its kind lately. Where shapes keep changing, preparing is a waste."""
    if (digest := hash(key)) in link.seen:
        return False
    if len(link.seen) >= _KEPT:
        link.seen.clear()
    link.seen.add(digest)
    return True


@cache
def _relaunch_format(pointers: int) -> tuple[bytes, Callable[..., bytes]]:
    """The bytes of an entry before its id, and what packs those with the id, the queue and the pointers."""
    size = 8 * (2 + pointers)
    head = wire.entry(wire.field(Command.RELAUNCH_FIELD_NUMBER, bytes(size)))[:-size]
    return head, Struct(f"<{len(head) + 8}s{1 + pointers}Q").pack
