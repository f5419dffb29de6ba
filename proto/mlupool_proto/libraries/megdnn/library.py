"""The general operators of MegEngine's MegDNN."""

from mlupool_proto.declare.libraries import Library

LIBRARY = Library(
    name="megdnn",
    title="MegDNN",
    prefix="megdnn.",
    service_name="MegDnnService",
    introduction="""\
These are the operators of `megdnn_general.h`, which is MegEngine's of October 2021. [MegDNN](megdnn.md) describes
`mlupool.megdnn`, which has the header's classes.""",
)
