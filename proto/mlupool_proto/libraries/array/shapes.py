"""NumPy's rules for axes and broadcasting.

The checks of one call ask for its result's shape several times, so the terms that work one out keep recent answers.
"""

from functools import lru_cache

from mlupool_proto.declare import term
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape

recent = lru_cache(maxsize=16)


def axis_among(axis: int, rank: int) -> int:
    """An axis counted from the start. A negative one counts from the end."""
    if not -rank <= axis < rank:
        raise Refused(f"axis {axis} is out of range for {rank} dimensions")
    return axis % rank


@recent
def axes_among(axes: tuple[int, ...], rank: int) -> tuple[int, ...]:
    found = tuple(axis_among(axis, rank) for axis in axes)
    if len(set(found)) < len(found):
        raise Refused(f"axes is {axes!s:.80}, but must not name an axis twice")
    return found


@term
@recent
def broadcast_shape(*shapes: Shape) -> Shape:
    """The shape that all these broadcast to."""
    common = [1] * max(map(len, shapes))
    for shape in shapes:
        for axis, extent in enumerate(shape, len(common) - len(shape)):
            if common[axis] == 1:
                common[axis] = extent
            elif extent not in (1, common[axis]):
                raise Refused(f"the shapes {' and '.join(map(str, shapes)):.200} do not broadcast together")
    return tuple(common)
