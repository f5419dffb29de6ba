"""Short runs of floats of any width, by their address, for compiled loops that compute in float32."""

import numpy as np

from mlupool_devices.kernels.jit import inlined
from mlupool_devices.kernels.simd.addresses import load, store
from mlupool_devices.kernels.simd.halves import from_bfloat16, from_half, to_bfloat16, to_half
from mlupool_proto.types import dtypes

FLOAT, HALF, BFLOAT16 = np.array([dtypes.FLOAT, dtypes.HALF, dtypes.BFLOAT16], np.int64).tolist()


@inlined
def size_of(dtype: int) -> int:
    return 4 if dtype == FLOAT else 2


@inlined
def read(dtype: int, address: int, i: int) -> np.float32:
    """Element `i` as float32. A loop that calls this or `write` is vectorized if `dtype` is a constant."""
    if dtype == FLOAT:
        return np.float32(load(np.float32, address, 4 * i))
    bits = load(np.uint16, address, 2 * i)
    return from_half(bits) if dtype == HALF else from_bfloat16(bits)


@inlined
def write(dtype: int, address: int, i: int, value: np.float32) -> None:
    if dtype == FLOAT:
        store(address, 4 * i, value)
    else:
        store(address, 2 * i, np.uint16(to_half(value)) if dtype == HALF else np.uint16(to_bfloat16(value)))


@inlined
def _converted(old: int, address: int, count: int, new: int, spare: int) -> int:
    for i in range(count):
        write(new, spare, i, read(old, address, i))
    return spare


@inlined
def widened(dtype: int, address: int, count: int, spare: int) -> int:
    """The address of a run as float32: its own if it is that already, or else `spare`, into which it is converted."""
    if dtype == HALF:
        return _converted(HALF, address, count, FLOAT, spare)
    return address if dtype == FLOAT else _converted(BFLOAT16, address, count, FLOAT, spare)


@inlined
def narrowed(dtype: int, address: int, count: int, spare: int) -> int:
    """The address of a run of float32 as `dtype`, converted into `spare` if need be."""
    if dtype == HALF:
        return _converted(FLOAT, address, count, HALF, spare)
    return address if dtype == FLOAT else _converted(FLOAT, address, count, BFLOAT16, spare)
