"""The header's base classes that have members. The empty ones are generated."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mlupool.megdnn import indexers
from mlupool.megdnn.operators import OperatorBase
from mlupool.megdnn.tensors import TensorLayout, TensorShape
from mlupool_proto.declare.values import C_SIZE
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.megdnn.moving.padding import PaddingMode
from mlupool_proto.types.errors import Refused

__all__ = ["IndexingMultiAxisVecBase", "MeshBase", "PaddingBase", "ParamPackConcatSplitBase"]


class PaddingBase(OperatorBase):
    Mode = PaddingMode


class ParamPackConcatSplitBase(OperatorBase):
    @staticmethod
    def gen_offsets(shapes: Sequence[TensorShape], alignment: int, dtype_size: int) -> list[int]:
        """Where each part begins and ends, in elements, if each begins at a multiple of `alignment` bytes."""
        alignment, dtype_size = C_SIZE.accept("alignment", alignment), C_SIZE.accept("dtype_size", dtype_size)
        if alignment.bit_count() != 1:
            raise Refused(f"alignment is {alignment}, but must be a power of two")
        if not dtype_size or max(alignment, dtype_size) % dtype_size:
            raise Refused(f"dtype_size is {dtype_size}, but must divide the alignment of {alignment}")
        step, end, offsets = max(alignment // dtype_size, 1), 0, []
        for shape in shapes:
            begin = end + -end % step
            end = begin + (shape if isinstance(shape, TensorLayout) else TensorLayout(shape)).total_nr_elems()
            offsets += [begin, end]
        if end >= 2**31:
            raise Refused(f"the parts end at {end}, but an offset must be below 2^31")
        return offsets

    def _values(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return super()._values(arguments) | {"clears_tail": False}


class _IndexedByVectors(OperatorBase):
    AxisIndexer = indexers.AxisIndexer
    AxisIndexerLayoutOnly = indexers.AxisIndexerLayoutOnly
    IndexDesc = list[indexers.AxisIndexer]
    IndexDescLayoutOnly = list[indexers.AxisIndexerLayoutOnly]

    def _values(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The declaration has the vectors as a list, and their axes as a setting."""
        name = self.Param.declared.lists[0].name
        given = arguments[name]
        try:
            pairs = [(one.axis, one.vec) if isinstance(one, indexers.AxisIndexer) else one for one in given]
            axes, vectors = zip(*pairs, strict=True)
        except (TypeError, ValueError):
            interrupts.reraise()
            raise self._refused(f"{name} is {given!r:.80}, but must be a list of axes with vectors") from None
        return super()._values(arguments | {name: vectors, "axes": axes})


class IndexingMultiAxisVecBase(_IndexedByVectors):
    class ExecInfo(NamedTuple):
        """What MegDNN passes to its own kernels. Nothing here takes or gives one."""

        idx_axis: int
        value_stride: int
        error_tracker: object = None
        error_info: object = None

    @staticmethod
    def extract_index_layout(index: indexers.IndexDesc) -> list[indexers.AxisIndexerLayoutOnly]:
        return [indexers.AxisIndexerLayoutOnly(one.axis, one.vec.layout) for one in index]

    @staticmethod
    def get_nonindex_axes(src_ndim: int, index: indexers.IndexDesc) -> list[int]:
        """The axes that no vector indexes."""
        axes = [one.axis for one in index]
        if axes != [axis for axis in range(src_ndim) if axis in axes]:
            raise Refused(f"index has the axes {axes}, but they must rise from 0 to below {src_ndim}")
        return [axis for axis in range(src_ndim) if axis not in axes]

    @classmethod
    def get_value_iter_optimized_layout(
        cls, data: TensorLayout, value: TensorLayout, index: indexers.IndexDesc, idx_axis: int
    ) -> tuple[TensorLayout, int]:
        """The shape of value with the strides of data in the fewest axes, and the indexed axis, whose stride is 0."""
        rest = cls.get_nonindex_axes(data.ndim, index)
        if not 0 <= idx_axis < value.ndim == len(rest) + 1:
            raise Refused(
                f"value has shape {value.shape}, but must have {len(rest) + 1} axes, with axis {idx_axis}"
            )
        before, after = (
            data.dimshuffle(axes).collapse_contiguous() if axes else TensorLayout()
            for axes in (rest[:idx_axis], rest[idx_axis:])
        )
        shape = (*before.shape, value.shape[idx_axis], *after.shape)
        return TensorLayout(shape, data.dtype, (*before.stride, 0, *after.stride)), before.ndim


class MeshBase(_IndexedByVectors): ...
