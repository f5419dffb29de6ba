"""Cuts work on memory into steps, between which the device serves others.

The first use of a page costs as much as moving all its bytes. So work is measured by its footprint: the size of
the pages that it may touch.
"""

import asyncio
import mmap
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.regions import Region
from mlupool_proto.types.tensors import TensorSpec

STEP_BYTES = 4 * MIB
_ROW_BYTES = 16  # Starting a row costs about as much as this many bytes.

Piece = tuple[slice, slice]
"""Some rows and columns of a region."""


def tensor_footprint(spec: TensorSpec) -> int:
    if spec.contiguous or not spec.count:
        return spec.bytes
    size = dtypes.size_of(spec.dtype)
    footprint = reach = size
    for stride, extent in sorted(zip(map(abs, spec.strides), spec.dims, strict=True)):
        reach += (extent - 1) * stride * size
        footprint = min(reach, extent * max(footprint, mmap.PAGESIZE))
    return max(footprint, spec.bytes)


def is_long(region: Region) -> bool:
    """Whether it takes more than one step."""
    return (region.size if region.rows == 1 else region.rows * _row_footprint(region)) > STEP_BYTES


def pieces(*regions: Region, backwards: bool = False) -> Iterator[Piece]:
    """One for each step through regions that have the same size and rows."""
    _, size, rows, _ = regions[0]
    height = max(1, STEP_BYTES // max(map(_row_footprint, regions)))
    order = -1 if backwards else 1
    for row in range(0, rows, height)[::order]:
        for column in range(0, size, STEP_BYTES)[::order]:
            yield slice(row, min(row + height, rows)), slice(column, min(column + STEP_BYTES, size))


def view(buffer: mmap.mmap, offset: int, region: Region) -> NDArray[np.uint8]:
    """The region's rows, if it starts at `offset`."""
    return np.ndarray((region.rows, region.size), np.uint8, buffer, offset, (region.pitch, 1))


async def take(steps: Iterable[None]) -> None:
    """Runs a generator that yields before each step. Each step then waits for a slice of its context's."""
    for _ in steps:
        await asyncio.sleep(0)


def _row_footprint(region: Region) -> int:
    return max(region.size, min(region.pitch, region.size + mmap.PAGESIZE), _ROW_BYTES)
