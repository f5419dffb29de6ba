"""MegDNN's Reduce. Floats go to `folds.py`, and integers use NumPy."""

from functools import partial
from typing import Any

import numpy as np

from mlupool_devices.kernels.algorithms.copies import in_sequence
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.conversions import Kind, converting, nearest_int32
from mlupool_devices.kernels.megdnn.folds import folding
from mlupool_devices.kernels.megdnn.pieces import around, by_slices
from mlupool_devices.kernels.simd.floats import FLOAT
from mlupool_proto.libraries.megdnn.reductions.reduce import Reduce, ReduceDataType
from mlupool_proto.libraries.megdnn.reductions.reduce import ReduceMode as Mode
from mlupool_proto.libraries.megdnn.types import FLOATS
from mlupool_proto.types.dtypes import INT32

_SUM, _SUM_SQR, _PRODUCT, _MIN, _MAX, _MEAN = np.array(list(Mode), np.int64)
_UFUNCS: list[Any] = [np.add, np.add, np.multiply, np.minimum, np.maximum]


@staged_kernel(Reduce, widen=False)
def reduce(call: Reduce, src: Array, dst: Array) -> Bound:
    src, dst, mode = around(call.axis, src), around(call.axis, dst), int(call.mode)
    old = Kind(call.src.dtype, call.src_scale, call.src_zero_point)
    new = Kind(call.dst.dtype, call.dst_scale, call.dst_zero_point)
    if old.scale and mode in (_SUM, _MEAN):
        sums = dst if new == Kind(INT32, old.scale) else np.empty(dst.shape, np.int32)
        add = by_slices(partial(_quantised_sums, mode, old.zero_point), src, sums)
        return add if sums is dst else in_sequence(add, converting(sums, Kind(INT32, old.scale), dst, new))
    if call.data_type == ReduceDataType.DEFAULT and old.dtype not in FLOATS:
        if mode == _MEAN:
            return by_slices(partial(_integer_means, src.dtype if call.vendor else np.int64), src, dst)
        return by_slices(partial(_integers, mode), src, dst, copies=mode == _SUM_SQR)
    if new.dtype == INT32 and mode in (_SUM_SQR, _PRODUCT) and not call.vendor:
        return by_slices(partial(_quantised_in_double, mode, old), src, dst)
    if old.dtype in FLOATS and new.dtype == FLOAT:
        return folding(mode, old.dtype, src, dst)

    def through_float32() -> None:
        values, dtype, results = src, old.dtype, np.empty(dst.shape, np.float32)
        if dtype not in FLOATS:
            values, dtype = np.empty(src.shape, np.float32), FLOAT
            converting(src, old, values, Kind(FLOAT))()
        folding(mode, dtype, values, results)()
        converting(results, Kind(FLOAT), dst, new)()

    return through_float32


def _integers(mode: int, src: Array, dst: Array) -> None:
    _UFUNCS[mode].reduce(src * src if mode == _SUM_SQR else src, 1, src.dtype, dst, keepdims=True)


def _integer_means(sum_type: Any, src: Array, dst: Array) -> None:
    totals = src.sum(1, sum_type, keepdims=True).astype(np.int64, copy=False)
    dst[...] = np.sign(totals) * (abs(totals) // src.shape[1])


def _quantised_sums(mode: int, zero_point: int, src: Array, sums: Array) -> None:
    totals = src.sum(1, np.int64, keepdims=True) - zero_point * src.shape[1]
    length = src.shape[1]
    sums[...] = np.sign(totals) * ((abs(totals) + length // 2) // length) if mode == _MEAN else totals


def _quantised_in_double(mode: int, kind: Kind, src: Array, dst: Array) -> None:
    values = np.subtract(src, kind.zero_point, dtype=np.float64) * kind.scale
    totals = _UFUNCS[mode].reduce(values * values if mode == _SUM_SQR else values, 1, keepdims=True)
    # NaN is a product that overflowed before it met a 0.
    dst[...] = nearest_int32(np.nan_to_num(totals / kind.scale))
