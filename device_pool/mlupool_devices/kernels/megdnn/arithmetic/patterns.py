"""MegDNN's Fill, Eye and Linspace, which only write. A large result is stored past the cache."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.algorithms.copies import in_sequence
from mlupool_devices.kernels.algorithms.nontemporal import BLOCK, WORTH_STREAMING, store
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import F1, compiled
from mlupool_devices.kernels.megdnn.conversions import Kind, assign
from mlupool_devices.kernels.megdnn.pieces import by_elements
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.arithmetic.patterns import Eye, Fill, Linspace
from mlupool_proto.libraries.megdnn.types import INTEGERS

_PIECE = 1 << 15


@staged_kernel(Fill, widen=False)
def fill(call: Fill, dst: Array) -> Bound:
    return _filling(dst, _element(call.value, call.dst.dtype, dst))


@staged_kernel(Eye, widen=False)
def eye(call: Eye, dst: Array) -> Bound:
    one = _element(1, call.dst.dtype, dst)
    diagonal = np.einsum("ii->i", _square(dst[max(-call.k, 0) :, max(call.k, 0) :]))
    return in_sequence(_filling(dst, 0), partial(diagonal.fill, one))


def _square(matrix: Array) -> Array:
    return matrix[: min(matrix.shape), : min(matrix.shape)]


def _element(value: float, dtype: int, like: Array) -> float:
    """The value as an element of the array, which for a 16-bit float is its bits."""
    element = np.empty(1, like.dtype)
    assign(element, Kind(dtype), np.array([value]))
    converted: float = element[0]
    return converted


def _filling(dst: Array, value: float) -> Bound:
    if dst.nbytes >= WORTH_STREAMING and dst.flags.c_contiguous and dst.nbytes % 4 == 0:
        block = np.full(4 * BLOCK // dst.itemsize, value, dst.dtype).view(np.float32)
        return by_elements(partial(_stream, block), dst.ravel().view(np.float32), copies=False)
    return by_elements(lambda part: part.fill(value), dst, copies=False)


@compiled
def _stream(block: F1, dst: F1) -> None:
    for start in range(0, len(dst), BLOCK):
        store(block, dst, start, True)


@staged_kernel(Linspace, widen=False)
def linspace(call: Linspace, dst: Array) -> Bound:
    steps = max(len(dst) - call.endpoint, 1)
    if dst.dtype == np.float32:
        settings = call.start, (call.stop - call.start) / steps, dst.nbytes >= WORTH_STREAMING
        progress = partial(spread, _progression, -(-len(dst) // BLOCK), dst.nbytes, *settings, dst)
    else:
        progress = partial(spread, _converted, -(-len(dst) // _PIECE), 16 * len(dst), call, steps, dst)
    if not call.endpoint or len(dst) == 1:
        return progress
    return in_sequence(progress, partial(dst[-1:].fill, _element(call.stop, call.dst.dtype, dst)))


def _converted(start: int, stop: int, call: Linspace, steps: int, dst: Array) -> None:
    """Linspace for other types. Divides last, as a rounded step could leave an integer just short, to be truncated."""
    origin, span = call.start, call.stop - call.start
    in_integers = call.dst.dtype in INTEGERS and all(
        end.is_integer() and abs(end) * steps < 2**62 for end in (call.start, call.stop)
    )
    for first in range(start * _PIECE, stop * _PIECE, _PIECE):
        part = dst[first : first + _PIECE]
        places = np.arange(first, first + len(part))
        if in_integers:
            numerators = int(origin) * steps + places * int(span)
            part[...] = np.sign(numerators) * (abs(numerators) // steps)
        else:
            assign(part, Kind(call.dst.dtype), origin + places * span / steps)


@compiled
def _progression(start: int, stop: int, origin: float, step: float, streamed: bool, dst: F1) -> None:
    block = np.empty(BLOCK, np.float32)
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        for i in range(BLOCK):
            block[i] = origin + (np.float64(first) + i) * step
        store(block, dst, first, streamed)
