"""How each operator is spelled in a case file, where that differs from its declaration."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from mlupool.tools.cases.scores import USUAL
from mlupool_proto.declare import Operator
from mlupool_proto.declare.parameters import Input, Output, Overwrites, Setting
from mlupool_proto.libraries import catalog

UNUSED = "_"
"""Stands for a tensor that the file has, but that no parameter takes."""

_EXACT = {"DIFF3": 0.0}
_NO_ERROR = {"DIFF1": 0.0, "DIFF2": 0.0}


class Field(NamedTuple):
    """A field of the parameter block."""

    name: str
    setting: Setting[Any] | None
    default: str


@dataclass(frozen=True)
class Form:
    """One operator's spelling in a case file. "The tool" is the vendor's test tool, which defines the format.

    Each word of `fields` is `field:setting=default`, where the setting defaults to the field's name and the default
    to 0. A field that matches no setting is written with its default, and ignored when it is read.
    """

    python_name: str
    fields: str = ""
    flagged: str = ""
    """The inputs whose values mode 2 always writes; `*` for all."""
    name: str = ""
    block: str = ""
    """The parameter block, less `_param`."""
    op_type: str = ""
    inputs: str = ""
    outputs: str = ""
    """An output among the inputs gives its contents before the call, and an input among the outputs, after."""
    places: int = 0
    """How many inputs the tool needs, so that placeholders must fill the places of absent ones."""
    numbered: bool = False
    """Whether the tool finds the tensors by the ids `input1`, `output1` and so on."""
    ragged: bool = False
    """Whether a tensor's values may end with its last valid row."""
    unordered: str = ""
    """An output whose pairs, along its last axis, may be in any order."""
    derived: Mapping[str, str] = field(default_factory=dict)
    """Settings that the tool takes from the tensors."""
    thresholds: Mapping[str, float] = field(default_factory=USUAL.copy)
    bounds: Mapping[str, str] = field(default_factory=dict)
    """Of an input's random values, unless they are 0 and 1, which makes every integer a valid index."""

    @property
    def operator(self) -> type[Operator]:
        return catalog.operators()[self.python_name]

    @property
    def op_name(self) -> str:
        return self.name or self.python_name

    @property
    def block_name(self) -> str:
        return f"{self.block or self.op_name}_param"

    @cached_property
    def input_names(self) -> list[str]:
        tensors = self.operator.tensors
        return self.inputs.split() or [name for name in tensors if isinstance(tensors[name], Input)]

    @cached_property
    def output_names(self) -> list[str]:
        outputs = self.operator.outputs
        return self.outputs.split() or [name for name in outputs if not isinstance(outputs[name], Overwrites)]

    @cached_property
    def block_fields(self) -> list[Field]:
        declarations = [self.operator, *(uses.declared for uses in self.operator.uses)]
        settings = {
            name: one
            for declared in declarations
            for name, one in declared.parameters.items()
            if isinstance(one, Setting)
        }
        found = []
        for word in self.fields.split():
            names, _, default = word.partition("=")
            name, _, setting = names.partition(":")
            found.append(Field(name, settings.get(setting or name), default or "0"))
        return found

    def may_lack(self, name: str, *, among_outputs: bool) -> bool:
        if (tensor := self.operator.tensors.get(name)) is None:
            return True
        return bool(tensor.optional or tensor.only_if or isinstance(tensor, Output) != among_outputs)

    def flags(self, name: str) -> bool:
        return self.flagged == "*" or name in self.flagged.split()


_CARAFE = "dimnb:dimNb kernel_size group_size scale_factor"
_DCN = "dimnb:dimNb pad stride dilation deformable_group=1 conv_group=1 im2col_step compute_type=2"
_DEFORM = "sampling_ratio spatial_scale=1 gamma=0.1 pooled_height=7 pooled_width=7"
_FOCAL = "prefer=1 reduction alpha=0.25 gamma=2"
_INDICE = "inverse sub_m indice_num"
_MOE = "samples capacity hidden num_experts"
_MOE_BOUNDS = {"indices": "0, num_experts", "locations": "0, capacity"}
_PSAMASK = "h_mask w_mask psa_type"
_PS_ROI = "output_dim=8 pooled_height=7 pooled_width=7 spatial_scale=0.0625"
_ROI_AWARE = "pool_method boxes_num channels max_pts_each_voxel=128 out_x out_y out_z"
_ROI_POOLING = "spatial_scale=1 mode:pooling_mode"
_ROTATED = "pooled_height pooled_width sample_ratio spatial_scale aligned=true clockwise"

_FORMS = (
    # Boxes
    Form("bbox_overlaps", "mode aligned offset", "*"),
    Form("box_iou_rotated", "mode aligned", "*"),
    Form("diff_iou_rotated_sort_vertices_forward", "", "*", thresholds=_EXACT),
    Form(
        "generate_proposals_v2",
        "pre_nms_top_n=6000 post_nms_top_n=2000 nms_thresh=0.5 min_size=0.1 eta=1 pixel_offset=true",
        inputs="scores bbox_deltas anchors variances im_shape",
        numbered=True,
        bounds={"anchors": "0, 10", "im_shape": "10, 100"},
    ),
    Form(
        "nms",
        "run_mode max_output_boxes:max_output_size=100 iou_threshold=0.45 confidence_threshold input_layout "
        "mode:output_mode is_use_v2_api=false algo offset method_mode box_mode soft_nms_sigma "
        "pad_to_max_output_size",
        "*",
        inputs="boxes confidence _",
        places=2,
        numbered=True,
        thresholds=_EXACT,
    ),
    Form("nms_rotated", "iou_threshold=0.5", "*", numbered=True, thresholds=_EXACT),
    Form("poly_nms", "iou_threshold=0.2", numbered=True, thresholds=_EXACT),
    Form(
        "prior_box",
        "height=1 width=1 im_height=300 im_width=300 flip=true clip=true step_w step_h offset=0.5 "
        "min_max_aspect_ratios_order=true",
        "*",
    ),
    Form(
        "yolo_box",
        "class_num=1 conf_thresh=0.01 downsample_ratio=8 clip_bbox=true scale_x_y:scale=1 iou_aware=true "
        "iou_aware_factor=0.5",
        bounds={"img_size": "100, 1000", "anchors": "1, 10"},
    ),
    # Feature maps
    Form("active_rotated_filter_forward", "", "indices", thresholds=_EXACT, bounds={"indices": "1, 2"}),
    Form("carafe_forward", _CARAFE, block="carafe"),
    Form("carafe_backward", _CARAFE, block="carafe"),
    Form("dcn_forward", _DCN, block="dcn"),
    Form("dcn_backward_data", _DCN, block="dcn"),
    Form("dcn_backward_weight", _DCN, block="dcn"),
    Form(
        "masked_im2col_forward",
        "kernel_h=3 kernel_w=3 pad_h=1 pad_w=1",
        "mask_h_idx mask_w_idx",
        thresholds=_EXACT,
    ),
    Form("masked_col2im_forward", "", "mask_h_idx mask_w_idx", thresholds=_EXACT),
    Form(
        "ms_deform_attn_forward",
        "im2col_step=64",
        "data_spatial_shapes data_level_start_index data_sampling_loc",
        bounds={"data_spatial_shapes": "1, 2"},
    ),
    Form("ms_deform_attn_backward", "im2col_step=64", "*", bounds={"spatial_shapes": "1, 2"}),
    Form("psamask_forward", _PSAMASK, thresholds=_EXACT),
    Form("psamask_backward", _PSAMASK, thresholds=_EXACT),
    Form("tin_shift_forward", "", "shifts", thresholds=_EXACT),
    Form("tin_shift_backward", "", "shifts", thresholds=_EXACT),
    # Math
    Form("abs", bounds={"x": "-10, 10"}),
    Form("div", "prefer=1", bounds={"y": "0.1, 10"}),
    Form("fft", "rank=1 n direction scale_factor=1"),
    Form("lgamma", "inplace=false", bounds={"x": "0.1, 100"}),
    Form("log", "log_base:base prefer=1", bounds={"x": "0.1, 10"}),
    Form("logspace", "start=1 end=3 steps=1024 base=10", inputs="_", places=1),
    Form("sqrt", "prefer=1", bounds={"x": "0.1, 100"}),
    Form("sqrt_backward", bounds={"y": "0.1, 10"}),
    # Point clouds
    Form("ball_query", "min_radius max_radius=1 nsample=1", "*", thresholds=_NO_ERROR),
    Form("dynamic_point_to_voxel_forward", "reduce_type", "coors", ragged=True),
    Form(
        "dynamic_point_to_voxel_backward",
        "reduce_type",
        "*",
        ragged=True,
        thresholds=_EXACT,
        bounds={"voxel_num": "1, 1"},
    ),
    Form("points_in_boxes"),
    Form("roi_aware_pool3d_forward", f"{_ROI_AWARE} pts_num", "rois pts", name="roiaware_pool3d_forward"),
    Form("roi_aware_pool3d_backward", _ROI_AWARE, "*", name="roiaware_pool3d_backward"),
    Form(
        "roi_point_pool3d",
        "num_sampled_points:sampled_pts_num=512",
        name="roipoint_pool3d",
        derived={
            "batch_size": "points.dims[0]",
            "pts_num": "points.dims[1]",
            "boxes_num": "boxes3d.dims[1]",
            "feature_in_len": "point_features.dims[2]",
        },
        thresholds=_NO_ERROR,
    ),
    Form("three_interpolate_forward", bounds={"indices": "0, features.dims[2]"}),
    Form("three_interpolate_backward", bounds={"indices": "0, grad_features.dims[2]"}),
    Form("three_nn_forward"),
    Form(
        "voxel_pooling_forward", "batch_size num_points num_channels num_voxel_x num_voxel_y num_voxel_z", "*"
    ),
    Form("voxelization", "max_points=35 max_voxels=20000 ndim:NDim=3 deterministic=true", thresholds=_EXACT),
    # Regions
    Form("border_align_forward", "pool_size=10", "boxes", block="border_align", thresholds=_EXACT),
    Form("border_align_backward", "pool_size=10", "boxes argmax_idx", block="border_align"),
    Form("deform_roi_pool_forward", _DEFORM, "rois offset"),
    Form("deform_roi_pool_backward", _DEFORM, "rois offset"),
    Form("ps_roi_pool_forward", f"{_PS_ROI} group_size=7", "rois", name="psroipool_forward"),
    Form(
        "ps_roi_pool_backward",
        _PS_ROI,
        "mapping_channel rois",
        name="psroipool_backward",
        inputs="top_grad mapping_channel rois",
    ),
    Form(
        "roi_align_forward",
        "pooled_height=7 pooled_width=7 sampling_ratio=2 spatial_scale=0.25 aligned pool_mode=1 version=1",
        "boxes",
        name="roialign_forward",
        block="roialign",
        derived={"pooled_height": "output.dims[1]", "pooled_width": "output.dims[2]"},
    ),
    Form(
        "roi_align_backward",
        "spatial_scale=1 sampling_ratio=2 aligned pool_mode=1 version=1",
        "boxes argmax_x argmax_y",
    ),
    Form("roi_align_rotated_forward", _ROTATED, "rois"),
    Form("roi_align_rotated_backward", _ROTATED, "rois"),
    Form("roi_crop_forward", bounds={"grid": "-1, 1"}),
    Form("roi_crop_backward", bounds={"grid": "-1, 1"}),
    Form("roi_pooling_forward", _ROI_POOLING, "rois"),
    Form("roi_pooling_backward", _ROI_POOLING, "rois argmax"),
    Form("rotated_feature_align_forward", "spatial_scale=1 points=1", "bboxes"),
    Form("rotated_feature_align_backward", "spatial_scale=1 points=1", "bboxes"),
    # Sparse convolution
    Form(
        "get_indice_pairs",
        "dimnb:dimNb batch:batch_size pad stride dilation input_space filter_space output_space sub_m "
        "transpose inverse num_act_out",
        "*",
        outputs="out_indices indice_pairs indice_num",
        unordered="indice_pairs",
        thresholds=_EXACT,
    ),
    Form("indice_convolution_forward", f"num_active_out:num_act_out {_INDICE}", "*"),
    Form("indice_convolution_backward_data", _INDICE, "*"),
    Form("indice_convolution_backward_filter", _INDICE, "*", block="indice_convolution_backward"),
    # Training
    Form(
        "adam_w",
        "lr=0.01 beta1=0.4 beta2=0.4 bias1=0.6 bias2=0.6 epsilon=0.1 weight_decay scale:grad_scale=1 "
        "use_nesterov",
        name="adamw",
        outputs="param param_h momentum velocity",
        places=5,
    ),
    Form("focal_loss_sigmoid_forward", _FOCAL, "*", bounds={"target": "0, input.dims[1]"}),
    Form("focal_loss_sigmoid_backward", _FOCAL, "*", bounds={"target": "0, input.dims[1]"}),
    Form(
        "moe_dispatch_forward",
        _MOE,
        "indices locations",
        inputs="gates indices locations input dispatch",
        bounds=_MOE_BOUNDS,
    ),
    Form("moe_dispatch_backward_data", _MOE, "indices locations", thresholds=_EXACT, bounds=_MOE_BOUNDS),
    Form("moe_dispatch_backward_gate", _MOE, "indices locations", bounds=_MOE_BOUNDS),
    Form("mutual_information_forward", "", "opt_boundary", inputs="px py opt_boundary p"),
    Form(
        "mutual_information_backward",
        "overwrite_ans_grad",
        "opt_boundary",
        outputs="ans_grad px_grad py_grad",
    ),
    Form("sync_batch_norm_stats", "eps momentum=0.1", name="sync_batchnorm_stats"),
    Form(
        "sync_batch_norm_gather_stats_with_counts",
        "eps momentum=0.1",
        "count_all",
        name="sync_batchnorm_gather_stats_with_counts",
        inputs="_ mean_all invstd_all moving_mean moving_var count_all",
        outputs="moving_mean moving_var mean invstd",
        bounds={"invstd_all": "0.5, 2", "count_all": "50, 50"},
    ),
    Form("sync_batch_norm_elemt", name="sync_batchnorm_elemt"),
    Form(
        "sync_batch_norm_backward_reduce",
        "needs_input_grad0=true needs_input_grad1=true needs_input_grad2=true",
        name="sync_batchnorm_backward_reduce",
        inputs="dz x mean invstd _",
        outputs="sum_dy sum_dy_xmu dfilter dbias",
        places=5,
    ),
    Form("sync_batch_norm_backward_elemt", op_type="SYNC_BATCHNORM_BACKWARD_ELEMT"),
    Form(
        "sync_batch_norm_backward_elemt_v2",
        "",
        "count",
        name="sync_batchnorm_backward_elemt_v2",
        bounds={"count": "1, 100"},
    ),
)

BY_OPERATOR = {form.python_name: form for form in _FORMS}


BY_OP_NAME = BY_OPERATOR | {form.op_name: form for form in _FORMS}
"""Has the operators' own names too, as the tool's folders and files disagree on `adam_w`."""
