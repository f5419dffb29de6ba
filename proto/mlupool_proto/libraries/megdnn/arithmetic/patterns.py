"""Tensors that are made from settings alone."""

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Double,
    Dtypes,
    IntsOption,
    Need,
    Option,
    Output,
    Pointers,
    Scalar,
    Shapes,
    WideFloat,
    term,
)
from mlupool_proto.libraries.megdnn.operators import Apart, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC, STORED_AS, DTypeEnum, exact_integers
from mlupool_proto.types.dtypes import BOOL, FLOAT
from mlupool_proto.types.enums import DataType


@term
def stored_as(dtype: DTypeEnum) -> DataType | None:
    return STORED_AS.get(dtype)


class Fill(MegDnnOperator):
    """Sets every element to one value, which is converted as by TypeCvt."""

    dst = Output((*NUMERIC, BOOL), "*S", "The filled tensor, with any strides.")
    value = WideFloat("The value.", default=0.0)
    shape = IntsOption("The shape of dst.")
    dst_dtype = Option(DataType, "The type of dst.", default=FLOAT)
    vendor = exact_integers("the value")

    checks = (
        Ndims(),
        Dtypes(),
        DoneIfEmpty(),
        Apart("dst"),
        Pointers(),
    )
    deduce = {"S": "shape"}
    example = {"value": 1.0, "shape": (64, 64)}
    flops = "dst.count"
    worst_flops = flops


class Eye(MegDnnOperator):
    """Makes a matrix of zeros, with ones on a diagonal."""

    dst = Output((*NUMERIC, BOOL), "M N", "The matrix.")
    k = Scalar(int, "The ones are where column = row + k.", default=0)
    dtype = Scalar(DTypeEnum, "The type of dst.", default=DTypeEnum.Float32)
    shape = IntsOption("The rows and columns of dst.", "2")

    input_checks = (Need("stored_as(dtype)", "it must be a numeric type or Bool"),)
    checks = (Need("dst.dtype == stored_as(dtype)"), Shapes(), Contiguous(), DoneIfEmpty(), Pointers())
    deduce = {"M": "shape[0]", "N": "shape[1]", "dst_dtype": "stored_as(dtype)"}
    example = {"shape": (64, 64)}
    flops = "dst.count"
    worst_flops = flops


class Linspace(MegDnnOperator):
    """Makes evenly spaced numbers, which are computed in double and converted as by TypeCvt.

    Integers between whole ends are computed exactly, and truncated.
    """

    dst = Output(NUMERIC, "N", "The numbers.")
    start = Scalar(Double, "The first number.", default=0.0)
    stop = Scalar(Double, "Where the numbers end.", default=1.0)
    endpoint = Scalar(bool, "Whether stop is the last number, and not the one after it.", default=True)
    num = Option(int, "How many there are.")
    dst_dtype = Option(DataType, "The type of dst.", default=FLOAT)

    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty(), Pointers())
    deduce = {"N": "num"}
    example = {"num": 4096}
    flops = "8 * dst.count"
    worst_flops = flops
