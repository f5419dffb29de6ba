"""NumPy's array operations, for the steps between operators."""

from mlupool_proto.declare.libraries import Library

LIBRARY = Library(
    name="array",
    title="Array",
    prefix="array.",
    service_name="ArrayService",
    introduction="""\
These are the indexing, arithmetic and reductions of device arrays, as operators that a program in any language can
use as steps. No vendor's library stands behind them: their shapes, types and values are NumPy's, and they run on
MegDNN's kernels. [Device arrays](arrays.md) has their Python spelling, and says where a result's type differs from
NumPy's.""",
)
