"""Compiled loops over bf16 tensors by blocks: each block is prefetched, computed on the stack, and then written out."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.core.registry import cpu_target

from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.cvimath.arithmetic import emit_narrow
from mlupool_devices.kernels.jit import H1, inlined
from mlupool_devices.kernels.simd.addresses import (
    AHEAD,
    LINE,
    address_of,
    fetch_run,
    intrinsic,
    move_run,
    pointer,
)
from mlupool_proto.libraries.cvimath.tables import SIZE

BLOCK = 256
PERMUTES = "+avx512bw" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")
"""Whether `look_up` keeps its table in vector registers."""

LANES = 32
_WORD = ir.IntType(32)
_HALVES, _WORDS, _FLOATS = (ir.VectorType(kind, LANES) for kind in (ir.IntType(16), _WORD, ir.FloatType()))


@intrinsic
def room(_: Any) -> Any:
    """A pointer to room for `BLOCK` bf16 on the caller's stack, in whole cache lines."""

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        block = cgutils.alloca_once(builder, _HALVES, BLOCK // LANES)
        return builder.bitcast(block, cgutils.voidptr_t)

    return types.voidptr(), emit


@inlined
def by_blocks(make: Any, start: int, stop: int, x: Any, y: H1, given: Any) -> None:
    """`make(block, x, first, count, *given)` puts `count` elements of y, from `first` on, in the block."""
    block = carray(room(), BLOCK, np.uint16)
    while start < stop:
        count = min(stop - start, BLOCK - start % BLOCK)
        fetch_run(address_of(x, start) + AHEAD, BLOCK * x.itemsize)
        make(block, x, np.uint64(start), np.uint64(count), *given)
        write(block, y, start, count)
        start += count


@inlined
def write(block: Any, y: Any, first: int, count: int) -> None:
    """Copies a block to `y[first:]`, past the cache if y is large."""
    move_run(address_of(y, first), address_of(block, 0), count * y.itemsize, y.nbytes >= WORTH_STREAMING)


@inlined
def look_up(table: H1, block: H1, count: int) -> None:
    """Sets `block[i] = table[block[i] & 0xFF]` for the first `count` elements. It may overwrite the rest."""
    if PERMUTES:
        _permute(address_of(table, 0), address_of(block, 0), (np.int64(count) + LANES - 1) // LANES)
    else:
        for i in range(count):
            block[i] = table[np.uint8(block[i])]


@intrinsic
def _permute(_: Any, table: Any, block: Any, vectors: Any) -> Any:
    """`look_up` in AVX-512. One instruction picks from 64 entries, and the two higher index bits choose among four."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        table, block, vectors = arguments
        kind, word = ir.FunctionType(_HALVES, [_HALVES] * 3), vectors.type
        pick = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512.vpermi2var.hi.512")
        parts = [
            builder.load(pointer(builder, table, word(offset), _HALVES), align=2)
            for offset in range(0, 2 * SIZE, LINE)
        ]
        with cgutils.for_range(builder, vectors) as loop:
            place = pointer(builder, block, builder.mul(loop.index, word(LINE)), _HALVES)
            entries = builder.load(place, align=2)
            picks = [builder.call(pick, [low, entries, high]) for low, high in _pairs(parts)]
            for bit in (2 * LANES, 4 * LANES):
                is_set = builder.icmp_unsigned(
                    "!=", builder.and_(entries, _HALVES([bit] * LANES)), _HALVES(None)
                )
                picks = [builder.select(is_set, high, low) for low, high in _pairs(picks)]
            builder.store(picks[0], place, align=2)

    return types.void(*[types.int64] * 3), emit


@intrinsic
def multiply(_: Any, target: Any, first: Any, second: Any, vendor: Any) -> Any:
    """The rounded products of `LANES` bf16, by address. It widens and narrows in fewer steps than a plain loop."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        def picked(halves: Any, places: Iterable[int]) -> Any:
            order = list(places)
            return builder.shuffle_vector(halves, halves.type(None), ir.VectorType(_WORD, len(order))(order))

        def widened(place: Any) -> Any:
            above_zeros = (one for lane in range(LANES) for one in (LANES, lane))
            return builder.bitcast(picked(builder.load(place, align=2), above_zeros), _FLOATS)

        def upper_halves(words: Any) -> Any:
            halves = builder.bitcast(words, ir.VectorType(_HALVES.element, 2 * LANES))
            return picked(halves, range(1, 2 * LANES, 2))

        target, *factors = (builder.inttoptr(one, _HALVES.as_pointer()) for one in arguments[:3])
        products = builder.fmul(*map(widened, factors))
        builder.store(emit_narrow(builder, products, arguments[3], _WORDS, upper_halves), target, align=2)

    return types.void(*[types.int64] * 3, types.boolean), emit


def _pairs(values: list[Any]) -> Any:
    return zip(values[::2], values[1::2], strict=True)
