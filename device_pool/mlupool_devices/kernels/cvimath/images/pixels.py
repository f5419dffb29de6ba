"""cvimath's per-pixel operators, each one vectorized pass. A plain form is its depthwise form with fixed constants."""

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.cvimath.passes import write
from mlupool_devices.kernels.jit import U1, U2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.cvimath.images import pixels
from mlupool_proto.types.errors import Fault

_BLOCK = 512
_MOST_COUNT = 127


@staged_kernel(pixels.SetImageByU8mask)
def by_mask(call: pixels.SetImageByU8mask, new: Array, mask: Array, old: Array, out: Array) -> Bound:
    return _masked(_mix, (new, mask, mask, old, out), out.size, *_constants(-1, 1))


@staged_kernel(pixels.SetImageByU8maskDp)
def by_mask_dp(
    call: pixels.SetImageByU8maskDp, new: Array, mask: Array, kernel: Array, bias: Array, *out: Array
) -> Bound:
    return _masked(_mix, (new, mask, mask, *out), prod(new.shape[2:]), kernel, bias)


@staged_kernel(pixels.SetImageByTwoInfoI8)
def below(call: pixels.SetImageByTwoInfoI8, *images: Array) -> Bound:
    return _masked(_set_below, images, images[0].size, *_constants(1, -call.threshold))


@staged_kernel(pixels.SetImageByTwoInfoI8Dp)
def below_dp(
    call: pixels.SetImageByTwoInfoI8Dp,
    new: Array,
    kernel: Array,
    mask: Array,
    tbl: Array,
    bias: Array,
    *out: Array,
) -> Bound:
    return _masked(_set_below, (new, mask, tbl, *out), prod(new.shape[2:]), kernel, bias)


@staged_kernel(pixels.SetImageByTwoInfoU8)
def at_least(call: pixels.SetImageByTwoInfoU8, *images: Array) -> Bound:
    return _pass(_set_from, images, call.threshold, call.threshold > 0 or not call.vendor)


@staged_kernel(pixels.GenImageDiff)
def difference(call: pixels.GenImageDiff, *images: Array) -> Bound:
    return _pass(_differences, images)


@staged_kernel(pixels.BlendImageByTbl)
def blend(call: pixels.BlendImageByTbl, *images: Array) -> Bound:
    return _pass(_blend, images, call.threshold, call.w1, call.w2, call.vendor)


@staged_kernel(pixels.UpdateTblByThreshold)
def count(call: pixels.UpdateTblByThreshold, mask: Array, again: Array | None, *rest: Array) -> Bound:
    masks = mask, np.empty(0, np.uint8) if again is None else again
    return _pass(_count, (*rest, *masks), call.threshold_a, call.threshold_b)


def _pass(loop: Callable[..., None], images: tuple[Array, ...], *settings: Any) -> Bound:
    size = images[0].size
    return partial(spread, loop, size, len(images) * size, *map(_bytes, images), *settings)


def _masked(
    loop: Callable[..., int], images: tuple[Array, ...], plane: int, kernel: Array, bias: Array
) -> Bound:
    def checked(*arguments: Any) -> None:
        if loop(*arguments) > 1:
            raise Fault("tl_mask has an element that is neither 0 nor 1")

    return _pass(checked, images, plane, _bytes(kernel), _bytes(bias).reshape(2, -1))


def _constants(kernel: int, bias: int) -> tuple[Array, Array]:
    return np.array([kernel], np.int8), np.array([bias], "<i2")


def _bytes(array: Array) -> Array:
    return array.ravel().view(np.uint8)


@inlined
def _paint(rule: Any, start: int, stop: int, block: U1, images: Any, out: U1, settings: Any) -> Any:
    """Sets `out` by a `rule` of four images' bytes, through a scratch block so that it vectorizes in place too.

    Returns the OR of the second image's bytes, by which callers check that a mask is only 0 and 1.
    """
    a, b, c, d = images
    seen = np.uint8(0)
    while start < stop:
        size = min(stop - start, _BLOCK - start % _BLOCK)
        for i in range(size):
            at = np.uint64(start + i)
            block[i] = rule(a[at], b[at], c[at], d[at], *settings)
            seen = np.uint8(seen | b[at])
        write(block, out, start, size)
        start += size
    return seen


@inlined
def _paint_channels(
    rule: Any, start: int, stop: int, images: Any, out: U1, plane: int, kernel: U1, bias: U2
) -> Any:
    block, seen = np.empty(_BLOCK, np.uint8), np.uint8(0)
    while start < stop:
        channel, end = start // plane % len(kernel), min(stop, start - start % plane + plane)
        constants = np.int8(kernel[channel]), np.int16(bias[0, channel] | bias[1, channel] << 8)
        seen = np.uint8(seen | _paint(rule, start, end, block, images, out, constants))
        start = end
    return seen


@inlined
def _mixed(new: Any, mask: Any, _: Any, old: Any, factor: Any, term: Any) -> Any:
    return np.uint8(new + old * (factor + term)) if mask else np.uint8(old * term)


@inlined
def _if_below(new: Any, mask: Any, tbl: Any, old: Any, factor: Any, term: Any) -> Any:
    return new if (mask != 0) & (np.int16(np.int8(tbl) * factor) < np.int32(-term)) else old


@inlined
def _if_at_least(new: Any, tbl: Any, old: Any, _: Any, threshold: Any, selects: Any) -> Any:
    return new if (tbl >= threshold) & selects else old


@inlined
def _difference(first: Any, second: Any, _: Any, __: Any) -> Any:
    return max(first, second) - min(first, second)


@inlined
def _blended(new: Any, tbl: Any, old: Any, _: Any, threshold: Any, w1: Any, w2: Any, most: Any) -> Any:
    mixed = np.uint8(min(np.uint32(np.uint32(w1 * old + w2 * new) >> 8), most))
    return mixed if np.int16(np.int8(tbl)) > threshold else old


@inlined
def _counted(tbl: Any, old: Any, _: Any, __: Any, rises: Any, stays: Any) -> Any:
    counter = np.int16(np.int8(old))
    return np.uint8(
        counter + (counter < _MOST_COUNT) if tbl >= rises else counter - 1 if counter >= stays else 0
    )


@inlined
def _has_risen(tbl: Any, _: Any, __: Any, ___: Any, rises: Any) -> Any:
    return tbl >= rises


@compiled
def _mix(
    start: int, stop: int, new: U1, mask: U1, _: U1, old: U1, out: U1, plane: int, kernel: U1, bias: U2
) -> Any:
    return _paint_channels(_mixed, start, stop, (new, mask, mask, old), out, plane, kernel, bias)


@compiled
def _set_below(
    start: int, stop: int, new: U1, mask: U1, tbl: U1, old: U1, out: U1, plane: int, kernel: U1, bias: U2
) -> Any:
    return _paint_channels(_if_below, start, stop, (new, mask, tbl, old), out, plane, kernel, bias)


@compiled
def _set_from(
    start: int, stop: int, new: U1, tbl: U1, old: U1, out: U1, threshold: int, selects: bool
) -> None:
    _paint(
        _if_at_least,
        start,
        stop,
        np.empty(_BLOCK, np.uint8),
        (new, tbl, old, old),
        out,
        (np.uint8(threshold), selects),
    )


@compiled
def _differences(start: int, stop: int, first: U1, second: U1, out: U1) -> None:
    _paint(_difference, start, stop, np.empty(_BLOCK, np.uint8), (first, second, first, first), out, ())


@compiled
def _blend(
    start: int, stop: int, new: U1, tbl: U1, old: U1, out: U1, threshold: int, w1: int, w2: int, vendor: bool
) -> None:
    settings = np.int16(threshold), np.uint16(w1), np.uint16(w2), np.uint32(0xFFFF if vendor else 0xFF)
    _paint(_blended, start, stop, np.empty(_BLOCK, np.uint8), (new, tbl, old, old), out, settings)


@compiled
def _count(
    start: int, stop: int, tbl: U1, old: U1, out: U1, mask: U1, again: U1, rises: int, stays: int
) -> None:
    block, images = np.empty(_BLOCK, np.uint8), (tbl, old, old, old)
    _paint(_counted, start, stop, block, images, out, (np.uint8(rises), np.int16(stays)))
    for target in (mask, again):
        _paint(_has_risen, start, min(stop, len(target)), block, images, target, (np.uint8(rises),))
