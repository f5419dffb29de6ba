"""A tensor's elements as a case file has them: every byte from the first to the last, as `value_` fields."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.cases import prototxt
from mlupool.transport import transfers
from mlupool.transport.link import Link
from mlupool_proto.declare import Operator
from mlupool_proto.types import dtypes
from mlupool_proto.types.regions import Region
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
    """The `value_` lines for a tensor's bytes. They lose no bit of a finite value."""
    part = part_type(dtype)
    values: NDArray[Any] = data.view(f"u{part.itemsize}")
    if dtype == dtypes.BFLOAT16:  # The tool reads it in no other form.
        line = "value_ui: %d"
    elif is_floating(part) and in_hex:
        line = 'value_h: "%x"'
    elif is_floating(part):
        line, values = "value_f: %.9g", data.view(part)
    else:
        usual = "value_ui" if part.kind == "u" else "value_i"
        field = {"i8": "value_l", "u8": "value_ul"}.get(part.str[1:], usual)
        line, values = f"{field}: %d", data.view(part)
    for start in range(0, len(values), _LINES):
        some = values[start : start + _LINES].tolist()
        yield f"  {line}\n" * len(some) % tuple(some)


def parse(field: str, run: str, part: np.dtype[Any]) -> NDArray[Any]:
    """Reads a run of `value_` words. An integer in a floating tensor is a bit pattern. Raises ValueError."""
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


def region_of(call: Operator, name: str, spec: TensorSpec) -> Region:
    return Region(vars(call)[f"{name}_ptr"] + spec.reach[0], span(spec))


def download(link: Link, region: Region) -> NDArray[np.uint8]:
    data = np.empty(region.size, np.uint8)
    transfers.download(link, region, data[None])
    return data
