"""The key under which a link caches a prepared launch. A hit must mean that the checks would pass again.

Every API has the same form of key: `(operator's name, tuple of settings, *tensors)`. A tensor's part is whatever the
checks read of it, and never its address. A call builds its key once, from its arguments as they came, as converting
them would cost more than the whole launch. The key is stored only after the checks have accepted those arguments, and
then in its `exact` form.
"""

from collections.abc import Hashable
from enum import Enum
from functools import lru_cache
from numbers import Number
from typing import Any, TypeAlias

import numpy as np

Key: TypeAlias = tuple[Any, ...]

_IMMUTABLE = int, float, str, type(None), np.generic, np.dtype, type, range, Number, Enum


class _Exact:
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
        return other is self._value or _is_same(self._value, other._value if type(other) is _Exact else other)


def exact(key: Key) -> Key:
    """The key to store. Its settings must be immutable."""
    name, settings, *tensors = key
    return name, tuple(one if one is None or type(one) is str else _Exact(one) for one in settings), *tensors


def is_immutable(setting: object) -> bool:
    """False for a PyTorch tensor, say, which hashes the same after its value has changed."""
    return all(map(is_immutable, setting)) if isinstance(setting, tuple) else isinstance(setting, _IMMUTABLE)


@lru_cache(maxsize=4096)
def intern(*parts: object) -> Hashable:
    """One object that stands for several parts of a key, and hashes faster. Recent equal parts get the same one."""
    return object()


def _is_same(ours: Any, other: Any) -> bool:
    if ours is other:
        return True
    if type(ours) is not type(other) or ours != other:
        return False
    if isinstance(ours, tuple):
        return all(map(_is_same, ours, other))
    return bool(ours) or type(ours) is int or repr(ours) == repr(other)  # Only a zero can hide a sign.
