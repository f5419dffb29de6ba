"""GetIndicePairs. Finds output sites in a hash table, so that the volume of the grid costs nothing.

Most filter taps of most sites hit nothing. A Bloom filter that fits the cache rejects those before the table.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from mlupool_devices.kernels.algorithms import numbering
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import I1, I2, I3, L1, L2, compiled, inlined
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.sparse.get_indice_pairs import GetIndicePairs, SparseConvolutionDescriptor
from mlupool_proto.types.errors import Fault
from mlupool_proto.types.tensors import row_major

_NONE = -1
_FILTER_BITS_PER_SITE = 32


@kernel(GetIndicePairs)
def get_indice_pairs(
    call: GetIndicePairs, indices: Array, indice_pairs: Array, out_indices: Array, indice_num: Array
) -> int:
    settings = call.sparse_conv_desc
    sites = indices.copy()
    grid = (settings.batch_size, *settings.input_space)
    if (row := _first_outside(sites, np.array(grid))) != _NONE:
        raise Fault(f"indices[{row}] is {sites[row].tolist()}, which is outside the input grid of {grid}")

    out_grid = (settings.batch_size, *settings.output_space)
    steps = np.array(row_major(out_grid))
    origins, shifts, masks = _reach(sites, settings, steps)
    if settings.sub_m:
        keys = origins - (steps[1:] * settings.pad).sum()
    else:
        keys = _all_keys(origins, shifts, masks, int(np.bitwise_count(masks.view(np.uint64)).sum()))
        keys.sort()
        keys = keys[np.diff(keys, prepend=_NONE) != 0]
    if len(keys) > len(out_indices):
        raise Fault(f"out_indices has {len(out_indices)} rows, but there are {len(keys)} output sites")
    if settings.sub_m:
        out_indices[: len(sites)] = sites
    else:
        _write_sites(keys, np.array(out_grid), out_indices)

    table = numbering.new_table(2 * len(keys))
    bloom = np.zeros(2 << (len(keys) * _FILTER_BITS_PER_SITE // 128).bit_length(), np.int64)
    _number(keys, table, bloom)
    inputs = origins, shifts, masks, table, bloom
    spread(_pair, len(masks), 20 * indice_pairs.size, *inputs, indice_pairs, indice_num)
    return len(keys)


def _reach(sites: I2, settings: SparseConvolutionDescriptor, steps: L1) -> tuple[L1, L1, L2]:
    """If bit i of `masks[tap]` is set, site i feeds the output whose key is `origins[i] - shifts[tap]`."""
    origins = sites[:, 0] * steps[0]
    shifts, masks = np.zeros(1, np.int64), np.full((1, -(-len(sites) // 64)), -1)
    axes = zip(
        settings.filter_space,
        settings.pad,
        settings.stride,
        settings.dilation,
        settings.output_space,
        steps[1:],
        strict=True,
    )
    for axis, (taps, pad, stride, dilation, size, step) in enumerate(axes, 1):
        places, order = sites[:, axis].astype(np.int64), 1
        if settings.transpose:
            # The same as a plain convolution of the sites, spread out by the stride, with the filter mirrored.
            places, pad, stride, order = places * stride, (taps - 1) * dilation - pad, 1, -1
        reach = _reach_along(places + pad, origins, taps, stride, dilation, size, step)
        more_shifts, more_masks = (one[::order] for one in reach)
        shifts = (shifts[:, None] + more_shifts).ravel()
        masks = (masks[:, None] & more_masks).reshape(len(shifts), -1)
    return origins, shifts, masks


@compiled
def _first_outside(sites: I2, grid: L1) -> int:
    for i in range(len(sites)):
        for axis in range(4):
            if not 0 <= sites[i, axis] < grid[axis]:
                return i
    return _NONE


@compiled
def _reach_along(
    positions: L1, origins: L1, taps: int, stride: int, dilation: int, size: int, step: int
) -> tuple[L1, L2]:
    """Adds one axis's share to the origins, and gives its shifts and masks. `positions` include the padding."""
    rests = np.zeros(len(positions), np.int64)
    for i in range(len(positions)):
        cell = positions[i]
        if stride > 1:
            cell, rests[i] = divmod(cell, stride)
        origins[i] += cell * step
    shifts, masks = np.empty(taps, np.int64), np.empty((taps, -(-len(positions) // 64)), np.int64)
    for tap in range(taps):
        offset = tap * dilation
        shifts[tap], rest = offset // stride * step, offset % stride
        for word in range(masks.shape[1]):
            mask = 0
            for bit in range(min(len(positions) - 64 * word, 64)):
                at = np.uint64(64 * word + bit)
                inside = (positions[at] >= offset) & (positions[at] - offset < size * stride)
                mask |= (inside & (rests[at] == rest)) << bit
            masks[tap, word] = mask
    return shifts, masks


@inlined
def _pop(mask: int, word: int) -> tuple[np.uint64, int]:
    """The first site in a word of a mask, and the rest of the word."""
    return np.uint64(64 * word + trailing_zeros(mask)), mask & mask - 1


@compiled
def _all_keys(origins: L1, shifts: L1, masks: L2, total: int) -> L1:
    keys, count = np.empty(total, np.int64), 0
    for tap in range(len(masks)):
        for word, mask in enumerate(masks[tap]):
            while mask:
                i, mask = _pop(mask, word)
                keys[count] = origins[i] - shifts[tap]
                count += 1
    return keys


@compiled
def _write_sites(keys: L1, grid: L1, out_indices: I2) -> None:
    for i in range(len(keys)):
        rest = keys[i]
        for axis in range(3, -1, -1):
            rest, out_indices[i, axis] = divmod(rest, grid[axis])


@inlined
def _bit_of(bloom: L1, key: int) -> tuple[np.uint64, int]:
    """The filter's word for a key, and the bit in it. Neighbours along a row mostly share a word."""
    word = numbering.scatter(key >> 6, len(bloom))
    return np.uint64(word), key & 63


@compiled
def _number(keys: L1, table: L2, bloom: L1) -> None:
    for i in range(len(keys)):
        slot = numbering.slot_of(table, keys[i])
        table[slot, 0], table[slot, 1] = keys[i], i
        word, bit = _bit_of(bloom, keys[i])
        bloom[word] |= 1 << bit


@compiled
def _pair(
    start: int, stop: int, origins: L1, shifts: L1, masks: L2, table: L2, bloom: L1, pairs: I3, counts: I1
) -> None:
    for tap in range(start, stop):
        inputs, outputs, shift, count = pairs[tap, 0], pairs[tap, 1], shifts[tap], 0
        for word, mask in enumerate(masks[tap]):
            likely = 0
            for k in range(min(len(origins) - 64 * word, 64)):
                place, bit = _bit_of(bloom, origins[np.uint64(64 * word + k)] - shift)
                likely |= (bloom[place] >> bit & 1) << k
            mask &= likely
            while mask:
                i, mask = _pop(mask, word)
                output = table[numbering.slot_of(table, origins[i] - shift), 1]
                if output != numbering.ABSENT:
                    inputs[count], outputs[count] = i, output
                    count += 1
        inputs[count:] = _NONE
        outputs[count:] = _NONE
        counts[tap] = count
