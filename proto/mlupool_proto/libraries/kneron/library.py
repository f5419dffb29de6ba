"""The internal nodes of Kneron's toolchain."""

from mlupool_proto.declare.libraries import Library

LIBRARY = Library(
    name="kneron",
    title="Kneron",
    prefix="Kneron",
    service_name="KneronService",
    introduction="""\
`KneronOp_imp.h` gives only the operators' names and attributes, and no implementation or specification is public.
**So all the arithmetic here is inferred**, as are the operands, the defaults, and that tensors are NCHW and
float32. Each entry says what Kneron or ONNX documents, and what was read into that.
[Kneron](kneron.md) describes `mlupool.kneron`.""",
)
