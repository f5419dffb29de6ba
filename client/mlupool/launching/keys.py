"""The keys of the caches that let a repeated call skip its checks. A hit must mean that the checks would agree.

A key is a tuple: the operator's name, a tuple of the settings just as the caller gave them, and then what stands
for the tensors. A lookup uses it as it is, which costs the least. What a cache stores is its `exact` form.
"""

from numbers import Number
from typing import Any

import numpy as np

_PLAIN = int, float, str, type(None), np.generic, np.dtype, type, range, Number


class Exact:
    """A setting in a stored key, which equals only a value that no check and no kernel could tell from it.

    Python alone would match 1.0, which is refused as an integer, to 1; an enum's member to its number; and -0.0,
    which gives other results, to 0.0.
    """

    __slots__ = ("_value",)

    def __init__(self, value: object) -> None:
        self._value = value

    def __hash__(self) -> int:
        return hash(self._value)

    def __eq__(self, other: object) -> bool:
        return other is self._value or _is_same(self._value, other._value if type(other) is Exact else other)


def exact(key: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """The key to store, or None if a setting might later mean something else, as a tensor of PyTorch's can."""
    name, settings, *tensors = key
    if not is_plain(settings):
        return None
    return name, tuple(one if one is None or type(one) is str else Exact(one) for one in settings), *tensors


def is_plain(value: object) -> bool:
    """Whether a value can never change."""
    return all(map(is_plain, value)) if isinstance(value, tuple) else isinstance(value, _PLAIN)


def _is_same(ours: Any, other: Any) -> bool:
    if ours is other:
        return True
    if type(ours) is not type(other) or ours != other:
        return False
    if isinstance(ours, tuple):
        return all(map(_is_same, ours, other))
    return bool(ours) or type(ours) is int or repr(ours) == repr(other)
