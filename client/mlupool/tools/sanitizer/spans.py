"""Sets of byte addresses, as runs. Nearly all are a single run, which needs no array."""

from collections.abc import Callable, Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Edges = NDArray[np.int64]
"""The start and the end of each run, in order."""

_MAX_RUNS = 1 << 20
_MAX_SPAN = 1 << 56


class Spans:
    """Immutable. The bytes from `low` up to `high`: all of them, or the runs of `pattern`, which counts from `low`."""

    __slots__ = ("high", "low", "pattern")

    def __init__(self, low: int, high: int, pattern: Edges | None = None) -> None:
        self.low, self.high, self.pattern = low, high, pattern

    def __bool__(self) -> bool:
        return self.low < self.high

    def __str__(self) -> str:
        runs = "" if self.pattern is None else f"{len(self.pattern) // 2} runs in "
        return f"{runs}bytes {self.low} to {self.high}"

    def __and__(self, other: "Spans") -> "Spans":
        if self._is_clear_of(other):
            return NOTHING
        if self._plainly_holds(other):
            return other
        return self if other._plainly_holds(self) else self._combine(other, np.logical_and)

    def __or__(self, other: "Spans") -> "Spans":
        if not other or self._plainly_holds(other):
            return self
        return other if not self or other._plainly_holds(self) else self._combine(other, np.logical_or)

    def __sub__(self, other: "Spans") -> "Spans":
        if other._plainly_holds(self):
            return NOTHING
        return self if self._is_clear_of(other) else self._combine(other, np.greater)

    def shifted(self, offset: int) -> "Spans":
        return Spans(self.low + offset, self.high + offset, self.pattern) if offset else self

    def edges(self) -> Edges:
        return np.array([self.low, self.high]) if self.pattern is None else self.pattern + self.low

    def _is_clear_of(self, other: "Spans") -> bool:
        return self.high <= other.low or other.high <= self.low

    def _plainly_holds(self, other: "Spans") -> bool:
        """A quick, incomplete test for a subset: `other` is the same pattern, or lies inside one run."""
        if other.low < self.low or other.high > self.high:
            return False
        if self.pattern is None or self.pattern is other.pattern:
            return True
        after = int(self.pattern.searchsorted(other.low - self.low, "right"))
        return after % 2 == 1 and other.high - self.low <= int(self.pattern[after])

    def _combine(self, other: "Spans", keep: Callable[[Any, Any], Any]) -> "Spans":
        ours, theirs = self.edges(), other.edges()
        points = np.sort(np.concatenate([ours, theirs]), kind="stable")
        inside = keep(ours.searchsorted(points, "right") % 2, theirs.searchsorted(points, "right") % 2)
        return _from_edges(points[np.diff(inside, prepend=False)])


NOTHING = Spans(0, 0)


def strided(run: int, axes: Iterable[tuple[int, int]]) -> Spans | None:
    """`run` bytes at 0, repeated along each axis of (step, extent). None if that is too many runs to follow."""
    outer = []
    for step, extent in sorted((abs(step), extent) for step, extent in axes if extent > 1):
        if step <= run:
            run += (extent - 1) * step
        else:
            outer.append((step, extent))
    if not outer:
        return Spans(0, run)
    if prod(extent for _, extent in outer) > _MAX_RUNS or prod(outer[-1]) > _MAX_SPAN:
        return None
    starts = np.zeros(1, np.int64)
    for step, extent in outer:
        starts = np.add.outer(step * np.arange(extent), starts).ravel()
    starts.sort(kind="stable")
    gaps = np.diff(starts) > run
    firsts, lasts = starts[np.r_[True, gaps]], starts[np.r_[gaps, True]]
    return _from_edges(np.column_stack([firsts, lasts + run]).ravel())


def _from_edges(edges: Edges) -> Spans:
    if not len(edges):
        return NOTHING
    return Spans(int(edges[0]), int(edges[-1]), edges - edges[0] if len(edges) > 2 else None)
