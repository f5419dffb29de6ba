"""MegDNN tensors to and from NumPy."""

import numpy as np

from mlupool.megdnn import DType, DTypeEnum, TensorLayout, TensorND
from mlupool_proto.types import dtypes
from tests.support.c_style import download, upload


def _within(memory, layout, dtype):
    steps = [step * dtype.itemsize for step in layout.stride]
    return np.ndarray(layout.shape, dtype, memory, -layout.span().start, steps)


def place(array, dtype=None, strides=None):
    """A tensor with the array's bits, spread out by strides that may be 0 or negative."""
    dtype = dtype or next(DType(one) for one in DTypeEnum if one.name.lower() == array.dtype.name)
    layout = TensorLayout(array.shape, dtype, strides)
    if not array.size:
        return TensorND(None, layout)
    memory = np.zeros(len(layout.span()), np.uint8)
    _within(memory, layout, array.dtype)[...] = array
    return TensorND(upload(memory) - layout.span().start, layout)


def read(tensor):
    layout, span = tensor.layout, tensor.layout.span()
    dtype = dtypes.to_numpy(layout.spec.dtype)
    if not span:
        return np.empty(layout.shape, dtype)
    return _within(download(tensor.raw_ptr + span.start, len(span), np.uint8), layout, dtype).copy()


def layout_of(argument):
    """An argument of `exec` as the other methods take it."""
    if isinstance(argument, list):
        return list(map(layout_of, argument))
    if hasattr(argument, "vec"):
        return argument.axis, argument.vec.layout
    return getattr(argument, "layout", argument)


def scattered_strides(random, shape):
    """Half the time none. Else the axes in any order, some backwards and some with gaps."""
    if random.random() < 0.5:
        return None
    strides, reach = [0] * len(shape), 1
    for axis in random.permutation(len(shape)):
        strides[axis] = reach * int(random.choice([1, 1, -1, 2]))
        reach = abs(strides[axis]) * shape[axis]
    return strides
