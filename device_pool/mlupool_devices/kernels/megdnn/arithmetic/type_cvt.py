"""MegDNN's TypeCvt. The work is in `conversions.py`, which other kernels share."""

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.conversions import Kind, converting
from mlupool_proto.libraries.megdnn.arithmetic.type_cvt import TypeCvt


@staged_kernel(TypeCvt, widen=False)
def type_cvt(call: TypeCvt, src: Array, dst: Array) -> Bound:
    old = Kind(call.src.dtype, call.src_scale, call.src_zero_point)
    new = Kind(call.dst.dtype, call.dst_scale, call.dst_zero_point)
    return converting(src, old, dst, new, exact=not call.vendor)
