"""Functions of corresponding elements."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Inputs,
    Need,
    Output,
    Pointers,
    Scalar,
    Scope,
    Shapes,
    Vendor,
    term,
)
from mlupool_proto.declare.expressions import member_name
from mlupool_proto.declare.parameters import ParameterList
from mlupool_proto.declare.rules import Rule, Test
from mlupool_proto.host import interrupts
from mlupool_proto.libraries.megdnn.modes import TRAITS, ElemwiseMode
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.types import FLOATS, INTEGERS, NUMERIC
from mlupool_proto.types.dtypes import BOOL
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.tensors import Shape, TensorSpec


@term
def common_shape(tensors: Sequence[TensorSpec]) -> Shape | None:
    """The shape that they all broadcast to, if there is one."""
    shapes = {tensor.dims for tensor in tensors}
    try:
        return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        interrupts.reraise()
        return None


@term
def fusable(src: Sequence[TensorSpec]) -> bool:
    """Whether the later inputs, once broadcast, can be walked in step with the first two."""
    walks = [
        {axis: one.strides[axis] for axis in range(-one.rank, 0) if one.dims[axis] > 1 and one.strides[axis]}
        for one in src
    ]
    x, y, *later = walks
    return later in ([{}], [x], [y], [x, y], [y, x])


@term
def mode_arity(mode: int) -> int:
    return TRAITS[mode].arity


@term
def mode_dtypes(mode: int) -> tuple[DataType, ...]:
    trait = TRAITS[mode]
    # The traits of the fused modes allow bool, but MegDNN has no kernel for it.
    takes_bool = trait.allow_bool and trait.arity <= 2
    return FLOATS * trait.allow_float + INTEGERS * trait.allow_int + (BOOL,) * takes_bool


class _FitsMode(Rule):
    summary = "as many inputs as the mode takes, of a type that it takes"

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        yield Test("len(src) == mode_arity(mode)", self._explain_number)
        yield Test("src[0].dtype in mode_dtypes(mode)", self._explain_type)

    def _explain_number(self, scope: Scope) -> str:
        trait = TRAITS[scope["mode"]]
        return f"src is a list of {len(scope['src'])}, but {trait.name} takes {trait.arity}"

    def _explain_type(self, scope: Scope) -> str:
        mode, dtype = scope["mode"], scope["src"][0].dtype
        found, *wanted = (member_name(DataType, one) for one in (dtype, *mode_dtypes(mode)))
        return f"src has dtype {found}, but {TRAITS[mode].name} takes {' or '.join(wanted)}"


class Elemwise(MegDnnOperator):
    """Applies a function to one to four tensors, which broadcast as in NumPy.

    Comparisons give 0 or 1 in the inputs' type. Integers wrap. MOD of floats has the sign of the dividend, as C's fmod.

    With inputs x, y, z and w, these modes do not explain themselves. ROUND takes
    ties away from zero. ATAN2 has x as the ordinate. SWITCH_GT0 is y where x > 0, and COND_LEQ_MOV is z where x <= y,
    and both are 0 elsewhere. FUSE_MUL_ADD3 is xy + z, FUSE_MUL_ADD4 is xy + zw, and FUSE_ADD_F is F(x + y). FAST_TANH
    is x(27 + x^2) / (27 + 9x^2). H_SWISH is x clip(x + 3, 0, 6) / 6. RMULH is the rounded high half of the product of
    two fixed-point fractions. F_GRAD is y times the derivative of F at x, but for SIGMOID and TANH x is F's result.
    """

    names = ("ElemwiseForward", "Elemwise")
    by_hand = ()

    src = Inputs((*NUMERIC, BOOL), "*_", "The function's arguments, with any strides.")
    dst = Output("src[0]", "*common_shape(src)", "Its values.")
    mode = Scalar(ElemwiseMode, "The function.", default=ElemwiseMode.RELU)
    vendor = Vendor(
        real="Integer FLOOR_DIV and MOD truncate as in C, so -7 and 2 give -3 and -1. "
        "MAX and MIN give y if either is NaN.",
        right="They round down as in Python and later MegDNN, and give -4 and 1. MAX and MIN give NaN if either is.",
    )

    input_checks = (
        Ndims("src"),
        InEnum(),
        _FitsMode(),
        Need("common_shape(src)", "the shapes must broadcast"),
    )
    checks = (
        Dtypes(),
        Shapes(),
        Contiguous("dst"),
        DoneIfEmpty("dst"),
        Need(
            "fusable(src)",
            "once broadcast, a third and last input must be a scalar or have the layout of one of the first two, "
            "and a third and fourth must have the layouts of both",
            when="mode in (ElemwiseMode.FUSE_MUL_ADD3, ElemwiseMode.FUSE_MUL_ADD4)",
        ),
        Pointers(),
    )
    in_place = ("src",)
    example = {"N": 64, "C": 64, "mode": ElemwiseMode.ADD, "src_shapes": "[(N, C)] * mode_arity(mode)"}
    flops = "len(src) * dst.count"
    # The remainder of two floats takes longer the further apart their exponents are.
    worst_flops = "dst.count * (120 if mode == ElemwiseMode.MOD and dst.dtype in (FLOAT, BFLOAT16) else 40)"
    differences = (
        "An integer division by zero, and a shift by less than 0 or by the type's width or more, are faults. "
        "MegDNN leaves them undefined.",
        "16-bit floats are computed in float32 and rounded once, ties to even.",
        "RELU of NaN is NaN, as on MegDNN's reference back end. Its x86 one gives 0.",
    )
