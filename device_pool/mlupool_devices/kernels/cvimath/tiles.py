"""The heart of a matrix product, for compiled code: a tile of sums that stays in vector registers.

Operands come as 32-bit words, each with consecutive elements along the summed axis: two of bf16, or four bytes.
AVX-512 has an instruction for each kind. Other processors make the same sums in the same order.

`tile(left, right, sums)` adds to `sums`, of shape (ROWS, COLUMNS), the product of `right`, of shape (depth, COLUMNS),
and the first `depth` words of each of the ROWS rows of `left`. It checks no shape.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_LANES = 16
_VECTORS = 4
ROWS, COLUMNS = 6, _VECTORS * _LANES

_WORD = ir.IntType(32)
_WORDS, _FLOATS = ir.VectorType(_WORD, _LANES), ir.VectorType(ir.FloatType(), _LANES)
_MATRIX = types.uint32[:, ::1]


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(arguments[0].type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _all(number: int) -> Any:
    return ir.Constant(_WORDS, [number] * _LANES)


def _add_pairs(builder: Any, features: list[str], sums: Any, *operands: Any) -> Any:
    floats = builder.bitcast(sums, _FLOATS)
    if "+avx512bf16" in features:
        floats = _call(builder, "llvm.x86.avx512bf16.dpbf16ps.512", floats, *operands)
    else:
        upper = [builder.and_(words, _all(-1 << 16)) for words in operands]
        lower = [builder.shl(words, _all(16)) for words in operands]
        for pair in (upper, lower):
            factors = [builder.bitcast(words, _FLOATS) for words in pair]
            floats = _call(builder, f"llvm.fmuladd.v{_LANES}f32", *factors, floats)
    return builder.bitcast(floats, _WORDS)


def _add_quads(left_signed: bool, builder: Any, features: list[str], sums: Any, left: Any, right: Any) -> Any:
    unsigned, signed = (right, left) if left_signed else (left, right)
    if "+avx512vnni" in features:
        return _call(builder, "llvm.x86.avx512.vpdpbusd.512", sums, unsigned, signed)
    for shift in (0, 8, 16, 24):
        first = builder.lshr(builder.shl(unsigned, _all(shift)), _all(24))
        second = builder.ashr(builder.shl(signed, _all(shift)), _all(24))
        sums = builder.add(sums, builder.mul(first, second))
    return sums


def _tile(add: Callable[..., Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        features = context.codegen().magic_tuple()[2].split(",")
        left, right, sums = (context.make_array(_MATRIX)(context, builder, one) for one in arguments)
        depth, index = builder.extract_value(right.shape, 0), context.get_value_type(types.intp)

        def word(matrix: Any, row: Any, column: Any) -> Any:
            width = builder.extract_value(matrix.shape, 1)
            return builder.gep(matrix.data, [builder.add(builder.mul(row, width), column)])

        def vector(matrix: Any, row: Any, part: int) -> Any:
            return builder.bitcast(word(matrix, row, index(part * _LANES)), _WORDS.as_pointer())

        places = {
            (row, part): vector(sums, index(row), part) for row, part in product(range(ROWS), range(_VECTORS))
        }
        held = {
            key: cgutils.alloca_once_value(builder, builder.load(at, align=4)) for key, at in places.items()
        }
        with cgutils.for_range(builder, depth) as loop:
            columns = [builder.load(vector(right, loop.index, part), align=4) for part in range(_VECTORS)]
            for row in range(ROWS):
                one = builder.insert_element(
                    _all(0), builder.load(word(left, index(row), loop.index)), _WORD(0)
                )
                repeated = builder.shuffle_vector(one, one, _all(0))
                for part, column in enumerate(columns):
                    total = add(builder, features, builder.load(held[row, part]), repeated, column)
                    builder.store(total, held[row, part])
        for key, at in places.items():
            builder.store(builder.load(held[key]), at, align=4)

    return intrinsic(lambda _, left, right, sums: (types.void(_MATRIX, _MATRIX, _MATRIX), generate))


bf16_tile = _tile(_add_pairs)
"""The tile for bf16. `sums` holds the bits of float32."""
unsigned_by_signed_tile = _tile(partial(_add_quads, False))
signed_by_unsigned_tile = _tile(partial(_add_quads, True))
