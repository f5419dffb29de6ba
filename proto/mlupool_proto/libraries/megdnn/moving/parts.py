"""Joins tensors along an axis, and takes one apart."""

from collections.abc import Sequence

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    Inputs,
    IntsOption,
    Need,
    Output,
    Outputs,
    Pointers,
    Scalar,
    Shapes,
    term,
)
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.tensors import Shape, TensorSpec


@term
def with_extent(tensor: TensorSpec, axis: int, extent: int) -> Shape:
    return (*tensor.dims[:axis], extent, *tensor.dims[axis + 1 :])


@term
def differ_only_along(parts: Sequence[TensorSpec], axis: int) -> bool:
    return len({(part.rank, with_extent(part, axis, 0)) for part in parts}) == 1


@term
def joined(parts: Sequence[TensorSpec], axis: int) -> Shape:
    return with_extent(parts[0], axis, sum(part.dims[axis] for part in parts))


class Concat(MegDnnOperator):
    """Joins tensors along an axis."""

    names = ("ConcatForward", "Concat")

    srcs = Inputs(NUMERIC, "*_", "The parts, whose shapes differ only along the axis.")
    dst = Output("srcs[0]", "*joined(srcs,axis)", "The parts, one after another.")
    axis = Scalar(int, "The axis to join along.", default=0)

    input_checks = (
        Ndims("srcs"),
        Need("0 <= axis < len(srcs[0].dims)"),
        Need("differ_only_along(srcs, axis)"),
    )
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("dst"), Pointers())
    example = {"N": 32, "C": 64, "srcs_shapes": "[(N, C)] * 2"}
    only_moves = True
    flops = "dst.count + 1000 * len(srcs)"
    worst_flops = "dst.count + 8000 * len(srcs)"


class Split(MegDnnOperator):
    """Cuts a tensor into parts along an axis."""

    names = ("SplitForward", "Split")

    src = Input(NUMERIC, "*S", "The whole.")
    dsts = Outputs("src", "*_", "The parts, in order.", shapes="[with_extent(src, axis, n) for n in sizes]")
    axis = Scalar(int, "The axis to cut along.", default=0)
    sizes = IntsOption("The length of each part along the axis.")

    input_checks = (Ndims("src"), Need("0 <= axis < src.rank"))
    checks = (
        Dtypes(),
        Need("dsts[0].rank == src.rank and differ_only_along(dsts, axis)"),
        Need("joined(dsts, axis) == src.dims", "the parts must make up the whole"),
        Contiguous(),
        DoneIfEmpty("src"),
        Pointers(),
    )
    example = {"sizes": "(S[0] // 2, S[0] - S[0] // 2)"}
    only_moves = True
    flops = "src.count + 1000 * len(dsts)"
    worst_flops = "src.count + 8000 * len(dsts)"
