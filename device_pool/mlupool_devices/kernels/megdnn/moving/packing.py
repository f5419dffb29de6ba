"""MegDNN's ParamPackConcat. Each thread takes a range of the output, and fills the parts and gaps that lie in it."""

from functools import partial

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import WORTH_STREAMING
from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.jit import I1, L2, compiled
from mlupool_devices.kernels.simd.addresses import keep_alive, move_run, zero
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.megdnn.moving.packing import ParamPackConcat
from mlupool_proto.types.errors import Fault

_STRETCH = 4096


@staged_kernel(ParamPackConcat, widen=False)
def param_pack_concat(call: ParamPackConcat, srcs: list[Array], offsets: Array, dst: Array) -> Bound:
    parts = np.array([(src.ctypes.data, src.size) for src in srcs], np.int64)
    pack = partial(_pack, parts, dst.ctypes.data, dst.size, dst.itemsize, call.clears_tail)

    def run(start: int, stop: int) -> None:
        bounds = offsets.copy()
        if (part := pack(bounds, start, stop)) >= 0:
            begin, end = bounds[2 * part :][:2]
            least = bounds[2 * part - 1] if part else 0
            raise Fault(
                f"offsets puts srcs[{part}] from {begin} to {end}, "
                f"but it needs {srcs[part].size} places between {least} and {dst.size}"
            )

    return keep_alive(dst, partial(spread, run, -(-dst.size // _STRETCH), 2 * dst.nbytes))


@compiled
def _pack(
    parts: L2, dst: int, length: int, size: int, clears_tail: bool, bounds: I1, start: int, stop: int
) -> int:
    """Each part is (address, count). Returns -1 or, having written nothing, the first part whose bounds are wrong."""
    done = 0
    for part in range(len(parts)):
        begin, end = bounds[2 * part], bounds[2 * part + 1]
        if not (done <= begin and begin + parts[part, 1] == end and end <= length):
            return part
        done = end
    done, last = start * _STRETCH, min(stop * _STRETCH, length)
    for part in range(len(parts)):
        begin, end = min(bounds[2 * part], last), min(bounds[2 * part + 1], last)
        if done < begin:
            zero(dst, done * size, (begin - done) * size)
            done = begin
        if done < end:
            source = parts[part, 0] + (done - begin) * size
            move_run(dst + done * size, source, (end - done) * size, length * size >= WORTH_STREAMING)
            done = end
    if clears_tail:
        zero(dst, done * size, (last - done) * size)
    return -1
