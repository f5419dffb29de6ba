"""The proposals of a region proposal network."""

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    DoneIf,
    Dtypes,
    Input,
    Layouts,
    Need,
    NotEmpty,
    Operator,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Vendor,
    Workspace,
    term,
)
from mlupool_proto.types.dtypes import FLOAT, INT32
from mlupool_proto.types.layouts import ARRAY


class GenerateProposalsV2(Operator):
    """Decodes each image's best-scoring anchors, clips them, drops the small ones and suppresses the rest.

    The images' proposals are packed without gaps, each image's best first. Of equal scores, the lower index
    wins.
    """

    pre_nms_top_n = Scalar(int, "The anchors to decode for each image, or 0 for all.", default=6000)
    post_nms_top_n = Scalar(int, "The most proposals for each image.", default=1000)
    nms_thresh = Scalar(float, "A box is dropped if its IoU with a kept one is above this.", default=0.5)
    min_size = Scalar(
        float, "The least width and height of a proposal. Below 1, it counts as 1.", default=1.0
    )
    eta = Scalar(float, "At least 1, and unused: suppression does not adapt.", fixed=1.0)
    pixel_offset = Scalar(bool, "Whether 1 is added to every width and height.", default=False)
    vendor = Vendor(
        real="An image with no proposal reports one, all zeros, unless post_nms_top_n is 0. nms_thresh "
        "must be above 0.",
        right="Such an image reports none, and any threshold is allowed.",
    )
    scores = Input(FLOAT, "N H W A", "The score of each anchor.", layout=ARRAY)
    bbox_deltas = Input(
        FLOAT,
        "N H W 4*A",
        "For each anchor, its shift in widths and heights, and the logarithms of its growth, at most 1000 / 16.",
        layout=ARRAY,
    )
    im_shape = Input(
        FLOAT, "N 2", "The height and width of each image.", layout=ARRAY, columns="height width"
    )
    anchors = Input(FLOAT, "H W A 4", "The anchors (x1, y1, x2, y2).", layout=ARRAY)
    variances = Input(FLOAT, "H W A 4", "Factors of the deltas.", layout=ARRAY)
    workspace = Workspace("(48 if device.arch < 592 else 40) * H * W * A + 12 * device.cores_per_cluster")
    rpn_rois = Output(
        FLOAT, "N*post_nms_top_n 4", "The proposals.", layout=ARRAY, valid="rpn_rois_batch_size"
    )
    rpn_roi_probs = Output(
        FLOAT, "N*post_nms_top_n 1", "Their scores.", layout=ARRAY, valid="rpn_rois_batch_size"
    )
    rpn_rois_num = Output(INT32, "N", "The number of proposals of each image.", layout=ARRAY)
    rpn_rois_batch_size = Output(INT32, "1", "The number of proposals in all.", bare=True)

    queries = (
        Query(
            "mluOpGetGenerateProposalsV2WorkspaceSize_v2",
            "scores pre_nms_top_n",
            (Dtypes(), Layouts(), Shapes(), Need("H * W * A != 0", "an image has anchors"), Countable()),
            old_name="mluOpGetGenerateProposalsV2WorkspaceSize",
            old_takes="scores",
        ),
    )
    checks = (
        Pointers("rpn_rois_batch_size"),
        Dtypes(),
        Layouts(),
        Shapes(),
        NotEmpty("anchors"),
        Contiguous(),
        DoneIf("N == 0"),
        Pointers(),
        Need("not eta < 1", "suppression does not adapt"),
        Need("not nms_thresh <= 0", when="vendor"),
        Countable("scores bbox_deltas anchors variances"),
        Need("post_nms_top_n >= 0"),
    )
    example = {
        "N": 1,
        "H": 25,
        "W": 38,
        "A": 3,
        "pre_nms_top_n": 1000,
        "post_nms_top_n": 300,
        "bbox_deltas": "normal(random, *shape) / 4",
        "im_shape": "16 * H, 16 * W",
        "anchors": "anchor_boxes(random, H, W, A)",
    }
    flops = "N * (20 * H * W * A + 400 * considered(H * W * A, pre_nms_top_n))"
    device_flops = "20 * N * (H * W * A + considered(H * W * A, pre_nms_top_n) * post_nms_top_n)"
    worst_flops = "N * (200_000 + 500 * H * W * A + 20 * considered(H * W * A, pre_nms_top_n) ** 2)"
    differences = (
        "With vendor, the row of an image with no proposal is written, as in the vendor's reference; "
        "a device only counts it.",
        "A side equal to min_size is enough, as in the vendor's reference; the header asks for more.",
        "An anchor whose score is NaN or minus infinity is left out, and so is a box that decodes to NaN.",
        "On an MLU590 the workspace is smaller than the real library's, which also holds CNNL's sort.",
    )


@term
def considered(anchors: int, pre_nms_top_n: int) -> int:
    """The number of an image's anchors that are decoded."""
    return min(anchors, pre_nms_top_n) if pre_nms_top_n > 0 else anchors
