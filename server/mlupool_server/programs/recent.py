"""A bounded cache for what the front works out from requests."""

from collections import OrderedDict
from typing import Generic, TypeVar

from mlupool_proto.host.switches import CACHES_LAUNCHES

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Keeps the `size` entries that were last used. Unlike `lru_cache`, it lets the caller choose what to keep."""

    def __init__(self, size: int) -> None:
        self._size = size if CACHES_LAUNCHES else 0
        self._entries = OrderedDict[K, V]()

    def get(self, key: K) -> V | None:
        if (value := self._entries.get(key)) is not None:
            self._entries.move_to_end(key)
        return value

    def put(self, key: K, value: V) -> None:
        self._entries[key] = value
        if len(self._entries) > self._size:
            self._entries.popitem(last=False)

    def clear(self) -> None:
        self._entries.clear()
