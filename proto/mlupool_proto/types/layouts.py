"""Short names for the layouts that declarations use."""

from mlupool_proto.types.enums import TensorLayout

ARRAY = TensorLayout.MLUOP_LAYOUT_ARRAY
NC = TensorLayout.MLUOP_LAYOUT_NC
NLC = TensorLayout.MLUOP_LAYOUT_NLC
NCHW = TensorLayout.MLUOP_LAYOUT_NCHW
NHWC = TensorLayout.MLUOP_LAYOUT_NHWC
NCDHW = TensorLayout.MLUOP_LAYOUT_NCDHW
NDHWC = TensorLayout.MLUOP_LAYOUT_NDHWC
HWCN = TensorLayout.MLUOP_LAYOUT_HWCN
