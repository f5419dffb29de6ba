"""cvimath's enums."""

from enum import IntEnum

from mlupool_proto.declare import term


@term
class CvkFmt(IntEnum):
    """cvk_fmt_t. The type of a tensor's elements."""

    CVK_FMT_F32 = 0
    CVK_FMT_F16 = 1
    CVK_FMT_I32 = 2
    CVK_FMT_I16 = 3
    CVK_FMT_I8 = 4
    CVK_FMT_I4 = 5
    CVK_FMT_I2 = 6
    CVK_FMT_I1 = 7
    CVK_FMT_U32 = 8
    CVK_FMT_U16 = 9
    CVK_FMT_U8 = 10
    CVK_FMT_BF16 = 11
    CVK_FMT_INVALID = 12


@term
class CvmMaskType(IntEnum):
    """CVM_MASK_TYPE. How a mask compares each element with 0."""

    CVM_MASK_TYPE_GT_0 = 0
    CVM_MASK_TYPE_GE_0 = 1
    CVM_MASK_TYPE_EQ_0 = 2
    CVM_MASK_TYPE_LT_0 = 3
    CVM_MASK_TYPE_LE_0 = 4
