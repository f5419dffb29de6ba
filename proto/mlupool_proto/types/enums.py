"""The enums of mlu_op.h, with the header's member names and numbers. `X` is `mluOpX_t` in C."""

from enum import IntEnum


class Status(IntEnum):
    """How a call ended."""

    MLUOP_STATUS_SUCCESS = 0
    MLUOP_STATUS_NOT_INITIALIZED = 1
    MLUOP_STATUS_ALLOC_FAILED = 2
    MLUOP_STATUS_BAD_PARAM = 3
    MLUOP_STATUS_INTERNAL_ERROR = 4
    MLUOP_STATUS_ARCH_MISMATCH = 5
    MLUOP_STATUS_EXECUTION_FAILED = 6
    MLUOP_STATUS_NOT_SUPPORTED = 7
    MLUOP_STATUS_NUMERICAL_OVERFLOW = 8


class TensorLayout(IntEnum):
    """The meaning of a tensor's axes."""

    MLUOP_LAYOUT_NCHW = 0
    MLUOP_LAYOUT_NHWC = 1
    MLUOP_LAYOUT_HWCN = 2
    MLUOP_LAYOUT_NDHWC = 3
    MLUOP_LAYOUT_ARRAY = 4
    MLUOP_LAYOUT_NCDHW = 5
    MLUOP_LAYOUT_TNC = 6
    MLUOP_LAYOUT_NTC = 7
    MLUOP_LAYOUT_NC = 8
    MLUOP_LAYOUT_NLC = 9
    MLUOP_LAYOUT_NCL = 10


class SeqDataLayout(IntEnum):
    """The order of the axes of sequence data."""

    MLUOP_SEQDATA_TNC = 0
    MLUOP_SEQDATA_TNC_PACKED = 1
    MLUOP_SEQDATA_NTC = 2
    MLUOP_SEQDATA_NC = 3
    MLUOP_SEQDATA_TNBC = 4
    MLUOP_SEQDATA_TBNC = 5
    MLUOP_SEQDATA_NBTC = 6
    MLUOP_SEQDATA_NTBC = 7
    MLUOP_SEQDATA_BNTC = 8
    MLUOP_SEQDATA_BTNC = 9
    MLUOP_SEQDATA_TN = 10
    MLUOP_SEQDATA_NT = 11


class DataType(IntEnum):
    """The type of a tensor's elements."""

    MLUOP_DTYPE_INVALID = 0
    MLUOP_DTYPE_HALF = 1
    MLUOP_DTYPE_FLOAT = 2
    MLUOP_DTYPE_INT8 = 3
    MLUOP_DTYPE_INT16 = 4
    MLUOP_DTYPE_INT31 = 5
    MLUOP_DTYPE_INT32 = 6
    MLUOP_DTYPE_UINT8 = 7
    MLUOP_DTYPE_BOOL = 8
    MLUOP_DTYPE_INT64 = 9
    MLUOP_DTYPE_UINT32 = 11
    MLUOP_DTYPE_UINT64 = 12
    MLUOP_DTYPE_UINT16 = 13
    MLUOP_DTYPE_DOUBLE = 14
    MLUOP_DTYPE_COMPLEX_HALF = 15
    MLUOP_DTYPE_COMPLEX_FLOAT = 16
    MLUOP_DTYPE_BFLOAT16 = 17


class NanPropagation(IntEnum):
    """Whether NaN passes through an operator."""

    MLUOP_NOT_PROPAGATE_NAN = 0
    MLUOP_PROPAGATE_NAN = 1


class ComputationPreference(IntEnum):
    """The trade of speed for precision. A simulated device is precise under all three."""

    MLUOP_COMPUTATION_FAST = 0
    MLUOP_COMPUTATION_HIGH_PRECISION = 1
    MLUOP_COMPUTATION_ULTRAHIGH_PRECISION = 2


class AtomicsMode(IntEnum):
    """Whether kernels may use atomic operations."""

    MLUOP_ATOMICS_NOT_ALLOWED = 1
    MLUOP_ATOMICS_ALLOWED = 2


class QuantizeRoundMode(IntEnum):
    """How quantization rounds a half."""

    MLUOP_ROUND_HALF_TO_EVEN = 0
    MLUOP_ROUND_HALF_UP = 1
    MLUOP_ROUND_HALF_OFF_ZERO = 2


class QuantizeMode(IntEnum):
    """Which parameters a quantization has."""

    MLUOP_QUANTIZE_POSITION = 0
    MLUOP_QUANTIZE_POSITION_SCALE = 1
    MLUOP_QUANTIZE_POSITION_SCALE_OFFSET = 2


class LogBase(IntEnum):
    """The base of a logarithm."""

    MLUOP_LOG_E = 0
    MLUOP_LOG_2 = 1
    MLUOP_LOG_10 = 2


class PointerMode(IntEnum):
    """Whether a tensor's data is on the host or the device."""

    MLUOP_POINTER_MODE_HOST = 0
    MLUOP_POINTER_MODE_DEVICE = 1


class NmsBoxPointMode(IntEnum):
    """Whether a box is two corners, or a centre and a size."""

    MLUOP_NMS_BOX_DIAGONAL = 0
    MLUOP_NMS_BOX_CENTER = 1


class NmsOutputMode(IntEnum):
    """What Nms writes for each box that it keeps."""

    MLUOP_NMS_OUTPUT_TARGET_INDICES = 0
    MLUOP_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_1 = 1
    MLUOP_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_2 = 2
    MLUOP_NMS_OUTPUT_TARGET_BATCH_AND_CLASS = 3


class NmsMethodMode(IntEnum):
    """Whether Nms drops an overlapping box or lowers its score."""

    MLUOP_NMS_HARD_NMS = 0
    MLUOP_NMS_SOFT_NMS_LINEAR = 1
    MLUOP_NMS_SOFT_NMS_GAUSSIAN = 2


class NmsAlgo(IntEnum):
    """Whether Nms adds an offset to widths and heights."""

    MLUOP_NMS_ALGO_EXCLUDE_BOUNDARY = 0
    MLUOP_NMS_ALGO_INCLUDE_BOUNDARY = 1


class IndicesType(IntEnum):
    """The width of indices."""

    MLUOP_32BIT_INDICES = 0
    MLUOP_16BIT_INDICES = 1


class LossReduction(IntEnum):
    """How the samples' losses are combined."""

    MLUOP_LOSS_REDUCTION_NONE = 0
    MLUOP_LOSS_REDUCTION_SUM = 1
    MLUOP_LOSS_REDUCTION_MEAN = 2


class ReduceMode(IntEnum):
    """How the points of a voxel are combined."""

    MLUOP_REDUCE_DSUM = 0
    MLUOP_REDUCE_DMEAN = 1
    MLUOP_REDUCE_DMAX = 2


class PoolingMode(IntEnum):
    """How the values of a window are combined."""

    MLUOP_POOLING_MAX = 0
    MLUOP_POOLING_AVERAGE_COUNT_INCLUDE_PADDING = 1
    MLUOP_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING = 2
    MLUOP_POOLING_FIXED = 3


class AdamWDescAttribute(IntEnum):
    """The settings of an AdamW descriptor."""

    MLUOP_ADAMW_WEIGHT_DECAY = 0
    MLUOP_ADAMW_GRAD_SCALE = 1
    MLUOP_ADAMW_USE_NESTEROV = 2


ENUMS = [value for value in list(globals().values()) if IntEnum in getattr(value, "__bases__", ())]
