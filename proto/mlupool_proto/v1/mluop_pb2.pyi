from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class NmsDescriptor(_message.Message):
    __slots__ = ("box_mode", "output_mode", "algo", "method_mode", "iou_threshold", "soft_nms_sigma", "max_output_size", "confidence_threshold", "offset", "input_layout", "pad_to_max_output_size", "corrected")
    BOX_MODE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    ALGO_FIELD_NUMBER: _ClassVar[int]
    METHOD_MODE_FIELD_NUMBER: _ClassVar[int]
    IOU_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    SOFT_NMS_SIGMA_FIELD_NUMBER: _ClassVar[int]
    MAX_OUTPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    INPUT_LAYOUT_FIELD_NUMBER: _ClassVar[int]
    PAD_TO_MAX_OUTPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    box_mode: _enums_pb2.NmsBoxPointMode
    output_mode: _enums_pb2.NmsOutputMode
    algo: _enums_pb2.NmsAlgo
    method_mode: _enums_pb2.NmsMethodMode
    iou_threshold: float
    soft_nms_sigma: float
    max_output_size: int
    confidence_threshold: float
    offset: float
    input_layout: int
    pad_to_max_output_size: bool
    corrected: bool
    def __init__(self, box_mode: _Optional[_Union[_enums_pb2.NmsBoxPointMode, str]] = ..., output_mode: _Optional[_Union[_enums_pb2.NmsOutputMode, str]] = ..., algo: _Optional[_Union[_enums_pb2.NmsAlgo, str]] = ..., method_mode: _Optional[_Union[_enums_pb2.NmsMethodMode, str]] = ..., iou_threshold: _Optional[float] = ..., soft_nms_sigma: _Optional[float] = ..., max_output_size: _Optional[int] = ..., confidence_threshold: _Optional[float] = ..., offset: _Optional[float] = ..., input_layout: _Optional[int] = ..., pad_to_max_output_size: _Optional[bool] = ..., corrected: _Optional[bool] = ...) -> None: ...

class CarafeDescriptor(_message.Message):
    __slots__ = ("dimNb", "kernel_size", "group_size", "scale_factor")
    DIMNB_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    GROUP_SIZE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    dimNb: int
    kernel_size: int
    group_size: int
    scale_factor: int
    def __init__(self, dimNb: _Optional[int] = ..., kernel_size: _Optional[int] = ..., group_size: _Optional[int] = ..., scale_factor: _Optional[int] = ...) -> None: ...

class DCNDescriptor(_message.Message):
    __slots__ = ("dimNb", "pad", "stride", "dilation", "deformable_group", "conv_group", "im2col_step", "compute_type")
    DIMNB_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    DILATION_FIELD_NUMBER: _ClassVar[int]
    DEFORMABLE_GROUP_FIELD_NUMBER: _ClassVar[int]
    CONV_GROUP_FIELD_NUMBER: _ClassVar[int]
    IM2COL_STEP_FIELD_NUMBER: _ClassVar[int]
    COMPUTE_TYPE_FIELD_NUMBER: _ClassVar[int]
    dimNb: int
    pad: _containers.RepeatedScalarFieldContainer[int]
    stride: _containers.RepeatedScalarFieldContainer[int]
    dilation: _containers.RepeatedScalarFieldContainer[int]
    deformable_group: int
    conv_group: int
    im2col_step: int
    compute_type: _enums_pb2.DataType
    def __init__(self, dimNb: _Optional[int] = ..., pad: _Optional[_Iterable[int]] = ..., stride: _Optional[_Iterable[int]] = ..., dilation: _Optional[_Iterable[int]] = ..., deformable_group: _Optional[int] = ..., conv_group: _Optional[int] = ..., im2col_step: _Optional[int] = ..., compute_type: _Optional[_Union[_enums_pb2.DataType, str]] = ...) -> None: ...

class FFTPlan(_message.Message):
    __slots__ = ("input_desc", "output_desc", "rank", "n", "reservespace")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    N_FIELD_NUMBER: _ClassVar[int]
    RESERVESPACE_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    output_desc: _tensor_pb2.TensorDescriptor
    rank: int
    n: _containers.RepeatedScalarFieldContainer[int]
    reservespace: int
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rank: _Optional[int] = ..., n: _Optional[_Iterable[int]] = ..., reservespace: _Optional[int] = ...) -> None: ...

class RoiAlignForwardDescriptor(_message.Message):
    __slots__ = ("pooled_height", "pooled_width", "sampling_ratio", "spatial_scale", "pool_mode", "aligned")
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    POOL_MODE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    pooled_height: int
    pooled_width: int
    sampling_ratio: int
    spatial_scale: float
    pool_mode: int
    aligned: bool
    def __init__(self, pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., sampling_ratio: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., pool_mode: _Optional[int] = ..., aligned: _Optional[bool] = ...) -> None: ...

class SparseConvolutionDescriptor(_message.Message):
    __slots__ = ("dimNb", "batch_size", "pad", "stride", "dilation", "input_space", "filter_space", "output_space", "sub_m", "transpose", "inverse", "corrected")
    DIMNB_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    DILATION_FIELD_NUMBER: _ClassVar[int]
    INPUT_SPACE_FIELD_NUMBER: _ClassVar[int]
    FILTER_SPACE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SPACE_FIELD_NUMBER: _ClassVar[int]
    SUB_M_FIELD_NUMBER: _ClassVar[int]
    TRANSPOSE_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    dimNb: int
    batch_size: int
    pad: _containers.RepeatedScalarFieldContainer[int]
    stride: _containers.RepeatedScalarFieldContainer[int]
    dilation: _containers.RepeatedScalarFieldContainer[int]
    input_space: _containers.RepeatedScalarFieldContainer[int]
    filter_space: _containers.RepeatedScalarFieldContainer[int]
    output_space: _containers.RepeatedScalarFieldContainer[int]
    sub_m: int
    transpose: int
    inverse: int
    corrected: bool
    def __init__(self, dimNb: _Optional[int] = ..., batch_size: _Optional[int] = ..., pad: _Optional[_Iterable[int]] = ..., stride: _Optional[_Iterable[int]] = ..., dilation: _Optional[_Iterable[int]] = ..., input_space: _Optional[_Iterable[int]] = ..., filter_space: _Optional[_Iterable[int]] = ..., output_space: _Optional[_Iterable[int]] = ..., sub_m: _Optional[int] = ..., transpose: _Optional[int] = ..., inverse: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class AdamWDescriptor(_message.Message):
    __slots__ = ("weight_decay", "grad_scale", "use_nesterov")
    WEIGHT_DECAY_FIELD_NUMBER: _ClassVar[int]
    GRAD_SCALE_FIELD_NUMBER: _ClassVar[int]
    USE_NESTEROV_FIELD_NUMBER: _ClassVar[int]
    weight_decay: float
    grad_scale: float
    use_nesterov: bool
    def __init__(self, weight_decay: _Optional[float] = ..., grad_scale: _Optional[float] = ..., use_nesterov: _Optional[bool] = ...) -> None: ...

class BboxOverlaps(_message.Message):
    __slots__ = ("mode", "aligned", "offset", "bbox1_desc", "bbox1", "bbox2_desc", "bbox2", "ious_desc", "ious", "corrected")
    MODE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    BBOX1_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOX1_FIELD_NUMBER: _ClassVar[int]
    BBOX2_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOX2_FIELD_NUMBER: _ClassVar[int]
    IOUS_DESC_FIELD_NUMBER: _ClassVar[int]
    IOUS_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    mode: int
    aligned: bool
    offset: int
    bbox1_desc: _tensor_pb2.TensorDescriptor
    bbox1: int
    bbox2_desc: _tensor_pb2.TensorDescriptor
    bbox2: int
    ious_desc: _tensor_pb2.TensorDescriptor
    ious: int
    corrected: bool
    def __init__(self, mode: _Optional[int] = ..., aligned: _Optional[bool] = ..., offset: _Optional[int] = ..., bbox1_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bbox1: _Optional[int] = ..., bbox2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bbox2: _Optional[int] = ..., ious_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., ious: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class BoxIouRotated(_message.Message):
    __slots__ = ("mode", "aligned", "bbox1_desc", "bbox1", "bbox2_desc", "bbox2", "ious_desc", "ious", "loose_corners")
    MODE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    BBOX1_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOX1_FIELD_NUMBER: _ClassVar[int]
    BBOX2_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOX2_FIELD_NUMBER: _ClassVar[int]
    IOUS_DESC_FIELD_NUMBER: _ClassVar[int]
    IOUS_FIELD_NUMBER: _ClassVar[int]
    LOOSE_CORNERS_FIELD_NUMBER: _ClassVar[int]
    mode: int
    aligned: bool
    bbox1_desc: _tensor_pb2.TensorDescriptor
    bbox1: int
    bbox2_desc: _tensor_pb2.TensorDescriptor
    bbox2: int
    ious_desc: _tensor_pb2.TensorDescriptor
    ious: int
    loose_corners: bool
    def __init__(self, mode: _Optional[int] = ..., aligned: _Optional[bool] = ..., bbox1_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bbox1: _Optional[int] = ..., bbox2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bbox2: _Optional[int] = ..., ious_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., ious: _Optional[int] = ..., loose_corners: _Optional[bool] = ...) -> None: ...

class DiffIouRotatedSortVerticesForward(_message.Message):
    __slots__ = ("vertices_desc", "vertices", "mask_desc", "mask", "num_valid_desc", "num_valid", "idx_desc", "idx", "corrected")
    VERTICES_DESC_FIELD_NUMBER: _ClassVar[int]
    VERTICES_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    NUM_VALID_DESC_FIELD_NUMBER: _ClassVar[int]
    NUM_VALID_FIELD_NUMBER: _ClassVar[int]
    IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    IDX_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    vertices_desc: _tensor_pb2.TensorDescriptor
    vertices: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    num_valid_desc: _tensor_pb2.TensorDescriptor
    num_valid: int
    idx_desc: _tensor_pb2.TensorDescriptor
    idx: int
    corrected: bool
    def __init__(self, vertices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., vertices: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., num_valid_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., num_valid: _Optional[int] = ..., idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., idx: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class GenerateProposalsV2(_message.Message):
    __slots__ = ("pre_nms_top_n", "post_nms_top_n", "nms_thresh", "min_size", "eta", "pixel_offset", "scores_desc", "scores", "bbox_deltas_desc", "bbox_deltas", "im_shape_desc", "im_shape", "anchors_desc", "anchors", "variances_desc", "variances", "workspace", "workspace_size", "rpn_rois_desc", "rpn_rois", "rpn_roi_probs_desc", "rpn_roi_probs", "rpn_rois_num_desc", "rpn_rois_num", "rpn_rois_batch_size", "corrected")
    PRE_NMS_TOP_N_FIELD_NUMBER: _ClassVar[int]
    POST_NMS_TOP_N_FIELD_NUMBER: _ClassVar[int]
    NMS_THRESH_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    ETA_FIELD_NUMBER: _ClassVar[int]
    PIXEL_OFFSET_FIELD_NUMBER: _ClassVar[int]
    SCORES_DESC_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    BBOX_DELTAS_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOX_DELTAS_FIELD_NUMBER: _ClassVar[int]
    IM_SHAPE_DESC_FIELD_NUMBER: _ClassVar[int]
    IM_SHAPE_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_DESC_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_FIELD_NUMBER: _ClassVar[int]
    VARIANCES_DESC_FIELD_NUMBER: _ClassVar[int]
    VARIANCES_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_FIELD_NUMBER: _ClassVar[int]
    RPN_ROI_PROBS_DESC_FIELD_NUMBER: _ClassVar[int]
    RPN_ROI_PROBS_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_NUM_DESC_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_NUM_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    pre_nms_top_n: int
    post_nms_top_n: int
    nms_thresh: float
    min_size: float
    eta: float
    pixel_offset: bool
    scores_desc: _tensor_pb2.TensorDescriptor
    scores: int
    bbox_deltas_desc: _tensor_pb2.TensorDescriptor
    bbox_deltas: int
    im_shape_desc: _tensor_pb2.TensorDescriptor
    im_shape: int
    anchors_desc: _tensor_pb2.TensorDescriptor
    anchors: int
    variances_desc: _tensor_pb2.TensorDescriptor
    variances: int
    workspace: int
    workspace_size: int
    rpn_rois_desc: _tensor_pb2.TensorDescriptor
    rpn_rois: int
    rpn_roi_probs_desc: _tensor_pb2.TensorDescriptor
    rpn_roi_probs: int
    rpn_rois_num_desc: _tensor_pb2.TensorDescriptor
    rpn_rois_num: int
    rpn_rois_batch_size: int
    corrected: bool
    def __init__(self, pre_nms_top_n: _Optional[int] = ..., post_nms_top_n: _Optional[int] = ..., nms_thresh: _Optional[float] = ..., min_size: _Optional[float] = ..., eta: _Optional[float] = ..., pixel_offset: _Optional[bool] = ..., scores_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., scores: _Optional[int] = ..., bbox_deltas_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bbox_deltas: _Optional[int] = ..., im_shape_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., im_shape: _Optional[int] = ..., anchors_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., anchors: _Optional[int] = ..., variances_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., variances: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., rpn_rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rpn_rois: _Optional[int] = ..., rpn_roi_probs_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rpn_roi_probs: _Optional[int] = ..., rpn_rois_num_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rpn_rois_num: _Optional[int] = ..., rpn_rois_batch_size: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class Nms(_message.Message):
    __slots__ = ("nms_desc", "boxes_desc", "boxes", "confidence_desc", "confidence", "workspace", "workspace_size", "output_desc", "output", "output_size")
    NMS_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_DESC_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    nms_desc: NmsDescriptor
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    confidence_desc: _tensor_pb2.TensorDescriptor
    confidence: int
    workspace: int
    workspace_size: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    output_size: int
    def __init__(self, nms_desc: _Optional[_Union[NmsDescriptor, _Mapping]] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., confidence_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., confidence: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., output_size: _Optional[int] = ...) -> None: ...

class NmsRotated(_message.Message):
    __slots__ = ("iou_threshold", "boxes_desc", "boxes", "scores_desc", "scores", "workspace", "workspace_size", "output_desc", "output", "result_num", "corrected", "loose_corners")
    IOU_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_DESC_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    RESULT_NUM_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    LOOSE_CORNERS_FIELD_NUMBER: _ClassVar[int]
    iou_threshold: float
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    scores_desc: _tensor_pb2.TensorDescriptor
    scores: int
    workspace: int
    workspace_size: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    result_num: int
    corrected: bool
    loose_corners: bool
    def __init__(self, iou_threshold: _Optional[float] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., scores_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., scores: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., result_num: _Optional[int] = ..., corrected: _Optional[bool] = ..., loose_corners: _Optional[bool] = ...) -> None: ...

class PolyNms(_message.Message):
    __slots__ = ("boxes_desc", "boxes", "iou_threshold", "workspace", "workspace_size", "output_desc", "output", "output_size", "corrected")
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    IOU_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    iou_threshold: float
    workspace: int
    workspace_size: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    output_size: int
    corrected: bool
    def __init__(self, boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., iou_threshold: _Optional[float] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., output_size: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class PriorBox(_message.Message):
    __slots__ = ("min_sizes_desc", "min_sizes", "aspect_ratios_desc", "aspect_ratios", "variances_desc", "variances", "max_sizes_desc", "max_sizes", "height", "width", "im_height", "im_width", "step_h", "step_w", "offset", "clip", "min_max_aspect_ratios_order", "output_desc", "output", "var_desc", "var")
    MIN_SIZES_DESC_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZES_FIELD_NUMBER: _ClassVar[int]
    ASPECT_RATIOS_DESC_FIELD_NUMBER: _ClassVar[int]
    ASPECT_RATIOS_FIELD_NUMBER: _ClassVar[int]
    VARIANCES_DESC_FIELD_NUMBER: _ClassVar[int]
    VARIANCES_FIELD_NUMBER: _ClassVar[int]
    MAX_SIZES_DESC_FIELD_NUMBER: _ClassVar[int]
    MAX_SIZES_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    IM_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    IM_WIDTH_FIELD_NUMBER: _ClassVar[int]
    STEP_H_FIELD_NUMBER: _ClassVar[int]
    STEP_W_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    CLIP_FIELD_NUMBER: _ClassVar[int]
    MIN_MAX_ASPECT_RATIOS_ORDER_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    VAR_DESC_FIELD_NUMBER: _ClassVar[int]
    VAR_FIELD_NUMBER: _ClassVar[int]
    min_sizes_desc: _tensor_pb2.TensorDescriptor
    min_sizes: int
    aspect_ratios_desc: _tensor_pb2.TensorDescriptor
    aspect_ratios: int
    variances_desc: _tensor_pb2.TensorDescriptor
    variances: int
    max_sizes_desc: _tensor_pb2.TensorDescriptor
    max_sizes: int
    height: int
    width: int
    im_height: int
    im_width: int
    step_h: float
    step_w: float
    offset: float
    clip: bool
    min_max_aspect_ratios_order: bool
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    var_desc: _tensor_pb2.TensorDescriptor
    var: int
    def __init__(self, min_sizes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., min_sizes: _Optional[int] = ..., aspect_ratios_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., aspect_ratios: _Optional[int] = ..., variances_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., variances: _Optional[int] = ..., max_sizes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., max_sizes: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., im_height: _Optional[int] = ..., im_width: _Optional[int] = ..., step_h: _Optional[float] = ..., step_w: _Optional[float] = ..., offset: _Optional[float] = ..., clip: _Optional[bool] = ..., min_max_aspect_ratios_order: _Optional[bool] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., var_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., var: _Optional[int] = ...) -> None: ...

class YoloBox(_message.Message):
    __slots__ = ("x_desc", "x", "img_size_desc", "img_size", "anchors_desc", "anchors", "class_num", "conf_thresh", "downsample_ratio", "clip_bbox", "scale", "iou_aware", "iou_aware_factor", "boxes_desc", "boxes", "scores_desc", "scores", "corrected")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    IMG_SIZE_DESC_FIELD_NUMBER: _ClassVar[int]
    IMG_SIZE_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_DESC_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_FIELD_NUMBER: _ClassVar[int]
    CLASS_NUM_FIELD_NUMBER: _ClassVar[int]
    CONF_THRESH_FIELD_NUMBER: _ClassVar[int]
    DOWNSAMPLE_RATIO_FIELD_NUMBER: _ClassVar[int]
    CLIP_BBOX_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    IOU_AWARE_FIELD_NUMBER: _ClassVar[int]
    IOU_AWARE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_DESC_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    img_size_desc: _tensor_pb2.TensorDescriptor
    img_size: int
    anchors_desc: _tensor_pb2.TensorDescriptor
    anchors: int
    class_num: int
    conf_thresh: float
    downsample_ratio: int
    clip_bbox: bool
    scale: float
    iou_aware: bool
    iou_aware_factor: float
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    scores_desc: _tensor_pb2.TensorDescriptor
    scores: int
    corrected: bool
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., img_size_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., img_size: _Optional[int] = ..., anchors_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., anchors: _Optional[int] = ..., class_num: _Optional[int] = ..., conf_thresh: _Optional[float] = ..., downsample_ratio: _Optional[int] = ..., clip_bbox: _Optional[bool] = ..., scale: _Optional[float] = ..., iou_aware: _Optional[bool] = ..., iou_aware_factor: _Optional[float] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., scores_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., scores: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class ActiveRotatedFilterForward(_message.Message):
    __slots__ = ("input_desc", "input", "indices_desc", "indices", "workspace", "workspace_size", "output_desc", "output", "corrected")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    workspace: int
    workspace_size: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    corrected: bool
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class CarafeForward(_message.Message):
    __slots__ = ("carafe_desc", "input_desc", "input", "mask_desc", "mask", "output_desc", "output", "corrected")
    CARAFE_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    carafe_desc: CarafeDescriptor
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    corrected: bool
    def __init__(self, carafe_desc: _Optional[_Union[CarafeDescriptor, _Mapping]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class CarafeBackward(_message.Message):
    __slots__ = ("carafe_desc", "input_desc", "input", "mask_desc", "mask", "grad_output_desc", "grad_output", "grad_input_desc", "grad_input", "grad_mask_desc", "grad_mask")
    CARAFE_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_MASK_FIELD_NUMBER: _ClassVar[int]
    carafe_desc: CarafeDescriptor
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    grad_mask_desc: _tensor_pb2.TensorDescriptor
    grad_mask: int
    def __init__(self, carafe_desc: _Optional[_Union[CarafeDescriptor, _Mapping]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ..., grad_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_mask: _Optional[int] = ...) -> None: ...

class DCNForward(_message.Message):
    __slots__ = ("dcn_desc", "input_desc", "input", "offset_desc", "offset", "mask_desc", "mask", "filter_desc", "filter", "bias_desc", "bias", "workspace", "workspace_size", "output_desc", "output")
    DCN_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    FILTER_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    BIAS_DESC_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    dcn_desc: DCNDescriptor
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    offset_desc: _tensor_pb2.TensorDescriptor
    offset: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    filter_desc: _tensor_pb2.TensorDescriptor
    filter: int
    bias_desc: _tensor_pb2.TensorDescriptor
    bias: int
    workspace: int
    workspace_size: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    def __init__(self, dcn_desc: _Optional[_Union[DCNDescriptor, _Mapping]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., offset: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., filter_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filter: _Optional[int] = ..., bias_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bias: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ...) -> None: ...

class DCNBackwardData(_message.Message):
    __slots__ = ("dcn_desc", "input_desc", "input", "offset_desc", "offset", "mask_desc", "mask", "filter_desc", "filter", "grad_output_desc", "grad_output", "workspace", "workspace_size", "grad_input_desc", "grad_input", "grad_offset_desc", "grad_offset", "grad_mask_desc", "grad_mask", "slope_at_edge")
    DCN_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    FILTER_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OFFSET_FIELD_NUMBER: _ClassVar[int]
    GRAD_MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_MASK_FIELD_NUMBER: _ClassVar[int]
    SLOPE_AT_EDGE_FIELD_NUMBER: _ClassVar[int]
    dcn_desc: DCNDescriptor
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    offset_desc: _tensor_pb2.TensorDescriptor
    offset: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    filter_desc: _tensor_pb2.TensorDescriptor
    filter: int
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    workspace: int
    workspace_size: int
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    grad_offset_desc: _tensor_pb2.TensorDescriptor
    grad_offset: int
    grad_mask_desc: _tensor_pb2.TensorDescriptor
    grad_mask: int
    slope_at_edge: bool
    def __init__(self, dcn_desc: _Optional[_Union[DCNDescriptor, _Mapping]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., offset: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., filter_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filter: _Optional[int] = ..., grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ..., grad_offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_offset: _Optional[int] = ..., grad_mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_mask: _Optional[int] = ..., slope_at_edge: _Optional[bool] = ...) -> None: ...

class DCNBackwardWeight(_message.Message):
    __slots__ = ("dcn_desc", "input_desc", "input", "offset_desc", "offset", "mask_desc", "mask", "grad_output_desc", "grad_output", "workspace", "workspace_size", "grad_filter_desc", "grad_filter", "grad_bias_desc", "grad_bias")
    DCN_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MASK_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    GRAD_FILTER_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FILTER_FIELD_NUMBER: _ClassVar[int]
    GRAD_BIAS_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_BIAS_FIELD_NUMBER: _ClassVar[int]
    dcn_desc: DCNDescriptor
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    offset_desc: _tensor_pb2.TensorDescriptor
    offset: int
    mask_desc: _tensor_pb2.TensorDescriptor
    mask: int
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    workspace: int
    workspace_size: int
    grad_filter_desc: _tensor_pb2.TensorDescriptor
    grad_filter: int
    grad_bias_desc: _tensor_pb2.TensorDescriptor
    grad_bias: int
    def __init__(self, dcn_desc: _Optional[_Union[DCNDescriptor, _Mapping]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., offset: _Optional[int] = ..., mask_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask: _Optional[int] = ..., grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., grad_filter_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_filter: _Optional[int] = ..., grad_bias_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_bias: _Optional[int] = ...) -> None: ...

class MaskedIm2colForward(_message.Message):
    __slots__ = ("feature_desc", "feature", "mask_h_idx_desc", "mask_h_idx", "mask_w_idx_desc", "mask_w_idx", "kernel_h", "kernel_w", "pad_h", "pad_w", "workspace", "workspace_size", "data_col_desc", "data_col")
    FEATURE_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    MASK_H_IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_H_IDX_FIELD_NUMBER: _ClassVar[int]
    MASK_W_IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_W_IDX_FIELD_NUMBER: _ClassVar[int]
    KERNEL_H_FIELD_NUMBER: _ClassVar[int]
    KERNEL_W_FIELD_NUMBER: _ClassVar[int]
    PAD_H_FIELD_NUMBER: _ClassVar[int]
    PAD_W_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    DATA_COL_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_COL_FIELD_NUMBER: _ClassVar[int]
    feature_desc: _tensor_pb2.TensorDescriptor
    feature: int
    mask_h_idx_desc: _tensor_pb2.TensorDescriptor
    mask_h_idx: int
    mask_w_idx_desc: _tensor_pb2.TensorDescriptor
    mask_w_idx: int
    kernel_h: int
    kernel_w: int
    pad_h: int
    pad_w: int
    workspace: int
    workspace_size: int
    data_col_desc: _tensor_pb2.TensorDescriptor
    data_col: int
    def __init__(self, feature_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., feature: _Optional[int] = ..., mask_h_idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask_h_idx: _Optional[int] = ..., mask_w_idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask_w_idx: _Optional[int] = ..., kernel_h: _Optional[int] = ..., kernel_w: _Optional[int] = ..., pad_h: _Optional[int] = ..., pad_w: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., data_col_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_col: _Optional[int] = ...) -> None: ...

class MaskedCol2imForward(_message.Message):
    __slots__ = ("col_desc", "col", "mask_h_idx_desc", "mask_h_idx", "mask_w_idx_desc", "mask_w_idx", "workspace_size", "workspace", "im_desc", "im")
    COL_DESC_FIELD_NUMBER: _ClassVar[int]
    COL_FIELD_NUMBER: _ClassVar[int]
    MASK_H_IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_H_IDX_FIELD_NUMBER: _ClassVar[int]
    MASK_W_IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    MASK_W_IDX_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    IM_DESC_FIELD_NUMBER: _ClassVar[int]
    IM_FIELD_NUMBER: _ClassVar[int]
    col_desc: _tensor_pb2.TensorDescriptor
    col: int
    mask_h_idx_desc: _tensor_pb2.TensorDescriptor
    mask_h_idx: int
    mask_w_idx_desc: _tensor_pb2.TensorDescriptor
    mask_w_idx: int
    workspace_size: int
    workspace: int
    im_desc: _tensor_pb2.TensorDescriptor
    im: int
    def __init__(self, col_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., col: _Optional[int] = ..., mask_h_idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask_h_idx: _Optional[int] = ..., mask_w_idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mask_w_idx: _Optional[int] = ..., workspace_size: _Optional[int] = ..., workspace: _Optional[int] = ..., im_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., im: _Optional[int] = ...) -> None: ...

class MsDeformAttnForward(_message.Message):
    __slots__ = ("data_value_desc", "data_value", "data_spatial_shapes_desc", "data_spatial_shapes", "data_level_start_index_desc", "data_level_start_index", "data_sampling_loc_desc", "data_sampling_loc", "data_attn_weight_desc", "data_attn_weight", "im2col_step", "data_col_desc", "data_col")
    DATA_VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_VALUE_FIELD_NUMBER: _ClassVar[int]
    DATA_SPATIAL_SHAPES_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_SPATIAL_SHAPES_FIELD_NUMBER: _ClassVar[int]
    DATA_LEVEL_START_INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_LEVEL_START_INDEX_FIELD_NUMBER: _ClassVar[int]
    DATA_SAMPLING_LOC_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_SAMPLING_LOC_FIELD_NUMBER: _ClassVar[int]
    DATA_ATTN_WEIGHT_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_ATTN_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    IM2COL_STEP_FIELD_NUMBER: _ClassVar[int]
    DATA_COL_DESC_FIELD_NUMBER: _ClassVar[int]
    DATA_COL_FIELD_NUMBER: _ClassVar[int]
    data_value_desc: _tensor_pb2.TensorDescriptor
    data_value: int
    data_spatial_shapes_desc: _tensor_pb2.TensorDescriptor
    data_spatial_shapes: int
    data_level_start_index_desc: _tensor_pb2.TensorDescriptor
    data_level_start_index: int
    data_sampling_loc_desc: _tensor_pb2.TensorDescriptor
    data_sampling_loc: int
    data_attn_weight_desc: _tensor_pb2.TensorDescriptor
    data_attn_weight: int
    im2col_step: int
    data_col_desc: _tensor_pb2.TensorDescriptor
    data_col: int
    def __init__(self, data_value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_value: _Optional[int] = ..., data_spatial_shapes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_spatial_shapes: _Optional[int] = ..., data_level_start_index_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_level_start_index: _Optional[int] = ..., data_sampling_loc_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_sampling_loc: _Optional[int] = ..., data_attn_weight_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_attn_weight: _Optional[int] = ..., im2col_step: _Optional[int] = ..., data_col_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., data_col: _Optional[int] = ...) -> None: ...

class MsDeformAttnBackward(_message.Message):
    __slots__ = ("value_desc", "value", "spatial_shapes_desc", "spatial_shapes", "level_start_index_desc", "level_start_index", "sampling_loc_desc", "sampling_loc", "attn_weight_desc", "attn_weight", "grad_output_desc", "grad_output", "im2col_step", "grad_value_desc", "grad_value", "grad_sampling_loc_desc", "grad_sampling_loc", "grad_attn_weight_desc", "grad_attn_weight", "as_sampling_grid")
    VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SHAPES_DESC_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SHAPES_FIELD_NUMBER: _ClassVar[int]
    LEVEL_START_INDEX_DESC_FIELD_NUMBER: _ClassVar[int]
    LEVEL_START_INDEX_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_LOC_DESC_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_LOC_FIELD_NUMBER: _ClassVar[int]
    ATTN_WEIGHT_DESC_FIELD_NUMBER: _ClassVar[int]
    ATTN_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    IM2COL_STEP_FIELD_NUMBER: _ClassVar[int]
    GRAD_VALUE_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_VALUE_FIELD_NUMBER: _ClassVar[int]
    GRAD_SAMPLING_LOC_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_SAMPLING_LOC_FIELD_NUMBER: _ClassVar[int]
    GRAD_ATTN_WEIGHT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_ATTN_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    AS_SAMPLING_GRID_FIELD_NUMBER: _ClassVar[int]
    value_desc: _tensor_pb2.TensorDescriptor
    value: int
    spatial_shapes_desc: _tensor_pb2.TensorDescriptor
    spatial_shapes: int
    level_start_index_desc: _tensor_pb2.TensorDescriptor
    level_start_index: int
    sampling_loc_desc: _tensor_pb2.TensorDescriptor
    sampling_loc: int
    attn_weight_desc: _tensor_pb2.TensorDescriptor
    attn_weight: int
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    im2col_step: int
    grad_value_desc: _tensor_pb2.TensorDescriptor
    grad_value: int
    grad_sampling_loc_desc: _tensor_pb2.TensorDescriptor
    grad_sampling_loc: int
    grad_attn_weight_desc: _tensor_pb2.TensorDescriptor
    grad_attn_weight: int
    as_sampling_grid: bool
    def __init__(self, value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., value: _Optional[int] = ..., spatial_shapes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., spatial_shapes: _Optional[int] = ..., level_start_index_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., level_start_index: _Optional[int] = ..., sampling_loc_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., sampling_loc: _Optional[int] = ..., attn_weight_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., attn_weight: _Optional[int] = ..., grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., im2col_step: _Optional[int] = ..., grad_value_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_value: _Optional[int] = ..., grad_sampling_loc_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_sampling_loc: _Optional[int] = ..., grad_attn_weight_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_attn_weight: _Optional[int] = ..., as_sampling_grid: _Optional[bool] = ...) -> None: ...

class PsamaskForward(_message.Message):
    __slots__ = ("psa_type", "x_desc", "x", "h_mask", "w_mask", "y_desc", "y", "corrected")
    PSA_TYPE_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    H_MASK_FIELD_NUMBER: _ClassVar[int]
    W_MASK_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    psa_type: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    h_mask: int
    w_mask: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    corrected: bool
    def __init__(self, psa_type: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., h_mask: _Optional[int] = ..., w_mask: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class PsamaskBackward(_message.Message):
    __slots__ = ("psa_type", "dy_desc", "dy", "h_mask", "w_mask", "dx_desc", "dx", "corrected")
    PSA_TYPE_FIELD_NUMBER: _ClassVar[int]
    DY_DESC_FIELD_NUMBER: _ClassVar[int]
    DY_FIELD_NUMBER: _ClassVar[int]
    H_MASK_FIELD_NUMBER: _ClassVar[int]
    W_MASK_FIELD_NUMBER: _ClassVar[int]
    DX_DESC_FIELD_NUMBER: _ClassVar[int]
    DX_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    psa_type: int
    dy_desc: _tensor_pb2.TensorDescriptor
    dy: int
    h_mask: int
    w_mask: int
    dx_desc: _tensor_pb2.TensorDescriptor
    dx: int
    corrected: bool
    def __init__(self, psa_type: _Optional[int] = ..., dy_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dy: _Optional[int] = ..., h_mask: _Optional[int] = ..., w_mask: _Optional[int] = ..., dx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dx: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class TinShiftForward(_message.Message):
    __slots__ = ("input_desc", "input", "shifts_desc", "shifts", "output_desc", "output")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_DESC_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    shifts_desc: _tensor_pb2.TensorDescriptor
    shifts: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., shifts_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., shifts: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ...) -> None: ...

class TinShiftBackward(_message.Message):
    __slots__ = ("grad_output_desc", "grad_output", "shifts_desc", "shifts", "grad_input_desc", "grad_input")
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_DESC_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    shifts_desc: _tensor_pb2.TensorDescriptor
    shifts: int
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    def __init__(self, grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., shifts_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., shifts: _Optional[int] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ...) -> None: ...

class Sqrt(_message.Message):
    __slots__ = ("prefer", "x_desc", "x", "y_desc", "y")
    PREFER_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    prefer: _enums_pb2.ComputationPreference
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    def __init__(self, prefer: _Optional[_Union[_enums_pb2.ComputationPreference, str]] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ...) -> None: ...

class SqrtBackward(_message.Message):
    __slots__ = ("y_desc", "y", "dy_desc", "diff_y", "dx_desc", "diff_x")
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    DY_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_Y_FIELD_NUMBER: _ClassVar[int]
    DX_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_FIELD_NUMBER: _ClassVar[int]
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    dy_desc: _tensor_pb2.TensorDescriptor
    diff_y: int
    dx_desc: _tensor_pb2.TensorDescriptor
    diff_x: int
    def __init__(self, y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., dy_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff_y: _Optional[int] = ..., dx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff_x: _Optional[int] = ...) -> None: ...

class Div(_message.Message):
    __slots__ = ("prefer", "x_desc", "x", "y_desc", "y", "z_desc", "z")
    PREFER_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Z_DESC_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    prefer: _enums_pb2.ComputationPreference
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    z_desc: _tensor_pb2.TensorDescriptor
    z: int
    def __init__(self, prefer: _Optional[_Union[_enums_pb2.ComputationPreference, str]] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ..., z_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., z: _Optional[int] = ...) -> None: ...

class Abs(_message.Message):
    __slots__ = ("x_desc", "x", "y_desc", "y")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ...) -> None: ...

class Log(_message.Message):
    __slots__ = ("prefer", "base", "x_desc", "x", "y_desc", "y")
    PREFER_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    prefer: _enums_pb2.ComputationPreference
    base: _enums_pb2.LogBase
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    def __init__(self, prefer: _Optional[_Union[_enums_pb2.ComputationPreference, str]] = ..., base: _Optional[_Union[_enums_pb2.LogBase, str]] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ...) -> None: ...

class ExecFFT(_message.Message):
    __slots__ = ("fft_plan", "input", "scale_factor", "workspace", "output", "direction")
    FFT_PLAN_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    fft_plan: FFTPlan
    input: int
    scale_factor: float
    workspace: int
    output: int
    direction: int
    def __init__(self, fft_plan: _Optional[_Union[FFTPlan, _Mapping]] = ..., input: _Optional[int] = ..., scale_factor: _Optional[float] = ..., workspace: _Optional[int] = ..., output: _Optional[int] = ..., direction: _Optional[int] = ...) -> None: ...

class Lgamma(_message.Message):
    __slots__ = ("x_desc", "x", "y_desc", "y")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ...) -> None: ...

class Logspace(_message.Message):
    __slots__ = ("start", "end", "steps", "base", "res_desc", "res", "corrected")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    RES_DESC_FIELD_NUMBER: _ClassVar[int]
    RES_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    start: float
    end: float
    steps: int
    base: float
    res_desc: _tensor_pb2.TensorDescriptor
    res: int
    corrected: bool
    def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., steps: _Optional[int] = ..., base: _Optional[float] = ..., res_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., res: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class DynamicPointToVoxelForward(_message.Message):
    __slots__ = ("reduce_type", "feats_desc", "feats", "coors_desc", "coors", "workspace", "workspace_size", "voxel_feats_desc", "voxel_feats", "voxel_coors_desc", "voxel_coors", "point2voxel_map_desc", "point2voxel_map", "voxel_points_count_desc", "voxel_points_count", "voxel_num_desc", "voxel_num", "corrected")
    REDUCE_TYPE_FIELD_NUMBER: _ClassVar[int]
    FEATS_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATS_FIELD_NUMBER: _ClassVar[int]
    COORS_DESC_FIELD_NUMBER: _ClassVar[int]
    COORS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    VOXEL_FEATS_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_FEATS_FIELD_NUMBER: _ClassVar[int]
    VOXEL_COORS_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_COORS_FIELD_NUMBER: _ClassVar[int]
    POINT2VOXEL_MAP_DESC_FIELD_NUMBER: _ClassVar[int]
    POINT2VOXEL_MAP_FIELD_NUMBER: _ClassVar[int]
    VOXEL_POINTS_COUNT_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_POINTS_COUNT_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    reduce_type: _enums_pb2.ReduceMode
    feats_desc: _tensor_pb2.TensorDescriptor
    feats: int
    coors_desc: _tensor_pb2.TensorDescriptor
    coors: int
    workspace: int
    workspace_size: int
    voxel_feats_desc: _tensor_pb2.TensorDescriptor
    voxel_feats: int
    voxel_coors_desc: _tensor_pb2.TensorDescriptor
    voxel_coors: int
    point2voxel_map_desc: _tensor_pb2.TensorDescriptor
    point2voxel_map: int
    voxel_points_count_desc: _tensor_pb2.TensorDescriptor
    voxel_points_count: int
    voxel_num_desc: _tensor_pb2.TensorDescriptor
    voxel_num: int
    corrected: bool
    def __init__(self, reduce_type: _Optional[_Union[_enums_pb2.ReduceMode, str]] = ..., feats_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., feats: _Optional[int] = ..., coors_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., coors: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., voxel_feats_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_feats: _Optional[int] = ..., voxel_coors_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_coors: _Optional[int] = ..., point2voxel_map_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., point2voxel_map: _Optional[int] = ..., voxel_points_count_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_points_count: _Optional[int] = ..., voxel_num_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_num: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class DynamicPointToVoxelBackward(_message.Message):
    __slots__ = ("reduce_type", "grad_voxel_feats_desc", "grad_voxel_feats", "feats_desc", "feats", "voxel_feats_desc", "voxel_feats", "point2voxel_map_desc", "point2voxel_map", "voxel_points_count_desc", "voxel_points_count", "voxel_num_desc", "voxel_num", "workspace", "workspace_size", "grad_feats_desc", "grad_feats", "corrected")
    REDUCE_TYPE_FIELD_NUMBER: _ClassVar[int]
    GRAD_VOXEL_FEATS_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_VOXEL_FEATS_FIELD_NUMBER: _ClassVar[int]
    FEATS_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATS_FIELD_NUMBER: _ClassVar[int]
    VOXEL_FEATS_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_FEATS_FIELD_NUMBER: _ClassVar[int]
    POINT2VOXEL_MAP_DESC_FIELD_NUMBER: _ClassVar[int]
    POINT2VOXEL_MAP_FIELD_NUMBER: _ClassVar[int]
    VOXEL_POINTS_COUNT_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_POINTS_COUNT_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    GRAD_FEATS_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FEATS_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    reduce_type: _enums_pb2.ReduceMode
    grad_voxel_feats_desc: _tensor_pb2.TensorDescriptor
    grad_voxel_feats: int
    feats_desc: _tensor_pb2.TensorDescriptor
    feats: int
    voxel_feats_desc: _tensor_pb2.TensorDescriptor
    voxel_feats: int
    point2voxel_map_desc: _tensor_pb2.TensorDescriptor
    point2voxel_map: int
    voxel_points_count_desc: _tensor_pb2.TensorDescriptor
    voxel_points_count: int
    voxel_num_desc: _tensor_pb2.TensorDescriptor
    voxel_num: int
    workspace: int
    workspace_size: int
    grad_feats_desc: _tensor_pb2.TensorDescriptor
    grad_feats: int
    corrected: bool
    def __init__(self, reduce_type: _Optional[_Union[_enums_pb2.ReduceMode, str]] = ..., grad_voxel_feats_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_voxel_feats: _Optional[int] = ..., feats_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., feats: _Optional[int] = ..., voxel_feats_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_feats: _Optional[int] = ..., point2voxel_map_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., point2voxel_map: _Optional[int] = ..., voxel_points_count_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_points_count: _Optional[int] = ..., voxel_num_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_num: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., grad_feats_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_feats: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class BallQuery(_message.Message):
    __slots__ = ("new_xyz_desc", "new_xyz", "xyz_desc", "xyz", "min_radius", "max_radius", "nsample", "idx_desc", "idx")
    NEW_XYZ_DESC_FIELD_NUMBER: _ClassVar[int]
    NEW_XYZ_FIELD_NUMBER: _ClassVar[int]
    XYZ_DESC_FIELD_NUMBER: _ClassVar[int]
    XYZ_FIELD_NUMBER: _ClassVar[int]
    MIN_RADIUS_FIELD_NUMBER: _ClassVar[int]
    MAX_RADIUS_FIELD_NUMBER: _ClassVar[int]
    NSAMPLE_FIELD_NUMBER: _ClassVar[int]
    IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    IDX_FIELD_NUMBER: _ClassVar[int]
    new_xyz_desc: _tensor_pb2.TensorDescriptor
    new_xyz: int
    xyz_desc: _tensor_pb2.TensorDescriptor
    xyz: int
    min_radius: float
    max_radius: float
    nsample: int
    idx_desc: _tensor_pb2.TensorDescriptor
    idx: int
    def __init__(self, new_xyz_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., new_xyz: _Optional[int] = ..., xyz_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., xyz: _Optional[int] = ..., min_radius: _Optional[float] = ..., max_radius: _Optional[float] = ..., nsample: _Optional[int] = ..., idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., idx: _Optional[int] = ...) -> None: ...

class ThreeNNForward(_message.Message):
    __slots__ = ("unknown_desc", "unknown", "known_desc", "known", "workspace", "workspace_size", "dist2_desc", "dist2", "idx_desc", "idx")
    UNKNOWN_DESC_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    KNOWN_DESC_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    DIST2_DESC_FIELD_NUMBER: _ClassVar[int]
    DIST2_FIELD_NUMBER: _ClassVar[int]
    IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    IDX_FIELD_NUMBER: _ClassVar[int]
    unknown_desc: _tensor_pb2.TensorDescriptor
    unknown: int
    known_desc: _tensor_pb2.TensorDescriptor
    known: int
    workspace: int
    workspace_size: int
    dist2_desc: _tensor_pb2.TensorDescriptor
    dist2: int
    idx_desc: _tensor_pb2.TensorDescriptor
    idx: int
    def __init__(self, unknown_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., unknown: _Optional[int] = ..., known_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., known: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., dist2_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dist2: _Optional[int] = ..., idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., idx: _Optional[int] = ...) -> None: ...

class PointsInBoxes(_message.Message):
    __slots__ = ("points_desc", "points", "boxes_desc", "boxes", "points_indices_desc", "points_indices", "corrected", "from_bottom", "every_box")
    POINTS_DESC_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    POINTS_INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    POINTS_INDICES_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    FROM_BOTTOM_FIELD_NUMBER: _ClassVar[int]
    EVERY_BOX_FIELD_NUMBER: _ClassVar[int]
    points_desc: _tensor_pb2.TensorDescriptor
    points: int
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    points_indices_desc: _tensor_pb2.TensorDescriptor
    points_indices: int
    corrected: bool
    from_bottom: bool
    every_box: bool
    def __init__(self, points_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., points: _Optional[int] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., points_indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., points_indices: _Optional[int] = ..., corrected: _Optional[bool] = ..., from_bottom: _Optional[bool] = ..., every_box: _Optional[bool] = ...) -> None: ...

class RoiAwarePool3dForward(_message.Message):
    __slots__ = ("pool_method", "boxes_num", "pts_num", "channels", "rois_desc", "rois", "pts_desc", "pts", "pts_feature_desc", "pts_feature", "workspace", "workspace_size", "max_pts_each_voxel", "out_x", "out_y", "out_z", "argmax_desc", "argmax", "pts_idx_of_voxels_desc", "pts_idx_of_voxels", "pooled_features_desc", "pooled_features", "corrected")
    POOL_METHOD_FIELD_NUMBER: _ClassVar[int]
    BOXES_NUM_FIELD_NUMBER: _ClassVar[int]
    PTS_NUM_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    PTS_DESC_FIELD_NUMBER: _ClassVar[int]
    PTS_FIELD_NUMBER: _ClassVar[int]
    PTS_FEATURE_DESC_FIELD_NUMBER: _ClassVar[int]
    PTS_FEATURE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    MAX_PTS_EACH_VOXEL_FIELD_NUMBER: _ClassVar[int]
    OUT_X_FIELD_NUMBER: _ClassVar[int]
    OUT_Y_FIELD_NUMBER: _ClassVar[int]
    OUT_Z_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    PTS_IDX_OF_VOXELS_DESC_FIELD_NUMBER: _ClassVar[int]
    PTS_IDX_OF_VOXELS_FIELD_NUMBER: _ClassVar[int]
    POOLED_FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    POOLED_FEATURES_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    pool_method: int
    boxes_num: int
    pts_num: int
    channels: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    pts_desc: _tensor_pb2.TensorDescriptor
    pts: int
    pts_feature_desc: _tensor_pb2.TensorDescriptor
    pts_feature: int
    workspace: int
    workspace_size: int
    max_pts_each_voxel: int
    out_x: int
    out_y: int
    out_z: int
    argmax_desc: _tensor_pb2.TensorDescriptor
    argmax: int
    pts_idx_of_voxels_desc: _tensor_pb2.TensorDescriptor
    pts_idx_of_voxels: int
    pooled_features_desc: _tensor_pb2.TensorDescriptor
    pooled_features: int
    corrected: bool
    def __init__(self, pool_method: _Optional[int] = ..., boxes_num: _Optional[int] = ..., pts_num: _Optional[int] = ..., channels: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., pts_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pts: _Optional[int] = ..., pts_feature_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pts_feature: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., max_pts_each_voxel: _Optional[int] = ..., out_x: _Optional[int] = ..., out_y: _Optional[int] = ..., out_z: _Optional[int] = ..., argmax_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax: _Optional[int] = ..., pts_idx_of_voxels_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pts_idx_of_voxels: _Optional[int] = ..., pooled_features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pooled_features: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class RoiAwarePool3dBackward(_message.Message):
    __slots__ = ("pool_method", "boxes_num", "out_x", "out_y", "out_z", "channels", "max_pts_each_voxel", "pts_idx_of_voxels_desc", "pts_idx_of_voxels", "argmax_desc", "argmax", "grad_out_desc", "grad_out", "grad_in_desc", "grad_in")
    POOL_METHOD_FIELD_NUMBER: _ClassVar[int]
    BOXES_NUM_FIELD_NUMBER: _ClassVar[int]
    OUT_X_FIELD_NUMBER: _ClassVar[int]
    OUT_Y_FIELD_NUMBER: _ClassVar[int]
    OUT_Z_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_FIELD_NUMBER: _ClassVar[int]
    MAX_PTS_EACH_VOXEL_FIELD_NUMBER: _ClassVar[int]
    PTS_IDX_OF_VOXELS_DESC_FIELD_NUMBER: _ClassVar[int]
    PTS_IDX_OF_VOXELS_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_IN_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_IN_FIELD_NUMBER: _ClassVar[int]
    pool_method: int
    boxes_num: int
    out_x: int
    out_y: int
    out_z: int
    channels: int
    max_pts_each_voxel: int
    pts_idx_of_voxels_desc: _tensor_pb2.TensorDescriptor
    pts_idx_of_voxels: int
    argmax_desc: _tensor_pb2.TensorDescriptor
    argmax: int
    grad_out_desc: _tensor_pb2.TensorDescriptor
    grad_out: int
    grad_in_desc: _tensor_pb2.TensorDescriptor
    grad_in: int
    def __init__(self, pool_method: _Optional[int] = ..., boxes_num: _Optional[int] = ..., out_x: _Optional[int] = ..., out_y: _Optional[int] = ..., out_z: _Optional[int] = ..., channels: _Optional[int] = ..., max_pts_each_voxel: _Optional[int] = ..., pts_idx_of_voxels_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pts_idx_of_voxels: _Optional[int] = ..., argmax_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax: _Optional[int] = ..., grad_out_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_out: _Optional[int] = ..., grad_in_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_in: _Optional[int] = ...) -> None: ...

class RoiPointPool3d(_message.Message):
    __slots__ = ("batch_size", "pts_num", "boxes_num", "feature_in_len", "sampled_pts_num", "points_desc", "points", "point_features_desc", "point_features", "boxes3d_desc", "boxes3d", "workspace", "workspace_size", "pooled_features_desc", "pooled_features", "pooled_empty_flag_desc", "pooled_empty_flag", "corrected")
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    PTS_NUM_FIELD_NUMBER: _ClassVar[int]
    BOXES_NUM_FIELD_NUMBER: _ClassVar[int]
    FEATURE_IN_LEN_FIELD_NUMBER: _ClassVar[int]
    SAMPLED_PTS_NUM_FIELD_NUMBER: _ClassVar[int]
    POINTS_DESC_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    POINT_FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    POINT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    BOXES3D_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES3D_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    POOLED_FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    POOLED_FEATURES_FIELD_NUMBER: _ClassVar[int]
    POOLED_EMPTY_FLAG_DESC_FIELD_NUMBER: _ClassVar[int]
    POOLED_EMPTY_FLAG_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    batch_size: int
    pts_num: int
    boxes_num: int
    feature_in_len: int
    sampled_pts_num: int
    points_desc: _tensor_pb2.TensorDescriptor
    points: int
    point_features_desc: _tensor_pb2.TensorDescriptor
    point_features: int
    boxes3d_desc: _tensor_pb2.TensorDescriptor
    boxes3d: int
    workspace: int
    workspace_size: int
    pooled_features_desc: _tensor_pb2.TensorDescriptor
    pooled_features: int
    pooled_empty_flag_desc: _tensor_pb2.TensorDescriptor
    pooled_empty_flag: int
    corrected: bool
    def __init__(self, batch_size: _Optional[int] = ..., pts_num: _Optional[int] = ..., boxes_num: _Optional[int] = ..., feature_in_len: _Optional[int] = ..., sampled_pts_num: _Optional[int] = ..., points_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., points: _Optional[int] = ..., point_features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., point_features: _Optional[int] = ..., boxes3d_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes3d: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., pooled_features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pooled_features: _Optional[int] = ..., pooled_empty_flag_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pooled_empty_flag: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class ThreeInterpolateForward(_message.Message):
    __slots__ = ("features_desc", "features", "indices_desc", "indices", "weights_desc", "weights", "output_desc", "output", "corrected")
    FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_DESC_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    features_desc: _tensor_pb2.TensorDescriptor
    features: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    weights_desc: _tensor_pb2.TensorDescriptor
    weights: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    corrected: bool
    def __init__(self, features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., features: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., weights_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., weights: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class ThreeInterpolateBackward(_message.Message):
    __slots__ = ("grad_output_desc", "grad_output", "indices_desc", "indices", "weights_desc", "weights", "grad_features_desc", "grad_features", "corrected")
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_DESC_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    GRAD_FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FEATURES_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    weights_desc: _tensor_pb2.TensorDescriptor
    weights: int
    grad_features_desc: _tensor_pb2.TensorDescriptor
    grad_features: int
    corrected: bool
    def __init__(self, grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., weights_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., weights: _Optional[int] = ..., grad_features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_features: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class VoxelPoolingForward(_message.Message):
    __slots__ = ("batch_size", "num_points", "num_channels", "num_voxel_x", "num_voxel_y", "num_voxel_z", "geom_xyz_desc", "geom_xyz", "input_features_desc", "input_features", "output_features_desc", "output_features", "pos_memo_desc", "pos_memo")
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    NUM_POINTS_FIELD_NUMBER: _ClassVar[int]
    NUM_CHANNELS_FIELD_NUMBER: _ClassVar[int]
    NUM_VOXEL_X_FIELD_NUMBER: _ClassVar[int]
    NUM_VOXEL_Y_FIELD_NUMBER: _ClassVar[int]
    NUM_VOXEL_Z_FIELD_NUMBER: _ClassVar[int]
    GEOM_XYZ_DESC_FIELD_NUMBER: _ClassVar[int]
    GEOM_XYZ_FIELD_NUMBER: _ClassVar[int]
    INPUT_FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    POS_MEMO_DESC_FIELD_NUMBER: _ClassVar[int]
    POS_MEMO_FIELD_NUMBER: _ClassVar[int]
    batch_size: int
    num_points: int
    num_channels: int
    num_voxel_x: int
    num_voxel_y: int
    num_voxel_z: int
    geom_xyz_desc: _tensor_pb2.TensorDescriptor
    geom_xyz: int
    input_features_desc: _tensor_pb2.TensorDescriptor
    input_features: int
    output_features_desc: _tensor_pb2.TensorDescriptor
    output_features: int
    pos_memo_desc: _tensor_pb2.TensorDescriptor
    pos_memo: int
    def __init__(self, batch_size: _Optional[int] = ..., num_points: _Optional[int] = ..., num_channels: _Optional[int] = ..., num_voxel_x: _Optional[int] = ..., num_voxel_y: _Optional[int] = ..., num_voxel_z: _Optional[int] = ..., geom_xyz_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., geom_xyz: _Optional[int] = ..., input_features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input_features: _Optional[int] = ..., output_features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output_features: _Optional[int] = ..., pos_memo_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., pos_memo: _Optional[int] = ...) -> None: ...

class Voxelization(_message.Message):
    __slots__ = ("points_desc", "points", "voxel_size_desc", "voxel_size", "coors_range_desc", "coors_range", "max_points", "max_voxels", "NDim", "deterministic", "workspace", "workspace_size", "voxels_desc", "voxels", "coors_desc", "coors", "num_points_per_voxel_desc", "num_points_per_voxel", "voxel_num_desc", "voxel_num")
    POINTS_DESC_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    VOXEL_SIZE_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    COORS_RANGE_DESC_FIELD_NUMBER: _ClassVar[int]
    COORS_RANGE_FIELD_NUMBER: _ClassVar[int]
    MAX_POINTS_FIELD_NUMBER: _ClassVar[int]
    MAX_VOXELS_FIELD_NUMBER: _ClassVar[int]
    NDIM_FIELD_NUMBER: _ClassVar[int]
    DETERMINISTIC_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    VOXELS_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXELS_FIELD_NUMBER: _ClassVar[int]
    COORS_DESC_FIELD_NUMBER: _ClassVar[int]
    COORS_FIELD_NUMBER: _ClassVar[int]
    NUM_POINTS_PER_VOXEL_DESC_FIELD_NUMBER: _ClassVar[int]
    NUM_POINTS_PER_VOXEL_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_DESC_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_FIELD_NUMBER: _ClassVar[int]
    points_desc: _tensor_pb2.TensorDescriptor
    points: int
    voxel_size_desc: _tensor_pb2.TensorDescriptor
    voxel_size: int
    coors_range_desc: _tensor_pb2.TensorDescriptor
    coors_range: int
    max_points: int
    max_voxels: int
    NDim: int
    deterministic: bool
    workspace: int
    workspace_size: int
    voxels_desc: _tensor_pb2.TensorDescriptor
    voxels: int
    coors_desc: _tensor_pb2.TensorDescriptor
    coors: int
    num_points_per_voxel_desc: _tensor_pb2.TensorDescriptor
    num_points_per_voxel: int
    voxel_num_desc: _tensor_pb2.TensorDescriptor
    voxel_num: int
    def __init__(self, points_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., points: _Optional[int] = ..., voxel_size_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_size: _Optional[int] = ..., coors_range_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., coors_range: _Optional[int] = ..., max_points: _Optional[int] = ..., max_voxels: _Optional[int] = ..., NDim: _Optional[int] = ..., deterministic: _Optional[bool] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., voxels_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxels: _Optional[int] = ..., coors_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., coors: _Optional[int] = ..., num_points_per_voxel_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., num_points_per_voxel: _Optional[int] = ..., voxel_num_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., voxel_num: _Optional[int] = ...) -> None: ...

class BorderAlignForward(_message.Message):
    __slots__ = ("input_desc", "input", "boxes_desc", "boxes", "pool_size", "output_desc", "output", "argmax_idx_desc", "argmax_idx", "any_boxes")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    POOL_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_IDX_FIELD_NUMBER: _ClassVar[int]
    ANY_BOXES_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    pool_size: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    argmax_idx_desc: _tensor_pb2.TensorDescriptor
    argmax_idx: int
    any_boxes: bool
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., pool_size: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., argmax_idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax_idx: _Optional[int] = ..., any_boxes: _Optional[bool] = ...) -> None: ...

class BorderAlignBackward(_message.Message):
    __slots__ = ("grad_output_desc", "grad_output", "boxes_desc", "boxes", "argmax_idx_desc", "argmax_idx", "pool_size", "grad_input_desc", "grad_input", "any_boxes")
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_IDX_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_IDX_FIELD_NUMBER: _ClassVar[int]
    POOL_SIZE_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    ANY_BOXES_FIELD_NUMBER: _ClassVar[int]
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    argmax_idx_desc: _tensor_pb2.TensorDescriptor
    argmax_idx: int
    pool_size: int
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    any_boxes: bool
    def __init__(self, grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., argmax_idx_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax_idx: _Optional[int] = ..., pool_size: _Optional[int] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ..., any_boxes: _Optional[bool] = ...) -> None: ...

class DeformRoiPoolForward(_message.Message):
    __slots__ = ("input_desc", "input", "rois_desc", "rois", "offset_desc", "offset", "pooled_height", "pooled_width", "spatial_scale", "sampling_ratio", "gamma", "output_desc", "output")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    offset_desc: _tensor_pb2.TensorDescriptor
    offset: int
    pooled_height: int
    pooled_width: int
    spatial_scale: float
    sampling_ratio: int
    gamma: float
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., offset: _Optional[int] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., sampling_ratio: _Optional[int] = ..., gamma: _Optional[float] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ...) -> None: ...

class DeformRoiPoolBackward(_message.Message):
    __slots__ = ("grad_output_desc", "grad_output", "input_desc", "input", "rois_desc", "rois", "offset_desc", "offset", "pooled_height", "pooled_width", "spatial_scale", "sampling_ratio", "gamma", "grad_input_desc", "grad_input", "grad_offset_desc", "grad_offset", "corrected")
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_OFFSET_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OFFSET_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    offset_desc: _tensor_pb2.TensorDescriptor
    offset: int
    pooled_height: int
    pooled_width: int
    spatial_scale: float
    sampling_ratio: int
    gamma: float
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    grad_offset_desc: _tensor_pb2.TensorDescriptor
    grad_offset: int
    corrected: bool
    def __init__(self, grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., offset: _Optional[int] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., sampling_ratio: _Optional[int] = ..., gamma: _Optional[float] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ..., grad_offset_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_offset: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class PsRoiPoolForward(_message.Message):
    __slots__ = ("pooled_height", "pooled_width", "spatial_scale", "group_size", "output_dim", "input_desc", "input", "rois_desc", "rois", "output_desc", "output", "mapping_channel_desc", "mapping_channel", "corrected")
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    GROUP_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DIM_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    MAPPING_CHANNEL_DESC_FIELD_NUMBER: _ClassVar[int]
    MAPPING_CHANNEL_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    pooled_height: int
    pooled_width: int
    spatial_scale: float
    group_size: int
    output_dim: int
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    mapping_channel_desc: _tensor_pb2.TensorDescriptor
    mapping_channel: int
    corrected: bool
    def __init__(self, pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., group_size: _Optional[int] = ..., output_dim: _Optional[int] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., mapping_channel_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mapping_channel: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class PsRoiPoolBackward(_message.Message):
    __slots__ = ("pooled_height", "pooled_width", "spatial_scale", "output_dim", "top_grad_desc", "top_grad", "rois_desc", "rois", "mapping_channel_desc", "mapping_channel", "bottom_grad_desc", "bottom_grad", "corrected")
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DIM_FIELD_NUMBER: _ClassVar[int]
    TOP_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    TOP_GRAD_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    MAPPING_CHANNEL_DESC_FIELD_NUMBER: _ClassVar[int]
    MAPPING_CHANNEL_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_GRAD_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    pooled_height: int
    pooled_width: int
    spatial_scale: float
    output_dim: int
    top_grad_desc: _tensor_pb2.TensorDescriptor
    top_grad: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    mapping_channel_desc: _tensor_pb2.TensorDescriptor
    mapping_channel: int
    bottom_grad_desc: _tensor_pb2.TensorDescriptor
    bottom_grad: int
    corrected: bool
    def __init__(self, pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., output_dim: _Optional[int] = ..., top_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., top_grad: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., mapping_channel_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mapping_channel: _Optional[int] = ..., bottom_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bottom_grad: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class RoiAlignForward(_message.Message):
    __slots__ = ("roialign_desc", "input_desc", "input", "boxes_desc", "boxes", "output_desc", "output", "argmax_x_desc", "argmax_x", "argmax_y_desc", "argmax_y", "corrected")
    ROIALIGN_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_X_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_X_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_Y_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_Y_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    roialign_desc: RoiAlignForwardDescriptor
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    argmax_x_desc: _tensor_pb2.TensorDescriptor
    argmax_x: int
    argmax_y_desc: _tensor_pb2.TensorDescriptor
    argmax_y: int
    corrected: bool
    def __init__(self, roialign_desc: _Optional[_Union[RoiAlignForwardDescriptor, _Mapping]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., argmax_x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax_x: _Optional[int] = ..., argmax_y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax_y: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class RoiAlignBackward(_message.Message):
    __slots__ = ("grads_desc", "grads", "boxes_desc", "boxes", "argmax_x_desc", "argmax_x", "argmax_y_desc", "argmax_y", "spatial_scale", "sampling_ratio", "aligned", "pool_mode", "grads_image_desc", "grads_image", "corrected")
    GRADS_DESC_FIELD_NUMBER: _ClassVar[int]
    GRADS_FIELD_NUMBER: _ClassVar[int]
    BOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_X_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_X_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_Y_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_Y_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    POOL_MODE_FIELD_NUMBER: _ClassVar[int]
    GRADS_IMAGE_DESC_FIELD_NUMBER: _ClassVar[int]
    GRADS_IMAGE_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    grads_desc: _tensor_pb2.TensorDescriptor
    grads: int
    boxes_desc: _tensor_pb2.TensorDescriptor
    boxes: int
    argmax_x_desc: _tensor_pb2.TensorDescriptor
    argmax_x: int
    argmax_y_desc: _tensor_pb2.TensorDescriptor
    argmax_y: int
    spatial_scale: float
    sampling_ratio: int
    aligned: bool
    pool_mode: int
    grads_image_desc: _tensor_pb2.TensorDescriptor
    grads_image: int
    corrected: bool
    def __init__(self, grads_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grads: _Optional[int] = ..., boxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., boxes: _Optional[int] = ..., argmax_x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax_x: _Optional[int] = ..., argmax_y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax_y: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., sampling_ratio: _Optional[int] = ..., aligned: _Optional[bool] = ..., pool_mode: _Optional[int] = ..., grads_image_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grads_image: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class RoiAlignRotatedForward(_message.Message):
    __slots__ = ("features_desc", "features", "rois_desc", "rois", "pooled_height", "pooled_width", "sample_ratio", "spatial_scale", "aligned", "clockwise", "output_desc", "output")
    FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATIO_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    CLOCKWISE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    features_desc: _tensor_pb2.TensorDescriptor
    features: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    pooled_height: int
    pooled_width: int
    sample_ratio: int
    spatial_scale: float
    aligned: bool
    clockwise: bool
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    def __init__(self, features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., features: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., sample_ratio: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., aligned: _Optional[bool] = ..., clockwise: _Optional[bool] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ...) -> None: ...

class RoiAlignRotatedBackward(_message.Message):
    __slots__ = ("top_grad_desc", "top_grad", "rois_desc", "rois", "pooled_height", "pooled_width", "sample_ratio", "spatial_scale", "aligned", "clockwise", "bottom_grad_desc", "bottom_grad")
    TOP_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    TOP_GRAD_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATIO_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    CLOCKWISE_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_GRAD_FIELD_NUMBER: _ClassVar[int]
    top_grad_desc: _tensor_pb2.TensorDescriptor
    top_grad: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    pooled_height: int
    pooled_width: int
    sample_ratio: int
    spatial_scale: float
    aligned: bool
    clockwise: bool
    bottom_grad_desc: _tensor_pb2.TensorDescriptor
    bottom_grad: int
    def __init__(self, top_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., top_grad: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., sample_ratio: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., aligned: _Optional[bool] = ..., clockwise: _Optional[bool] = ..., bottom_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bottom_grad: _Optional[int] = ...) -> None: ...

class RoiCropForward(_message.Message):
    __slots__ = ("input_desc", "input", "grid_desc", "grid", "output_desc", "output")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    GRID_DESC_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    grid_desc: _tensor_pb2.TensorDescriptor
    grid: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., grid_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grid: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ...) -> None: ...

class RoiCropBackward(_message.Message):
    __slots__ = ("grad_output_desc", "grad_output", "grid_desc", "grid", "grad_input_desc", "grad_input")
    GRAD_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    GRID_DESC_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    grad_output_desc: _tensor_pb2.TensorDescriptor
    grad_output: int
    grid_desc: _tensor_pb2.TensorDescriptor
    grid: int
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    def __init__(self, grad_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_output: _Optional[int] = ..., grid_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grid: _Optional[int] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ...) -> None: ...

class RoiPoolingForward(_message.Message):
    __slots__ = ("pooling_mode", "input_desc", "input", "rois_desc", "rois", "spatial_scale", "output_desc", "output", "argmax", "corrected")
    POOLING_MODE_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    pooling_mode: _enums_pb2.PoolingMode
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    spatial_scale: float
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    argmax: int
    corrected: bool
    def __init__(self, pooling_mode: _Optional[_Union[_enums_pb2.PoolingMode, str]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., argmax: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class RoiPoolingBackward(_message.Message):
    __slots__ = ("pooling_mode", "grads_desc", "grads", "rois_desc", "rois", "argmax_desc", "argmax", "spatial_scale", "grads_image_desc", "grads_image")
    POOLING_MODE_FIELD_NUMBER: _ClassVar[int]
    GRADS_DESC_FIELD_NUMBER: _ClassVar[int]
    GRADS_FIELD_NUMBER: _ClassVar[int]
    ROIS_DESC_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_DESC_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    GRADS_IMAGE_DESC_FIELD_NUMBER: _ClassVar[int]
    GRADS_IMAGE_FIELD_NUMBER: _ClassVar[int]
    pooling_mode: _enums_pb2.PoolingMode
    grads_desc: _tensor_pb2.TensorDescriptor
    grads: int
    rois_desc: _tensor_pb2.TensorDescriptor
    rois: int
    argmax_desc: _tensor_pb2.TensorDescriptor
    argmax: int
    spatial_scale: float
    grads_image_desc: _tensor_pb2.TensorDescriptor
    grads_image: int
    def __init__(self, pooling_mode: _Optional[_Union[_enums_pb2.PoolingMode, str]] = ..., grads_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grads: _Optional[int] = ..., rois_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., rois: _Optional[int] = ..., argmax_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., argmax: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., grads_image_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grads_image: _Optional[int] = ...) -> None: ...

class RotatedFeatureAlignForward(_message.Message):
    __slots__ = ("input_desc", "input", "bboxes_desc", "bboxes", "spatial_scale", "points", "output_desc", "output")
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    BBOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOXES_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    bboxes_desc: _tensor_pb2.TensorDescriptor
    bboxes: int
    spatial_scale: float
    points: int
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    def __init__(self, input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., bboxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bboxes: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., points: _Optional[int] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ...) -> None: ...

class RotatedFeatureAlignBackward(_message.Message):
    __slots__ = ("top_output_desc", "top_output", "bboxes_desc", "bboxes", "spatial_scale", "points", "bottom_input_desc", "bottom_input")
    TOP_OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    TOP_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    BBOXES_DESC_FIELD_NUMBER: _ClassVar[int]
    BBOXES_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_INPUT_FIELD_NUMBER: _ClassVar[int]
    top_output_desc: _tensor_pb2.TensorDescriptor
    top_output: int
    bboxes_desc: _tensor_pb2.TensorDescriptor
    bboxes: int
    spatial_scale: float
    points: int
    bottom_input_desc: _tensor_pb2.TensorDescriptor
    bottom_input: int
    def __init__(self, top_output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., top_output: _Optional[int] = ..., bboxes_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bboxes: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., points: _Optional[int] = ..., bottom_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bottom_input: _Optional[int] = ...) -> None: ...

class GetIndicePairs(_message.Message):
    __slots__ = ("sparse_conv_desc", "indices_desc", "indices", "workspace", "workspace_size", "indice_pairs_desc", "indice_pairs", "out_indices_desc", "out_indices", "indice_num_desc", "indice_num")
    SPARSE_CONV_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    OUT_INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    OUT_INDICES_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    sparse_conv_desc: SparseConvolutionDescriptor
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    workspace: int
    workspace_size: int
    indice_pairs_desc: _tensor_pb2.TensorDescriptor
    indice_pairs: int
    out_indices_desc: _tensor_pb2.TensorDescriptor
    out_indices: int
    indice_num_desc: _tensor_pb2.TensorDescriptor
    indice_num: int
    def __init__(self, sparse_conv_desc: _Optional[_Union[SparseConvolutionDescriptor, _Mapping]] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., indice_pairs_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indice_pairs: _Optional[int] = ..., out_indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., out_indices: _Optional[int] = ..., indice_num_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indice_num: _Optional[int] = ...) -> None: ...

class IndiceConvolutionForward(_message.Message):
    __slots__ = ("features_desc", "features", "filters_desc", "filters", "indice_pairs_desc", "indice_pairs", "indice_num", "num_act_out", "inverse", "sub_m", "workspace", "workspace_size", "features_out_desc", "features_out", "corrected")
    FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    FILTERS_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTERS_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    NUM_ACT_OUT_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    SUB_M_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    FEATURES_OUT_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATURES_OUT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    features_desc: _tensor_pb2.TensorDescriptor
    features: int
    filters_desc: _tensor_pb2.TensorDescriptor
    filters: int
    indice_pairs_desc: _tensor_pb2.TensorDescriptor
    indice_pairs: int
    indice_num: _containers.RepeatedScalarFieldContainer[int]
    num_act_out: int
    inverse: int
    sub_m: int
    workspace: int
    workspace_size: int
    features_out_desc: _tensor_pb2.TensorDescriptor
    features_out: int
    corrected: bool
    def __init__(self, features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., features: _Optional[int] = ..., filters_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filters: _Optional[int] = ..., indice_pairs_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indice_pairs: _Optional[int] = ..., indice_num: _Optional[_Iterable[int]] = ..., num_act_out: _Optional[int] = ..., inverse: _Optional[int] = ..., sub_m: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., features_out_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., features_out: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class IndiceConvolutionBackwardData(_message.Message):
    __slots__ = ("output_grad_desc", "output_grad", "filters_desc", "filters", "indice_pairs_desc", "indice_pairs", "indice_num", "inverse", "sub_m", "workspace", "workspace_size", "input_grad_desc", "input_grad", "corrected")
    OUTPUT_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_GRAD_FIELD_NUMBER: _ClassVar[int]
    FILTERS_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTERS_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    SUB_M_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    INPUT_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_GRAD_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    output_grad_desc: _tensor_pb2.TensorDescriptor
    output_grad: int
    filters_desc: _tensor_pb2.TensorDescriptor
    filters: int
    indice_pairs_desc: _tensor_pb2.TensorDescriptor
    indice_pairs: int
    indice_num: _containers.RepeatedScalarFieldContainer[int]
    inverse: int
    sub_m: int
    workspace: int
    workspace_size: int
    input_grad_desc: _tensor_pb2.TensorDescriptor
    input_grad: int
    corrected: bool
    def __init__(self, output_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output_grad: _Optional[int] = ..., filters_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filters: _Optional[int] = ..., indice_pairs_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indice_pairs: _Optional[int] = ..., indice_num: _Optional[_Iterable[int]] = ..., inverse: _Optional[int] = ..., sub_m: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., input_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input_grad: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class IndiceConvolutionBackwardFilter(_message.Message):
    __slots__ = ("features_desc", "features", "output_grad_desc", "output_grad", "indice_pairs_desc", "indice_pairs", "indice_num", "inverse", "sub_m", "workspace", "workspace_size", "filters_grad_desc", "filters_grad", "corrected")
    FEATURES_DESC_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_GRAD_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    INVERSE_FIELD_NUMBER: _ClassVar[int]
    SUB_M_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    FILTERS_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTERS_GRAD_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    features_desc: _tensor_pb2.TensorDescriptor
    features: int
    output_grad_desc: _tensor_pb2.TensorDescriptor
    output_grad: int
    indice_pairs_desc: _tensor_pb2.TensorDescriptor
    indice_pairs: int
    indice_num: _containers.RepeatedScalarFieldContainer[int]
    inverse: int
    sub_m: int
    workspace: int
    workspace_size: int
    filters_grad_desc: _tensor_pb2.TensorDescriptor
    filters_grad: int
    corrected: bool
    def __init__(self, features_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., features: _Optional[int] = ..., output_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output_grad: _Optional[int] = ..., indice_pairs_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indice_pairs: _Optional[int] = ..., indice_num: _Optional[_Iterable[int]] = ..., inverse: _Optional[int] = ..., sub_m: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., filters_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filters_grad: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class AdamW(_message.Message):
    __slots__ = ("adamw_desc", "param_desc", "param", "paramh_desc", "param_h", "momentum_desc", "momentum", "velocity_desc", "velocity", "grad_desc", "grad", "lr", "beta1", "beta2", "bias1", "bias2", "epsilon", "corrected")
    ADAMW_DESC_FIELD_NUMBER: _ClassVar[int]
    PARAM_DESC_FIELD_NUMBER: _ClassVar[int]
    PARAM_FIELD_NUMBER: _ClassVar[int]
    PARAMH_DESC_FIELD_NUMBER: _ClassVar[int]
    PARAM_H_FIELD_NUMBER: _ClassVar[int]
    MOMENTUM_DESC_FIELD_NUMBER: _ClassVar[int]
    MOMENTUM_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_DESC_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    LR_FIELD_NUMBER: _ClassVar[int]
    BETA1_FIELD_NUMBER: _ClassVar[int]
    BETA2_FIELD_NUMBER: _ClassVar[int]
    BIAS1_FIELD_NUMBER: _ClassVar[int]
    BIAS2_FIELD_NUMBER: _ClassVar[int]
    EPSILON_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    adamw_desc: AdamWDescriptor
    param_desc: _tensor_pb2.TensorDescriptor
    param: int
    paramh_desc: _tensor_pb2.TensorDescriptor
    param_h: int
    momentum_desc: _tensor_pb2.TensorDescriptor
    momentum: int
    velocity_desc: _tensor_pb2.TensorDescriptor
    velocity: int
    grad_desc: _tensor_pb2.TensorDescriptor
    grad: int
    lr: float
    beta1: float
    beta2: float
    bias1: float
    bias2: float
    epsilon: float
    corrected: bool
    def __init__(self, adamw_desc: _Optional[_Union[AdamWDescriptor, _Mapping]] = ..., param_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., param: _Optional[int] = ..., paramh_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., param_h: _Optional[int] = ..., momentum_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., momentum: _Optional[int] = ..., velocity_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., velocity: _Optional[int] = ..., grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad: _Optional[int] = ..., lr: _Optional[float] = ..., beta1: _Optional[float] = ..., beta2: _Optional[float] = ..., bias1: _Optional[float] = ..., bias2: _Optional[float] = ..., epsilon: _Optional[float] = ..., corrected: _Optional[bool] = ...) -> None: ...

class FocalLossSigmoidForward(_message.Message):
    __slots__ = ("prefer", "reduction", "input_desc", "input", "target_desc", "target", "weight_desc", "weight", "alpha", "gamma", "output_desc", "output", "saturate")
    PREFER_FIELD_NUMBER: _ClassVar[int]
    REDUCTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    TARGET_DESC_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_DESC_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    SATURATE_FIELD_NUMBER: _ClassVar[int]
    prefer: _enums_pb2.ComputationPreference
    reduction: _enums_pb2.LossReduction
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    target_desc: _tensor_pb2.TensorDescriptor
    target: int
    weight_desc: _tensor_pb2.TensorDescriptor
    weight: int
    alpha: float
    gamma: float
    output_desc: _tensor_pb2.TensorDescriptor
    output: int
    saturate: bool
    def __init__(self, prefer: _Optional[_Union[_enums_pb2.ComputationPreference, str]] = ..., reduction: _Optional[_Union[_enums_pb2.LossReduction, str]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., target_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., target: _Optional[int] = ..., weight_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., weight: _Optional[int] = ..., alpha: _Optional[float] = ..., gamma: _Optional[float] = ..., output_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., output: _Optional[int] = ..., saturate: _Optional[bool] = ...) -> None: ...

class FocalLossSigmoidBackward(_message.Message):
    __slots__ = ("prefer", "reduction", "input_desc", "input", "target_desc", "target", "weight_desc", "weight", "alpha", "gamma", "grad_input_desc", "grad_input", "corrected")
    PREFER_FIELD_NUMBER: _ClassVar[int]
    REDUCTION_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    TARGET_DESC_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_DESC_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    prefer: _enums_pb2.ComputationPreference
    reduction: _enums_pb2.LossReduction
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    target_desc: _tensor_pb2.TensorDescriptor
    target: int
    weight_desc: _tensor_pb2.TensorDescriptor
    weight: int
    alpha: float
    gamma: float
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    corrected: bool
    def __init__(self, prefer: _Optional[_Union[_enums_pb2.ComputationPreference, str]] = ..., reduction: _Optional[_Union[_enums_pb2.LossReduction, str]] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., target_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., target: _Optional[int] = ..., weight_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., weight: _Optional[int] = ..., alpha: _Optional[float] = ..., gamma: _Optional[float] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class MoeDispatchForward(_message.Message):
    __slots__ = ("gates_desc", "gates", "indices_desc", "indices", "locations_desc", "locations", "input_desc", "input", "samples", "capacity", "hidden", "num_experts", "dispatch_desc", "dispatch")
    GATES_DESC_FIELD_NUMBER: _ClassVar[int]
    GATES_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_DESC_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    NUM_EXPERTS_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_DESC_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    gates_desc: _tensor_pb2.TensorDescriptor
    gates: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    locations_desc: _tensor_pb2.TensorDescriptor
    locations: int
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    samples: int
    capacity: int
    hidden: int
    num_experts: int
    dispatch_desc: _tensor_pb2.TensorDescriptor
    dispatch: int
    def __init__(self, gates_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., gates: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., locations_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., locations: _Optional[int] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., samples: _Optional[int] = ..., capacity: _Optional[int] = ..., hidden: _Optional[int] = ..., num_experts: _Optional[int] = ..., dispatch_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dispatch: _Optional[int] = ...) -> None: ...

class MoeDispatchBackwardData(_message.Message):
    __slots__ = ("gates_desc", "gates", "indices_desc", "indices", "locations_desc", "locations", "dispatch_desc", "dispatch", "samples", "capacity", "hidden", "num_experts", "grad_input_desc", "grad_input")
    GATES_DESC_FIELD_NUMBER: _ClassVar[int]
    GATES_FIELD_NUMBER: _ClassVar[int]
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_DESC_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_DESC_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    NUM_EXPERTS_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    gates_desc: _tensor_pb2.TensorDescriptor
    gates: int
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    locations_desc: _tensor_pb2.TensorDescriptor
    locations: int
    dispatch_desc: _tensor_pb2.TensorDescriptor
    dispatch: int
    samples: int
    capacity: int
    hidden: int
    num_experts: int
    grad_input_desc: _tensor_pb2.TensorDescriptor
    grad_input: int
    def __init__(self, gates_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., gates: _Optional[int] = ..., indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., locations_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., locations: _Optional[int] = ..., dispatch_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dispatch: _Optional[int] = ..., samples: _Optional[int] = ..., capacity: _Optional[int] = ..., hidden: _Optional[int] = ..., num_experts: _Optional[int] = ..., grad_input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_input: _Optional[int] = ...) -> None: ...

class MoeDispatchBackwardGate(_message.Message):
    __slots__ = ("indices_desc", "indices", "locations_desc", "locations", "input_desc", "input", "dispatch_desc", "dispatch", "samples", "capacity", "hidden", "num_experts", "workspace", "workspace_size", "grad_gates_desc", "grad_gates")
    INDICES_DESC_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_DESC_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    INPUT_DESC_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_DESC_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    NUM_EXPERTS_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    GRAD_GATES_DESC_FIELD_NUMBER: _ClassVar[int]
    GRAD_GATES_FIELD_NUMBER: _ClassVar[int]
    indices_desc: _tensor_pb2.TensorDescriptor
    indices: int
    locations_desc: _tensor_pb2.TensorDescriptor
    locations: int
    input_desc: _tensor_pb2.TensorDescriptor
    input: int
    dispatch_desc: _tensor_pb2.TensorDescriptor
    dispatch: int
    samples: int
    capacity: int
    hidden: int
    num_experts: int
    workspace: int
    workspace_size: int
    grad_gates_desc: _tensor_pb2.TensorDescriptor
    grad_gates: int
    def __init__(self, indices_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., indices: _Optional[int] = ..., locations_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., locations: _Optional[int] = ..., input_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., input: _Optional[int] = ..., dispatch_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dispatch: _Optional[int] = ..., samples: _Optional[int] = ..., capacity: _Optional[int] = ..., hidden: _Optional[int] = ..., num_experts: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., grad_gates_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., grad_gates: _Optional[int] = ...) -> None: ...

class MutualInformationForward(_message.Message):
    __slots__ = ("px_desc", "px", "py_desc", "py", "opt_boundary_desc", "opt_boundary", "p_desc", "p", "workspace", "workspace_size", "ans_desc", "ans", "corrected")
    PX_DESC_FIELD_NUMBER: _ClassVar[int]
    PX_FIELD_NUMBER: _ClassVar[int]
    PY_DESC_FIELD_NUMBER: _ClassVar[int]
    PY_FIELD_NUMBER: _ClassVar[int]
    OPT_BOUNDARY_DESC_FIELD_NUMBER: _ClassVar[int]
    OPT_BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    P_DESC_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    ANS_DESC_FIELD_NUMBER: _ClassVar[int]
    ANS_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    px_desc: _tensor_pb2.TensorDescriptor
    px: int
    py_desc: _tensor_pb2.TensorDescriptor
    py: int
    opt_boundary_desc: _tensor_pb2.TensorDescriptor
    opt_boundary: int
    p_desc: _tensor_pb2.TensorDescriptor
    p: int
    workspace: int
    workspace_size: int
    ans_desc: _tensor_pb2.TensorDescriptor
    ans: int
    corrected: bool
    def __init__(self, px_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., px: _Optional[int] = ..., py_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., py: _Optional[int] = ..., opt_boundary_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., opt_boundary: _Optional[int] = ..., p_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., p: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., ans_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., ans: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class MutualInformationBackward(_message.Message):
    __slots__ = ("px_desc", "px", "py_desc", "py", "opt_boundary_desc", "opt_boundary", "p_desc", "p", "ans_grad_desc", "ans_grad", "overwrite_ans_grad", "workspace", "workspace_size", "px_grad_desc", "px_grad", "py_grad_desc", "py_grad", "corrected")
    PX_DESC_FIELD_NUMBER: _ClassVar[int]
    PX_FIELD_NUMBER: _ClassVar[int]
    PY_DESC_FIELD_NUMBER: _ClassVar[int]
    PY_FIELD_NUMBER: _ClassVar[int]
    OPT_BOUNDARY_DESC_FIELD_NUMBER: _ClassVar[int]
    OPT_BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    P_DESC_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    ANS_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    ANS_GRAD_FIELD_NUMBER: _ClassVar[int]
    OVERWRITE_ANS_GRAD_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PX_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    PX_GRAD_FIELD_NUMBER: _ClassVar[int]
    PY_GRAD_DESC_FIELD_NUMBER: _ClassVar[int]
    PY_GRAD_FIELD_NUMBER: _ClassVar[int]
    CORRECTED_FIELD_NUMBER: _ClassVar[int]
    px_desc: _tensor_pb2.TensorDescriptor
    px: int
    py_desc: _tensor_pb2.TensorDescriptor
    py: int
    opt_boundary_desc: _tensor_pb2.TensorDescriptor
    opt_boundary: int
    p_desc: _tensor_pb2.TensorDescriptor
    p: int
    ans_grad_desc: _tensor_pb2.TensorDescriptor
    ans_grad: int
    overwrite_ans_grad: bool
    workspace: int
    workspace_size: int
    px_grad_desc: _tensor_pb2.TensorDescriptor
    px_grad: int
    py_grad_desc: _tensor_pb2.TensorDescriptor
    py_grad: int
    corrected: bool
    def __init__(self, px_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., px: _Optional[int] = ..., py_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., py: _Optional[int] = ..., opt_boundary_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., opt_boundary: _Optional[int] = ..., p_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., p: _Optional[int] = ..., ans_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., ans_grad: _Optional[int] = ..., overwrite_ans_grad: _Optional[bool] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., px_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., px_grad: _Optional[int] = ..., py_grad_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., py_grad: _Optional[int] = ..., corrected: _Optional[bool] = ...) -> None: ...

class SyncBatchNormStats(_message.Message):
    __slots__ = ("x_desc", "x", "workspace", "workspace_size", "eps", "mean_desc", "mean", "invstd_desc", "invstd")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    EPS_FIELD_NUMBER: _ClassVar[int]
    MEAN_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_DESC_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    workspace: int
    workspace_size: int
    eps: float
    mean_desc: _tensor_pb2.TensorDescriptor
    mean: int
    invstd_desc: _tensor_pb2.TensorDescriptor
    invstd: int
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., eps: _Optional[float] = ..., mean_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean: _Optional[int] = ..., invstd_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd: _Optional[int] = ...) -> None: ...

class SyncBatchNormGatherStatsWithCounts(_message.Message):
    __slots__ = ("mean_all_desc", "mean_all", "invstd_all_desc", "invstd_all", "moving_mean_desc", "moving_mean", "moving_var_desc", "moving_var", "momentum", "eps", "count_all_desc", "count_all", "mean_desc", "mean", "invstd_desc", "invstd")
    MEAN_ALL_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_ALL_FIELD_NUMBER: _ClassVar[int]
    INVSTD_ALL_DESC_FIELD_NUMBER: _ClassVar[int]
    INVSTD_ALL_FIELD_NUMBER: _ClassVar[int]
    MOVING_MEAN_DESC_FIELD_NUMBER: _ClassVar[int]
    MOVING_MEAN_FIELD_NUMBER: _ClassVar[int]
    MOVING_VAR_DESC_FIELD_NUMBER: _ClassVar[int]
    MOVING_VAR_FIELD_NUMBER: _ClassVar[int]
    MOMENTUM_FIELD_NUMBER: _ClassVar[int]
    EPS_FIELD_NUMBER: _ClassVar[int]
    COUNT_ALL_DESC_FIELD_NUMBER: _ClassVar[int]
    COUNT_ALL_FIELD_NUMBER: _ClassVar[int]
    MEAN_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_DESC_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    mean_all_desc: _tensor_pb2.TensorDescriptor
    mean_all: int
    invstd_all_desc: _tensor_pb2.TensorDescriptor
    invstd_all: int
    moving_mean_desc: _tensor_pb2.TensorDescriptor
    moving_mean: int
    moving_var_desc: _tensor_pb2.TensorDescriptor
    moving_var: int
    momentum: float
    eps: float
    count_all_desc: _tensor_pb2.TensorDescriptor
    count_all: int
    mean_desc: _tensor_pb2.TensorDescriptor
    mean: int
    invstd_desc: _tensor_pb2.TensorDescriptor
    invstd: int
    def __init__(self, mean_all_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean_all: _Optional[int] = ..., invstd_all_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd_all: _Optional[int] = ..., moving_mean_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., moving_mean: _Optional[int] = ..., moving_var_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., moving_var: _Optional[int] = ..., momentum: _Optional[float] = ..., eps: _Optional[float] = ..., count_all_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., count_all: _Optional[int] = ..., mean_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean: _Optional[int] = ..., invstd_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd: _Optional[int] = ...) -> None: ...

class SyncBatchNormElemt(_message.Message):
    __slots__ = ("x_desc", "x", "mean_desc", "mean", "invstd_desc", "invstd", "filter_desc", "filter", "bias_desc", "bias", "y_desc", "y")
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_DESC_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    FILTER_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    BIAS_DESC_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    Y_DESC_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    mean_desc: _tensor_pb2.TensorDescriptor
    mean: int
    invstd_desc: _tensor_pb2.TensorDescriptor
    invstd: int
    filter_desc: _tensor_pb2.TensorDescriptor
    filter: int
    bias_desc: _tensor_pb2.TensorDescriptor
    bias: int
    y_desc: _tensor_pb2.TensorDescriptor
    y: int
    def __init__(self, x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., mean_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean: _Optional[int] = ..., invstd_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd: _Optional[int] = ..., filter_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filter: _Optional[int] = ..., bias_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., bias: _Optional[int] = ..., y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., y: _Optional[int] = ...) -> None: ...

class SyncBatchNormBackwardReduce(_message.Message):
    __slots__ = ("desc_dz", "dz", "desc_x", "x", "desc_mean", "mean", "desc_invstd", "invstd", "workspace", "workspace_size", "desc_dfilter", "dfilter", "desc_dbias", "dbias", "desc_sum_dy", "sum_dy", "desc_sum_dy_xmu", "sum_dy_xmu", "needs_input_grad0", "needs_input_grad1", "needs_input_grad2")
    DESC_DZ_FIELD_NUMBER: _ClassVar[int]
    DZ_FIELD_NUMBER: _ClassVar[int]
    DESC_X_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    DESC_MEAN_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    DESC_INVSTD_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_SIZE_FIELD_NUMBER: _ClassVar[int]
    DESC_DFILTER_FIELD_NUMBER: _ClassVar[int]
    DFILTER_FIELD_NUMBER: _ClassVar[int]
    DESC_DBIAS_FIELD_NUMBER: _ClassVar[int]
    DBIAS_FIELD_NUMBER: _ClassVar[int]
    DESC_SUM_DY_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_FIELD_NUMBER: _ClassVar[int]
    DESC_SUM_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    NEEDS_INPUT_GRAD0_FIELD_NUMBER: _ClassVar[int]
    NEEDS_INPUT_GRAD1_FIELD_NUMBER: _ClassVar[int]
    NEEDS_INPUT_GRAD2_FIELD_NUMBER: _ClassVar[int]
    desc_dz: _tensor_pb2.TensorDescriptor
    dz: int
    desc_x: _tensor_pb2.TensorDescriptor
    x: int
    desc_mean: _tensor_pb2.TensorDescriptor
    mean: int
    desc_invstd: _tensor_pb2.TensorDescriptor
    invstd: int
    workspace: int
    workspace_size: int
    desc_dfilter: _tensor_pb2.TensorDescriptor
    dfilter: int
    desc_dbias: _tensor_pb2.TensorDescriptor
    dbias: int
    desc_sum_dy: _tensor_pb2.TensorDescriptor
    sum_dy: int
    desc_sum_dy_xmu: _tensor_pb2.TensorDescriptor
    sum_dy_xmu: int
    needs_input_grad0: bool
    needs_input_grad1: bool
    needs_input_grad2: bool
    def __init__(self, desc_dz: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dz: _Optional[int] = ..., desc_x: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., desc_mean: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean: _Optional[int] = ..., desc_invstd: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd: _Optional[int] = ..., workspace: _Optional[int] = ..., workspace_size: _Optional[int] = ..., desc_dfilter: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dfilter: _Optional[int] = ..., desc_dbias: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., dbias: _Optional[int] = ..., desc_sum_dy: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., sum_dy: _Optional[int] = ..., desc_sum_dy_xmu: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., sum_dy_xmu: _Optional[int] = ..., needs_input_grad0: _Optional[bool] = ..., needs_input_grad1: _Optional[bool] = ..., needs_input_grad2: _Optional[bool] = ...) -> None: ...

class SyncBatchNormBackwardElemt(_message.Message):
    __slots__ = ("diff_y_desc", "diff_y", "x_desc", "x", "mean_desc", "mean", "invstd_desc", "invstd", "filter_desc", "filter", "mean_dy_desc", "mean_dy", "mean_dy_xmu_desc", "mean_dy_xmu", "diff_x_desc", "diff_x")
    DIFF_Y_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_Y_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_DESC_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    FILTER_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    MEAN_DY_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_DY_FIELD_NUMBER: _ClassVar[int]
    MEAN_DY_XMU_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_FIELD_NUMBER: _ClassVar[int]
    diff_y_desc: _tensor_pb2.TensorDescriptor
    diff_y: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    mean_desc: _tensor_pb2.TensorDescriptor
    mean: int
    invstd_desc: _tensor_pb2.TensorDescriptor
    invstd: int
    filter_desc: _tensor_pb2.TensorDescriptor
    filter: int
    mean_dy_desc: _tensor_pb2.TensorDescriptor
    mean_dy: int
    mean_dy_xmu_desc: _tensor_pb2.TensorDescriptor
    mean_dy_xmu: int
    diff_x_desc: _tensor_pb2.TensorDescriptor
    diff_x: int
    def __init__(self, diff_y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff_y: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., mean_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean: _Optional[int] = ..., invstd_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd: _Optional[int] = ..., filter_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filter: _Optional[int] = ..., mean_dy_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean_dy: _Optional[int] = ..., mean_dy_xmu_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean_dy_xmu: _Optional[int] = ..., diff_x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff_x: _Optional[int] = ...) -> None: ...

class SyncBatchNormBackwardElemtV2(_message.Message):
    __slots__ = ("diff_y_desc", "diff_y", "x_desc", "x", "mean_desc", "mean", "invstd_desc", "invstd", "filter_desc", "filter", "sum_dy_desc", "sum_dy", "sum_dy_xmu_desc", "sum_dy_xmu", "count_desc", "count", "diff_x_desc", "diff_x")
    DIFF_Y_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_Y_FIELD_NUMBER: _ClassVar[int]
    X_DESC_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_DESC_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_DESC_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    FILTER_DESC_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_DESC_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_XMU_DESC_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    COUNT_DESC_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_DESC_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_FIELD_NUMBER: _ClassVar[int]
    diff_y_desc: _tensor_pb2.TensorDescriptor
    diff_y: int
    x_desc: _tensor_pb2.TensorDescriptor
    x: int
    mean_desc: _tensor_pb2.TensorDescriptor
    mean: int
    invstd_desc: _tensor_pb2.TensorDescriptor
    invstd: int
    filter_desc: _tensor_pb2.TensorDescriptor
    filter: int
    sum_dy_desc: _tensor_pb2.TensorDescriptor
    sum_dy: int
    sum_dy_xmu_desc: _tensor_pb2.TensorDescriptor
    sum_dy_xmu: int
    count_desc: _tensor_pb2.TensorDescriptor
    count: int
    diff_x_desc: _tensor_pb2.TensorDescriptor
    diff_x: int
    def __init__(self, diff_y_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff_y: _Optional[int] = ..., x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., x: _Optional[int] = ..., mean_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., mean: _Optional[int] = ..., invstd_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., invstd: _Optional[int] = ..., filter_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., filter: _Optional[int] = ..., sum_dy_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., sum_dy: _Optional[int] = ..., sum_dy_xmu_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., sum_dy_xmu: _Optional[int] = ..., count_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., count: _Optional[int] = ..., diff_x_desc: _Optional[_Union[_tensor_pb2.TensorDescriptor, _Mapping]] = ..., diff_x: _Optional[int] = ...) -> None: ...
