"""A tensor's elements as the `value_` fields of a case file, in both directions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.cases import prototxt
from mlupool_proto.types import dtypes
from mlupool_proto.types.tensors import TensorSpec

FIELDS = ("value_h", "value_f", "value_i", "value_l", "value_ui", "value_ul")
"""The first of these that a tensor has gives its data."""

_PARTS: dict[int, int] = {dtypes.COMPLEX_HALF: dtypes.HALF, dtypes.COMPLEX_FLOAT: dtypes.FLOAT}
_LINES = 1 << 16


def part_type(dtype: int) -> np.dtype[Any]:
    """The type of one value in a file, where a complex element is two."""
    return dtypes.to_numpy(_PARTS.get(dtype, dtype))


def is_floating(part: np.dtype[Any]) -> bool:
    return part.kind not in "biu"


def span(spec: TensorSpec) -> int:
    """The bytes that a file holds of a tensor, gaps included."""
    low, high = spec.reach
    return high - low


def lines(data: NDArray[np.uint8], dtype: int, *, in_hex: bool) -> Iterator[str]:
    """Loses no bit of a finite value."""
    part = part_type(dtype)
    values: NDArray[Any] = data.view(f"u{part.itemsize}")
    if dtype == dtypes.BFLOAT16:  # The tool reads it in no other form.
        line = "value_ui: %d"
    elif is_floating(part) and in_hex:
        line = 'value_h: "%x"'
    elif is_floating(part):
        line, values = "value_f: %.9g", data.view(part)
    else:
        line = {"i8": "value_l", "u8": "value_ul"}.get(
            part.str[1:], "value_ui" if part.kind == "u" else "value_i"
        )
        line, values = f"{line}: %d", data.view(part)
    for start in range(0, len(values), _LINES):
        some = values[start : start + _LINES].tolist()
        yield f"  {line}\n" * len(some) % tuple(some)


def parse(field: str, run: str, part: np.dtype[Any]) -> NDArray[Any]:
    """An integer in a floating tensor is a bit pattern. Raises ValueError."""
    words = run.split()
    try:
        if field == "value_f":
            with np.errstate(over="ignore", invalid="ignore"):
                return _numbers(words).astype(np.float32).astype(part)
        if field == "value_h":
            return np.array([int(word, 16) for word in words], f"u{part.itemsize}").view(part)
        numbers = list(map(prototxt.integer, words))
        if is_floating(part):
            return np.array(numbers, np.int64).astype(f"u{part.itemsize}").view(part)
        return np.array(numbers, part)
    except OverflowError:
        raise ValueError(f"a value does not fit in {part.name}") from None
    except ValueError:
        kind = {"value_f": "a number", "value_h": "a hexadecimal number"}.get(field, "an integer")
        raise ValueError(f"a value is not {kind}") from None


def _numbers(words: list[str]) -> NDArray[np.float64]:
    try:
        return np.array(words, np.float64)
    except ValueError:
        return np.array(list(map(prototxt.number, words)))
