"""The cache that holds whatever makes a repeated launch cheap. No result depends on what it has."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from itertools import cycle
from typing import Generic, Protocol, TypeVar

from mlupool_proto.host.switches import CACHES_LAUNCHES
from mlupool_proto.types.limits import MIB

K = TypeVar("K")
V = TypeVar("V")

_MOST_BYTES = 32 * MIB if CACHES_LAUNCHES else 0
_ADMITTED_WHEN_FULL = 8


class Budget(Protocol):
    """The memory that several caches share."""

    def cache_room(self, size: int) -> float:
        """The most bytes that a cache may have, given that it has `size` now."""

    def count_cached(self, change: int) -> None: ...


class Cache(Generic[K, V]):
    """Evicts its oldest entries when it is full. An entry also goes with any of the `sources` it was made from."""

    def __init__(self, budget: Budget, *, on_drop: Callable[[K], object] | None = None) -> None:
        self.entries: dict[K, V] = {}
        """For reading only."""
        self._budget = budget
        self._on_drop = on_drop
        self._records: OrderedDict[K, tuple[int, tuple[Hashable, ...]]] = OrderedDict()
        """Each entry's size and sources, oldest first."""
        self._by_source: dict[Hashable, dict[K, None]] = {}
        """The keys made from each source. Dicts keep them in order of age, which is faster to walk than a set."""
        self._size = 0
        self._was_full = False
        self._offers = cycle(range(_ADMITTED_WHEN_FULL))

    def put(self, key: K, value: V, size: int, *sources: Hashable) -> bool:
        """Offers an entry under a new key, and says whether the cache kept it.

        A full cache keeps only one offer in a few. Otherwise a loop over more entries than fit would evict each
        just before its next use.
        """
        if self._was_full and next(self._offers):
            return False
        if (room := min(self._budget.cache_room(self._size), _MOST_BYTES) - size) < 0:
            return False
        self._was_full = self._size > room
        while self._size > room:
            self.drop(next(iter(self._records)))
        self.entries[key], self._records[key] = value, (size, sources)
        for source in sources:
            self._by_source.setdefault(source, {})[key] = None
        self._size += size
        self._budget.count_cached(size)
        return True

    def drop(self, key: K) -> None:
        if record := self._records.pop(key, None):
            size, sources = record
            for source in sources:
                if keys := self._by_source.get(source):
                    keys.pop(key, None)
                    if not keys:
                        del self._by_source[source]
            self._size -= size
            self._budget.count_cached(-size)
            if self._on_drop:
                self._on_drop(key)
            del self.entries[key]

    def drop_made_from(self, source: Hashable) -> None:
        if source in self._by_source:
            for key in self._by_source.pop(source):
                self.drop(key)

    def close(self) -> Iterator[None]:
        """Drops every entry, and yields after each. The cache must not be used again."""
        self._on_drop = None
        while self._records:
            self.drop(next(iter(self._records)))
            yield
