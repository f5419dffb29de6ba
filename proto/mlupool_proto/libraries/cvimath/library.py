"""Sophgo's math library for its CV18xx chips."""

from mlupool_proto.declare.libraries import Library

LIBRARY = Library(
    name="cvimath",
    title="cvimath",
    prefix="cvm_",
    service_name="CvimathService",
    introduction="""\
These are the functions of `cvimath_internal.h` that run on a device. They follow the vendor's source and samples, and
were **not compared with a chip**. `B` is the library's rounding to bf16, and `i8` reads a byte as signed. Where the
chip leaves rubbish in an input or a scratch tensor, it is unchanged here. [cvimath](cvimath.md) describes the tables,
`B` and `mlupool.cvimath`.""",
)
