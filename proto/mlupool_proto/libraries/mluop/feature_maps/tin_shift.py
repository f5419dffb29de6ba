"""The temporal shift of Temporal Interlacing Networks."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIf,
    Dtypes,
    Input,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Shapes,
)
from mlupool_proto.types.dtypes import FLOATS, INT32


class TinShiftForward(Operator):
    """Moves groups of channels in time: frame `t` goes to `t + shift`, and the frames left empty are 0."""

    input = Input(FLOATS, "N T C HW", "The clips.")
    shifts = Input(INT32, "N G", "The frames that each clip's groups of channels move by.")
    output = Output("input", "N T C HW", "The shifted clips.")

    checks = (
        Shapes(),
        Need("G != 0 and C % G == 0"),
        NotEmpty(when="C == 0"),
        Contiguous(),
        Dtypes(),
        NotEmpty(when="N == 0 or HW == 0"),
        Countable(),
        DoneIf("T == 0"),
        Pointers(),
    )
    gradients = {"input": "tin_shift_backward(grad_output, -shifts.clamp(min=-T))"}
    example = {"N": 2, "C": 64, "HW": 196, "G": 4, "shifts": "random.integers(-2, 3, shape)"}
    only_moves = True
    flops = "8 * T * shifts.count"
    worst_flops = flops


class TinShiftBackward(Operator):
    """Moves gradients as TinShiftForward moves frames. For the true gradient, negate the shifts."""

    grad_output = Input(FLOATS, "N T C HW", "The gradient of the shifted clips.")
    shifts = TinShiftForward.shifts
    grad_input = Output("grad_output", "N T C HW", "The shifted gradient.")

    checks = TinShiftForward.checks
    example = TinShiftForward.example
    only_moves = True
    flops = TinShiftForward.flops
    worst_flops = flops
    differences = ("As in the real library, the shift is in the same direction as the forward one.",)
