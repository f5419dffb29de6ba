"""Sorting and selection within the rows of a matrix."""

from enum import IntEnum

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    Need,
    Option,
    Output,
    Pointers,
    Scalar,
    Shapes,
    term,
)
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import INT32


class ArgsortOrder(IntEnum):
    """The direction in which Argsort sorts."""

    ASCENDING = 0
    DESCENDING = 1


@term
class TopKMode(IntEnum):
    """What TopK returns."""

    KTH_ONLY = 0
    VALUE_IDX_NOSORT = 1
    VALUE_IDX_SORTED = 2


_INDEXABLE = Need("N <= 2**31", "indices are int32")
_NAN = "NaN counts as larger than infinity. MegDNN leaves its place undefined."


class Argsort(MegDnnOperator):
    """Sorts each row. Ties come in rising order of index for ASCENDING, and in falling order for DESCENDING."""

    names = ("ArgsortForward", "Argsort")

    src = Input(NUMERIC, "M N", "The rows.")
    dst = Output("src", "M N", "The sorted rows.")
    indices = Output(INT32, "M N", "The column that each element came from.")
    order = Scalar(ArgsortOrder, "The direction.", default=ArgsortOrder.ASCENDING)

    checks = (InEnum(), Dtypes(), Shapes(), _INDEXABLE, Contiguous(), DoneIfEmpty(), Pointers())
    example = {"M": 16, "N": 256}
    only_moves = True
    flops = "src.count * N.bit_length()"
    worst_flops = "100 * src.count"
    differences = (_NAN,)


class ArgsortBackward(MegDnnOperator):
    """The gradient of Argsort and TopK: zeros, but for grad[i, indices[i, j]] = diff[i, j]."""

    diff = Input(NUMERIC, "M K", "The gradient of the sorted values.")
    indices = Input(INT32, "M K", "Their columns. Of two that are equal the later wins.")
    grad = Output("diff", "M N", "The gradient of the rows.")
    length = Option(int, "N, the length of the rows.")

    checks = (
        Dtypes(),
        Shapes(),
        Need("K <= N"),
        Contiguous(),
        DoneIfEmpty("grad"),
        Pointers("grad"),
        ClearIf("K == 0", "grad"),
        Pointers(),
    )
    deduce = {"N": "length"}
    example = {"M": 16, "K": 64, "length": "4 * K", "indices": "random.integers(length, size=shape)"}
    only_moves = True
    flops = "grad.count + 8 * diff.count"
    worst_flops = flops


class TopK(MegDnnOperator):
    """Takes the smallest or the largest elements of each row.

    VALUE_IDX_SORTED puts the most extreme first, and orders ties as Argsort does.
    """

    k = Scalar(int, "How many, up to the whole row: the smallest if positive, and the largest if negative.")
    data = Input(NUMERIC, "M N", "The rows, which may lie any distance apart.")
    values = Output(
        "data",
        {"mode == TopKMode.KTH_ONLY": "M", "else": "M min(abs(k),N)"},
        "The elements, or the k-th alone.",
    )
    indices = Output(INT32, "M min(abs(k),N)", "Their columns.", only_if="mode != TopKMode.KTH_ONLY")
    mode = Scalar(TopKMode, "What to return.", default=TopKMode.KTH_ONLY)

    input_checks = (InEnum(), Need("k != 0"))
    checks = (
        Dtypes(),
        Shapes(),
        _INDEXABLE,
        Contiguous("values indices"),
        DoneIfEmpty("values"),
        Need("N > 0"),
        Need("N == 1 or data.strides[1] == 1", "each row must be contiguous"),
        Pointers(),
    )
    example = {"M": 16, "N": 1000, "k": -5, "mode": TopKMode.VALUE_IDX_SORTED}
    only_moves = True
    flops = "4 * data.count"
    worst_flops = "100 * data.count"
    differences = (_NAN,)
