"""Kernels that allocate, clear and read the float status. Each gets the context's status after its tensors."""

from mlupool_devices.kernels.binding import Array, FloatStatus, kernel
from mlupool_proto.libraries.ascend.status import flags


@kernel(flags.AllocFloatStatus)
@kernel(flags.AllocFloatStatusOperator)
def alloc_float_status(call: flags.AllocFloatStatus, data: Array, status: FloatStatus) -> None:
    data.fill(0)


@kernel(flags.ClearFloatStatus)
@kernel(flags.ClearFloatStatusOperator)
def clear_float_status(call: flags.ClearFloatStatus, addr: Array, data: Array, status: FloatStatus) -> None:
    status.is_set = False
    data.fill(0)


@kernel(flags.GetFloatStatus)
@kernel(flags.GetFloatStatusOperator)
def get_float_status(
    call: flags.GetFloatStatus, addr: Array, data: Array, new_addr: Array, status: FloatStatus
) -> None:
    data.fill(0)
    new_addr[...] = addr
    if status.is_set:
        new_addr.ravel()[: flags.FLAG_LENGTH] = 1
