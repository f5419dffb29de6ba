"""Deformable convolution as sampling and matrix products, for a block of *places* (output pixels) at a time.

The channels are cut into equal *bands*, each within one deformable group and one convolution group. Maps are viewed as
a row of channels for each pixel and band, and samples as one for each place, filter tap and band.
"""

import math

import numpy as np

from mlupool_devices.kernels.algorithms.elements import clear
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.geometry import zero_padded
from mlupool_devices.kernels.jit import F2, F3, F4, L2, compiled
from mlupool_devices.kernels.simd import lanes
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.feature_maps.dcn import (
    DCNBackwardData,
    DCNBackwardWeight,
    DCNDescriptor,
    DCNForward,
)

_BLOCK_FLOATS = 1 << 19
_LEAST_BLOCK, _MOST_BLOCK = 64, 512
# The backward operators split their work by bands. Bands narrower than this make slow matrix products.
_BAND = 64
# The copies of the offsets' gradient, each summed over some of the bands.
_MOST_PARTS = 8


Sampling = tuple[int, int, int, int, F4, F3, F2]
"""A map's height and width, the places and the bands of an image, the taps' points and factors, and the pixels."""


class _Taps:
    """Where every tap samples, and how the work is cut up."""

    def __init__(
        self,
        settings: DCNDescriptor,
        maps: Array,
        offset: Array,
        mask: Array | None,
        filter: Array,
        widest: float,
    ) -> None:
        batch, self.height, self.width, channels = maps.shape
        outputs, rows, columns, _ = filter.shape
        self.count, self.groups = rows * columns, settings.conv_group
        self.points = _points(settings, offset, rows, columns)
        shape = self.points.shape[:3]
        self.factors = np.ones(shape, np.float32) if mask is None else mask.reshape(shape)
        self.places = len(self.points) // batch

        self.bands = math.lcm(self.groups, settings.deformable_group)
        while channels // self.bands > widest and channels % (2 * self.bands) == 0:
            self.bands *= 2
        self.band = channels // self.bands
        self.bands_in_group = self.bands // self.groups
        self.pixels = maps.reshape(-1, self.band)
        self.outputs_in_group = outputs // self.groups
        self.cost = len(self.points) * (2 * filter.size + 16 * self.count * channels)

    def blocks(self, start: int, stop: int, bands: int) -> list[slice]:
        """Ranges of places whose samples in so many bands stay in the cache."""
        size = min(max(_BLOCK_FLOATS // (self.count * bands * self.band), _LEAST_BLOCK), _MOST_BLOCK)
        return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]

    def outputs(self, group: int) -> slice:
        return slice(group * self.outputs_in_group, (group + 1) * self.outputs_in_group)

    def weights(self, filter: Array, band: int) -> Array:
        """A view of the weights that apply to a band, by output channel, tap and input channel."""
        group, index = divmod(band, self.bands_in_group)
        return filter.reshape(len(filter), self.count, -1, self.band)[self.outputs(group), :, index]

    def samples(self, block: slice, first_band: int, bands: int) -> Array:
        """The samples of some bands, as a matrix with a row for each place of the block."""
        samples = np.empty(((block.stop - block.start) * self.count * bands, self.band), np.float32)
        _sample_bands(block.start, block.stop, first_band, bands, self.sampling(), samples)
        return samples.reshape(block.stop - block.start, -1)

    def sampling(self) -> Sampling:
        return self.height, self.width, self.places, self.bands, self.points, self.factors, self.pixels


def _points(settings: DCNDescriptor, offset: Array, rows: int, columns: int) -> F4:
    """The (y, x) of each place, deformable group and tap."""
    batch, down, across, _ = offset.shape
    taps = np.indices((settings.deformable_group, rows, columns))[1:].reshape(2, -1).T * settings.dilation
    corners = np.indices((down, across)).reshape(2, -1).T * settings.stride - settings.pad[::2]
    points = _add_grid(offset.reshape(batch, down * across, -1, 2), corners.copy(), taps.copy())
    return points.reshape(-1, settings.deformable_group, rows * columns, 2)


@kernel(DCNForward)
def dcn_forward(
    call: DCNForward,
    maps: Array,
    offset: Array,
    mask: Array | None,
    filter: Array,
    bias: Array | None,
    output: Array,
) -> None:
    taps = _Taps(call.dcn_desc, maps, offset, mask, filter, math.inf)
    weights, results = filter.reshape(len(filter), -1), output.reshape(-1, len(filter))
    blocks = taps.blocks(0, len(results), taps.bands_in_group)

    def convolve(start: int, stop: int) -> None:
        for block in blocks[start:stop]:
            for group in range(taps.groups):
                samples = taps.samples(block, group * taps.bands_in_group, taps.bands_in_group)
                np.matmul(samples, weights[taps.outputs(group)].T, results[block, taps.outputs(group)])
            if bias is not None:
                results[block] += bias

    spread(convolve, len(blocks), taps.cost)


@kernel(DCNBackwardWeight)
def dcn_backward_weight(
    call: DCNBackwardWeight,
    maps: Array,
    offset: Array,
    mask: Array | None,
    grads: Array,
    grad_filter: Array,
    grad_bias: Array | None,
) -> None:
    taps = _Taps(call.dcn_desc, maps, offset, mask, grad_filter, _BAND)
    grads = grads.reshape(-1, len(grad_filter))

    def correlate(start: int, stop: int) -> None:
        for band in range(start, stop):
            own = grads[:, taps.outputs(band // taps.bands_in_group)]
            total = np.zeros((own.shape[1], taps.count * taps.band), np.float32)
            for block in taps.blocks(0, len(grads), 1):
                total += own[block].T @ taps.samples(block, band, 1)
            taps.weights(grad_filter, band)[...] = total.reshape(-1, taps.count, taps.band)

    spread(correlate, taps.bands, taps.cost)
    if grad_bias is not None:
        grad_bias[:] = grads.sum(0, np.float64)


@kernel(DCNBackwardData)
def dcn_backward_data(
    call: DCNBackwardData,
    maps: Array,
    offset: Array,
    mask: Array | None,
    filter: Array,
    grads: Array,
    grad_maps: Array,
    grad_offset: Array,
    grad_mask: Array | None,
) -> None:
    taps = _Taps(call.dcn_desc, maps, offset, mask, filter, _BAND)
    grads, grad_pixels = grads.reshape(-1, len(filter)), grad_maps.reshape(taps.pixels.shape)
    parts = min(taps.bands, _MOST_PARTS)
    grad_points = np.zeros((parts, *taps.points.shape), np.float32)
    grad_factors = np.zeros((parts, *taps.factors.shape), np.float32)

    def send_back(start: int, stop: int) -> None:
        """Each piece is some bands of one image, so no other writes to its part of `grad_maps`."""
        for piece in range(start, stop):
            image, part = divmod(piece, parts)
            targets = grad_pixels, grad_points[part], grad_factors[part]
            for band in range(part * taps.bands // parts, (part + 1) * taps.bands // parts):
                weights = taps.weights(filter, band).reshape(taps.outputs_in_group, -1)
                own = grads[:, taps.outputs(band // taps.bands_in_group)]
                for block in taps.blocks(image * taps.places, (image + 1) * taps.places, 1):
                    grad_samples = (own[block] @ weights).reshape(-1, taps.band)
                    _scatter_band(
                        block.start,
                        block.stop,
                        band,
                        taps.sampling(),
                        call.slope_at_edge,
                        grad_samples,
                        targets,
                    )

    clear(grad_maps)
    spread(send_back, len(maps) * parts, taps.cost)
    grad_points.sum(0, out=grad_offset.reshape(taps.points.shape))
    if grad_mask is not None:
        grad_factors.sum(0, out=grad_mask.reshape(taps.factors.shape))


@compiled
def _add_grid(offsets: F4, corners: L2, taps: L2) -> F4:
    points = np.empty_like(offsets)
    for image in range(len(offsets)):
        for place in range(len(corners)):
            for tap in range(len(taps)):
                for axis in range(2):
                    whole = np.float32(corners[place, axis] + taps[tap, axis])
                    points[image, place, tap, axis] = whole + offsets[image, place, tap, axis]
    return points


@compiled
def _sample_bands(
    start: int, stop: int, first_band: int, count: int, sampling: Sampling, samples: F2
) -> None:
    height, width, places, bands, points, factors, pixels = sampling
    _, groups, taps, _ = points.shape
    for place in range(start, stop):
        for band in range(first_band, first_band + count):
            group, first = band * groups // bands, place // places * height * width * bands + band
            for tap in range(taps):
                y, x = points[place, group, tap, 0], points[place, group, tap, 1]
                cell, factor = (
                    zero_padded.cell_at(y, x, height, width, first, bands),
                    factors[place, group, tap],
                )
                row = ((place - start) * taps + tap) * count + band - first_band
                for channel in range(0, pixels.shape[1], lanes.WIDTH):
                    lanes.store(samples, row, channel, zero_padded.sample(pixels, cell, channel) * factor)


@compiled
def _scatter_band(
    start: int,
    stop: int,
    band: int,
    sampling: Sampling,
    slope_at_edge: bool,
    grads: F2,
    targets: tuple[F2, F4, F3],
) -> None:
    """Adds to the three gradients what the samples of one band of one image contribute."""
    height, width, places, bands, points, factors, pixels = sampling
    grad_pixels, grad_points, grad_factors = targets
    _, groups, taps, _ = points.shape
    group, first = band * groups // bands, start // places * height * width * bands + band
    for place in range(start, stop):
        for tap in range(taps):
            y, x = points[place, group, tap, 0], points[place, group, tap, 1]
            cell = zero_padded.cell_at(y, x, height, width, first, bands, slope_at_edge)
            row, factor = (place - start) * taps + tap, factors[place, group, tap]
            by_factor, by_y, by_x = zero_padded.project(pixels, cell, grads, row)
            grad_factors[place, group, tap] += by_factor
            grad_points[place, group, tap, 0] += by_y * factor
            grad_points[place, group, tap, 1] += by_x * factor
            for channel in range(0, pixels.shape[1], lanes.WIDTH):
                zero_padded.scatter(grad_pixels, cell, channel, lanes.load(grads, row, channel) * factor)
