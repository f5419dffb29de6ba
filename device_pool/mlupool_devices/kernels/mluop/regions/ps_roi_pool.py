"""PsRoiPool on maps whose channels are regrouped by bin, so that those of one bin are a vector."""

import math

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import regions
from mlupool_devices.kernels.jit import F2, F4, I1, I3, I4, L1, compiled
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.regions.ps_roi_pool import PsRoiPoolBackward, PsRoiPoolForward
from mlupool_proto.types.errors import Fault

Spans = tuple[I3, I3]
"""For each region, the pixels of its rows of bins and of its columns of bins."""

_USUAL = np.empty((0, 0, 0, 0), np.int32)


@kernel(PsRoiPoolForward)
def ps_roi_pool_forward(
    call: PsRoiPoolForward, maps: Array, rois: Array, output: Array, mapping: Array
) -> None:
    images, spans = _locate(call, rois, maps)
    order = _transposed(call.output_dim, call.group_size**2)
    pixels, grouped = regions.flat(maps), maps
    if call.group_size > 1:
        grouped = np.empty_like(maps)
        spread(_take, len(pixels), 2 * maps.nbytes, pixels, order, regions.flat(grouped))
    spread(_average, len(rois), 32 * output.size, grouped, images, *spans, output)
    mapping[...] = order.reshape(mapping.shape[1:])


@kernel(PsRoiPoolBackward)
def ps_roi_pool_backward(
    call: PsRoiPoolBackward, grads: Array, rois: Array, mapping: Array, gradient: Array
) -> None:
    images, spans = _locate(call, rois, gradient)
    bins = call.pooled_height**2
    slots = _transposed(bins, call.output_dim)
    is_usual = (mapping.reshape(len(rois), -1) == _transposed(call.output_dim, bins)).all()
    targets = _USUAL if is_usual else slots[_checked(mapping, len(slots))]

    def add_to_band(start: int, stop: int, band: F2, height: int, width: int) -> None:
        _scatter(start, stop, band, height, width, images, spans, grads, targets)
        if bins > 1:
            _take(0, len(band), band, slots, band)

    regions.scatter_by_rows(add_to_band, 32 * grads.size, gradient)


def _checked(mapping: Array, channels: int) -> Array:
    """A private copy. Raises Fault for a channel out of range."""
    mapping = mapping.copy()
    if (wrong := (mapping < 0) | (mapping >= channels)).any():
        place = np.argwhere(wrong)[0].tolist()
        raise Fault(f"mapping_channel{place} is {mapping[*place]}, but it must be from 0 to {channels - 1}")
    return mapping


def _locate(call: PsRoiPoolForward | PsRoiPoolBackward, rois: Array, maps: Array) -> tuple[L1, Spans]:
    """Each region's image, and the pixels of its rows and columns of bins."""
    batch, height, width, _ = maps.shape
    settings = np.float32(call.spatial_scale), call.pooled_height, call.vendor
    spans = _spans(rois, 2, *settings, height), _spans(rois, 1, *settings, width)
    return regions.batch_indices("rois", rois, batch), spans


def _transposed(rows: int, columns: int) -> I1:
    """The indices of a matrix's elements, column by column."""
    return np.arange(rows * columns, dtype=np.int32).reshape(rows, columns).T.flatten()


@compiled
def _take(start: int, stop: int, source: F2, order: I1, target: F2) -> None:
    """`target[k] = source[k, order]`, which may be in place."""
    pixel = np.empty((1, len(order)), np.float32)
    for k in range(start, stop):
        for c in range(0, len(order), lanes.WIDTH):
            lanes.store(pixel, 0, c, lanes.load(source, k, c))
        for c in range(len(order)):
            target[k, c] = pixel[0, np.uint32(order[c])]


@compiled
def _spans(rois: F2, column: int, scale: np.float32, bins: int, vendor: bool, size: int) -> I3:
    """The first pixel of each bin along one axis, and the one past its last."""
    spans = np.zeros((len(rois), bins, 2), np.int32)
    for r in range(len(rois)):
        start = regions.rounded(rois[r, column]) * scale
        end = (regions.rounded(rois[r, column + 2]) + np.float32(1)) * scale
        if math.isfinite(end - start):
            length = max(np.float64(end) - start, 0.1)
            for i in range(bins):
                spans[r, i, 0] = regions.cut(np.floor(regions.bin_edge(start, length, i, bins, vendor)), size)
                spans[r, i, 1] = regions.cut(
                    np.ceil(regions.bin_edge(start, length, i + 1, bins, vendor)), size
                )
    return spans


@compiled
def _average(start: int, stop: int, grouped: F4, images: L1, down: I3, across: I3, output: F4) -> None:
    (_, height, width, _), (_, bins, _, depth) = grouped.shape, output.shape
    vectors, means = grouped.reshape(-1, depth), output.reshape(-1, depth)
    for r in range(start, stop):
        for i in range(bins):
            top, bottom = down[r, i, 0], down[r, i, 1]
            for j in range(bins):
                left, right = across[r, j, 0], across[r, j, 1]
                share = np.float32(1 / max((bottom - top) * (right - left), 1))
                for c in range(0, depth, lanes.WIDTH):
                    total = lanes.zeros()
                    for y in range(images[r] * height + top, images[r] * height + bottom):
                        for pixel in range(y * width + left, y * width + right):
                            total = total + lanes.load(vectors, (pixel * bins + i) * bins + j, c)
                    lanes.store(means, (r * bins + i) * bins + j, c, total * share)


@compiled
def _scatter(
    start: int, stop: int, band: F2, height: int, width: int, images: L1, spans: Spans, grads: F4, targets: I4
) -> None:
    """Scatters to a band of rows. `targets` has each value's channel in a regrouped pixel, or is empty if as usual."""
    down, across = spans
    _, bins, _, depth = grads.shape
    vectors, terms = band.reshape(-1, depth), grads.reshape(-1, depth)
    for r in range(len(grads)):
        first_row, stop_row = regions.rows_of(images[r], height, start, stop)
        for i in range(bins):
            top, bottom = max(down[r, i, 0], first_row), min(down[r, i, 1], stop_row)
            for j in range(bins if top < bottom else 0):
                left, right = across[r, j, 0], across[r, j, 1]
                at = (r * bins + i) * bins + j
                share = np.float32(1 / ((down[r, i, 1] - down[r, i, 0]) * (right - left)))
                for y in range(images[r] * height + top - start, images[r] * height + bottom - start):
                    for pixel in range(y * width + left, y * width + right):
                        if len(targets) == 0:
                            k = (pixel * bins + i) * bins + j
                            for c in range(0, depth, lanes.WIDTH):
                                total = lanes.load(vectors, k, c) + lanes.load(terms, at, c) * share
                                lanes.store(vectors, k, c, total)
                        else:
                            for c in range(depth):
                                band[pixel, targets[r, i, j, c]] += terms[at, c] * share
