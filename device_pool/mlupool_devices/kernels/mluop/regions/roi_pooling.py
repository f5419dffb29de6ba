"""RoiPooling on channel-last maps, with the channels as the vector loop."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import regions
from mlupool_devices.kernels.jit import F1, F2, F4, I1, I2, I4, L1, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.roi_pooling import RoiPoolingBackward, RoiPoolingForward

Settings = tuple[np.float32, bool, bool]
"""The regions' scale, `vendor`, and whether a NaN restarts the search for a maximum."""


@kernel(RoiPoolingForward)
def roi_pooling_forward(
    call: RoiPoolingForward, maps: Array, rois: Array, output: Array, argmax: Array
) -> None:
    images = regions.batch_indices("rois", rois, len(maps))
    scale, nan_restarts = np.float32(call.spatial_scale), call.vendor and call.device.arch < 500
    settings = scale, call.vendor, nan_restarts
    spread(_pool, len(rois), 32 * output.size, maps, images, rois, settings, output, argmax)


@kernel(RoiPoolingBackward)
def roi_pooling_backward(
    _: RoiPoolingBackward, grads: Array, rois: Array, argmax: Array, gradient: Array
) -> None:
    images = regions.batch_indices("rois", rois, len(gradient))
    places = regions.flat(argmax)
    reaches = np.empty((len(places), 2), np.int32)
    spread(_reaches, len(places), 2 * places.nbytes, places, reaches)
    regions.scatter_by_rows(_scatter, 16 * grads.size, gradient, images, reaches, regions.flat(grads), places)


@inlined
def _span(
    near: np.float32, far: np.float32, index: int, bins: int, size: int, vendor: bool
) -> tuple[int, int]:
    """A bin's pixels along one axis."""
    start = regions.rounded(near)
    length = regions.rounded(far) - start + np.float32(1)
    if not math.isfinite(length):
        return 0, 0
    zero, length = np.float32(0), max(length, np.float32(1))
    first = np.floor(regions.bin_edge(zero, np.float64(length), index, bins, vendor))
    last = np.ceil(regions.bin_edge(zero, np.float64(length), index + 1, bins, vendor))
    return regions.cut(start + first, size), regions.cut(start + last, size)


@inlined
def _compete(pixel: F1, place: np.int32, nan_restarts: bool, best: F1, best_place: I1) -> None:
    for c in range(len(pixel)):
        value, old, old_place = pixel[c], best[c], best_place[c]
        wins = not value <= old if nan_restarts else (value > old) | (old != old)
        best[c], best_place[c] = value if wins else old, place if wins else old_place


@compiled
def _pool(
    start: int, stop: int, maps: F4, images: L1, rois: F2, settings: Settings, output: F4, argmax: I4
) -> None:
    scale, vendor, nan_restarts = settings
    (_, height, width, _), (_, rows, columns, _) = maps.shape, output.shape
    loser = np.finfo(np.float32).min if vendor else np.float32(np.nan)  # Any pixel takes the place of a NaN.
    for r in range(start, stop):
        x1, y1, x2, y2 = rois[r, 1] * scale, rois[r, 2] * scale, rois[r, 3] * scale, rois[r, 4] * scale
        for i in range(rows):
            top, bottom = _span(y1, y2, i, rows, height, vendor)
            for j in range(columns):
                left, right = _span(x1, x2, j, columns, width, vendor)
                best, best_place = output[r, i, j], argmax[r, i, j]
                best[:], best_place[:] = loser if top < bottom and left < right else 0, -1
                for y in range(top, bottom):
                    for x in range(left, right):
                        _compete(
                            maps[images[r], y, x], np.int32(y * width + x), nan_restarts, best, best_place
                        )


@compiled
def _reaches(start: int, stop: int, argmax: I2, reaches: I2) -> None:
    """The least and the greatest argmax of each bin, so that a band of rows can skip the bins that miss it."""
    for k in range(np.uint64(start), np.uint64(stop)):
        least, greatest = np.uint32(2**31 - 1), np.int32(-1)
        for c in range(argmax.shape[1]):
            least, greatest = min(least, np.uint32(argmax[k, c])), max(greatest, argmax[k, c])
        reaches[k, 0], reaches[k, 1] = least, greatest


@compiled
def _scatter(
    start: int, stop: int, band: F2, height: int, width: int, images: L1, reaches: I2, grads: F2, argmax: I2
) -> None:
    """A channel whose argmax is outside the band adds 0 to a pixel inside, as a branch there would mispredict."""
    bins, channels = len(grads) // len(images), band.shape[1]
    pixels, terms = np.empty(channels, np.uint32), np.empty(channels, np.float32)
    for r in range(len(images)):
        top, bottom = regions.rows_of(images[r], height, start, stop)
        first, count, origin = top * width, (bottom - top) * width, (images[r] * height + top - start) * width
        for k in range(np.uint64(r * bins), np.uint64((r + 1) * bins if count > 0 else 0)):
            if reaches[k, 0] < first + count and reaches[k, 1] >= first:
                for c in range(channels):
                    place = np.uint32(argmax[k, c] - first)  # A place before the band becomes a large one.
                    inside, term = place < np.uint32(count), grads[k, c]
                    pixels[c], terms[c] = place if inside else np.uint32(0), term if inside else np.float32(0)
                for c in range(channels):
                    band[np.uint64(origin) + pixels[c], c] += terms[c]
