"""Cambricon's MLU-OPS."""

from mlupool_proto.declare.libraries import Library

LIBRARY = Library(
    name="mluop",
    title="MLU-OPS",
    prefix="mluOp",
    service_name="MluOpService",
    introduction="""\
The C-style function has the parameters of `mlu_op.h`. Checks apply in the order given, once the handle and the
descriptors are known not to be NULL. After them, every operator refuses a negative extent and a rank above 32,
which the real library lets through. Half and bfloat16 are computed in float.""",
)
