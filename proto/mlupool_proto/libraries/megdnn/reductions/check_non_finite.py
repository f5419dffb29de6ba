"""The test for NaN and infinity that dynamic loss scaling uses."""

from mlupool_proto.declare import ClearIf, Contiguous, Dtypes, Input, Output, Pointers, Shapes
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator
from mlupool_proto.types.dtypes import FLOAT, INT32


class CheckNonFinite(MegDnnOperator):
    """Tells whether any element is NaN or infinite."""

    src = Input(FLOAT, "N", "The elements.")
    dst = Output(INT32, "1", "1 if there is one, and otherwise 0.")

    checks = (Dtypes(), Shapes(), Contiguous(), Pointers("dst"), ClearIf("N == 0", "dst"), Pointers("src"))
    example = {"N": 4096, "src": "random.choice([1, 1e999], shape)"}
    flops = "N"
    worst_flops = flops
