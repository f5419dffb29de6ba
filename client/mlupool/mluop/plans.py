"""The functions on operator descriptors that are more than a list of settings."""

import struct

from mlupool.cnrt.members import member
from mlupool.cnrt.pointers import Pointer, host_bytes
from mlupool.mluop.generated.functions import AdamWDescriptor, FFTPlan, SparseConvolutionDescriptor
from mlupool.mluop.handles import Handle
from mlupool.mluop.objects import live
from mlupool.mluop.statuses import SUCCESS, library_call
from mlupool.mluop.tensors import Ints, TensorDescriptor
from mlupool_proto.declare.values import C_INT, C_INTS, C_SIZE, POINTER
from mlupool_proto.libraries.mluop.math import fft
from mlupool_proto.types.enums import AdamWDescAttribute, Status
from mlupool_proto.types.errors import Refused

__all__ = [
    "mluOpGetSparseConvolutionNumActOut",
    "mluOpMakeFFTPlanMany",
    "mluOpSetAdamWDescAttr",
    "mluOpSetFFTReserveArea",
]

_NOT_INITIALIZED = Status.MLUOP_STATUS_NOT_INITIALIZED
_ADAMW_ATTRIBUTES: dict[int, tuple[str, struct.Struct]] = {
    AdamWDescAttribute.MLUOP_ADAMW_WEIGHT_DECAY: ("weight_decay", struct.Struct("f")),
    AdamWDescAttribute.MLUOP_ADAMW_GRAD_SCALE: ("grad_scale", struct.Struct("f")),
    AdamWDescAttribute.MLUOP_ADAMW_USE_NESTEROV: ("use_nesterov", struct.Struct("?")),
}


@library_call(0, 0)
def mluOpMakeFFTPlanMany(
    handle: Handle | None,
    fft_plan: FFTPlan | None,
    input_desc: TensorDescriptor | None,
    output_desc: TensorDescriptor | None,
    rank: int,
    n: Ints,
) -> tuple[Status, int, int]:
    """Plans a transform of the last `rank` axes, and gives the bytes of reserve area and workspace it needs.

    The input's descriptor needs its on-chip type. `n` has the length of the transform along each axis.
    """
    live("handle", handle, Handle)
    plan = live("fft_plan", fft_plan, FFTPlan, _NOT_INITIALIZED)
    plan.update(
        input=live("input_desc", input_desc, TensorDescriptor).value,
        output=live("output_desc", output_desc, TensorDescriptor).value,
        rank=C_INT.accept("rank", rank),
        n=C_INTS.accept("n", n),
        reservespace=plan.stored.get("reservespace", 0),
    )
    assert isinstance(plan.value, fft.FFTPlan)
    (workspace,) = fft.ExecFFT.workspaces
    return SUCCESS, plan.value.reservespace_bytes, max(0, workspace.size(vars(plan.value)))


@library_call()
def mluOpSetFFTReserveArea(
    handle: Handle | None, fft_plan: FFTPlan | None, reservespace: int | None
) -> Status:
    """Gives the plan device memory of its own, which must outlive its transforms."""
    live("handle", handle, Handle)
    plan = live("fft_plan", fft_plan, FFTPlan)
    if not (address := POINTER.accept("reservespace", reservespace)):
        raise Refused("reservespace is NULL, but must point to device memory")
    plan.stored["reservespace"] = address
    if plan.value:
        plan.update(reservespace=address)
    return SUCCESS


@library_call()
def mluOpSetAdamWDescAttr(
    adamw_desc: AdamWDescriptor | None, attr: AdamWDescAttribute | int, buf: Pointer, size_in_bytes: int
) -> Status:
    """Sets one attribute from a host buffer: a float32, or one byte for the Nesterov flag."""
    desc = live("adamw_desc", adamw_desc, AdamWDescriptor)
    name, form = _ADAMW_ATTRIBUTES[member("attr", attr, AdamWDescAttribute)]
    if C_SIZE.accept("size_in_bytes", size_in_bytes) != form.size:
        raise Refused(f"size_in_bytes is {size_in_bytes}, but must be {form.size} for {name}")
    desc.update(**{name: form.unpack(host_bytes("buf", buf, form.size).tobytes())[0]})
    return SUCCESS


@library_call(0)
def mluOpGetSparseConvolutionNumActOut(desc: SparseConvolutionDescriptor | None) -> tuple[Status, int]:
    """Gives the number of output sites that mluOpGetIndicePairs last found, outside submanifold mode."""
    desc = live("desc", desc, SparseConvolutionDescriptor, _NOT_INITIALIZED)
    return SUCCESS, desc.stored.get("num_act_out", 0)
