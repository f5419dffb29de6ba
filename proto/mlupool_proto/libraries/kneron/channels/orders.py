"""Operators that keep every value, and change only where it is."""

from mlupool_proto.declare import Input, Ints, Need, Output, Scalar, Shapes
from mlupool_proto.libraries.kneron.operators import KneronOperator, known_mode
from mlupool_proto.types.dtypes import FLOAT


class ChannelShuffle(KneronOperator):
    """Interleaves equal groups of channels."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(FLOAT, "N C H W", "Channel b * group + a is channel a * (C // group) + b of x.")
    group = Scalar(int, "The number of groups.")
    mode = Scalar(str, "Must be empty.", default="")

    input_checks = (Shapes("x"), known_mode(""), Need("group >= 1"), Need("C % group == 0"))
    only_moves = True
    flops = "x.count"
    worst_flops = flops
    example = {"group": 2}
    inferred = (
        "It is ShuffleNet's shuffle. The inverse is the shuffle with C // group groups.",
        "No value of `mode` is known, so only the empty one is taken.",
    )


class ChannelSplit(KneronOperator):
    """Divides the channels in two."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(FLOAT, "N C//2 H W", "The first half of the channels, or the even ones.")
    y2 = Output(FLOAT, "N C//2 H W", "The second half, or the odd ones.")
    mode = Scalar(str, "Empty for halves, or 'interleaved' for even and odd channels.", default="")

    input_checks = (Shapes("x"), known_mode("", "interleaved"), Need("C % 2 == 0"))
    only_moves = True
    flops = "x.count"
    worst_flops = flops
    inferred = (
        "The attributes have no sizes, so it makes two equal parts, as ShuffleNet V2 does, and returns both.",
        "`mode` chooses between halves and alternate channels. The word 'interleaved' is mlupool's own.",
    )


class Roll(KneronOperator):
    """Rotates the elements along some axes."""

    x = Input(FLOAT, "*S", "The numbers.")
    y = Output(FLOAT, "*S", "Along each axis of length n, element i has moved to (i + shift) mod n.")
    axes = Ints("The axes. A negative one counts from the end.")
    shifts = Ints("The shift along each.")

    input_checks = (
        Need("x.rank <= 8"),
        Need("len(axes) == len(shifts) <= 64"),
        Need("all(-x.rank <= axis < x.rank for axis in axes)"),
    )
    only_moves = True
    flops = "x.count"
    # Each axis that is rolled doubles the number of copies.
    worst_flops = f"{flops} + 10_000 * 2 ** min(len(axes), x.rank)"
    example = {"axes": (0, -1), "shifts": (3, -5)}
    inferred = ("It is `numpy.roll`: shifts may be negative, and those of a repeated axis add up.",)
