"""The text that stands between NumPy's square brackets, such as "$0, 1:, None"."""

import re
from functools import lru_cache
from types import EllipsisType
from typing import NamedTuple

from mlupool_proto.libraries.array.shapes import broadcast_shape, recent
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape, TensorSpec

_WHOLE = slice(None)
_NUMBER = r"\s*(-?[0-9]+)?\s*"
_SLICE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_INTEGER = re.compile(r"-?[0-9]+")
_REFERENCE = re.compile(r"\$[0-9]+")


class _Reference(NamedTuple):
    """An entry such as `$0`, which stands for one of the index tensors."""

    number: int


_Entry = int | slice | EllipsisType | _Reference | None


class Key(NamedTuple):
    """A key in two parts: a view, and the index tensors that then pick along some of the view's axes."""

    view: tuple[int | slice | None, ...]
    """Has an entry for every axis of the array, and leaves whole those that index tensors pick along."""
    picked: dict[int, int]
    """For each such axis of the view, the number of its index tensor."""
    place: int
    """Where the index tensors' common shape goes among the view's other axes."""


@lru_cache(maxsize=256)
def parse(text: str, rank: int, tensors: int) -> Key:
    """Reads a key for an array of this rank, with so many index tensors. An empty one lists them in order."""
    entries: list[_Entry] = (
        list(map(_entry, text.split(","))) if text.strip() else list(map(_Reference, range(tensors)))
    )
    if {one.number for one in entries if isinstance(one, _Reference)} != set(range(tensors)):
        names = f"each of $0 to ${tensors - 1}, and no other tensor" if tensors else "no index tensor"
        raise Refused(f"key is {text!r}, but must name {names}")
    if entries.count(...) > 1:
        raise Refused(f"key is {text!r}, but can have only one ...")
    if (spare := rank - sum(one is not None and one is not ... for one in entries)) < 0:
        raise Refused(f"the key indexes {rank - spare} axes, but the array has {rank}")

    view: list[int | slice | None] = []
    picked: dict[int, int] = {}
    # Beside a tensor, NumPy takes an integer for one too. This maps each one's position to its axis of the view.
    advanced: dict[int, int] = {}
    for position, entry in enumerate(entries if ... in entries else [*entries, ...]):
        axis = sum(not isinstance(one, int) for one in view)
        if isinstance(entry, int | _Reference):
            advanced[position] = axis
        if isinstance(entry, _Reference):
            picked[axis] = entry.number
            view.append(_WHOLE)
        else:
            view += [_WHOLE] * spare if isinstance(entry, EllipsisType) else [entry]
    are_adjacent = bool(advanced) and max(advanced) - min(advanced) < len(advanced)
    return Key(tuple(view), picked, advanced[min(advanced)] if are_adjacent else 0)


def _entry(text: str) -> _Entry:
    if (text := text.strip()) in ("None", "..."):
        return None if text == "None" else ...
    if _INTEGER.fullmatch(text):
        return int(text)
    if _REFERENCE.fullmatch(text):
        return _Reference(int(text[1:]))
    if not (match := _SLICE.fullmatch(text)):
        raise Refused(
            f"key has {text!r}, which is none of an integer, a slice, None, ... and a tensor such as $0"
        )
    start, stop, step = (int(bound) if bound else None for bound in match.groups())
    if step == 0:
        raise Refused(f"key has {text!r}, but a slice's step cannot be 0")
    return slice(start, stop, step)


@recent
def indexed_shape(dims: Shape, text: str, indices: tuple[TensorSpec, ...] = ()) -> Shape:
    key = parse(text, len(dims), len(indices))
    shape, axis = [], 0
    for entry in key.view:
        if entry is None:
            shape.append(1)
            continue
        extent = dims[axis]
        if isinstance(entry, slice):
            shape.append(extent if entry is _WHOLE else len(range(extent)[entry]))
        elif not -extent <= entry < extent:
            raise Refused(f"index {entry} is out of range for axis {axis}, which has {extent} entries")
        axis += 1
    for axis, number in reversed(key.picked.items()):
        if not shape.pop(axis) and all(one.count for one in indices):
            raise Refused(f"indices[{number}] is out of range, as the axis that it indexes is empty")
    if indices:
        shape[key.place : key.place] = broadcast_shape(*[one.dims for one in indices])
    return tuple(shape)
