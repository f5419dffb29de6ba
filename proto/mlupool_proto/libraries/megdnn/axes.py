"""What the operators that work along one axis of `src` share."""

from mlupool_proto.declare import Need, term
from mlupool_proto.libraries.megdnn.operators import Ndims
from mlupool_proto.types.tensors import Shape, TensorSpec

NO_AXIS = 2**31 - 1
"""The default of an axis that must be set."""

HAS_AXIS = (Ndims("src"), Need("0 <= axis < src.rank", "axis must be set to one of src's"))


@term
def collapsed(tensor: TensorSpec, axis: int) -> Shape:
    return (*tensor.dims[:axis], 1, *tensor.dims[axis + 1 :])
