"""Elemwise, with its queries about modes and shapes."""

from collections.abc import Sequence

from mlupool.megdnn.generated import operators as generated
from mlupool.megdnn.tensors import TensorFormat, TensorLayout, TensorShape
from mlupool_proto.libraries.megdnn import modes
from mlupool_proto.libraries.megdnn.arithmetic.elemwise import common_shape
from mlupool_proto.types.tensors import Shape

__all__ = ["Elemwise", "ElemwiseForward"]


class ElemwiseForward(generated.ElemwiseForward):
    """Applies a function to one to four tensors, which broadcast as in NumPy."""

    ModeTrait = modes.ModeTrait

    def mode_trait(self) -> modes.ModeTrait:
        """What the mode in `param` takes."""
        return modes.ModeTrait.from_mode(self.param.mode)

    @classmethod
    def deduce_shape(cls, src: Sequence[TensorShape]) -> Shape:
        """The shape that any number of shapes broadcast to."""
        specs = [TensorLayout(shape).spec for shape in src]
        shape = common_shape(specs)
        if not (shape and all(spec.rank for spec in specs)):
            found = [spec.dims for spec in specs]
            raise cls._refused(f"src is {found}, but must be shapes that have axes and broadcast")
        return shape

    @classmethod
    def deduce_format(cls, src: Sequence[TensorFormat]) -> TensorFormat:
        """The one format among them that is not the default, or else the default."""
        if len(others := {one for one in src if one != TensorFormat()}) > 1:
            raise cls._refused(f"src is {src!r:.200}, but may have only one format besides the default")
        return others.pop() if others else TensorFormat()


Elemwise = ElemwiseForward
