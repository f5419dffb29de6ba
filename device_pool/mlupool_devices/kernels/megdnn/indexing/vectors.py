"""MegDNN's multi-axis, mesh and batched mesh indexing. Each makes a `Selection`, and gets, sets or adds through it."""

from collections.abc import Callable, Sequence
from typing import Any

from mlupool_devices.kernels.binding import Array, Bound, staged_kernel
from mlupool_devices.kernels.megdnn.selections import Lookup, Selection, updating
from mlupool_proto.declare import Operator
from mlupool_proto.libraries.megdnn.indexing import vectors as ops

_Select = Callable[[Array, list[Array], Sequence[int]], Selection]


def _multi_axis(data: Array, index: list[Array], axes: Sequence[int]) -> Selection:
    along: list[int | None] = [axis for axis in range(data.ndim) if axis not in axes]
    along.insert(ops.vector_axis(axes), None)
    turned = tuple(slice(None) if axis is None else None for axis in along)
    lookups = [Lookup(f"index[{k}]", index[k][turned], axis) for k, axis in enumerate(axes)]
    return Selection(data, along, lookups, wraps=True)


def _mesh(data: Array, desc: list[Array], axes: Sequence[int]) -> Selection:
    """Selects every combination of the index vectors. In the batched form, each has a row for each entry of axis 0."""
    lookups = []
    for k, axis in enumerate(axes):
        own = (0, axis)[-desc[k].ndim :]
        turned = tuple(slice(None) if other in own else None for other in range(data.ndim))
        lookups.append(Lookup(f"desc[{k}]", desc[k][turned], axis))
    return Selection(data, [None if axis in axes else axis for axis in range(data.ndim)], lookups, wraps=True)


def _kernels(select: _Select, get: type[Operator], put: type[Operator], add: type[Operator]) -> None:
    @staged_kernel(get, widen=False)
    def getting(call: Any, src: Array, vectors: list[Array], dst: Array) -> Bound:
        return select(src, vectors, call.axes).getting(dst)

    @staged_kernel(put, widen=False)
    def setting(call: Any, data: Array, value: Array, vectors: list[Array], updated: Array) -> Bound:
        return updating(data, updated, select(updated, vectors, call.axes).setting(value))

    @staged_kernel(add, widen=False)
    def adding(call: Any, data: Array, value: Array, vectors: list[Array], updated: Array) -> Bound:
        return updating(data, updated, select(updated, vectors, call.axes).adding(value, call.data.dtype))


_kernels(_multi_axis, ops.IndexingMultiAxisVec, ops.IndexingSetMultiAxisVec, ops.IndexingIncrMultiAxisVec)
_kernels(_mesh, ops.MeshIndexing, ops.SetMeshIndexing, ops.IncrMeshIndexing)
_kernels(_mesh, ops.BatchedMeshIndexing, ops.BatchedSetMeshIndexing, ops.BatchedIncrMeshIndexing)
