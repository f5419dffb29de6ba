"""Several arrays as one."""

from mlupool_proto.declare import Inputs, Output, Scalar, term
from mlupool_proto.libraries.array.operators import ArrayOperator, Defined
from mlupool_proto.libraries.array.shapes import axis_among, recent
from mlupool_proto.libraries.array.types import EVERY_TYPE
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape, TensorSpec

# Each array costs a view and a plan for its copy, however small it is.
_WORST_FLOPS = "20_000 * len(arrays) + 8 * result.count"


@term
@recent
def concatenated(arrays: tuple[TensorSpec, ...], axis: int) -> Shape:
    first = arrays[0].dims
    axis = axis_among(axis, len(first))
    before, after = first[:axis], first[axis + 1 :]
    for number, one in enumerate(arrays):
        if one.rank != len(first) or one.dims[:axis] != before or one.dims[axis + 1 :] != after:
            raise Refused(
                f"arrays[{number}] has shape {one.dims}, but may differ from the {first} of arrays[0] "
                f"only along axis {axis}"
            )
    return (*before, sum([one.dims[axis] for one in arrays]), *after)


@term
@recent
def stacked(arrays: tuple[TensorSpec, ...], axis: int) -> Shape:
    first = arrays[0].dims
    axis = axis_among(axis, len(first) + 1)
    for number, one in enumerate(arrays):
        if one.dims != first:
            raise Refused(f"arrays[{number}] has shape {one.dims}, but arrays[0] has {first}")
    return (*first[:axis], len(arrays), *first[axis:])


class Concat(ArrayOperator):
    """Joins arrays along one of their axes."""

    arrays = Inputs(EVERY_TYPE, "*_", "The arrays, whose shapes may differ only along `axis`.")
    result = Output("arrays[0]", "*concatenated(arrays,axis)", "One after another.")
    axis = Scalar(int, "The axis. A negative one counts from the end.", default=0)

    input_checks = (Defined("concatenated(arrays, axis)", "shapes that differ only along the axis"),)
    example = {"N": 64, "C": 64, "arrays_shapes": "[(N, C)] * 2"}
    only_moves = True
    flops = "result.count"
    worst_flops = _WORST_FLOPS


class Stack(ArrayOperator):
    """Joins arrays of one shape along a new axis."""

    arrays = Inputs(EVERY_TYPE, "*_", "The arrays.")
    result = Output("arrays[0]", "*stacked(arrays,axis)", "One after another.")
    axis = Scalar(int, "The new axis, among the result's. A negative one counts from the end.", default=0)

    input_checks = (Defined("stacked(arrays, axis)", "equal shapes, and an axis of the result"),)
    example = Concat.example
    only_moves = True
    flops = "result.count"
    worst_flops = _WORST_FLOPS
