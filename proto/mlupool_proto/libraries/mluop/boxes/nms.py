"""Non-maximum suppression of upright boxes, and of 3-D boxes seen from above."""

from math import prod

from mlupool_proto.declare import (
    Contiguous,
    Countable,
    Deduced,
    Descriptor,
    Dtypes,
    InEnum,
    Input,
    Need,
    Operator,
    Output,
    Pointers,
    Query,
    Scalar,
    Shapes,
    Supported,
    Uses,
    Vendor,
    Workspace,
    term,
)
from mlupool_proto.types.dtypes import FLOATS, INT32, UINT32
from mlupool_proto.types.enums import NmsAlgo, NmsBoxPointMode, NmsMethodMode, NmsOutputMode
from mlupool_proto.types.tensors import TensorSpec

_NO_SCORES = "boxes of 7 values have no scores"


class NmsDescriptor(Descriptor):
    """The settings of Nms."""

    c_tag = "cnnlNmsStruct"
    setter = "mluOpSetNmsDescriptor"
    argument = "nms_desc"
    destroy_argument = "desc"

    box_mode = Scalar(
        NmsBoxPointMode,
        "Whether a box is (x1, y1, x2, y2), or its centre and then its width and height.",
        default=NmsBoxPointMode.MLUOP_NMS_BOX_DIAGONAL,
    )
    output_mode = Scalar(
        NmsOutputMode,
        "What to write for a kept box: its index; its score and coordinates, as a row or across five planes; "
        "or its batch, class and index.",
        default=Deduced(
            "MLUOP_NMS_OUTPUT_TARGET_BATCH_AND_CLASS if boxes.rank == 3 else MLUOP_NMS_OUTPUT_TARGET_INDICES"
        ),
    )
    algo = Scalar(
        NmsAlgo,
        "Whether offset counts. It always does for batches of boxes.",
        fixed=NmsAlgo.MLUOP_NMS_ALGO_INCLUDE_BOUNDARY,
    )
    method_mode = Scalar(
        NmsMethodMode, "Only hard suppression works.", fixed=NmsMethodMode.MLUOP_NMS_HARD_NMS
    )
    iou_threshold = Scalar(float, "A box is dropped if its IoU with a kept one is above this.", default=0.5)
    soft_nms_sigma = Scalar(float, "Unused.", fixed=0.0)
    max_output_size = Scalar(int, "The most boxes to keep, for each batch and class.", default=Deduced("N"))
    confidence_threshold = Scalar(
        float,
        "Only boxes that score above this are kept. A threshold of minus infinity passes all but NaN.",
        default=Deduced("0.0 if vendor else -inf"),
    )
    offset = Scalar(float, "0 or 1: added to every width and height.", default=0.0)
    input_layout = Scalar(int, "0 if each box is a row, 1 if each is a column.", default=0)
    pad_to_max_output_size = Scalar(bool, "Whether to clear the output past the kept boxes.", fixed=False)
    vendor = Vendor(
        real="confidence_threshold must be from 0 to 1, so a box that scores 0 or less is never kept. "
        "Boxes of seven values ignore max_output_size.",
        right="Any threshold is allowed, and by default there is none. max_output_size always counts.",
    )

    checks = (
        InEnum(),
        Need("0 <= confidence_threshold <= 1", when="vendor"),
        Need("confidence_threshold >= -inf", "it is not NaN"),
        Need("soft_nms_sigma >= 0"),
        Need("offset in (0, 1)"),
        Need("input_layout in (0, 1)"),
        Need("max_output_size >= 0"),
    )


class Nms(Operator):
    """Keeps the best-scoring boxes, dropping each that overlaps a better one which was kept.

    Of equal scores, the lower index wins. Boxes of seven values (x, y, z, dx, dy, dz, angle) have no
    confidence: they are taken in the order given and compared by their rotated x-y rectangles, the
    output is their indices, and only iou_threshold, max_output_size and input_layout count.
    """

    nms_desc = Uses(NmsDescriptor)
    boxes = Input(
        FLOATS,
        {
            "boxes.rank == 3 and input_layout == 0": "B N 4",
            "boxes.rank == 3": "B 4 N",
            "input_layout == 0": "N V",
            "else": "V N",
        },
        "The boxes, of V = 4 or 7 values each.",
        columns={
            "input_layout == 1": "",
            "box_mode == MLUOP_NMS_BOX_CENTER": "cx cy width height | x y z dx dy dz angle",
            "else": "x1 y1 x2 y2 | x y z dx dy dz angle",
        },
    )
    confidence = Input(
        {"boxes.dtype == FLOAT and boxes.rank != 3": FLOATS, "else": "boxes"},
        {"boxes.rank == 3": "B classes N", "else": "N"},
        "The scores.",
        optional=True,
    )
    workspace = Workspace("boxes.bytes")
    output = Output(
        {"confidence and output_mode in (1, 2)": "boxes", "else": (INT32, UINT32)},
        {
            "not confidence or output_mode == 0": "O",
            "output_mode == 1": "O 5",
            "output_mode == 2": "5 O",
            "else": "O 3",
        },
        "The kept boxes, best first.",
        valid="output_size",
    )
    output_size = Output(INT32, "1", "The number of kept boxes, over all batches and classes.", bare=True)

    queries = (
        Query(
            "mluOpGetNmsWorkspaceSize",
            "boxes confidence",
            (
                Dtypes(),
                Need("boxes.rank in (2, 3)"),
                Need("confidence is None", _NO_SCORES, when="7 in boxes.dims and 4 not in boxes.dims"),
                Need("confidence.rank == (3 if boxes.rank == 3 else 1)", when="confidence"),
            ),
        ),
    )
    checks = (
        Pointers(),
        Shapes("boxes"),
        Need("V in (4, 7)", "a box has 4 or 7 values", when="boxes.rank == 2"),
        Need("confidence is not None", "boxes of 4 values need scores", when="boxes.rank == 3 or V == 4"),
        Need("confidence is None and not confidence_ptr", _NO_SCORES, when="boxes.rank == 2 and V == 7"),
        Dtypes(),
        Shapes(),
        Need("lists(confidence) <= 1", "use the batch-and-class output", when="output_mode != 3"),
        Need("O >= room(N, confidence, nms_desc)", "the output's length, O, holds all that may be written"),
        Supported("method_mode == MLUOP_NMS_HARD_NMS", when="confidence"),
        Contiguous(),
        Countable(),
    )
    example = {
        "N": 1000,
        "V": 4,
        "confidence_threshold": 0.0,
        "boxes": "upright_boxes(random, N)",
        "confidence": "random.random(shape)",
    }
    deduce = {"O": "room(N, confidence, nms_desc)"}
    flops = "200 * N * lists(confidence)"
    device_flops = "20 * N * (min(N, max_output_size) if confidence else 10 * N) * lists(confidence)"
    worst_flops = "(100_000 + 200 * N + (20 if confidence else 200) * N * N) * lists(confidence)"
    differences = (
        "The real library's checks are not public, so these are the header's rules.",
        "A box whose IoU equals the threshold is kept, as in the vendor's reference; the header drops it.",
        "Centre boxes also work outside batches, and a box's corners may come in either order.",
    )


@term
def lists(confidence: TensorSpec | None) -> int:
    """The number of lists of scores, each of which is suppressed on its own."""
    return prod(confidence.dims[:-1]) if confidence else 1


@term
def room(boxes: int, confidence: TensorSpec | None, settings: NmsDescriptor) -> int:
    """The most entries that the output may get."""
    if confidence is None:
        return boxes
    planes = settings.output_mode == NmsOutputMode.MLUOP_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_2
    most = settings.max_output_size
    return lists(confidence) * (most if planes or settings.pad_to_max_output_size else min(most, boxes))
