"""The same elements in another shape."""

from math import prod

from mlupool_proto.declare import Deduced, Input, Ints, Need, Output, term
from mlupool_proto.libraries.array.operators import ArrayOperator, Defined
from mlupool_proto.libraries.array.shapes import axes_among, recent
from mlupool_proto.libraries.array.types import EVERY_TYPE
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_RANK
from mlupool_proto.types.tensors import Shape

_FEW_AXES = Need(f"len(shape) <= {MAX_RANK}")


@term
@recent
def reshaped(dims: Shape, shape: Shape) -> Shape:
    if shape.count(-1) > 1 or min(shape, default=0) < -1:
        raise Refused(f"shape is {shape}, but can have no negative extent other than one -1")
    count, known = prod(dims), abs(prod(shape))
    if (not known or count % known) if -1 in shape else count != known:
        raise Refused(f"x has shape {dims}, whose {count} elements cannot take the shape {shape}")
    return tuple(count // known if extent == -1 else extent for extent in shape)


@term
@recent
def transposed(dims: Shape, axes: tuple[int, ...]) -> Shape:
    if len(axes) != len(dims):
        raise Refused(f"axes has {len(axes)} entries, but x has {len(dims)} dimensions")
    return tuple(dims[axis] for axis in axes_among(axes, len(dims)))


class Reshape(ArrayOperator):
    """Gives the elements another shape, in the same order."""

    x = Input(EVERY_TYPE, "*S", "The array.")
    result = Output("x", "*reshaped(S,shape)", "Its elements.")
    shape = Ints("The new extents. One may be -1, for whatever fits.", wide=True, default=Deduced("()"))

    input_checks = (_FEW_AXES, Defined("reshaped(x.dims, shape)", "a shape with as many elements as x"))
    example = {"shape": -1}
    only_moves = True
    flops = "result.count"
    worst_flops = flops


class Transpose(ArrayOperator):
    """Reorders the axes."""

    x = Input(EVERY_TYPE, "*S", "The array.")
    result = Output("x", "*transposed(S,axes)", "Its elements.")
    axes = Ints(
        "The axis of x that each axis of the result is.", default=Deduced("tuple(range(x.rank))[::-1]")
    )

    input_checks = (Defined("transposed(x.dims, axes)", "each axis of x once"),)
    only_moves = True
    flops = "result.count"
    worst_flops = "8 * x.count"


class Full(ArrayOperator):
    """Fills a new array with a value, or with an array that broadcasts to its shape."""

    value = Input(EVERY_TYPE, "*V", "The value, which also gives the type.")
    result = Output("value", "*shape", "The filled array.")
    shape = Ints("The extents.", wide=True, default=Deduced("()"))

    input_checks = (
        _FEW_AXES,
        Need("min(shape, default=0) >= 0"),
        Defined("broadcast_shape(value.dims, shape)", "shapes that broadcast"),
        Need("broadcast_shape(value.dims, shape) == shape"),
    )
    example = {"V": (1,), "shape": (64, 64)}
    only_moves = True
    flops = "result.count"
    worst_flops = "8 * result.count"
