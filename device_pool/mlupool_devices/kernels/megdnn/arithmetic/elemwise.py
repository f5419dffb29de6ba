"""MegDNN's Elemwise. Floats use one compiled function, with a vector loop for each formula. The rest uses NumPy."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, typeof, types
from numba.core import cgutils

from mlupool_devices.kernels.algorithms.nontemporal import BLOCK, WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import L1, compiled, inlined
from mlupool_devices.kernels.megdnn.conversions import in_float32, is_flat, round_away
from mlupool_devices.kernels.megdnn.gauss import erf, erfc, inverse
from mlupool_devices.kernels.megdnn.pieces import by_elements
from mlupool_devices.kernels.simd.addresses import (
    AHEAD,
    fetch_run,
    keep_alive,
    move_run,
    pointer,
    scratch,
    store,
)
from mlupool_devices.kernels.simd.floats import narrowed, size_of, widened
from mlupool_devices.kernels.simd.transcendental import exp, log, log1p
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.arithmetic.elemwise import Elemwise
from mlupool_proto.libraries.megdnn.modes import TRAITS
from mlupool_proto.libraries.megdnn.modes import ElemwiseMode as Mode
from mlupool_proto.libraries.megdnn.types import FLOATS
from mlupool_proto.types.dtypes import FLOAT
from mlupool_proto.types.errors import Fault

Formula = Callable[..., Any]

# Wraps constants, as a plain Python float would make Numba compute in double.
_F = np.float32

# `_VENDOR + mode` is the key of MegDNN's own formula, for the modes in which that differs.
_VENDOR = len(Mode)

_MOST_INPUTS = 4
# In bytes: the addresses of the inputs, a block of float32, and such a block for each input.
_PLACES, _BLOCK, _SPARES = 8 * _MOST_INPUTS, 4 * BLOCK, 4 * BLOCK * _MOST_INPUTS


@inlined
def _sigmoid(x: Any) -> Any:
    return _F(1) / (_F(1) + exp(-x))


@inlined
def _h_swish(x: Any) -> Any:
    return x * min(max(x + _F(3), _F(0)), _F(6)) / _F(6)


@inlined
def _normal_cdf(x: Any) -> Any:
    return _F(0.5) * erfc(x * _F(-(0.5**0.5)))


_FLOAT_FORMULAS: dict[int, Formula] = {
    Mode.RELU: lambda x: _F(0) if x <= 0 else x,
    Mode.ABS: lambda x: abs(x),
    Mode.NEGATE: lambda x: -x,
    Mode.ROUND: lambda x: round_away(x),
    Mode.EXP: lambda x: exp(x),
    Mode.LOG: lambda x: log(x),
    Mode.LOG1P: lambda x: log1p(x),
    Mode.SIGMOID: lambda x: _sigmoid(x),
    Mode.SILU: lambda x: x * _sigmoid(x),
    Mode.GELU: lambda x: x * _normal_cdf(x),
    Mode.H_SWISH: lambda x: _h_swish(x),
    Mode.FAST_TANH: lambda x: x * (_F(27) + x * x) / (_F(27) + _F(9) * x * x),
    Mode.ERF: lambda x: erf(x),
    Mode.ERFC: lambda x: erfc(x),
    Mode.ERFINV: lambda x: inverse(x, (_F(1) - x) * (_F(1) + x)),
    Mode.ERFCINV: lambda x: inverse(_F(1) - x, x * (_F(2) - x)),
    Mode.ADD: lambda x, y: x + y,
    Mode.SUB: lambda x, y: x - y,
    Mode.MUL: lambda x, y: x * y,
    Mode.TRUE_DIV: lambda x, y: x / y,
    Mode.FLOOR_DIV: lambda x, y: np.floor(x / y),
    Mode.MAX: lambda x, y: x if (x > y) | (x != x) else y,
    Mode.MIN: lambda x, y: x if (x < y) | (x != x) else y,
    _VENDOR + Mode.MAX: lambda x, y: x if x > y else y,
    _VENDOR + Mode.MIN: lambda x, y: x if x < y else y,
    Mode.LT: lambda x, y: _F(x < y),
    Mode.LEQ: lambda x, y: _F(x <= y),
    Mode.EQ: lambda x, y: _F(x == y),
    Mode.LOG_SUM_EXP: lambda x, y: max(x, y) + log1p(exp(_F(0) if x == y else -abs(x - y))),
    Mode.ABS_GRAD: lambda x, y: y if x > 0 else -y,
    Mode.SWITCH_GT0: lambda x, y: y if x > 0 else _F(0),
    Mode.SIGMOID_GRAD: lambda x, y: x * (_F(1) - x) * y,
    Mode.TANH_GRAD: lambda x, y: (_F(1) - x * x) * y,
    Mode.FAST_TANH_GRAD: lambda x, y: y * np.square((x * x - _F(9)) / (_F(3) * x * x + _F(9))),
    Mode.H_SWISH_GRAD: lambda x, y: _F(0) if x < -3 else y if x > 3 else (x + x + _F(3)) / _F(6) * y,
    Mode.SILU_GRAD: lambda x, y: y * _sigmoid(x) * (_F(1) + x * (_F(1) - _sigmoid(x))),
    Mode.GELU_GRAD: lambda x, y: y * (_normal_cdf(x) + x * exp(_F(-0.5) * x * x) * _F(math.tau**-0.5)),
    Mode.FUSE_ADD_RELU: lambda x, y: _F(0) if x + y <= 0 else x + y,
    Mode.FUSE_ADD_SIGMOID: lambda x, y: _sigmoid(x + y),
    Mode.FUSE_ADD_H_SWISH: lambda x, y: _h_swish(x + y),
    Mode.COND_LEQ_MOV: lambda x, y, z: z if x <= y else _F(0),
    Mode.FUSE_MUL_ADD3: lambda x, y, z: x * y + z,
    Mode.FUSE_MUL_ADD4: lambda x, y, z, w: x * y + z * w,
}

# These broadcast without copies. Where there is a formula too, both give the same values.
_UFUNCS: dict[int, Formula] = {
    Mode.ABS: np.absolute,
    Mode.NEGATE: np.negative,
    Mode.CEIL: np.ceil,
    Mode.FLOOR: np.floor,
    Mode.EXPM1: np.expm1,
    Mode.SIN: np.sin,
    Mode.COS: np.cos,
    Mode.ASIN: np.arcsin,
    Mode.ACOS: np.arccos,
    Mode.TANH: np.tanh,
    Mode.NOT: np.logical_not,
    Mode.ADD: np.add,
    Mode.SUB: np.subtract,
    Mode.MUL: np.multiply,
    Mode.TRUE_DIV: np.divide,
    Mode.MOD: np.fmod,
    Mode.POW: np.power,
    Mode.ATAN2: np.arctan2,
    Mode.LT: np.less,
    Mode.LEQ: np.less_equal,
    Mode.EQ: np.equal,
    Mode.AND: np.logical_and,
    Mode.OR: np.logical_or,
    Mode.XOR: np.logical_xor,
    Mode.FUSE_ADD_TANH: lambda x, y, out: np.tanh(x + y, out),
}


def _divisors(y: Array) -> Array:
    if not y.all():
        raise Fault("src[1] has a 0, but an integer cannot be divided by that")
    return y


def _shifts(y: Array) -> Array:
    for shift in (y.min(), y.max()):
        if not 0 <= shift < 8 * y.itemsize:
            raise Fault(f"src[1] has {shift}, but a shift must be from 0 to {8 * y.itemsize - 1}")
    return y


def _rounded_high_half(x: Array, y: Array, out: Array) -> None:
    most = np.iinfo(x.dtype).max
    product = np.multiply(x, y, dtype=np.int64)
    out[...] = np.minimum(product + (most + 1) // 2 >> most.bit_length(), most)


_INTEGER_FORMULAS: dict[int, Formula] = {
    Mode.RELU: lambda x, out: np.maximum(x, 0, out=out),
    Mode.FLOOR_DIV: lambda x, y, out: np.floor_divide(x, _divisors(y), out),
    Mode.MOD: lambda x, y, out: np.remainder(x, _divisors(y), out),
    _VENDOR + Mode.FLOOR_DIV: lambda x, y, out: np.floor_divide(x - np.fmod(x, _divisors(y)), y, out),
    _VENDOR + Mode.MOD: lambda x, y, out: np.fmod(x, _divisors(y), out),
    Mode.MAX: lambda x, y, out: np.maximum(x, y, out=out),
    Mode.MIN: lambda x, y, out: np.minimum(x, y, out=out),
    Mode.SHL: lambda x, y, out: np.left_shift(x, _shifts(y), out),
    Mode.SHR: lambda x, y, out: np.right_shift(x, _shifts(y), out),
    Mode.RMULH: _rounded_high_half,
    Mode.ABS_GRAD: lambda x, y, out: np.subtract(y * (x > 0), y * (x <= 0), out),
    Mode.SWITCH_GT0: lambda x, y, out: np.multiply(y, x > 0, out),
    Mode.SIGMOID_GRAD: lambda x, y, out: np.multiply(x * (1 - x), y, out),
    Mode.TANH_GRAD: lambda x, y, out: np.multiply(1 - x * x, y, out),
    # As in C, a narrow sum is compared with 0 before it wraps.
    Mode.FUSE_ADD_RELU: lambda x, y, out: np.copyto(out, np.add(x, y, dtype=np.int32).clip(0), "unsafe"),
    Mode.COND_LEQ_MOV: lambda x, y, z, out: np.multiply(z, x <= y, out),
    Mode.FUSE_MUL_ADD3: lambda x, y, z, out: np.add(x * y, z, out),
    Mode.FUSE_MUL_ADD4: lambda x, y, z, w, out: np.add(x * y, z * w, out),
}


@staged_kernel(Elemwise, widen=False)
def elemwise(call: Elemwise, src: list[Array], dst: Array) -> Bound:
    mode, dtype, ufunc = int(call.mode), call.dst.dtype, _UFUNCS.get(call.mode)
    if call.vendor and _VENDOR + mode in (_FLOAT_FORMULAS if dtype in FLOATS else _INTEGER_FORMULAS):
        mode += _VENDOR
    if dtype not in FLOATS:
        return _with_numpy(_INTEGER_FORMULAS.get(mode) or _UFUNCS[mode], *src, dst)
    streamed = dst.nbytes >= WORTH_STREAMING
    if mode in _FLOAT_FORMULAS and (ufunc is None or streamed or dtype != FLOAT) and is_flat(*src, dst):
        return _with_formula(mode, dtype, streamed, *src, dst)
    if ufunc is None:
        return in_float32(partial(_on_piece, mode), dtype, *src, dst)
    if dtype == FLOAT:
        return _with_numpy(ufunc, *src, dst)
    return in_float32(lambda _, *floats: ufunc(*floats), dtype, *src, dst)


def _with_numpy(function: Formula, *arrays: Array) -> Bound:
    return by_elements(function, *arrays, copies=not isinstance(function, np.ufunc))


def _with_formula(mode: int, dtype: int, streamed: bool, *arrays: Array) -> Bound:
    count, addresses = arrays[-1].size, np.array([array.ctypes.data for array in arrays], np.int64)
    blocks, cost = -(-count // BLOCK), 4 * len(arrays) * count
    job = int(mode), int(dtype), streamed, count, addresses
    return keep_alive(arrays, partial(spread, _apply, blocks, cost, *job))


def _on_piece(mode: int, streamed: bool, *floats: Array) -> None:
    count, addresses = floats[-1].size, np.array([array.ctypes.data for array in floats], np.int64)
    _apply(0, -(-count // BLOCK), int(mode), int(FLOAT), streamed, count, addresses)


def _emit_formulas(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Sets `count` results from the inputs whose addresses are at `places`. Emitting IR compiles much faster here."""
    mode, count, results, places = arguments
    word, single = count.type, ir.FloatType()
    addresses = [builder.load(pointer(builder, places, word(8 * k), word)) for k in range(_MOST_INPUTS)]
    block, *inputs = (pointer(builder, address, word(0), single) for address in (results, *addresses))
    for number, formula in _INLINED.items():
        kind, arity = typeof(formula), TRAITS[number % _VENDOR].arity
        typed = context.typing_context.resolve_function_type(kind, (types.float32,) * arity, {})
        assert typed.return_type == types.float32, number
        chosen = builder.icmp_signed("==", mode, mode.type(int(number)))
        with builder.if_then(chosen), cgutils.for_range(builder, count) as loop:
            values = [builder.load(builder.gep(one, [loop.index])) for one in inputs[:arity]]
            builder.store(
                context.get_function(kind, typed)(builder, values), builder.gep(block, [loop.index])
            )
            last = builder.block
        last.terminator.set_metadata("llvm.loop", _four_abreast(builder.module))


def _four_abreast(module: Any) -> Any:
    """An LLVM hint to interleave four vectors. With one, a long formula stalls on each step's latency."""
    hint = module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(4)])
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = loop, hint
    return loop


_INLINED = {mode: inlined(formula) for mode, formula in _FLOAT_FORMULAS.items()}
_evaluate = extending.intrinsic(
    lambda _, mode, count, results, places: (types.void(*[types.int64] * 4), _emit_formulas)
)


@compiled
def _apply(start: int, stop: int, mode: int, dtype: int, streamed: bool, length: int, tensors: L1) -> None:
    """Works on a range of blocks. The `tensors` are addresses, of which the last is the output's."""
    size, places, results, spares = size_of(dtype), scratch(_PLACES), scratch(_BLOCK), scratch(_SPARES)
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        count = min(length - first, BLOCK)
        for k in range(len(tensors) - 1):
            fetch_run(tensors[k] + size * first + AHEAD, size * BLOCK)
            store(places, 8 * k, widened(dtype, tensors[k] + size * first, count, spares + k * _BLOCK))
        _evaluate(mode, count, results, places)
        move_run(tensors[-1] + size * first, narrowed(dtype, results, count, spares), size * count, streamed)
