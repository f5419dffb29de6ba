"""Copies that give elements other strides or another shape."""

from mlupool_proto.declare import (
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    IntsOption,
    Need,
    Output,
    Pointers,
    Shapes,
)
from mlupool_proto.libraries.megdnn.operators import Apart, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import BOOL


class Transpose(MegDnnOperator):
    """Swaps the rows and columns of a matrix."""

    names = ("TransposeForward", "Transpose")

    src = Input(NUMERIC, "M N", "The matrix. Its rows may be padded.")
    dst = Output("src", "N M", "The transposed matrix. Its rows may be padded.")

    checks = (Dtypes(), Shapes(), Apart("dst"), DoneIfEmpty(), Pointers())
    example = {"M": 64, "N": 128}
    only_moves = True
    flops = "2 * dst.count"
    worst_flops = flops
    differences = ("Other strides than those of padded rows work too.",)


class Relayout(MegDnnOperator):
    """Copies elements in row-major order between any two layouts of one type and size."""

    names = ("RelayoutForward", "Relayout")
    by_hand = ("exec",)
    deducible = False
    may_be_quantised = True

    src = Input((*NUMERIC, BOOL), "*S", "The elements, with any strides.")
    dst = Output("src", "*D", "The same elements, with any strides that keep them apart.")
    shape = IntsOption("The shape of the result.", default=Deduced("src.dims"))

    deduce = {"D": "shape"}
    checks = (Ndims(), Dtypes(), Need("dst.count == src.count"), Apart("dst"), DoneIfEmpty(), Pointers())
    only_moves = True
    flops = "2 * dst.count"
    worst_flops = flops
