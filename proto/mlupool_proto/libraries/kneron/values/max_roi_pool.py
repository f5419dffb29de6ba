"""Max pooling of one region."""

from mlupool_proto.declare import Input, Ints, Lengths, Need, Output, Scalar
from mlupool_proto.libraries.kneron.operators import KneronOperator
from mlupool_proto.types.dtypes import FLOAT


class MaxRoiPool(KneronOperator):
    """Cuts a region of each image into a grid of bins, and takes the largest value in each."""

    x = Input(FLOAT, "N C H W", "The images.")
    y = Output(FLOAT, "N C roi_kernel[0] roi_kernel[1]", "The largest value of each bin.")
    spatial_scale = Scalar(float, "Multiplies the region's corners.", default=1.0)
    roi = Ints("The region (x1, y1, x2, y2), with both ends included.", "4")
    roi_kernel = Ints("The rows and columns of bins.", "2")

    input_checks = (
        Lengths(),
        Need("min(roi_kernel) >= 1"),
        Need("spatial_scale > 0"),
        Need("max(max(roi), -min(roi)) * spatial_scale < 2**30"),
    )
    example = {"roi": "(1, 1, W - 1, H - 1)", "roi_kernel": 2}
    flops = "N * C * (H + 3 * roi_kernel[0]) * (W + 2 * roi_kernel[1])"
    worst_flops = flops
    documented = (
        "The header has one region, as an attribute of four integers.",
        "ONNX's MaxRoiPool, which Kneron lists as supported, scales regions by `spatial_scale` and pools each "
        "to a given height and width.",
    )
    inferred = (
        "`roi_kernel` is the shape of the output, and not that of a window.",
        "As in Caffe, the scaled corners round halves away from zero, the region has at least one row and column, "
        "bins round outwards and are clipped to the image, and an empty bin gives 0.",
        "The region applies to every image of a batch. A bin that holds NaN gives NaN.",
    )
