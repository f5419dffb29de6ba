"""Indexing by one vector for each of some axes. The vectors move in step, or each on its own to make a mesh."""

from collections.abc import Sequence
from typing import Any

from mlupool_proto.declare import (
    Deduced,
    DoneIfEmpty,
    Dtypes,
    Input,
    Ints,
    Need,
    Output,
    Overwrites,
    Pointers,
    Shapes,
    term,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.megdnn.operators import Apart, Bounded, Indexers, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import NUMERIC
from mlupool_proto.types.dtypes import BOOL, INT32
from mlupool_proto.types.tensors import Shape, TensorSpec


def vector_axis(axes: Sequence[int]) -> int:
    """The result's axis that replaces the indexed ones: in their place if they are adjacent, and else first."""
    return axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0


@term
def picked(data: TensorSpec, index: Sequence[TensorSpec], axes: Sequence[int]) -> Shape:
    dims = [extent for axis, extent in enumerate(data.dims) if axis not in axes]
    dims.insert(vector_axis(axes), next((one.count for one in index if one.count != 1), 1))
    return tuple(dims)


@term
def meshed(data: TensorSpec, desc: Sequence[TensorSpec], axes: Sequence[int]) -> Shape:
    lengths = {axis: one.dims[-1] for axis, one in zip(axes, desc, strict=True)}
    return tuple(lengths.get(axis, extent) for axis, extent in enumerate(data.dims))


def _names_axes(data: str, vectors: str, first: int = 0) -> tuple[Rule, ...]:
    return (
        Ndims(data),
        Shapes(vectors),
        Bounded(f"{data} {vectors}"),
        Need(f"len(axes) == len({vectors})", "each vector has its axis"),
        Need(f"{first} <= min(axes) and max(axes) < {data}.rank"),
        Need("len({*axes}) == len(axes)", "an axis has one vector"),
    )


def _in_step(data: str) -> tuple[Rule, ...]:
    return (
        *_names_axes(data, "index"),
        Need("all(a < b for a, b in zip(axes, axes[1:]))", "the axes must rise"),
        Need("len({one.count for one in index} - {1}) <= 1", "each vector has the common length, or 1"),
    )


def _batched(data: str) -> tuple[Rule, ...]:
    return (
        *_names_axes(data, "desc", first=1),
        Need(f"all(one.dims[0] == {data}.dims[0] for one in desc)", "each entry of axis 0 has its row"),
    )


_EMPTY = "an empty axis has no index"
_READS = (Dtypes(), Shapes(), Apart("dst"), DoneIfEmpty("dst"), Need("src.count > 0", _EMPTY), Pointers())


def _writes(shape: str) -> tuple[Rule, ...]:
    return (
        Dtypes(),
        Need(f"value.dims == {shape}", "value must have the shape of what is indexed"),
        Apart("data"),
        Bounded("value"),
        Need("data.count or not value.count", _EMPTY),
        DoneIfEmpty("data"),
        Pointers("data"),
        Pointers(when="value.count"),
    )


def _axes(vectors: str, first: int = 0) -> Ints:
    rising = f"range({first}, {first} + len({vectors}))" if first else f"range(len({vectors}))"
    return Ints("The axis that each vector indexes.", default=Deduced(rising))


def _example(vectors: str, shape: str, axis: int, **more: str) -> dict[str, Any]:
    indices = f"random.integers(S[{axis}], size=shape)"
    return {"N": 32, f"{vectors}_shapes": f"[{shape}]", vectors: indices, **more}


_SOURCE, _RESULT = "The elements, with any strides.", "What is taken, with any strides."
_DATA, _VALUE = "What is changed, with any strides.", "An element for each indexed place, with any strides."
_UPDATED = "The changed tensor."
_VECTORS = "The indices. A negative one counts from the end, and one outside its axis is a fault."
_ROWS = f"For each axis, a row of indices for each entry of axis 0. {_VECTORS.partition('. ')[2]}"
_CHECKED = ("Indices are checked, where MegDNN reads or writes outside the tensor.",)


class IndexingMultiAxisVec(MegDnnOperator):
    """Takes elements as NumPy's advanced indexing does.

    The indexed axes become one, which takes their place if they are adjacent, and otherwise comes first.
    """

    src = Input((*NUMERIC, BOOL), "*S", _SOURCE)
    index = Indexers(INT32, "_", _VECTORS)
    dst = Output("src", "*picked(src,index,axes)", _RESULT)
    axes = _axes("index")

    input_checks = _in_step("src")
    checks = _READS
    example = _example("index", "(N,)", 0)
    only_moves = True
    flops = "dst.count"
    worst_flops = "20 * dst.count"


class IndexingSetMultiAxisVec(MegDnnOperator):
    """Replaces the elements that IndexingMultiAxisVec takes. Of two values for one place, the last stays."""

    data = Input((*NUMERIC, BOOL), "*S", _DATA)
    value = Input("data", "*V", _VALUE)
    index = Indexers(INT32, "_", _VECTORS)
    updated = Overwrites("data", _UPDATED)
    axes = _axes("index")

    input_checks = _in_step("data")
    checks = _writes("picked(data, index, axes)")
    example = _example("index", "(N,)", 0, V="(N, *S[1:])")
    only_moves = True
    flops = "value.count"
    worst_flops = "20 * value.count"


class IndexingIncrMultiAxisVec(IndexingSetMultiAxisVec):
    """Adds to the elements that IndexingMultiAxisVec takes. A place that is named twice gets both values."""

    only_moves = False


class MeshIndexing(MegDnnOperator):
    """Indexes each of some axes by its own vector, whose length the axis then has."""

    may_be_quantised = True

    src = Input(NUMERIC, "*S", _SOURCE)
    desc = Indexers(INT32, "_", _VECTORS)
    dst = Output("src", "*meshed(src,desc,axes)", _RESULT)
    axes = _axes("desc")

    input_checks = _names_axes("src", "desc")
    checks = _READS
    example = _example("desc", "(N,)", 0)
    only_moves = True
    flops = "dst.count"
    worst_flops = "20 * dst.count"
    differences = _CHECKED


class SetMeshIndexing(MegDnnOperator):
    """Replaces the elements that MeshIndexing takes. Of two values for one place, the last stays."""

    may_be_quantised = True

    data = Input(NUMERIC, "*S", _DATA)
    value = Input("data", "*V", _VALUE)
    desc = Indexers(INT32, "_", _VECTORS)
    updated = Overwrites("data", _UPDATED)
    axes = _axes("desc")

    input_checks = _names_axes("data", "desc")
    checks = _writes("meshed(data, desc, axes)")
    example = _example("desc", "(N,)", 0, V="(N, *S[1:])")
    only_moves = True
    flops = "value.count"
    worst_flops = "20 * value.count"
    differences = _CHECKED


class IncrMeshIndexing(SetMeshIndexing):
    """Adds to the elements that MeshIndexing takes. A place that is named twice gets both values."""

    only_moves = False
    may_be_quantised = False


class BatchedMeshIndexing(MeshIndexing):
    """As MeshIndexing, but each entry of axis 0 has indices of its own."""

    src = Input(NUMERIC, "*S", _SOURCE)
    desc = Indexers(INT32, "_ _", _ROWS)
    dst = Output("src", "*meshed(src,desc,axes)", _RESULT)
    axes = _axes("desc", first=1)

    input_checks = _batched("src")
    example = _example("desc", "(S[0], N)", 1)


class BatchedSetMeshIndexing(SetMeshIndexing):
    """Replaces the elements that BatchedMeshIndexing takes. Of two values for one place, the last stays."""

    data = Input(NUMERIC, "*S", _DATA)
    value = Input("data", "*V", _VALUE)
    desc = Indexers(INT32, "_ _", _ROWS)
    updated = Overwrites("data", _UPDATED)
    axes = _axes("desc", first=1)

    input_checks = _batched("data")
    example = _example("desc", "(S[0], N)", 1, V="(S[0], N, *S[2:])")


class BatchedIncrMeshIndexing(BatchedSetMeshIndexing):
    """Adds to the elements that BatchedMeshIndexing takes. A place that is named twice gets both values."""

    only_moves = False
    may_be_quantised = False
