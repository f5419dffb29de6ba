"""How case files spell enum values. Data types and layouts also have other numbers there than in C."""

from collections.abc import Mapping
from enum import IntEnum

from mlupool_proto.types import enums
from mlupool_proto.types.enums import DataType, TensorLayout

_NAMES: dict[type[IntEnum], str] = {
    enums.ComputationPreference: "COMPUTATION_ FAST HIGH_PRECISION ULTRAHIGH_PRECISION",
    enums.LogBase: "MLUOP_LOG_ E 2 10",
    enums.LossReduction: "LOSS_REDUCTION_ NONE SUM MEAN",
    enums.NmsAlgo: "NMS_ALGO_ EXCLUDE_BOUNDARY INCLUDE_BOUNDARY",
    enums.NmsBoxPointMode: "NMS_BOX_ DIAGONAL CENTER",
    enums.NmsMethodMode: "NMS_ HARD_NMS SOFT_NMS_LINEAR SOFT_NMS_GAUSSIAN",
    enums.NmsOutputMode: "NMS_ INDICES CONFIDENCE_AND_POS_1 CONFIDENCE_AND_POS_2 BATCH_AND_CLASS",
    enums.PoolingMode: "POOLING_ MAX AVERAGE_COUNT_INCLUDE_PADDING AVERAGE_COUNT_EXCLUDE_PADDING FIXED",
    enums.QuantizeRoundMode: "ROUND_ TO_EVEN HALF_UP OFF_ZERO",
    enums.ReduceMode: "REDUCE_MODE_ SUM MEAN MAX",
}
"""A prefix, then the rest of each name from 0 up."""

_NUMBERED: dict[type[IntEnum], str] = {
    DataType: "DTYPE_ UNSET HALF FLOAT INT8 INT16 INT31 INT32 BFLOAT16 DOUBLE UINT8 UINT16 UINT32 BOOL "
    "COMPLEX64 COMPLEX128 INVALID INT64 UINT64 COMPLEX_HALF COMPLEX_FLOAT",
    TensorLayout: "LAYOUT_ NONE NCHW NHWC HWCN NDHWC ARRAY TNC NTC NCDHW NC NLC NCL",
}

PLAIN_NAMES = {"NMS_INPUT_LAYOUT_NUM_ATTR": 0, "NMS_INPUT_LAYOUT_ATTR_NUM": 1}
"""Names for the values of a parameter that is an integer in C."""


def values_of(enum: type[IntEnum]) -> Mapping[str, int]:
    """The C value for each spelling in a file. A value's name comes before its number."""
    prefix, *endings = (_NAMES | _NUMBERED)[enum].split()
    values: dict[str, int] = {}
    for number, ending in enumerate(endings):
        value = number if enum in _NAMES else enum.__members__.get(f"MLUOP_{prefix}{ending}")
        if value is not None:
            values[prefix + ending] = values[str(number)] = int(value)
    return values | {"DTYPE_UNSET": 0, "0": 0} if enum is DataType else values


def name_of(enum: type[IntEnum], value: int) -> str:
    return next((name for name, one in values_of(enum).items() if one == value), str(value))
