"""Kneron's Cast, which reorders axes: a strided copy or, for channels last, a transpose in vector registers."""

from functools import partial

from mlupool_devices.kernels.algorithms.copies import copying
from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F3, compiled
from mlupool_devices.kernels.simd.transposes import transpose
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.kneron.channels.cast import HCW, HWC, Cast

_PIXELS = 256


@staged_kernel(Cast)
def cast(call: Cast, x: Array, y: Array) -> Bound:
    if call.out_channel_seq != HWC:
        return copying([(y, x.swapaxes(1, 2) if call.out_channel_seq == HCW else x)])
    planes, pixels = x.reshape(*x.shape[:2], -1), y.reshape(len(x), -1, x.shape[1])
    blocks = len(x) * -(-planes.shape[2] // _PIXELS)
    return partial(spread, _channels_last, blocks, 2 * x.nbytes, planes, pixels, x.nbytes >= WORTH_STREAMING)


@compiled
def _channels_last(start: int, stop: int, planes: F3, pixels: F3, streamed: bool) -> None:
    _, channels, count = planes.shape
    for block in range(start, stop):
        image, place = divmod(block, -(-count // _PIXELS))
        first = place * _PIXELS
        shape = channels, min(_PIXELS, count - first)
        transpose(planes[image], (0, first), shape, pixels[image], (first, 0), streamed)
