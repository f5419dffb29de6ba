from mlupool_proto.v1 import cvimath_pb2 as _cvimath_pb2
from mlupool_proto.v1 import enums_pb2 as _enums_pb2
from mlupool_proto.v1 import tensor_pb2 as _tensor_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class S2sFp32Bf16Request(_message.Message):
    __slots__ = ("gaddr_fp32",)
    GADDR_FP32_FIELD_NUMBER: _ClassVar[int]
    gaddr_fp32: _tensor_pb2.Tensor
    def __init__(self, gaddr_fp32: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class S2sFp32Bf16Response(_message.Message):
    __slots__ = ("status", "reason", "gaddr_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    GADDR_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    gaddr_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., gaddr_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Bf16Fp32Request(_message.Message):
    __slots__ = ("tg_bf16",)
    TG_BF16_FIELD_NUMBER: _ClassVar[int]
    tg_bf16: _tensor_pb2.Tensor
    def __init__(self, tg_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Bf16Fp32Response(_message.Message):
    __slots__ = ("status", "reason", "tg_fp32")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TG_FP32_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tg_fp32: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tg_fp32: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitSqrtRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tbl_answer", "tbl_answer_mantissa", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tbl_answer: _tensor_pb2.Tensor
    tbl_answer_mantissa: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tbl_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tbl_answer_mantissa: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class EmitSqrtResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitReciprocalRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tbl_answer", "tbl_answer_mantissa", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tbl_answer: _tensor_pb2.Tensor
    tbl_answer_mantissa: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tbl_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tbl_answer_mantissa: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class EmitReciprocalResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitSigmoidRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_table_answer", "tl_table_answer_slope", "scale", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_SLOPE_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_table_answer: _tensor_pb2.Tensor
    tl_table_answer_slope: _tensor_pb2.Tensor
    scale: float
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer_slope: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., scale: _Optional[float] = ..., vendor: _Optional[bool] = ...) -> None: ...

class EmitSigmoidResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class AtanEmitRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_y0_buf", "tl_slope_buf", "tl_invert_buf", "tl_pos_neg_buf", "tl_table_answer", "tl_table_answer_mantissa", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_SLOPE_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_y0_buf: _tensor_pb2.Tensor
    tl_slope_buf: _tensor_pb2.Tensor
    tl_invert_buf: _tensor_pb2.Tensor
    tl_pos_neg_buf: _tensor_pb2.Tensor
    tl_table_answer: _tensor_pb2.Tensor
    tl_table_answer_mantissa: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_y0_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_slope_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_invert_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer_mantissa: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class AtanEmitResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Atan2MergeEmitRequest(_message.Message):
    __slots__ = ("y", "x", "tl_y0_buf", "tl_invert_buf", "tl_pos_neg_buf", "tl_table_answer", "tl_table_answer_mantissa", "vendor")
    Y_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    y: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    tl_y0_buf: _tensor_pb2.Tensor
    tl_invert_buf: _tensor_pb2.Tensor
    tl_pos_neg_buf: _tensor_pb2.Tensor
    tl_table_answer: _tensor_pb2.Tensor
    tl_table_answer_mantissa: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_y0_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_invert_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer_mantissa: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class Atan2MergeEmitResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Atan2FastDegreeEmitRequest(_message.Message):
    __slots__ = ("y", "x", "tl_y0_buf", "tl_invert_buf", "tl_pos_neg_buf", "tl_table_answer", "tl_table_answer_mantissa", "vendor")
    Y_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    TL_Y0_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_INVERT_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_FIELD_NUMBER: _ClassVar[int]
    TL_TABLE_ANSWER_MANTISSA_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    y: _tensor_pb2.Tensor
    x: _tensor_pb2.Tensor
    tl_y0_buf: _tensor_pb2.Tensor
    tl_invert_buf: _tensor_pb2.Tensor
    tl_pos_neg_buf: _tensor_pb2.Tensor
    tl_table_answer: _tensor_pb2.Tensor
    tl_table_answer_mantissa: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, y: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., x: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_y0_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_invert_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_table_answer_mantissa: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class Atan2FastDegreeEmitResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Emit0IdxRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tbl_answer")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TBL_ANSWER_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tbl_answer: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tbl_answer: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Emit0IdxResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitNegIdxRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_pos_neg_buf")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_pos_neg_buf: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitNegIdxResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitPosIdxRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_pos_neg_buf")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_BUF_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_pos_neg_buf: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_pos_neg_buf: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitPosIdxResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Emit01RevertInputRequest(_message.Message):
    __slots__ = ("tl_ifmap",)
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Emit01RevertInputResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class EmitMaskRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_pos_neg_table", "tl_0_idx_table", "mask", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_POS_NEG_TABLE_FIELD_NUMBER: _ClassVar[int]
    TL_0_IDX_TABLE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_pos_neg_table: _tensor_pb2.Tensor
    tl_0_idx_table: _tensor_pb2.Tensor
    mask: _cvimath_pb2.CvmMaskType
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_pos_neg_table: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_0_idx_table: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., mask: _Optional[_Union[_cvimath_pb2.CvmMaskType, str]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class EmitMaskResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap_bf16")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_BF16_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap_bf16: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap_bf16: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByU8maskRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_mask", "tl_ofmap")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_mask: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByU8maskResponse(_message.Message):
    __slots__ = ("status", "reason", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByU8maskDpRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_mask", "tl_kernel", "tl_bias", "tl_ofmap")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_KERNEL_FIELD_NUMBER: _ClassVar[int]
    TL_BIAS_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_mask: _tensor_pb2.Tensor
    tl_kernel: _tensor_pb2.Tensor
    tl_bias: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_kernel: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_bias: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByU8maskDpResponse(_message.Message):
    __slots__ = ("status", "reason", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByTwoInfoI8Request(_message.Message):
    __slots__ = ("tl_ifmap", "tl_mask", "tl_update_tbl", "tl_ofmap", "threshold")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_mask: _tensor_pb2.Tensor
    tl_update_tbl: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    threshold: int
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_update_tbl: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., threshold: _Optional[int] = ...) -> None: ...

class SetImageByTwoInfoI8Response(_message.Message):
    __slots__ = ("status", "reason", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByTwoInfoI8DpRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_kernel", "tl_mask", "tl_update_tbl", "tl_threshold", "tl_ofmap")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_KERNEL_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    TL_THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_kernel: _tensor_pb2.Tensor
    tl_mask: _tensor_pb2.Tensor
    tl_update_tbl: _tensor_pb2.Tensor
    tl_threshold: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_kernel: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_update_tbl: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_threshold: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByTwoInfoI8DpResponse(_message.Message):
    __slots__ = ("status", "reason", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class SetImageByTwoInfoU8Request(_message.Message):
    __slots__ = ("tl_ifmap", "tl_update_tbl", "tl_ofmap", "threshold", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_update_tbl: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    threshold: int
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_update_tbl: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., threshold: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class SetImageByTwoInfoU8Response(_message.Message):
    __slots__ = ("status", "reason", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class GenImageDiffRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_ifmap2")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_IFMAP2_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_ifmap2: _tensor_pb2.Tensor
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ifmap2: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class GenImageDiffResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class BlendImageByTblRequest(_message.Message):
    __slots__ = ("tl_ifmap", "tl_update_tbl", "tl_ofmap", "threshold", "w1", "w2", "vendor")
    TL_IFMAP_FIELD_NUMBER: _ClassVar[int]
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    W1_FIELD_NUMBER: _ClassVar[int]
    W2_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_ifmap: _tensor_pb2.Tensor
    tl_update_tbl: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    threshold: int
    w1: int
    w2: int
    vendor: bool
    def __init__(self, tl_ifmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_update_tbl: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., threshold: _Optional[int] = ..., w1: _Optional[int] = ..., w2: _Optional[int] = ..., vendor: _Optional[bool] = ...) -> None: ...

class BlendImageByTblResponse(_message.Message):
    __slots__ = ("status", "reason", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class UpdateTblByThresholdRequest(_message.Message):
    __slots__ = ("tl_update_tbl", "tl_ofmap", "threshold_a", "threshold_b")
    TL_UPDATE_TBL_FIELD_NUMBER: _ClassVar[int]
    TL_OFMAP_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_A_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_B_FIELD_NUMBER: _ClassVar[int]
    tl_update_tbl: _tensor_pb2.Tensor
    tl_ofmap: _tensor_pb2.Tensor
    threshold_a: int
    threshold_b: int
    def __init__(self, tl_update_tbl: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., threshold_a: _Optional[int] = ..., threshold_b: _Optional[int] = ...) -> None: ...

class UpdateTblByThresholdResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_mask", "new_ofmap")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_MASK_FIELD_NUMBER: _ClassVar[int]
    NEW_OFMAP_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_mask: _tensor_pb2.Tensor
    new_ofmap: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_mask: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., new_ofmap: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class ReduceHwMulRequest(_message.Message):
    __slots__ = ("mp_tl_mulsum", "vendor")
    MP_TL_MULSUM_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    mp_tl_mulsum: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, mp_tl_mulsum: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class ReduceHwMulResponse(_message.Message):
    __slots__ = ("status", "reason", "product")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    PRODUCT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    product: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., product: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class Upsample2dRequest(_message.Message):
    __slots__ = ("tl_input", "tl_weight", "vendor")
    TL_INPUT_FIELD_NUMBER: _ClassVar[int]
    TL_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    tl_input: _tensor_pb2.Tensor
    tl_weight: _tensor_pb2.Tensor
    vendor: bool
    def __init__(self, tl_input: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., tl_weight: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., vendor: _Optional[bool] = ...) -> None: ...

class Upsample2dResponse(_message.Message):
    __slots__ = ("status", "reason", "tl_output")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    TL_OUTPUT_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    tl_output: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., tl_output: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...

class GemmRequest(_message.Message):
    __slots__ = ("lhs_gaddr", "rhs_gaddr", "planes", "vendor")
    LHS_GADDR_FIELD_NUMBER: _ClassVar[int]
    RHS_GADDR_FIELD_NUMBER: _ClassVar[int]
    PLANES_FIELD_NUMBER: _ClassVar[int]
    VENDOR_FIELD_NUMBER: _ClassVar[int]
    lhs_gaddr: _tensor_pb2.Tensor
    rhs_gaddr: _tensor_pb2.Tensor
    planes: bool
    vendor: bool
    def __init__(self, lhs_gaddr: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., rhs_gaddr: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ..., planes: _Optional[bool] = ..., vendor: _Optional[bool] = ...) -> None: ...

class GemmResponse(_message.Message):
    __slots__ = ("status", "reason", "dest_gaddr")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DEST_GADDR_FIELD_NUMBER: _ClassVar[int]
    status: _enums_pb2.Status
    reason: str
    dest_gaddr: _tensor_pb2.Tensor
    def __init__(self, status: _Optional[_Union[_enums_pb2.Status, str]] = ..., reason: _Optional[str] = ..., dest_gaddr: _Optional[_Union[_tensor_pb2.Tensor, _Mapping]] = ...) -> None: ...
