"""Indexing in which each element has indices of its own."""

from mlupool_proto.declare import (
    ClearIf,
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    IntsOption,
    Need,
    Output,
    Overwrites,
    Pointers,
    Scalar,
    Shapes,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.megdnn.operators import Apart, Bounded, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import FLOAT, INT32

_CHECKED = "Coordinates are checked: one outside its axis, or negative, is a fault."


def _one_index_each(data: str) -> tuple[Rule, ...]:
    return (
        Ndims(f"{data} index"),
        Need(f"0 <= axis < {data}.rank"),
        Need(f"index.dims == {data}.dims[:axis] + {data}.dims[axis + 1:]", "index lacks only the axis"),
        Need(f"{data}.count or not index.count", "an empty axis has no index"),
    )


class IndexingOneHot(MegDnnOperator):
    """Takes one element from each line along an axis. An index outside the axis, or negative, is a fault."""

    names = ("IndexingOneHotForward", "IndexingOneHot")
    may_be_quantised = True

    src = Input(NUMERIC, "*S", "The lines.")
    index = Input(INT32, "*I", "The place in each line: the shape of src without the axis.")
    dst = Output("src", "*with_extent(src,axis,1)", "The elements.")
    axis = Scalar(int, "The axis of the lines.", default=0)

    input_checks = _one_index_each("src")
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("dst"), Pointers())
    example = {"I": "S[1:]", "index": "random.integers(S[0], size=shape)"}
    only_moves = True
    flops = "20 * dst.count"
    worst_flops = flops


class IndexingSetOneHot(MegDnnOperator):
    """Replaces one element of each line along an axis. An index outside the axis, or negative, is a fault."""

    names = ("IndexingSetOneHotForward", "IndexingSetOneHot")
    may_be_quantised = True

    data = Input(NUMERIC, "*S", "The lines.")
    index = Input(INT32, "*I", "The place in each line: the shape of data without the axis.")
    sub = Input("data", "*V", "The new elements: the shape of data with 1 for the axis.")
    updated = Overwrites("data", "The lines with their new elements.")
    axis = Scalar(int, "The axis of the lines.", default=0)

    input_checks = _one_index_each("data")
    checks = (
        Dtypes(),
        Need("sub.dims == with_extent(data, axis, 1)"),
        Contiguous(),
        DoneIfEmpty("data"),
        Pointers(),
    )
    example = {**IndexingOneHot.example, "V": "(1, *I)"}
    only_moves = True
    flops = "20 * sub.count"
    worst_flops = flops


_IS_NON_OVERLAPPING = "A promise that no coordinates come twice. It changes no result."


class IndexingRemap(MegDnnOperator):
    """Takes the element at each of a map's coordinates."""

    names = ("IndexingRemapForward", "IndexingRemap", "TensorRemapForward", "TensorRemap")

    src = Input((FLOAT, INT32), "*S", "The elements, with any strides.")
    map = Input(INT32, "*D src.rank", "For each element of dst, its coordinates in src.")
    dst = Output("src", "*D", "What is taken, with any strides.")
    is_non_overlapping = Scalar(bool, _IS_NON_OVERLAPPING, default=False)

    checks = (
        Dtypes(),
        Shapes(),
        Ndims(),
        Contiguous("map"),
        Bounded("src"),
        Apart("dst"),
        DoneIfEmpty("dst"),
        Need("src.count > 0", "an empty tensor has no coordinates"),
        Pointers(),
    )
    example = {"map": "random.integers(S, size=shape)"}
    only_moves = True
    flops = "10 * map.count"
    worst_flops = flops
    differences = (_CHECKED,)


class IndexingRemapBackward(MegDnnOperator):
    """The gradient of IndexingRemap: zeros, to which each element is added at its coordinates."""

    names = ("IndexingRemapBackward", "TensorRemapBackward")

    diff = Input((FLOAT, INT32), "*D", "The gradient of what was taken, with any strides.")
    map = Input(INT32, "*D M", "For each element of diff, its coordinates in grad.")
    grad = Output("diff", "*S", "The gradient of the elements, with any strides.")
    is_non_overlapping = Scalar(bool, _IS_NON_OVERLAPPING, default=False)
    grad_shape = IntsOption("The shape of the result.")

    deduce = {"S": "grad_shape"}
    checks = (
        Dtypes(),
        Shapes(),
        Ndims(),
        Need("M == grad.rank"),
        Contiguous("map"),
        Apart("grad"),
        Need("grad.count or not diff.count", "an empty tensor has no coordinates"),
        DoneIfEmpty("grad"),
        Pointers("grad"),
        ClearIf("diff.count == 0", "grad"),
        Pointers(),
    )
    example = {"M": 2, "grad_shape": "(64,) * M", "map": "random.integers(grad_shape, size=shape)"}
    flops = "10 * map.count"
    worst_flops = flops
    differences = (_CHECKED,)
