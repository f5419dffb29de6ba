"""Elemwise's modes, and what each takes."""

from enum import IntEnum
from typing import NamedTuple

from mlupool_proto.declare import term
from mlupool_proto.declare.arrays import accept_setting
from mlupool_proto.declare.parameters import Scalar


@term
class ElemwiseMode(IntEnum):
    """The function that Elemwise applies."""

    RELU = 0
    ABS = 1
    ACOS = 2
    ASIN = 3
    CEIL = 4
    COS = 5
    EXP = 6
    EXPM1 = 7
    FLOOR = 8
    LOG = 9
    LOG1P = 10
    NEGATE = 11
    SIGMOID = 12
    SIN = 13
    TANH = 14
    ABS_GRAD = 15
    ADD = 16
    FLOOR_DIV = 17
    MAX = 18
    MIN = 19
    MOD = 20
    MUL = 21
    POW = 22
    SIGMOID_GRAD = 23
    SUB = 24
    SWITCH_GT0 = 25
    TANH_GRAD = 26
    TRUE_DIV = 27
    LOG_SUM_EXP = 28
    LT = 29
    LEQ = 30
    EQ = 31
    SHL = 32
    SHR = 33
    COND_LEQ_MOV = 34
    FUSE_MUL_ADD3 = 35
    FUSE_MUL_ADD4 = 36
    FUSE_ADD_RELU = 37
    FUSE_ADD_SIGMOID = 38
    FUSE_ADD_TANH = 39
    FAST_TANH = 40
    FAST_TANH_GRAD = 41
    ROUND = 42
    RMULH = 43
    ATAN2 = 44
    ERF = 45
    ERFINV = 46
    ERFC = 47
    ERFCINV = 48
    H_SWISH = 49
    H_SWISH_GRAD = 50
    FUSE_ADD_H_SWISH = 51
    NOT = 52
    AND = 53
    OR = 54
    XOR = 55
    SILU = 56
    SILU_GRAD = 57
    GELU = 58
    GELU_GRAD = 59


class ModeTrait(NamedTuple):
    """What a mode takes."""

    arity: int = 0
    commutable: bool = False
    allow_int: bool = False
    allow_float: bool = False
    allow_bool: bool = False
    name: str | None = None

    @staticmethod
    def from_mode(mode: ElemwiseMode | int | str) -> "ModeTrait":
        return TRAITS[_MODE.member(accept_setting(_MODE, mode))]


_MODE = Scalar(ElemwiseMode, "The argument of `from_mode`.")
_MODE.name = "mode"

# By the number of inputs, and their kinds: float, int and bool.
_GROUPS = {
    (1, "fi"): "RELU ABS NEGATE",
    (1, "f"): "ACOS ASIN CEIL COS EXP EXPM1 FLOOR LOG LOG1P SIGMOID SIN TANH FAST_TANH ROUND "
    "ERF ERFINV ERFC ERFCINV H_SWISH SILU GELU",
    (1, "b"): "NOT",
    (2, "fi"): "ADD SUB MUL FLOOR_DIV MOD MAX MIN ABS_GRAD SIGMOID_GRAD TANH_GRAD SWITCH_GT0 FUSE_ADD_RELU",
    (2, "f"): "TRUE_DIV POW ATAN2 LOG_SUM_EXP FUSE_ADD_SIGMOID FUSE_ADD_TANH FUSE_ADD_H_SWISH "
    "FAST_TANH_GRAD H_SWISH_GRAD SILU_GRAD GELU_GRAD",
    (2, "fib"): "LT LEQ EQ",
    (2, "i"): "SHL SHR RMULH",
    (2, "b"): "AND OR XOR",
    (3, "fi"): "COND_LEQ_MOV",
    (3, "fib"): "FUSE_MUL_ADD3",
    (4, "fib"): "FUSE_MUL_ADD4",
}
_COMMUTABLE = "ADD MUL MAX MIN EQ RMULH LOG_SUM_EXP FUSE_ADD_RELU FUSE_ADD_SIGMOID FUSE_ADD_TANH"

TRAITS: dict[int, ModeTrait] = {
    ElemwiseMode[name]: ModeTrait(
        arity, name in _COMMUTABLE.split(), "i" in kinds, "f" in kinds, "b" in kinds, name
    )
    for (arity, kinds), names in _GROUPS.items()
    for name in names.split()
}
