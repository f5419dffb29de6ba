"""Huawei Ascend's operators for finding overflow in mixed-precision training."""

from mlupool_proto.declare.libraries import Library

LIBRARY = Library(
    name="ascend",
    title="Ascend",
    prefix="NPU",
    service_name="AscendService",
    introduction="""\
`npu_loss_scale_ops.h` gives the operators' names, inputs and outputs. None of Huawei's code was run, so each entry
keeps what is documented or read from published source apart from what is inferred.
[Ascend](ascend.md) describes `mlupool.ascend`, and what sets the float status.""",
)
