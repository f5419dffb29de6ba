"""Kneron's ChannelShuffle, ChannelSplit and Roll, each as a few copies between views."""

from itertools import product

import numpy as np

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_proto.libraries.kneron.channels.orders import ChannelShuffle, ChannelSplit, Roll


@staged_kernel(ChannelShuffle)
def channel_shuffle(call: ChannelShuffle, x: Array, y: Array) -> Bound:
    images, size = len(x), x.shape[1] // call.group
    source = x.reshape(images, call.group, size, -1).swapaxes(1, 2)
    return copying([(y.reshape(source.shape), source)])


@staged_kernel(ChannelSplit)
def channel_split(call: ChannelSplit, x: Array, y: Array, y2: Array) -> Bound:
    half = y.shape[1]
    return copying([(y, x[:, ::2]), (y2, x[:, 1::2])] if call.mode else [(y, x[:, :half]), (y2, x[:, half:])])


@staged_kernel(Roll)
def roll(call: Roll, x: Array, y: Array) -> Bound:
    shifts = [0] * x.ndim
    for axis, shift in zip(call.axes, call.shifts, strict=True):
        shifts[axis] = (shifts[axis] + shift) % x.shape[axis]
    x, y = np.atleast_1d(x, y)
    places = [zip(*block, strict=True) for block in product(*map(_parts, shifts or [0]))]
    return copying((y[to], x[at]) for to, at in places)


def _parts(shift: int) -> list[tuple[slice, slice]]:
    """Along one axis, where each part goes and where it comes from."""
    if not shift:
        return [(slice(None), slice(None))]
    return [(slice(shift), slice(-shift, None)), (slice(shift, None), slice(-shift))]
