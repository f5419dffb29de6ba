"""Grows a tensor at both ends of each axis."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    Need,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Unsigned,
    WideFloat,
    term,
)
from mlupool_proto.declare.rules import Rule, Test
from mlupool_proto.libraries.megdnn.operators import HOLDABLE, MAX_NDIM, Apart, MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import FLOATS, NUMERIC, exact_integers
from mlupool_proto.types.tensors import Shape, TensorSpec


@term
class PaddingMode(IntEnum):
    """What Padding puts in the new places."""

    REPLICATE = 0
    REFLECT = 1
    CONSTANT = 2


def _fields() -> dict[str, Scalar[Any]]:
    """The fields of MegDNN's Param, which the forward and backward operators share."""
    offsets = {
        f"{end}_offset_dim{axis}": Scalar(
            Unsigned, f"New places at the {end} of axis {axis}.", default=Unsigned(0)
        )
        for end in ("front", "back")
        for axis in range(MAX_NDIM)
    }
    return offsets | {
        "padding_val": WideFloat("The constant, which is converted to the tensor's type.", default=0.0),
        "padding_mode": Scalar(
            PaddingMode,
            "The edge again, the mirror image without the edge, or the constant.",
            default=PaddingMode.CONSTANT,
        ),
    }


class _Offsets(Rule):
    summary = "`front` and `back` stand for the offsets of src's axes"

    def tests(self, declared: Any) -> Iterator[Test]:
        for end in ("front", "back"):
            offsets = ", ".join(f"{end}_offset_dim{axis}" for axis in range(MAX_NDIM))
            yield Test(f"define({end!r}, ({offsets})[:src.rank])", lambda _: "src has no axes")


@term
def grown(tensor: TensorSpec, front: Shape, back: Shape, sign: int = 1) -> Shape:
    return tuple(extent + sign * sum(ends) for extent, *ends in zip(tensor.dims, front, back, strict=True))


@term
def cropped(tensor: TensorSpec, front: Shape, back: Shape) -> Shape:
    return grown(tensor, front, back, -1)


def _enough_to_copy(inner: str) -> tuple[Need, ...]:
    ends = f"for extent, *ends in zip({inner}.dims, front, back)"
    return (
        Need(
            f"all(max(ends) < extent {ends})",
            "REFLECT needs offsets below the axis' length",
            when="padding_mode == PaddingMode.REFLECT",
        ),
        Need(
            f"all(extent or not any(ends) {ends})",
            "an empty axis has no edge",
            when="padding_mode == PaddingMode.REPLICATE",
        ),
    )


# A padded axis has up to three ranges, and the kernel makes one copy for each combination of ranges.
_COPIES = "20000 * prod(1 + (a > 0) + (b > 0) for a, b in zip(front, back))"
_EXAMPLE = {"front_offset_dim0": 1, "front_offset_dim1": 1, "back_offset_dim0": 1, "back_offset_dim1": 1}
_OTHER_AXES = "As in MegDNN, the offsets of axes that the tensor lacks are ignored."


class Padding(MegDnnOperator):
    """Adds places before and after each axis, and fills them with a constant, the edge or a mirror image."""

    names = ("PaddingForward", "Padding")

    src = Input(NUMERIC, "*S", "The tensor, with any strides.")
    dst = Output("src", "*grown(src,front,back)", "The padded tensor.")
    vars().update(_fields())
    vendor = exact_integers("padding_val")

    input_checks = (Ndims("src"), InEnum(), _Offsets(), *_enough_to_copy("src"))
    checks = (
        Dtypes(),
        Shapes(),
        HOLDABLE,
        Apart("dst"),
        DoneIfEmpty("dst"),
        Pointers("src", when="src.count"),
        Pointers("dst"),
    )
    example = _EXAMPLE
    only_moves = True
    flops = "dst.count"
    worst_flops = f"2 * dst.count + {_COPIES}"
    differences = (_OTHER_AXES,)


class PaddingBackward(MegDnnOperator):
    """The gradient of Padding: each place is added to the element that it was copied from, if any."""

    src = Input(FLOATS, "*S", "The gradient of the padded tensor.")
    dst = Output("src", "*cropped(src,front,back)", "The gradient of the tensor, with any strides.")
    vars().update(_fields())

    input_checks = (
        Ndims("src"),
        InEnum(),
        _Offsets(),
        Need("min(cropped(src, front, back)) >= 0", "src must hold the offsets"),
    )
    checks = (
        Dtypes(),
        Shapes(),
        *_enough_to_copy("dst"),
        Contiguous("src"),
        Apart("dst"),
        DoneIfEmpty("dst"),
        Pointers(),
    )
    example = _EXAMPLE | {"padding_mode": PaddingMode.REFLECT}
    flops = "src.count"
    worst_flops = f"10 * src.count + 2 * {_COPIES}"
    differences = (_OTHER_AXES, "16-bit floats are summed in float32.")
