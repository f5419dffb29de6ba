"""What the operators on regions share: batch indices, whole-pixel bins, and ways to scatter in parallel.

A scatter gives each thread a part of the gradient to own, so that every sum has one order.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from mlupool_devices.kernels import threads
from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.jit import F2, L1, inlined
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.simd.addresses import address_of, fetch_run
from mlupool_devices.kernels.threads import spread
from mlupool_proto.types.errors import Fault
from mlupool_proto.types.limits import MIB

_STRIP = 16
_BAND_BYTES = 3 * MIB
_MOST_PASSES = 12  # Over one image's regions, for each thread.
_CHANNEL_BLOCK = 64
_ROWS_AHEAD = 8


def batch_indices(name: str, regions: Array, images: int) -> L1:
    """A private copy of the regions' first column, cut to integers as C does. Raises Fault for a bad index."""
    column = regions[:, 0].copy()
    if not (valid := (column > -1) & (column < images)).all():
        row = int(valid.argmin())
        raise Fault(f"{name}[{row}] has batch index {column[row]:g}, but it must be from 0 to {images - 1}")
    return column.astype(np.int64)


def by_place(images: L1, y: Array, x: Array) -> L1:
    """An order of the regions, along strips of each image, so that each finds most of its pixels in the cache."""
    return np.lexsort((x, np.floor(y / _STRIP), images))


def flat(array: Array) -> Array:
    """Views an array as a row of channels for each pixel or bin."""
    return array.reshape(-1, array.shape[-1])


def scatter_by_rows(function: Callable[..., None], cost: float, gradient: Array, *arguments: Any) -> None:
    """Calls `function(start, stop, band, height, width, *arguments)` to add to each band of the images' rows.

    Rows are counted through all the images, and `band` is their `flat` pixels, zeroed. `lanes` drops whatever
    falls outside it.
    """
    batch, height, width, _ = gradient.shape
    # A band should fit the cache, but each costs a pass over all the regions.
    each = min(-(-gradient.nbytes // (threads.count() * _BAND_BYTES)), _MOST_PASSES * batch)
    rows = batch * height
    bands = min(rows, threads.count() * each if cost >= threads.WORTH_SHARING else 1)

    def fill(first: int, last: int) -> None:
        for start, stop in pairwise(rows * band // bands for band in range(first, last + 1)):
            band = flat(gradient)[start * width : stop * width]
            band.view(np.uint8).fill(0)
            function(start, stop, band, height, width, *arguments)

    spread(fill, bands, cost + gradient.nbytes)


@inlined
def rows_of(image: int, height: int, start: int, stop: int) -> tuple[int, int]:
    """The rows of one image that a band holds. The range is empty or inverted if there are none."""
    return max(start - image * height, 0), min(stop - image * height, height)


def scatter_by_channels(function: Callable[..., None], cost: float, gradient: Array, *arguments: Any) -> None:
    """Calls `function(first, block, height, width, *arguments)` to add to each block of channels.

    `block` is the `flat` pixels of the channels from `first` on, zeroed. Being packed, it stays in the cache,
    which suits a scatter in which each channel goes to another pixel.
    """

    def blocks(start: int, stop: int) -> None:
        for first in range(start * _CHANNEL_BLOCK, stop * _CHANNEL_BLOCK, _CHANNEL_BLOCK):
            target = gradient[..., first : first + _CHANNEL_BLOCK]
            block = lanes.new_rows(math.prod(target.shape[:3]), target.shape[3])
            block.view(np.uint8).fill(0)
            function(first, block, *gradient.shape[1:3], *arguments)
            target[...] = block.reshape(target.shape)

    spread(blocks, -(-gradient.shape[3] // _CHANNEL_BLOCK), cost + gradient.nbytes)


@inlined
def look_ahead(rows: Array, row: int, first: int, block: F2) -> None:
    """Prefetches a block's channels of a later row, as the hardware does not prefetch across such strides."""
    fetch_run(address_of(rows, (row + _ROWS_AHEAD) * rows.shape[1] + first), block.strides[0])


@inlined
def rounded(value: np.float32) -> np.float32:
    """To the nearest integer, with halves away from zero."""
    return np.float32(math.copysign(np.floor(abs(np.float64(value)) + 0.5), value))


@inlined
def bin_edge(start: np.float32, length: float, index: int, bins: int, vendor: bool) -> float:
    """Where a bin starts, before it grows to whole pixels. The vendor's float32 can miss an edge that is whole."""
    if vendor:
        return np.float64(np.float32(index) * (np.float32(length) / np.float32(bins)) + start)
    return np.float64(start) + index * length / bins


@inlined
def cut(edge: float, size: int) -> int:
    """Clamps an edge between pixels to the image. NaN gives 0."""
    return int(min(edge, size)) if edge > 0 else 0
