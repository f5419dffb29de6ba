"""Operators on the float status, a bit in the device that overflow sets. A *flag* is a tensor that it is copied to."""

from mlupool_proto.declare import (
    Contiguous,
    Dtypes,
    Input,
    Need,
    Operator,
    Output,
    Overwrites,
    Pointers,
    Shapes,
)
from mlupool_proto.types.dtypes import FLOAT

FLAG_LENGTH = 8

_CHECKS = (Dtypes(), Shapes(), Contiguous(), Pointers())
_SMALL = Need("addr.count <= 1024", "a flag needs only 8 elements")
_OLDER_NAME = (
    "No description of this form was found. Its signature is the same, so it is taken for an older name.",
)


class _OnStatus(Operator):
    uses_float_status = True
    flops = str(FLAG_LENGTH)
    worst_flops = flops


class AllocFloatStatus(_OnStatus):
    """Makes a flag that is not set."""

    data = Output(FLOAT, str(FLAG_LENGTH), "Zeros.")

    checks = _CHECKS
    documented = ("The result is eight float32 zeros, although a comment in the header says int32.",)
    inferred = ("The float status does not change.",)


class ClearFloatStatus(_OnStatus):
    """Resets the float status. A flag that is set stays so until it is replaced, for example with this result."""

    addr = Input(FLOAT, "*S", "A flag, which does not change.")
    data = Output(FLOAT, str(FLAG_LENGTH), "Zeros.")

    input_checks = (_SMALL,)
    checks = _CHECKS
    in_place = ("addr",)
    example = {"S": FLAG_LENGTH}
    documented = (
        "It resets the status of every core, and gives eight zeros.",
        "Huawei's published kernel does not write to addr, and its shape rule does not look at it.",
    )


class GetFloatStatus(_OnStatus):
    """Sets a flag to ones if the float status is set, and otherwise leaves it. The status does not change."""

    addr = Input(FLOAT, "*S", "The flag.")
    data = Output(FLOAT, str(FLAG_LENGTH), "Zeros, even after an overflow.")
    new_addr = Overwrites("addr", "The flag afterwards. Its sum is the answer.")

    input_checks = (Need(f"addr.count >= {FLAG_LENGTH}"), _SMALL)
    checks = _CHECKS
    # With the flag already set, the result does not depend on what else a load test runs.
    example = {"S": FLAG_LENGTH, "addr": "1"}
    documented = (
        "The caller sums the tensor that it passed: 0 means no overflow.",
        "Huawei's published kernel writes eight ones to addr or nothing, and zeros to data.",
    )
    inferred = ("Elements of addr after the eighth do not change.",)


class AllocFloatStatusOperator(AllocFloatStatus):
    """Does what NPUAllocFloatStatus does."""

    documented = ()  # type: ignore[assignment]
    inferred = _OLDER_NAME


class ClearFloatStatusOperator(ClearFloatStatus):
    """Does what NPUClearFloatStatus does."""

    documented = ()  # type: ignore[assignment]
    inferred = _OLDER_NAME


class GetFloatStatusOperator(GetFloatStatus):
    """Does what NPUGetFloatStatus does."""

    documented = ()  # type: ignore[assignment]
    inferred = _OLDER_NAME
