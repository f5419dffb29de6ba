"""RetinaNet's loss, which discounts the classes that a model already gets right."""

from math import log
from typing import Any

from mlupool_proto.declare import (
    BAD_PARAM,
    Contiguous,
    Countable,
    DoneIfEmpty,
    Dtypes,
    Input,
    Operator,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Supported,
    Switch,
    Vendor,
    term,
)
from mlupool_proto.libraries.mluop.math.elementwise import PRECISE, PREFER
from mlupool_proto.types.dtypes import FLOATS, HALF, INT32
from mlupool_proto.types.enums import ComputationPreference, LossReduction

_REDUCTION = "How to combine the losses. Only none is supported."
_UNREDUCED = LossReduction.MLUOP_LOSS_REDUCTION_NONE
_WEIGHED = "weight is not None and weight.count > 0"

MOST_ENTROPY = 126 * log(2)
"""-log(FLT_MIN)."""
CERTAIN_LOGIT = 24 * log(2)
"""Above it, a sigmoid rounds to 1 in float."""


@term
def saturated(logits: Any, target: Any) -> Any:
    """On PyTorch's tensors: where `saturate` limits the cross entropy, so that the loss is flat."""
    is_own = target.new_ones(logits.shape[1]).cumsum(0) - 1 == target[:, None]
    return (logits.float() < -MOST_ENTROPY).where(is_own, logits.float() > CERTAIN_LOGIT)


@term
def most_focal_classes(nram: int, dtype: int, weighed: bool) -> int:
    """The longest row for which the library finds room in a core: ten float buffers, and one of weights."""
    alignment = 256 if dtype == HALF else 128
    room = nram - 14 * alignment - 8
    if not weighed:
        return room // 40
    classes = (room - 128) // 44
    return classes - classes % (alignment // 4)


class FocalLossSigmoidForward(Operator):
    """Gives the focal loss of each logit.

    With p the sigmoid of a logit, it is -alpha (1 - p)^gamma log(p) for the sample's own class, and
    -(1 - alpha) p^gamma log(1 - p) for the others. A target that is no class makes them all others, with weight 1.
    """

    prefer = Scalar(ComputationPreference, PREFER, fixed=PRECISE)
    reduction = Scalar(LossReduction, _REDUCTION, fixed=_UNREDUCED)
    input = Input(FLOATS, "N C", "Each sample's logit for each class.")
    target = Input(INT32, "N", "Each sample's class, or C for the background.")
    weight = Input("input", "C", "Scales the whole row of each sample of a class.", only_if=_WEIGHED)
    alpha = Scalar(float, "The weight of a sample's own class. The others have 1 - alpha.", default=0.25)
    gamma = Scalar(float, "The power of the error that scales the cross entropy.", default=2.0)
    output = Output("input", "N C", "The losses.")
    saturate = Switch(
        "Whether to limit the cross entropy to 87.3, as log(max(q, FLT_MIN)) does in float. Where q is 1 - p, it "
        "rounds to 0 for logits above 16.6."
    )

    checks = (
        Supported("prefer != MLUOP_COMPUTATION_ULTRAHIGH_PRECISION"),
        Supported("reduction == MLUOP_LOSS_REDUCTION_NONE"),
        Supported("not gamma < 0"),
        Shapes(),
        Dtypes(),
        Countable("input", status=BAD_PARAM),
        DoneIfEmpty("input"),
        Pointers("weight"),
        Contiguous("weight"),
        Pointers(),
        Contiguous(),
    )
    gradients = {
        "input": "(grad_output.masked_fill(saturated(input, target), 0) if saturate else grad_output) "
        "* focal_loss_sigmoid_backward(input, target, weight)"
    }
    example = {
        "N": 1000,
        "C": 80,
        "input": "normal(random, *shape)",
        "target": "random.integers(C + 1, size=shape)",
    }
    flops = "40 * N * (C + 1)"
    worst_flops = flops
    differences = ("Logits of any size work. The real library's must be within 20 of zero, or 5 for half.",)


class FocalLossSigmoidBackward(Operator):
    """Gives the derivative of each focal loss by its logit. It takes no incoming gradient."""

    prefer = Scalar(ComputationPreference, PREFER, fixed=PRECISE)
    reduction = Scalar(LossReduction, _REDUCTION, fixed=_UNREDUCED)
    input = FocalLossSigmoidForward.input
    target = FocalLossSigmoidForward.target
    weight = FocalLossSigmoidForward.weight
    alpha = FocalLossSigmoidForward.alpha
    gamma = FocalLossSigmoidForward.gamma
    grad_input = Output("input", "N C", "The derivatives.")
    vendor = Vendor(real="A row must fit a core's memory.", right="There may be any number of classes.")

    checks = (
        Shapes(),
        Contiguous(status=BAD_PARAM),
        Dtypes(),
        Supported("prefer == MLUOP_COMPUTATION_HIGH_PRECISION"),
        Supported("reduction == MLUOP_LOSS_REDUCTION_NONE"),
        Supported("not (gamma < 0 or gamma > 10000)"),
        Pointers("weight"),
        Supported(
            "C <= most_focal_classes(device.nram, input.dtype, weight is not None)",
            "a row must fit a core's memory",
            when="vendor",
        ),
        DoneIfEmpty("input"),
        Pointers(),
    )
    example = FocalLossSigmoidForward.example
    flops = "40 * N * (C + 1)"
    worst_flops = flops
    differences = FocalLossSigmoidForward.differences
