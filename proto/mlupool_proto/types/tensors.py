"""What a tensor descriptor says, as an immutable value."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import prod

from mlupool_proto.types.dtypes import SIZES, size_of
from mlupool_proto.types.limits import MAX_RANK

Shape = tuple[int, ...]
Axis = tuple[int, ...]
"""One axis of a loop over several tensors: its extent, and then each tensor's stride along it."""


class TensorSpec:
    """A tensor's type and arrangement, valid or not.

    Specs hash by identity, which makes them the cheapest of cache keys. Get one that will be a key from `tensor_spec`.
    """

    __slots__ = (
        "_strides", "bytes", "contiguous", "count", "crowded", "dims", "dtype", "is_sound", "layout",
        "onchip_dtype", "rank", "reach",
    )  # fmt: skip

    def __init__(
        self, layout: int, dtype: int, dims: Shape, strides: Shape | None, onchip_dtype: int
    ) -> None:
        self.layout = layout
        self.dtype = dtype
        self.onchip_dtype = onchip_dtype
        self.dims = dims
        self.rank = rank = len(dims)
        self.is_sound = not rank or (rank <= MAX_RANK and min(dims) >= 0)
        """Whether an array could have its shape."""
        self.count: int = prod(dims)
        self.bytes = size = self.count * SIZES.get(dtype, 0)
        self._strides = strides
        self.contiguous = True
        self.reach = 0, size
        """The range of bytes that the elements span, from the tensor's pointer."""
        self.crowded = False
        """Whether strides make elements share memory, so much that there are more elements than their reach holds."""
        if strides is not None:
            self._follow(strides)

    @property
    def strides(self) -> Shape:
        if self._strides is None:
            self._strides = row_major(self.dims)
        return self._strides

    @property
    def dense(self) -> bool:
        """Whether some order of the axes is contiguous."""
        step = 1
        for stride, extent in sorted(zip(self.strides, self.dims, strict=True)):
            if extent > 1:
                if stride != step:
                    return False
                step *= extent
        return True

    def _follow(self, strides: Shape) -> None:
        axes = list(zip(self.dims, strides, row_major(self.dims), strict=True))
        self.contiguous = all(extent == 1 or stride == packed for extent, stride, packed in axes)
        if self.count and not self.contiguous:
            size = size_of(self.dtype)
            ends = [(extent - 1) * stride * size for extent, stride, _ in axes]
            low, high = sum(end for end in ends if end < 0), size + sum(end for end in ends if end > 0)
            self.reach, self.crowded = (low, high), self.bytes > high - low


tensor_spec: Callable[[int, int, Shape, Shape | None, int], TensorSpec] = lru_cache(maxsize=4096)(TensorSpec)
"""Makes a TensorSpec, but gives the same object as last time if that was recent."""


def unset_spec(layout: int, dtype: int, onchip_dtype: int) -> TensorSpec:
    """What a descriptor holds before it is given a shape: no axes, and unlike a scalar, no elements."""
    spec = TensorSpec(layout, dtype, (), None, onchip_dtype)
    spec.count = spec.bytes = 0
    spec.reach = 0, 0
    return spec


def row_major(dims: Shape) -> Shape:
    strides = []
    step = 1
    for extent in reversed(dims):
        strides.append(step)
        step *= extent
    return tuple(strides[::-1])


def merged(axes: Iterable[Axis]) -> list[Axis]:
    """The fewest axes that visit the same places in the same order. The outermost comes first."""
    fewer: list[Axis] = []
    for extent, *steps in axes:
        if extent == 1:
            continue
        if fewer and all(outer == extent * step for outer, step in zip(fewer[-1][1:], steps, strict=True)):
            extent *= fewer.pop()[0]
        fewer.append((extent, *steps))
    return fewer


def jointly_dense(*tensors: TensorSpec) -> bool:
    """Whether the tensors have no gaps and the same order in memory, so that one flat loop can serve them all."""
    for first in tensors:
        if not first.contiguous:
            return first.dense and all(
                tensor.count == 1 or (tensor.dims == first.dims and _steps(tensor) == _steps(first))
                for tensor in tensors
            )
    return True


def _steps(tensor: TensorSpec) -> list[int]:
    return [stride for extent, stride in zip(tensor.dims, tensor.strides, strict=True) if extent != 1]
