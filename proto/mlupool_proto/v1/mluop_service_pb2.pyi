from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BboxOverlapsRequest(_message.Message):
    __slots__ = ("bbox1", "bbox2", "mode", "aligned", "offset", "vendor")
    BBOX1_FIELD_NUMBER: _ClassVar[int]
    BBOX2_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    bbox1: _tensor_pb2.Tensor
    bbox2: _tensor_pb2.Tensor
    mode: int
    aligned: bool
    offset: int
    vendor: bool
    def __init__(self, bbox1: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bbox2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[int] = ..., aligned: _Optional[bool] = ..., offset: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class BboxOverlapsResponse(_message.Message):
    __slots__ = ("status", "reason", "ious")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    IOUS_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    ious: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., ious: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BoxIouRotatedRequest(_message.Message):
    __slots__ = ("bbox1", "bbox2", "mode", "aligned", "loose_corners")
    BBOX1_FIELD_NUMBER: _ClassVar[int]
    BBOX2_FIELD_NUMBER: _ClassVar[int]
    MODE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    LOOSE_CORNERS_FIELD_NUMBER: _ClassVar[int]
    bbox1: _tensor_pb2.Tensor
    bbox2: _tensor_pb2.Tensor
    mode: int
    aligned: bool
    loose_corners: bool
    def __init__(self, bbox1: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bbox2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mode: _Optional[int] = ..., aligned: _Optional[bool] = ..., loose_corners: _Optional[bool] = ...) -> None: ...

class BoxIouRotatedResponse(_message.Message):
    __slots__ = ("status", "reason", "ious")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    IOUS_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    ious: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., ious: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DiffIouRotatedSortVerticesForwardRequest(_message.Message):
    __slots__ = ("vertices", "mask", "num_valid", "vendor")
    VERTICES_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    NUM_VALID_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    vertices: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    num_valid: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, vertices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., num_valid: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class DiffIouRotatedSortVerticesForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "idx")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    IDX_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    idx: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class GenerateProposalsV2Request(_message.Message):
    __slots__ = ("scores", "bbox_deltas", "im_shape", "anchors", "variances", "pre_nms_top_n", "post_nms_top_n", "nms_thresh", "min_size", "pixel_offset", "vendor")
    SCORES_FIELD_NUMBER: _ClassVar[int]
    BBOX_DELTAS_FIELD_NUMBER: _ClassVar[int]
    IM_SHAPE_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_FIELD_NUMBER: _ClassVar[int]
    VARIANCES_FIELD_NUMBER: _ClassVar[int]
    PRE_NMS_TOP_N_FIELD_NUMBER: _ClassVar[int]
    POST_NMS_TOP_N_FIELD_NUMBER: _ClassVar[int]
    NMS_THRESH_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    PIXEL_OFFSET_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    scores: _tensor_pb2.Tensor
    bbox_deltas: _tensor_pb2.Tensor
    im_shape: _tensor_pb2.Tensor
    anchors: _tensor_pb2.Tensor
    variances: _tensor_pb2.Tensor
    pre_nms_top_n: int
    post_nms_top_n: int
    nms_thresh: float
    min_size: float
    pixel_offset: bool
    vendor: bool
    def __init__(self, scores: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bbox_deltas: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., im_shape: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., anchors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., variances: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pre_nms_top_n: _Optional[int] = ..., post_nms_top_n: _Optional[int] = ..., nms_thresh: _Optional[float] = ..., min_size: _Optional[float] = ..., pixel_offset: _Optional[bool] = ..., vendor: _Optional[bool] = ...) -> None: ...

class GenerateProposalsV2Response(_message.Message):
    __slots__ = ("status", "reason", "rpn_rois", "rpn_roi_probs", "rpn_rois_num")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_FIELD_NUMBER: _ClassVar[int]
    RPN_ROI_PROBS_FIELD_NUMBER: _ClassVar[int]
    RPN_ROIS_NUM_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    rpn_rois: _tensor_pb2.Tensor
    rpn_roi_probs: _tensor_pb2.Tensor
    rpn_rois_num: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., rpn_rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rpn_roi_probs: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rpn_rois_num: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class NmsRequest(_message.Message):
    __slots__ = ("boxes", "confidence", "box_mode", "output_mode", "iou_threshold", "max_output_size", "confidence_threshold", "offset", "input_layout", "vendor")
    BOXES_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    BOX_MODE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_MODE_FIELD_NUMBER: _ClassVar[int]
    IOU_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    MAX_OUTPUT_SIZE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    INPUT_LAYOUT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    boxes: _tensor_pb2.Tensor
    confidence: _tensor_pb2.Tensor
    box_mode: _enums_pb2.NmsBoxPointMode
    output_mode: _enums_pb2.NmsOutputMode
    iou_threshold: float
    max_output_size: int
    confidence_threshold: float
    offset: float
    input_layout: int
    vendor: bool
    def __init__(self, boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., confidence: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., box_mode: _Optional[_Union[_enums_pb2.NmsBoxPointMode, str]] = ..., output_mode: _Optional[_Union[_enums_pb2.NmsOutputMode, str]] = ..., iou_threshold: _Optional[float] = ..., max_output_size: _Optional[int] = ..., confidence_threshold: _Optional[float] = ..., offset: _Optional[float] = ..., input_layout: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class NmsResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class NmsRotatedRequest(_message.Message):
    __slots__ = ("boxes", "scores", "iou_threshold", "vendor", "loose_corners")
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    IOU_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    LOOSE_CORNERS_FIELD_NUMBER: _ClassVar[int]
    boxes: _tensor_pb2.Tensor
    scores: _tensor_pb2.Tensor
    iou_threshold: float
    vendor: bool
    loose_corners: bool
    def __init__(self, boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., scores: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., iou_threshold: _Optional[float] = ..., vendor: _Optional[bool] = ..., loose_corners: _Optional[bool] = ...) -> None: ...

class NmsRotatedResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PolyNmsRequest(_message.Message):
    __slots__ = ("boxes", "iou_threshold", "vendor")
    BOXES_FIELD_NUMBER: _ClassVar[int]
    IOU_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    boxes: _tensor_pb2.Tensor
    iou_threshold: float
    vendor: bool
    def __init__(self, boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., iou_threshold: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class PolyNmsResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PriorBoxRequest(_message.Message):
    __slots__ = ("min_sizes", "aspect_ratios", "variances", "max_sizes", "height", "width", "im_height", "im_width", "step_h", "step_w", "offset", "clip", "min_max_aspect_ratios_order")
    MIN_SIZES_FIELD_NUMBER: _ClassVar[int]
    ASPECT_RATIOS_FIELD_NUMBER: _ClassVar[int]
    VARIANCES_FIELD_NUMBER: _ClassVar[int]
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
    min_sizes: _tensor_pb2.Tensor
    aspect_ratios: _tensor_pb2.Tensor
    variances: _tensor_pb2.Tensor
    max_sizes: _tensor_pb2.Tensor
    height: int
    width: int
    im_height: int
    im_width: int
    step_h: float
    step_w: float
    offset: float
    clip: bool
    min_max_aspect_ratios_order: bool
    def __init__(self, min_sizes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., aspect_ratios: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., variances: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., max_sizes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., im_height: _Optional[int] = ..., im_width: _Optional[int] = ..., step_h: _Optional[float] = ..., step_w: _Optional[float] = ..., offset: _Optional[float] = ..., clip: _Optional[bool] = ..., min_max_aspect_ratios_order: _Optional[bool] = ...) -> None: ...

class PriorBoxResponse(_message.Message):
    __slots__ = ("status", "reason", "output", "var")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    VAR_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    var: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., var: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class YoloBoxRequest(_message.Message):
    __slots__ = ("x", "img_size", "anchors", "conf_thresh", "downsample_ratio", "clip_bbox", "scale", "iou_aware", "iou_aware_factor", "vendor")
    X_FIELD_NUMBER: _ClassVar[int]
    IMG_SIZE_FIELD_NUMBER: _ClassVar[int]
    ANCHORS_FIELD_NUMBER: _ClassVar[int]
    CONF_THRESH_FIELD_NUMBER: _ClassVar[int]
    DOWNSAMPLE_RATIO_FIELD_NUMBER: _ClassVar[int]
    CLIP_BBOX_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    IOU_AWARE_FIELD_NUMBER: _ClassVar[int]
    IOU_AWARE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    img_size: _tensor_pb2.Tensor
    anchors: _tensor_pb2.Tensor
    conf_thresh: float
    downsample_ratio: int
    clip_bbox: bool
    scale: float
    iou_aware: bool
    iou_aware_factor: float
    vendor: bool
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., img_size: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., anchors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., conf_thresh: _Optional[float] = ..., downsample_ratio: _Optional[int] = ..., clip_bbox: _Optional[bool] = ..., scale: _Optional[float] = ..., iou_aware: _Optional[bool] = ..., iou_aware_factor: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class YoloBoxResponse(_message.Message):
    __slots__ = ("status", "reason", "boxes", "scores")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    boxes: _tensor_pb2.Tensor
    scores: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., scores: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ActiveRotatedFilterForwardRequest(_message.Message):
    __slots__ = ("input", "indices", "vendor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ActiveRotatedFilterForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CarafeForwardRequest(_message.Message):
    __slots__ = ("input", "mask", "kernel_size", "group_size", "scale_factor", "vendor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    GROUP_SIZE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    kernel_size: int
    group_size: int
    scale_factor: int
    vendor: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., kernel_size: _Optional[int] = ..., group_size: _Optional[int] = ..., scale_factor: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class CarafeForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class CarafeBackwardRequest(_message.Message):
    __slots__ = ("input", "mask", "grad_output", "kernel_size", "group_size", "scale_factor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    KERNEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    GROUP_SIZE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    grad_output: _tensor_pb2.Tensor
    kernel_size: int
    group_size: int
    scale_factor: int
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., kernel_size: _Optional[int] = ..., group_size: _Optional[int] = ..., scale_factor: _Optional[int] = ...) -> None: ...

class CarafeBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input", "grad_mask")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_MASK_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    grad_mask: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DCNForwardRequest(_message.Message):
    __slots__ = ("input", "offset", "mask", "filter", "bias", "pad", "stride", "dilation", "deformable_group", "conv_group")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    DILATION_FIELD_NUMBER: _ClassVar[int]
    DEFORMABLE_GROUP_FIELD_NUMBER: _ClassVar[int]
    CONV_GROUP_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    offset: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    filter: _tensor_pb2.Tensor
    bias: _tensor_pb2.Tensor
    pad: _containers.RepeatedScalarFieldContainer[int]
    stride: _containers.RepeatedScalarFieldContainer[int]
    dilation: _containers.RepeatedScalarFieldContainer[int]
    deformable_group: int
    conv_group: int
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bias: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pad: _Optional[_Iterable[int]] = ..., stride: _Optional[_Iterable[int]] = ..., dilation: _Optional[_Iterable[int]] = ..., deformable_group: _Optional[int] = ..., conv_group: _Optional[int] = ...) -> None: ...

class DCNForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DCNBackwardDataRequest(_message.Message):
    __slots__ = ("input", "offset", "mask", "filter", "grad_output", "pad", "stride", "dilation", "deformable_group", "conv_group", "slope_at_edge")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    DILATION_FIELD_NUMBER: _ClassVar[int]
    DEFORMABLE_GROUP_FIELD_NUMBER: _ClassVar[int]
    CONV_GROUP_FIELD_NUMBER: _ClassVar[int]
    SLOPE_AT_EDGE_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    offset: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    filter: _tensor_pb2.Tensor
    grad_output: _tensor_pb2.Tensor
    pad: _containers.RepeatedScalarFieldContainer[int]
    stride: _containers.RepeatedScalarFieldContainer[int]
    dilation: _containers.RepeatedScalarFieldContainer[int]
    deformable_group: int
    conv_group: int
    slope_at_edge: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pad: _Optional[_Iterable[int]] = ..., stride: _Optional[_Iterable[int]] = ..., dilation: _Optional[_Iterable[int]] = ..., deformable_group: _Optional[int] = ..., conv_group: _Optional[int] = ..., slope_at_edge: _Optional[bool] = ...) -> None: ...

class DCNBackwardDataResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input", "grad_offset", "grad_mask")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_OFFSET_FIELD_NUMBER: _ClassVar[int]
    GRAD_MASK_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    grad_offset: _tensor_pb2.Tensor
    grad_mask: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DCNBackwardWeightRequest(_message.Message):
    __slots__ = ("input", "offset", "mask", "grad_output", "pad", "stride", "dilation", "deformable_group", "conv_group", "filter_height", "filter_width", "with_bias")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    DILATION_FIELD_NUMBER: _ClassVar[int]
    DEFORMABLE_GROUP_FIELD_NUMBER: _ClassVar[int]
    CONV_GROUP_FIELD_NUMBER: _ClassVar[int]
    FILTER_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FILTER_WIDTH_FIELD_NUMBER: _ClassVar[int]
    WITH_BIAS_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    offset: _tensor_pb2.Tensor
    mask: _tensor_pb2.Tensor
    grad_output: _tensor_pb2.Tensor
    pad: _containers.RepeatedScalarFieldContainer[int]
    stride: _containers.RepeatedScalarFieldContainer[int]
    dilation: _containers.RepeatedScalarFieldContainer[int]
    deformable_group: int
    conv_group: int
    filter_height: int
    filter_width: int
    with_bias: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pad: _Optional[_Iterable[int]] = ..., stride: _Optional[_Iterable[int]] = ..., dilation: _Optional[_Iterable[int]] = ..., deformable_group: _Optional[int] = ..., conv_group: _Optional[int] = ..., filter_height: _Optional[int] = ..., filter_width: _Optional[int] = ..., with_bias: _Optional[bool] = ...) -> None: ...

class DCNBackwardWeightResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_filter", "grad_bias")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FILTER_FIELD_NUMBER: _ClassVar[int]
    GRAD_BIAS_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_filter: _tensor_pb2.Tensor
    grad_bias: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_filter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_bias: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MaskedIm2colForwardRequest(_message.Message):
    __slots__ = ("feature", "mask_h_idx", "mask_w_idx", "kernel_h", "kernel_w", "pad_h", "pad_w")
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    MASK_H_IDX_FIELD_NUMBER: _ClassVar[int]
    MASK_W_IDX_FIELD_NUMBER: _ClassVar[int]
    KERNEL_H_FIELD_NUMBER: _ClassVar[int]
    KERNEL_W_FIELD_NUMBER: _ClassVar[int]
    PAD_H_FIELD_NUMBER: _ClassVar[int]
    PAD_W_FIELD_NUMBER: _ClassVar[int]
    feature: _tensor_pb2.Tensor
    mask_h_idx: _tensor_pb2.Tensor
    mask_w_idx: _tensor_pb2.Tensor
    kernel_h: int
    kernel_w: int
    pad_h: int
    pad_w: int
    def __init__(self, feature: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask_h_idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask_w_idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., kernel_h: _Optional[int] = ..., kernel_w: _Optional[int] = ..., pad_h: _Optional[int] = ..., pad_w: _Optional[int] = ...) -> None: ...

class MaskedIm2colForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "data_col")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DATA_COL_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    data_col: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., data_col: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MaskedCol2imForwardRequest(_message.Message):
    __slots__ = ("col", "mask_h_idx", "mask_w_idx", "height", "width")
    COL_FIELD_NUMBER: _ClassVar[int]
    MASK_H_IDX_FIELD_NUMBER: _ClassVar[int]
    MASK_W_IDX_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    col: _tensor_pb2.Tensor
    mask_h_idx: _tensor_pb2.Tensor
    mask_w_idx: _tensor_pb2.Tensor
    height: int
    width: int
    def __init__(self, col: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask_h_idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask_w_idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., height: _Optional[int] = ..., width: _Optional[int] = ...) -> None: ...

class MaskedCol2imForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "im")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    IM_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    im: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., im: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MsDeformAttnForwardRequest(_message.Message):
    __slots__ = ("data_value", "data_spatial_shapes", "data_level_start_index", "data_sampling_loc", "data_attn_weight")
    DATA_VALUE_FIELD_NUMBER: _ClassVar[int]
    DATA_SPATIAL_SHAPES_FIELD_NUMBER: _ClassVar[int]
    DATA_LEVEL_START_INDEX_FIELD_NUMBER: _ClassVar[int]
    DATA_SAMPLING_LOC_FIELD_NUMBER: _ClassVar[int]
    DATA_ATTN_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    data_value: _tensor_pb2.Tensor
    data_spatial_shapes: _tensor_pb2.Tensor
    data_level_start_index: _tensor_pb2.Tensor
    data_sampling_loc: _tensor_pb2.Tensor
    data_attn_weight: _tensor_pb2.Tensor
    def __init__(self, data_value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data_spatial_shapes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data_level_start_index: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data_sampling_loc: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., data_attn_weight: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MsDeformAttnForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "data_col")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DATA_COL_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    data_col: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., data_col: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MsDeformAttnBackwardRequest(_message.Message):
    __slots__ = ("value", "spatial_shapes", "level_start_index", "sampling_loc", "attn_weight", "grad_output", "as_sampling_grid")
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SHAPES_FIELD_NUMBER: _ClassVar[int]
    LEVEL_START_INDEX_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_LOC_FIELD_NUMBER: _ClassVar[int]
    ATTN_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    AS_SAMPLING_GRID_FIELD_NUMBER: _ClassVar[int]
    value: _tensor_pb2.Tensor
    spatial_shapes: _tensor_pb2.Tensor
    level_start_index: _tensor_pb2.Tensor
    sampling_loc: _tensor_pb2.Tensor
    attn_weight: _tensor_pb2.Tensor
    grad_output: _tensor_pb2.Tensor
    as_sampling_grid: bool
    def __init__(self, value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., spatial_shapes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., level_start_index: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sampling_loc: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., attn_weight: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., as_sampling_grid: _Optional[bool] = ...) -> None: ...

class MsDeformAttnBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_value", "grad_sampling_loc", "grad_attn_weight")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_VALUE_FIELD_NUMBER: _ClassVar[int]
    GRAD_SAMPLING_LOC_FIELD_NUMBER: _ClassVar[int]
    GRAD_ATTN_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_value: _tensor_pb2.Tensor
    grad_sampling_loc: _tensor_pb2.Tensor
    grad_attn_weight: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_value: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_sampling_loc: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_attn_weight: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PsamaskForwardRequest(_message.Message):
    __slots__ = ("x", "psa_type", "h_mask", "w_mask", "vendor")
    X_FIELD_NUMBER: _ClassVar[int]
    PSA_TYPE_FIELD_NUMBER: _ClassVar[int]
    H_MASK_FIELD_NUMBER: _ClassVar[int]
    W_MASK_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    psa_type: int
    h_mask: int
    w_mask: int
    vendor: bool
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., psa_type: _Optional[int] = ..., h_mask: _Optional[int] = ..., w_mask: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class PsamaskForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PsamaskBackwardRequest(_message.Message):
    __slots__ = ("dy", "psa_type", "h_mask", "w_mask", "vendor")
    DY_FIELD_NUMBER: _ClassVar[int]
    PSA_TYPE_FIELD_NUMBER: _ClassVar[int]
    H_MASK_FIELD_NUMBER: _ClassVar[int]
    W_MASK_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    dy: _tensor_pb2.Tensor
    psa_type: int
    h_mask: int
    w_mask: int
    vendor: bool
    def __init__(self, dy: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., psa_type: _Optional[int] = ..., h_mask: _Optional[int] = ..., w_mask: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class PsamaskBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "dx")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DX_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dx: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TinShiftForwardRequest(_message.Message):
    __slots__ = ("input", "shifts")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    shifts: _tensor_pb2.Tensor
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., shifts: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TinShiftForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TinShiftBackwardRequest(_message.Message):
    __slots__ = ("grad_output", "shifts")
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    SHIFTS_FIELD_NUMBER: _ClassVar[int]
    grad_output: _tensor_pb2.Tensor
    shifts: _tensor_pb2.Tensor
    def __init__(self, grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., shifts: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class TinShiftBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SqrtRequest(_message.Message):
    __slots__ = ("x",)
    X_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SqrtResponse(_message.Message):
    __slots__ = ("status", "reason", "y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SqrtBackwardRequest(_message.Message):
    __slots__ = ("y", "diff_y")
    Y_FIELD_NUMBER: _ClassVar[int]
    DIFF_Y_FIELD_NUMBER: _ClassVar[int]
    y: _tensor_pb2.Tensor
    diff_y: _tensor_pb2.Tensor
    def __init__(self, y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., diff_y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SqrtBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "diff_x")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    diff_x: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., diff_x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DivRequest(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    y: _tensor_pb2.Tensor
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DivResponse(_message.Message):
    __slots__ = ("status", "reason", "z")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Z_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    z: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., z: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class AbsRequest(_message.Message):
    __slots__ = ("x",)
    X_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class AbsResponse(_message.Message):
    __slots__ = ("status", "reason", "y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class LogRequest(_message.Message):
    __slots__ = ("x", "base")
    X_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    base: _enums_pb2.LogBase
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., base: _Optional[_Union[_enums_pb2.LogBase, str]] = ...) -> None: ...

class LogResponse(_message.Message):
    __slots__ = ("status", "reason", "y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ExecFFTRequest(_message.Message):
    __slots__ = ("input", "rank", "n", "scale_factor", "direction", "real_output")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    N_FIELD_NUMBER: _ClassVar[int]
    SCALE_FACTOR_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    REAL_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    rank: int
    n: _containers.RepeatedScalarFieldContainer[int]
    scale_factor: float
    direction: int
    real_output: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rank: _Optional[int] = ..., n: _Optional[_Iterable[int]] = ..., scale_factor: _Optional[float] = ..., direction: _Optional[int] = ..., real_output: _Optional[bool] = ...) -> None: ...

class ExecFFTResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class LgammaRequest(_message.Message):
    __slots__ = ("x",)
    X_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class LgammaResponse(_message.Message):
    __slots__ = ("status", "reason", "y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class LogspaceRequest(_message.Message):
    __slots__ = ("start", "end", "steps", "base", "vendor", "dtype")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    DTYPE_FIELD_NUMBER: _ClassVar[int]
    start: float
    end: float
    steps: int
    base: float
    vendor: bool
    dtype: _enums_pb2.DataType
    def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., steps: _Optional[int] = ..., base: _Optional[float] = ..., vendor: _Optional[bool] = ..., dtype: _Optional[_Union[_enums_pb2.DataType, str]] = ...) -> None: ...

class LogspaceResponse(_message.Message):
    __slots__ = ("status", "reason", "res")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    res: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., res: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DynamicPointToVoxelForwardRequest(_message.Message):
    __slots__ = ("feats", "coors", "reduce_type", "vendor")
    FEATS_FIELD_NUMBER: _ClassVar[int]
    COORS_FIELD_NUMBER: _ClassVar[int]
    REDUCE_TYPE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    feats: _tensor_pb2.Tensor
    coors: _tensor_pb2.Tensor
    reduce_type: _enums_pb2.ReduceMode
    vendor: bool
    def __init__(self, feats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., coors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., reduce_type: _Optional[_Union[_enums_pb2.ReduceMode, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class DynamicPointToVoxelForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "voxel_feats", "voxel_coors", "point2voxel_map", "voxel_points_count")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VOXEL_FEATS_FIELD_NUMBER: _ClassVar[int]
    VOXEL_COORS_FIELD_NUMBER: _ClassVar[int]
    POINT2VOXEL_MAP_FIELD_NUMBER: _ClassVar[int]
    VOXEL_POINTS_COUNT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    voxel_feats: _tensor_pb2.Tensor
    voxel_coors: _tensor_pb2.Tensor
    point2voxel_map: _tensor_pb2.Tensor
    voxel_points_count: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., voxel_feats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., voxel_coors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., point2voxel_map: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., voxel_points_count: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DynamicPointToVoxelBackwardRequest(_message.Message):
    __slots__ = ("grad_voxel_feats", "feats", "voxel_feats", "point2voxel_map", "voxel_points_count", "voxel_num", "reduce_type", "vendor")
    GRAD_VOXEL_FEATS_FIELD_NUMBER: _ClassVar[int]
    FEATS_FIELD_NUMBER: _ClassVar[int]
    VOXEL_FEATS_FIELD_NUMBER: _ClassVar[int]
    POINT2VOXEL_MAP_FIELD_NUMBER: _ClassVar[int]
    VOXEL_POINTS_COUNT_FIELD_NUMBER: _ClassVar[int]
    VOXEL_NUM_FIELD_NUMBER: _ClassVar[int]
    REDUCE_TYPE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    grad_voxel_feats: _tensor_pb2.Tensor
    feats: _tensor_pb2.Tensor
    voxel_feats: _tensor_pb2.Tensor
    point2voxel_map: _tensor_pb2.Tensor
    voxel_points_count: _tensor_pb2.Tensor
    voxel_num: _tensor_pb2.Tensor
    reduce_type: _enums_pb2.ReduceMode
    vendor: bool
    def __init__(self, grad_voxel_feats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., feats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., voxel_feats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., point2voxel_map: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., voxel_points_count: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., voxel_num: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., reduce_type: _Optional[_Union[_enums_pb2.ReduceMode, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class DynamicPointToVoxelBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_feats")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FEATS_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_feats: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_feats: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BallQueryRequest(_message.Message):
    __slots__ = ("new_xyz", "xyz", "min_radius", "max_radius", "nsample")
    NEW_XYZ_FIELD_NUMBER: _ClassVar[int]
    XYZ_FIELD_NUMBER: _ClassVar[int]
    MIN_RADIUS_FIELD_NUMBER: _ClassVar[int]
    MAX_RADIUS_FIELD_NUMBER: _ClassVar[int]
    NSAMPLE_FIELD_NUMBER: _ClassVar[int]
    new_xyz: _tensor_pb2.Tensor
    xyz: _tensor_pb2.Tensor
    min_radius: float
    max_radius: float
    nsample: int
    def __init__(self, new_xyz: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., xyz: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., min_radius: _Optional[float] = ..., max_radius: _Optional[float] = ..., nsample: _Optional[int] = ...) -> None: ...

class BallQueryResponse(_message.Message):
    __slots__ = ("status", "reason", "idx")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    IDX_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    idx: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ThreeNNForwardRequest(_message.Message):
    __slots__ = ("unknown", "known")
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    unknown: _tensor_pb2.Tensor
    known: _tensor_pb2.Tensor
    def __init__(self, unknown: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., known: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ThreeNNForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "dist2", "idx")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DIST2_FIELD_NUMBER: _ClassVar[int]
    IDX_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dist2: _tensor_pb2.Tensor
    idx: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dist2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PointsInBoxesRequest(_message.Message):
    __slots__ = ("points", "boxes", "vendor", "from_bottom", "every_box")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    FROM_BOTTOM_FIELD_NUMBER: _ClassVar[int]
    EVERY_BOX_FIELD_NUMBER: _ClassVar[int]
    points: _tensor_pb2.Tensor
    boxes: _tensor_pb2.Tensor
    vendor: bool
    from_bottom: bool
    every_box: bool
    def __init__(self, points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ..., from_bottom: _Optional[bool] = ..., every_box: _Optional[bool] = ...) -> None: ...

class PointsInBoxesResponse(_message.Message):
    __slots__ = ("status", "reason", "points_indices")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    POINTS_INDICES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    points_indices: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., points_indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiAwarePool3dForwardRequest(_message.Message):
    __slots__ = ("rois", "pts", "pts_feature", "pool_method", "max_pts_each_voxel", "out_x", "out_y", "out_z", "vendor")
    ROIS_FIELD_NUMBER: _ClassVar[int]
    PTS_FIELD_NUMBER: _ClassVar[int]
    PTS_FEATURE_FIELD_NUMBER: _ClassVar[int]
    POOL_METHOD_FIELD_NUMBER: _ClassVar[int]
    MAX_PTS_EACH_VOXEL_FIELD_NUMBER: _ClassVar[int]
    OUT_X_FIELD_NUMBER: _ClassVar[int]
    OUT_Y_FIELD_NUMBER: _ClassVar[int]
    OUT_Z_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    rois: _tensor_pb2.Tensor
    pts: _tensor_pb2.Tensor
    pts_feature: _tensor_pb2.Tensor
    pool_method: int
    max_pts_each_voxel: int
    out_x: int
    out_y: int
    out_z: int
    vendor: bool
    def __init__(self, rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pts: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pts_feature: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pool_method: _Optional[int] = ..., max_pts_each_voxel: _Optional[int] = ..., out_x: _Optional[int] = ..., out_y: _Optional[int] = ..., out_z: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class RoiAwarePool3dForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "argmax", "pts_idx_of_voxels", "pooled_features")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    PTS_IDX_OF_VOXELS_FIELD_NUMBER: _ClassVar[int]
    POOLED_FEATURES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    argmax: _tensor_pb2.Tensor
    pts_idx_of_voxels: _tensor_pb2.Tensor
    pooled_features: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., argmax: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pts_idx_of_voxels: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pooled_features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiAwarePool3dBackwardRequest(_message.Message):
    __slots__ = ("pts_idx_of_voxels", "argmax", "grad_out", "pool_method", "pts_num")
    PTS_IDX_OF_VOXELS_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    GRAD_OUT_FIELD_NUMBER: _ClassVar[int]
    POOL_METHOD_FIELD_NUMBER: _ClassVar[int]
    PTS_NUM_FIELD_NUMBER: _ClassVar[int]
    pts_idx_of_voxels: _tensor_pb2.Tensor
    argmax: _tensor_pb2.Tensor
    grad_out: _tensor_pb2.Tensor
    pool_method: int
    pts_num: int
    def __init__(self, pts_idx_of_voxels: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_out: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pool_method: _Optional[int] = ..., pts_num: _Optional[int] = ...) -> None: ...

class RoiAwarePool3dBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_in")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_IN_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_in: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_in: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiPointPool3dRequest(_message.Message):
    __slots__ = ("points", "point_features", "boxes3d", "sampled_pts_num", "vendor")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    POINT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    BOXES3D_FIELD_NUMBER: _ClassVar[int]
    SAMPLED_PTS_NUM_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    points: _tensor_pb2.Tensor
    point_features: _tensor_pb2.Tensor
    boxes3d: _tensor_pb2.Tensor
    sampled_pts_num: int
    vendor: bool
    def __init__(self, points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., point_features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes3d: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sampled_pts_num: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class RoiPointPool3dResponse(_message.Message):
    __slots__ = ("status", "reason", "pooled_features", "pooled_empty_flag")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    POOLED_FEATURES_FIELD_NUMBER: _ClassVar[int]
    POOLED_EMPTY_FLAG_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    pooled_features: _tensor_pb2.Tensor
    pooled_empty_flag: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., pooled_features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pooled_empty_flag: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ThreeInterpolateForwardRequest(_message.Message):
    __slots__ = ("features", "indices", "weights", "vendor")
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    features: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    weights: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., weights: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ThreeInterpolateForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ThreeInterpolateBackwardRequest(_message.Message):
    __slots__ = ("grad_output", "indices", "weights", "known_points", "vendor")
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    KNOWN_POINTS_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    grad_output: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    weights: _tensor_pb2.Tensor
    known_points: int
    vendor: bool
    def __init__(self, grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., weights: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., known_points: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ThreeInterpolateBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_features")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_FEATURES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_features: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class VoxelPoolingForwardRequest(_message.Message):
    __slots__ = ("geom_xyz", "input_features", "num_voxel_x", "num_voxel_y", "num_voxel_z")
    GEOM_XYZ_FIELD_NUMBER: _ClassVar[int]
    INPUT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    NUM_VOXEL_X_FIELD_NUMBER: _ClassVar[int]
    NUM_VOXEL_Y_FIELD_NUMBER: _ClassVar[int]
    NUM_VOXEL_Z_FIELD_NUMBER: _ClassVar[int]
    geom_xyz: _tensor_pb2.Tensor
    input_features: _tensor_pb2.Tensor
    num_voxel_x: int
    num_voxel_y: int
    num_voxel_z: int
    def __init__(self, geom_xyz: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., input_features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., num_voxel_x: _Optional[int] = ..., num_voxel_y: _Optional[int] = ..., num_voxel_z: _Optional[int] = ...) -> None: ...

class VoxelPoolingForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output_features", "pos_memo")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FEATURES_FIELD_NUMBER: _ClassVar[int]
    POS_MEMO_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output_features: _tensor_pb2.Tensor
    pos_memo: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output_features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pos_memo: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class VoxelizationRequest(_message.Message):
    __slots__ = ("points", "voxel_size", "coors_range", "max_points", "max_voxels")
    POINTS_FIELD_NUMBER: _ClassVar[int]
    VOXEL_SIZE_FIELD_NUMBER: _ClassVar[int]
    COORS_RANGE_FIELD_NUMBER: _ClassVar[int]
    MAX_POINTS_FIELD_NUMBER: _ClassVar[int]
    MAX_VOXELS_FIELD_NUMBER: _ClassVar[int]
    points: _tensor_pb2.Tensor
    voxel_size: _tensor_pb2.Tensor
    coors_range: _tensor_pb2.Tensor
    max_points: int
    max_voxels: int
    def __init__(self, points: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., voxel_size: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., coors_range: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., max_points: _Optional[int] = ..., max_voxels: _Optional[int] = ...) -> None: ...

class VoxelizationResponse(_message.Message):
    __slots__ = ("status", "reason", "voxels", "coors", "num_points_per_voxel")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VOXELS_FIELD_NUMBER: _ClassVar[int]
    COORS_FIELD_NUMBER: _ClassVar[int]
    NUM_POINTS_PER_VOXEL_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    voxels: _tensor_pb2.Tensor
    coors: _tensor_pb2.Tensor
    num_points_per_voxel: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., voxels: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., coors: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., num_points_per_voxel: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BorderAlignForwardRequest(_message.Message):
    __slots__ = ("input", "boxes", "pool_size", "any_boxes")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    POOL_SIZE_FIELD_NUMBER: _ClassVar[int]
    ANY_BOXES_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    boxes: _tensor_pb2.Tensor
    pool_size: int
    any_boxes: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pool_size: _Optional[int] = ..., any_boxes: _Optional[bool] = ...) -> None: ...

class BorderAlignForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output", "argmax_idx")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_IDX_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    argmax_idx: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax_idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BorderAlignBackwardRequest(_message.Message):
    __slots__ = ("grad_output", "boxes", "argmax_idx", "height", "width", "pool_size", "any_boxes")
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_IDX_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    POOL_SIZE_FIELD_NUMBER: _ClassVar[int]
    ANY_BOXES_FIELD_NUMBER: _ClassVar[int]
    grad_output: _tensor_pb2.Tensor
    boxes: _tensor_pb2.Tensor
    argmax_idx: _tensor_pb2.Tensor
    height: int
    width: int
    pool_size: int
    any_boxes: bool
    def __init__(self, grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax_idx: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., pool_size: _Optional[int] = ..., any_boxes: _Optional[bool] = ...) -> None: ...

class BorderAlignBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DeformRoiPoolForwardRequest(_message.Message):
    __slots__ = ("input", "rois", "offset", "pooled_height", "pooled_width", "spatial_scale", "sampling_ratio", "gamma")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    offset: _tensor_pb2.Tensor
    pooled_height: int
    pooled_width: int
    spatial_scale: float
    sampling_ratio: int
    gamma: float
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., sampling_ratio: _Optional[int] = ..., gamma: _Optional[float] = ...) -> None: ...

class DeformRoiPoolForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class DeformRoiPoolBackwardRequest(_message.Message):
    __slots__ = ("grad_output", "input", "rois", "offset", "spatial_scale", "sampling_ratio", "gamma", "vendor")
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    grad_output: _tensor_pb2.Tensor
    input: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    offset: _tensor_pb2.Tensor
    spatial_scale: float
    sampling_ratio: int
    gamma: float
    vendor: bool
    def __init__(self, grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., spatial_scale: _Optional[float] = ..., sampling_ratio: _Optional[int] = ..., gamma: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class DeformRoiPoolBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input", "grad_offset")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    GRAD_OFFSET_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    grad_offset: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad_offset: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PsRoiPoolForwardRequest(_message.Message):
    __slots__ = ("input", "rois", "spatial_scale", "group_size", "vendor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    GROUP_SIZE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    spatial_scale: float
    group_size: int
    vendor: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., spatial_scale: _Optional[float] = ..., group_size: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class PsRoiPoolForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output", "mapping_channel")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    MAPPING_CHANNEL_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    mapping_channel: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mapping_channel: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class PsRoiPoolBackwardRequest(_message.Message):
    __slots__ = ("top_grad", "rois", "mapping_channel", "spatial_scale", "batch", "height", "width", "vendor")
    TOP_GRAD_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    MAPPING_CHANNEL_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    top_grad: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    mapping_channel: _tensor_pb2.Tensor
    spatial_scale: float
    batch: int
    height: int
    width: int
    vendor: bool
    def __init__(self, top_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mapping_channel: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., spatial_scale: _Optional[float] = ..., batch: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class PsRoiPoolBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "bottom_grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    bottom_grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., bottom_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiAlignForwardRequest(_message.Message):
    __slots__ = ("input", "boxes", "pooled_height", "pooled_width", "sampling_ratio", "spatial_scale", "pool_mode", "aligned", "vendor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    POOL_MODE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    boxes: _tensor_pb2.Tensor
    pooled_height: int
    pooled_width: int
    sampling_ratio: int
    spatial_scale: float
    pool_mode: int
    aligned: bool
    vendor: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., sampling_ratio: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., pool_mode: _Optional[int] = ..., aligned: _Optional[bool] = ..., vendor: _Optional[bool] = ...) -> None: ...

class RoiAlignForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output", "argmax_x", "argmax_y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_X_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    argmax_x: _tensor_pb2.Tensor
    argmax_y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax_x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax_y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiAlignBackwardRequest(_message.Message):
    __slots__ = ("grads", "boxes", "argmax_x", "argmax_y", "batch", "height", "width", "spatial_scale", "sampling_ratio", "aligned", "pool_mode", "vendor")
    GRADS_FIELD_NUMBER: _ClassVar[int]
    BOXES_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_X_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_Y_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    SAMPLING_RATIO_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    POOL_MODE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    grads: _tensor_pb2.Tensor
    boxes: _tensor_pb2.Tensor
    argmax_x: _tensor_pb2.Tensor
    argmax_y: _tensor_pb2.Tensor
    batch: int
    height: int
    width: int
    spatial_scale: float
    sampling_ratio: int
    aligned: bool
    pool_mode: int
    vendor: bool
    def __init__(self, grads: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., boxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax_x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax_y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., batch: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., sampling_ratio: _Optional[int] = ..., aligned: _Optional[bool] = ..., pool_mode: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class RoiAlignBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grads_image")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRADS_IMAGE_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grads_image: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grads_image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiAlignRotatedForwardRequest(_message.Message):
    __slots__ = ("features", "rois", "pooled_height", "pooled_width", "sample_ratio", "spatial_scale", "aligned", "clockwise")
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATIO_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    CLOCKWISE_FIELD_NUMBER: _ClassVar[int]
    features: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    pooled_height: int
    pooled_width: int
    sample_ratio: int
    spatial_scale: float
    aligned: bool
    clockwise: bool
    def __init__(self, features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., sample_ratio: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., aligned: _Optional[bool] = ..., clockwise: _Optional[bool] = ...) -> None: ...

class RoiAlignRotatedForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiAlignRotatedBackwardRequest(_message.Message):
    __slots__ = ("top_grad", "rois", "batch", "height", "width", "sample_ratio", "spatial_scale", "aligned", "clockwise")
    TOP_GRAD_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_RATIO_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    ALIGNED_FIELD_NUMBER: _ClassVar[int]
    CLOCKWISE_FIELD_NUMBER: _ClassVar[int]
    top_grad: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    batch: int
    height: int
    width: int
    sample_ratio: int
    spatial_scale: float
    aligned: bool
    clockwise: bool
    def __init__(self, top_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., batch: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., sample_ratio: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., aligned: _Optional[bool] = ..., clockwise: _Optional[bool] = ...) -> None: ...

class RoiAlignRotatedBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "bottom_grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    bottom_grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., bottom_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiCropForwardRequest(_message.Message):
    __slots__ = ("input", "grid")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    grid: _tensor_pb2.Tensor
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grid: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiCropForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiCropBackwardRequest(_message.Message):
    __slots__ = ("grad_output", "grid", "batch", "height", "width")
    GRAD_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    GRID_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    grad_output: _tensor_pb2.Tensor
    grid: _tensor_pb2.Tensor
    batch: int
    height: int
    width: int
    def __init__(self, grad_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grid: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., batch: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ...) -> None: ...

class RoiCropBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiPoolingForwardRequest(_message.Message):
    __slots__ = ("input", "rois", "pooled_height", "pooled_width", "spatial_scale", "vendor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    POOLED_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    POOLED_WIDTH_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    pooled_height: int
    pooled_width: int
    spatial_scale: float
    vendor: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., pooled_height: _Optional[int] = ..., pooled_width: _Optional[int] = ..., spatial_scale: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class RoiPoolingForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output", "argmax")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    argmax: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RoiPoolingBackwardRequest(_message.Message):
    __slots__ = ("grads", "rois", "argmax", "batch", "height", "width")
    GRADS_FIELD_NUMBER: _ClassVar[int]
    ROIS_FIELD_NUMBER: _ClassVar[int]
    ARGMAX_FIELD_NUMBER: _ClassVar[int]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    grads: _tensor_pb2.Tensor
    rois: _tensor_pb2.Tensor
    argmax: _tensor_pb2.Tensor
    batch: int
    height: int
    width: int
    def __init__(self, grads: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rois: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., argmax: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., batch: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ...) -> None: ...

class RoiPoolingBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grads_image")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRADS_IMAGE_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grads_image: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grads_image: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RotatedFeatureAlignForwardRequest(_message.Message):
    __slots__ = ("input", "bboxes", "spatial_scale", "points")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    BBOXES_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    bboxes: _tensor_pb2.Tensor
    spatial_scale: float
    points: int
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bboxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., spatial_scale: _Optional[float] = ..., points: _Optional[int] = ...) -> None: ...

class RotatedFeatureAlignForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class RotatedFeatureAlignBackwardRequest(_message.Message):
    __slots__ = ("top_output", "bboxes", "spatial_scale", "points")
    TOP_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    BBOXES_FIELD_NUMBER: _ClassVar[int]
    SPATIAL_SCALE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    top_output: _tensor_pb2.Tensor
    bboxes: _tensor_pb2.Tensor
    spatial_scale: float
    points: int
    def __init__(self, top_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bboxes: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., spatial_scale: _Optional[float] = ..., points: _Optional[int] = ...) -> None: ...

class RotatedFeatureAlignBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "bottom_input")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    BOTTOM_INPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    bottom_input: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., bottom_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class GetIndicePairsRequest(_message.Message):
    __slots__ = ("indices", "batch_size", "pad", "stride", "dilation", "input_space", "filter_space", "output_space", "sub_m", "transpose", "vendor")
    INDICES_FIELD_NUMBER: _ClassVar[int]
    BATCH_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAD_FIELD_NUMBER: _ClassVar[int]
    STRIDE_FIELD_NUMBER: _ClassVar[int]
    DILATION_FIELD_NUMBER: _ClassVar[int]
    INPUT_SPACE_FIELD_NUMBER: _ClassVar[int]
    FILTER_SPACE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_SPACE_FIELD_NUMBER: _ClassVar[int]
    SUB_M_FIELD_NUMBER: _ClassVar[int]
    TRANSPOSE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    indices: _tensor_pb2.Tensor
    batch_size: int
    pad: _containers.RepeatedScalarFieldContainer[int]
    stride: _containers.RepeatedScalarFieldContainer[int]
    dilation: _containers.RepeatedScalarFieldContainer[int]
    input_space: _containers.RepeatedScalarFieldContainer[int]
    filter_space: _containers.RepeatedScalarFieldContainer[int]
    output_space: _containers.RepeatedScalarFieldContainer[int]
    sub_m: int
    transpose: int
    vendor: bool
    def __init__(self, indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., batch_size: _Optional[int] = ..., pad: _Optional[_Iterable[int]] = ..., stride: _Optional[_Iterable[int]] = ..., dilation: _Optional[_Iterable[int]] = ..., input_space: _Optional[_Iterable[int]] = ..., filter_space: _Optional[_Iterable[int]] = ..., output_space: _Optional[_Iterable[int]] = ..., sub_m: _Optional[int] = ..., transpose: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class GetIndicePairsResponse(_message.Message):
    __slots__ = ("status", "reason", "indice_pairs", "out_indices", "indice_num")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    OUT_INDICES_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    indice_pairs: _tensor_pb2.Tensor
    out_indices: _tensor_pb2.Tensor
    indice_num: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., indice_pairs: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., out_indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_num: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndiceConvolutionForwardRequest(_message.Message):
    __slots__ = ("features", "filters", "indice_pairs", "indice_num", "num_act_out", "filters_layout", "vendor")
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    FILTERS_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    NUM_ACT_OUT_FIELD_NUMBER: _ClassVar[int]
    FILTERS_LAYOUT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    features: _tensor_pb2.Tensor
    filters: _tensor_pb2.Tensor
    indice_pairs: _tensor_pb2.Tensor
    indice_num: _containers.RepeatedScalarFieldContainer[int]
    num_act_out: int
    filters_layout: _enums_pb2.TensorLayout
    vendor: bool
    def __init__(self, features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filters: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_pairs: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_num: _Optional[_Iterable[int]] = ..., num_act_out: _Optional[int] = ..., filters_layout: _Optional[_Union[_enums_pb2.TensorLayout, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class IndiceConvolutionForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "features_out")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FEATURES_OUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    features_out: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., features_out: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndiceConvolutionBackwardDataRequest(_message.Message):
    __slots__ = ("output_grad", "filters", "indice_pairs", "indice_num", "filters_layout", "vendor")
    OUTPUT_GRAD_FIELD_NUMBER: _ClassVar[int]
    FILTERS_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    FILTERS_LAYOUT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    output_grad: _tensor_pb2.Tensor
    filters: _tensor_pb2.Tensor
    indice_pairs: _tensor_pb2.Tensor
    indice_num: _containers.RepeatedScalarFieldContainer[int]
    filters_layout: _enums_pb2.TensorLayout
    vendor: bool
    def __init__(self, output_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filters: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_pairs: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_num: _Optional[_Iterable[int]] = ..., filters_layout: _Optional[_Union[_enums_pb2.TensorLayout, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class IndiceConvolutionBackwardDataResponse(_message.Message):
    __slots__ = ("status", "reason", "input_grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    INPUT_GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    input_grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., input_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class IndiceConvolutionBackwardFilterRequest(_message.Message):
    __slots__ = ("features", "output_grad", "indice_pairs", "indice_num", "filter_space", "vendor")
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_GRAD_FIELD_NUMBER: _ClassVar[int]
    INDICE_PAIRS_FIELD_NUMBER: _ClassVar[int]
    INDICE_NUM_FIELD_NUMBER: _ClassVar[int]
    FILTER_SPACE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    features: _tensor_pb2.Tensor
    output_grad: _tensor_pb2.Tensor
    indice_pairs: _tensor_pb2.Tensor
    indice_num: _containers.RepeatedScalarFieldContainer[int]
    filter_space: _containers.RepeatedScalarFieldContainer[int]
    vendor: bool
    def __init__(self, features: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., output_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_pairs: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indice_num: _Optional[_Iterable[int]] = ..., filter_space: _Optional[_Iterable[int]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class IndiceConvolutionBackwardFilterResponse(_message.Message):
    __slots__ = ("status", "reason", "filters_grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FILTERS_GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    filters_grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., filters_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class AdamWRequest(_message.Message):
    __slots__ = ("param", "param_h", "momentum", "velocity", "grad", "weight_decay", "grad_scale", "use_nesterov", "lr", "beta1", "beta2", "bias1", "bias2", "epsilon", "vendor")
    PARAM_FIELD_NUMBER: _ClassVar[int]
    PARAM_H_FIELD_NUMBER: _ClassVar[int]
    MOMENTUM_FIELD_NUMBER: _ClassVar[int]
    VELOCITY_FIELD_NUMBER: _ClassVar[int]
    GRAD_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_DECAY_FIELD_NUMBER: _ClassVar[int]
    GRAD_SCALE_FIELD_NUMBER: _ClassVar[int]
    USE_NESTEROV_FIELD_NUMBER: _ClassVar[int]
    LR_FIELD_NUMBER: _ClassVar[int]
    BETA1_FIELD_NUMBER: _ClassVar[int]
    BETA2_FIELD_NUMBER: _ClassVar[int]
    BIAS1_FIELD_NUMBER: _ClassVar[int]
    BIAS2_FIELD_NUMBER: _ClassVar[int]
    EPSILON_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    param: _tensor_pb2.Tensor
    param_h: _tensor_pb2.Tensor
    momentum: _tensor_pb2.Tensor
    velocity: _tensor_pb2.Tensor
    grad: _tensor_pb2.Tensor
    weight_decay: float
    grad_scale: float
    use_nesterov: bool
    lr: float
    beta1: float
    beta2: float
    bias1: float
    bias2: float
    epsilon: float
    vendor: bool
    def __init__(self, param: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., param_h: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., momentum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., velocity: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., weight_decay: _Optional[float] = ..., grad_scale: _Optional[float] = ..., use_nesterov: _Optional[bool] = ..., lr: _Optional[float] = ..., beta1: _Optional[float] = ..., beta2: _Optional[float] = ..., bias1: _Optional[float] = ..., bias2: _Optional[float] = ..., epsilon: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class AdamWResponse(_message.Message):
    __slots__ = ("status", "reason", "new_param", "new_param_h", "new_momentum", "new_velocity")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_PARAM_FIELD_NUMBER: _ClassVar[int]
    NEW_PARAM_H_FIELD_NUMBER: _ClassVar[int]
    NEW_MOMENTUM_FIELD_NUMBER: _ClassVar[int]
    NEW_VELOCITY_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_param: _tensor_pb2.Tensor
    new_param_h: _tensor_pb2.Tensor
    new_momentum: _tensor_pb2.Tensor
    new_velocity: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_param: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., new_param_h: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., new_momentum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., new_velocity: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FocalLossSigmoidForwardRequest(_message.Message):
    __slots__ = ("input", "target", "weight", "alpha", "gamma", "saturate")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    SATURATE_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    target: _tensor_pb2.Tensor
    weight: _tensor_pb2.Tensor
    alpha: float
    gamma: float
    saturate: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., target: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., weight: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., alpha: _Optional[float] = ..., gamma: _Optional[float] = ..., saturate: _Optional[bool] = ...) -> None: ...

class FocalLossSigmoidForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class FocalLossSigmoidBackwardRequest(_message.Message):
    __slots__ = ("input", "target", "weight", "alpha", "gamma", "vendor")
    INPUT_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    ALPHA_FIELD_NUMBER: _ClassVar[int]
    GAMMA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    input: _tensor_pb2.Tensor
    target: _tensor_pb2.Tensor
    weight: _tensor_pb2.Tensor
    alpha: float
    gamma: float
    vendor: bool
    def __init__(self, input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., target: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., weight: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., alpha: _Optional[float] = ..., gamma: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class FocalLossSigmoidBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MoeDispatchForwardRequest(_message.Message):
    __slots__ = ("gates", "indices", "locations", "input", "capacity", "num_experts")
    GATES_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    NUM_EXPERTS_FIELD_NUMBER: _ClassVar[int]
    gates: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    locations: _tensor_pb2.Tensor
    input: _tensor_pb2.Tensor
    capacity: int
    num_experts: int
    def __init__(self, gates: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., locations: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., capacity: _Optional[int] = ..., num_experts: _Optional[int] = ...) -> None: ...

class MoeDispatchForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "dispatch")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dispatch: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dispatch: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MoeDispatchBackwardDataRequest(_message.Message):
    __slots__ = ("gates", "indices", "locations", "dispatch", "num_experts")
    GATES_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    NUM_EXPERTS_FIELD_NUMBER: _ClassVar[int]
    gates: _tensor_pb2.Tensor
    indices: _tensor_pb2.Tensor
    locations: _tensor_pb2.Tensor
    dispatch: _tensor_pb2.Tensor
    num_experts: int
    def __init__(self, gates: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., locations: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., dispatch: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., num_experts: _Optional[int] = ...) -> None: ...

class MoeDispatchBackwardDataResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_input")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_INPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_input: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MoeDispatchBackwardGateRequest(_message.Message):
    __slots__ = ("indices", "locations", "input", "dispatch", "num_experts")
    INDICES_FIELD_NUMBER: _ClassVar[int]
    LOCATIONS_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    DISPATCH_FIELD_NUMBER: _ClassVar[int]
    NUM_EXPERTS_FIELD_NUMBER: _ClassVar[int]
    indices: _tensor_pb2.Tensor
    locations: _tensor_pb2.Tensor
    input: _tensor_pb2.Tensor
    dispatch: _tensor_pb2.Tensor
    num_experts: int
    def __init__(self, indices: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., locations: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., dispatch: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., num_experts: _Optional[int] = ...) -> None: ...

class MoeDispatchBackwardGateResponse(_message.Message):
    __slots__ = ("status", "reason", "grad_gates")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GRAD_GATES_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    grad_gates: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., grad_gates: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MutualInformationForwardRequest(_message.Message):
    __slots__ = ("px", "py", "opt_boundary", "vendor")
    PX_FIELD_NUMBER: _ClassVar[int]
    PY_FIELD_NUMBER: _ClassVar[int]
    OPT_BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    px: _tensor_pb2.Tensor
    py: _tensor_pb2.Tensor
    opt_boundary: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, px: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., py: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., opt_boundary: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class MutualInformationForwardResponse(_message.Message):
    __slots__ = ("status", "reason", "p", "ans")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    ANS_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    p: _tensor_pb2.Tensor
    ans: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., p: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., ans: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class MutualInformationBackwardRequest(_message.Message):
    __slots__ = ("px", "py", "opt_boundary", "p", "ans_grad", "vendor")
    PX_FIELD_NUMBER: _ClassVar[int]
    PY_FIELD_NUMBER: _ClassVar[int]
    OPT_BOUNDARY_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    ANS_GRAD_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    px: _tensor_pb2.Tensor
    py: _tensor_pb2.Tensor
    opt_boundary: _tensor_pb2.Tensor
    p: _tensor_pb2.Tensor
    ans_grad: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, px: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., py: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., opt_boundary: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., p: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., ans_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class MutualInformationBackwardResponse(_message.Message):
    __slots__ = ("status", "reason", "px_grad", "py_grad")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PX_GRAD_FIELD_NUMBER: _ClassVar[int]
    PY_GRAD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    px_grad: _tensor_pb2.Tensor
    py_grad: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., px_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., py_grad: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormStatsRequest(_message.Message):
    __slots__ = ("x", "eps")
    X_FIELD_NUMBER: _ClassVar[int]
    EPS_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    eps: float
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., eps: _Optional[float] = ...) -> None: ...

class SyncBatchNormStatsResponse(_message.Message):
    __slots__ = ("status", "reason", "mean", "invstd")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    mean: _tensor_pb2.Tensor
    invstd: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormGatherStatsWithCountsRequest(_message.Message):
    __slots__ = ("mean_all", "invstd_all", "moving_mean", "moving_var", "count_all", "momentum", "eps")
    MEAN_ALL_FIELD_NUMBER: _ClassVar[int]
    INVSTD_ALL_FIELD_NUMBER: _ClassVar[int]
    MOVING_MEAN_FIELD_NUMBER: _ClassVar[int]
    MOVING_VAR_FIELD_NUMBER: _ClassVar[int]
    COUNT_ALL_FIELD_NUMBER: _ClassVar[int]
    MOMENTUM_FIELD_NUMBER: _ClassVar[int]
    EPS_FIELD_NUMBER: _ClassVar[int]
    mean_all: _tensor_pb2.Tensor
    invstd_all: _tensor_pb2.Tensor
    moving_mean: _tensor_pb2.Tensor
    moving_var: _tensor_pb2.Tensor
    count_all: _tensor_pb2.Tensor
    momentum: float
    eps: float
    def __init__(self, mean_all: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd_all: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., moving_mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., moving_var: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., count_all: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., momentum: _Optional[float] = ..., eps: _Optional[float] = ...) -> None: ...

class SyncBatchNormGatherStatsWithCountsResponse(_message.Message):
    __slots__ = ("status", "reason", "mean", "invstd", "new_moving_mean", "new_moving_var")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    NEW_MOVING_MEAN_FIELD_NUMBER: _ClassVar[int]
    NEW_MOVING_VAR_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    mean: _tensor_pb2.Tensor
    invstd: _tensor_pb2.Tensor
    new_moving_mean: _tensor_pb2.Tensor
    new_moving_var: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., new_moving_mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., new_moving_var: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormElemtRequest(_message.Message):
    __slots__ = ("x", "mean", "invstd", "filter", "bias")
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    BIAS_FIELD_NUMBER: _ClassVar[int]
    x: _tensor_pb2.Tensor
    mean: _tensor_pb2.Tensor
    invstd: _tensor_pb2.Tensor
    filter: _tensor_pb2.Tensor
    bias: _tensor_pb2.Tensor
    def __init__(self, x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., bias: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormElemtResponse(_message.Message):
    __slots__ = ("status", "reason", "y")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    y: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormBackwardReduceRequest(_message.Message):
    __slots__ = ("dz", "x", "mean", "invstd", "needs_input_grad0", "needs_input_grad1", "needs_input_grad2")
    DZ_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    NEEDS_INPUT_GRAD0_FIELD_NUMBER: _ClassVar[int]
    NEEDS_INPUT_GRAD1_FIELD_NUMBER: _ClassVar[int]
    NEEDS_INPUT_GRAD2_FIELD_NUMBER: _ClassVar[int]
    dz: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    mean: _tensor_pb2.Tensor
    invstd: _tensor_pb2.Tensor
    needs_input_grad0: bool
    needs_input_grad1: bool
    needs_input_grad2: bool
    def __init__(self, dz: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., needs_input_grad0: _Optional[bool] = ..., needs_input_grad1: _Optional[bool] = ..., needs_input_grad2: _Optional[bool] = ...) -> None: ...

class SyncBatchNormBackwardReduceResponse(_message.Message):
    __slots__ = ("status", "reason", "dfilter", "dbias", "sum_dy", "sum_dy_xmu")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DFILTER_FIELD_NUMBER: _ClassVar[int]
    DBIAS_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dfilter: _tensor_pb2.Tensor
    dbias: _tensor_pb2.Tensor
    sum_dy: _tensor_pb2.Tensor
    sum_dy_xmu: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dfilter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., dbias: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sum_dy: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sum_dy_xmu: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormBackwardElemtRequest(_message.Message):
    __slots__ = ("diff_y", "x", "mean", "invstd", "filter", "mean_dy", "mean_dy_xmu")
    DIFF_Y_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    MEAN_DY_FIELD_NUMBER: _ClassVar[int]
    MEAN_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    diff_y: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    mean: _tensor_pb2.Tensor
    invstd: _tensor_pb2.Tensor
    filter: _tensor_pb2.Tensor
    mean_dy: _tensor_pb2.Tensor
    mean_dy_xmu: _tensor_pb2.Tensor
    def __init__(self, diff_y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean_dy: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean_dy_xmu: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormBackwardElemtResponse(_message.Message):
    __slots__ = ("status", "reason", "diff_x")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    diff_x: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., diff_x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormBackwardElemtV2Request(_message.Message):
    __slots__ = ("diff_y", "x", "mean", "invstd", "filter", "sum_dy", "sum_dy_xmu", "count")
    DIFF_Y_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    INVSTD_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_FIELD_NUMBER: _ClassVar[int]
    SUM_DY_XMU_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    diff_y: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    mean: _tensor_pb2.Tensor
    invstd: _tensor_pb2.Tensor
    filter: _tensor_pb2.Tensor
    sum_dy: _tensor_pb2.Tensor
    sum_dy_xmu: _tensor_pb2.Tensor
    count: _tensor_pb2.Tensor
    def __init__(self, diff_y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mean: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., invstd: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., filter: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sum_dy: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., sum_dy_xmu: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., count: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SyncBatchNormBackwardElemtV2Response(_message.Message):
    __slots__ = ("status", "reason", "diff_x")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DIFF_X_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    diff_x: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., diff_x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...
