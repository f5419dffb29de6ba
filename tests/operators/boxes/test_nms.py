from functools import partial

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool_proto.declare.contents import upright_boxes
from tests.operators.boxes.references import best_first, rotated_ious, suppress, upright_ious
from tests.operators.boxes.samples import solid_boxes
from tests.operators.checks import assert_status
from tests.support.c_style import describe, download, handle_and_queue, ok, tensor, upload

NAN, INF = np.nan, np.inf


def reference(boxes, scores, iou_threshold=0.5, confidence_threshold=-INF, offset=0, max_output_size=None):
    order = best_first(scores)
    order = order[scores[order] > confidence_threshold]
    return suppress(boxes, order, partial(upright_ious, offset=offset), iou_threshold)[:max_output_size]


def scored(random, count):
    """Many of the scores are equal."""
    return upright_boxes(random, count), random.integers(-4, 65, count).astype(np.float32) / 64


@pytest.mark.parametrize("count", [1, 32, 65, 1500])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"iou_threshold": 0},
        {"iou_threshold": 1},
        {"iou_threshold": -1},
        {"iou_threshold": 0, "offset": 1},
        {"iou_threshold": 0.25, "offset": 1},
        {"confidence_threshold": 0.5, "max_output_size": 9},
        {"confidence_threshold": -1 / 32},
        {"confidence_threshold": 7},
        {"max_output_size": 0},
    ],
    ids=str,
)
def test_against_float64(pool, random, count, settings):
    boxes, scores = scored(random, count)
    assert pool.ops.nms(boxes, scores, **settings).tolist() == reference(boxes, scores, **settings)


def test_a_tree_of_many_levels(pool, random):
    boxes, scores = scored(random, 40_000)
    boxes[:, 2:] += 150
    assert pool.ops.nms(boxes, scores, iou_threshold=0.1).tolist() == reference(boxes, scores, 0.1)


@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize("shift", [1, 20, 50, 90, 99])
def test_a_pair_barely_above_the_threshold_is_found_across_leaves(pool, shift, offset):
    """Two heaps of equal boxes, one slid along the other: the farthest that boxes with such an IoU can be."""
    boxes = np.float32([[0, 0, 100, 100], [shift, 0, 100 + shift, 100]]) + 100_000
    iou = np.float32(upright_ious(boxes[0], boxes[1:], offset).item())
    nms = partial(pool.ops.nms, boxes.repeat(256, axis=0), np.ones(512, np.float32), offset=offset)
    assert nms(iou_threshold=iou).tolist() == [0, 256]
    assert nms(iou_threshold=np.nextafter(iou, np.float32(0))).tolist() == [0]


@pytest.mark.parametrize("count", [10, 600])
def test_batches_and_classes(pool, random, count):
    boxes, scores = upright_boxes(random, 3, count), random.random((3, 8, count), np.float32)
    expected = [
        [batch, label, index]
        for batch, label in np.ndindex(3, 8)
        for index in reference(boxes[batch], scores[batch, label], 0.2, max_output_size=count // 5)
    ]
    assert pool.ops.nms(boxes, scores, iou_threshold=0.2, max_output_size=count // 5).tolist() == expected


@pytest.mark.parametrize("count", [1, 20, 500])
def test_solid_boxes(pool, random, count):
    boxes = solid_boxes(random, count)
    expected = suppress(boxes[:, [0, 1, 3, 4, 6]], np.arange(count), rotated_ious, 0.15)
    assert pool.ops.nms(boxes, iou_threshold=0.15).tolist() == expected
    few = partial(pool.ops.nms, boxes.T, iou_threshold=0.15, input_layout=1, max_output_size=3)
    assert few().tolist() == expected[:3]
    assert few(vendor=True).tolist() == expected


def test_every_form_of_input_and_output_agrees(pool, random):
    boxes, scores = scored(random, 200)
    kept = reference(boxes, scores)
    rows = np.column_stack([scores, boxes])[kept]
    centred = np.hstack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]])
    assert pool.ops.nms(boxes.T, scores, input_layout=1).tolist() == kept
    assert pool.ops.nms(centred, scores, box_mode="center").tolist() == kept
    assert pool.ops.nms(boxes[:, [2, 1, 0, 3]], scores).tolist() == kept
    assert pool.ops.nms(boxes, scores.astype(np.float16)).tolist() == kept
    assert pool.ops.nms(boxes[None], scores[None, None], output_mode="indices").tolist() == kept
    assert pool.ops.nms(boxes, scores, output_mode=1).tolist() == rows.tolist()
    assert pool.ops.nms(boxes, scores, output_mode=2).tolist() == rows.T.tolist()
    assert pool.ops.nms(boxes, scores, output_mode=3).tolist() == [[0, 0, index] for index in kept]


def test_idempotent(pool, random):
    boxes, scores = scored(random, 3000)
    kept = pool.ops.nms(boxes, scores, iou_threshold=0.2)
    assert 0 < len(kept) < 1500
    assert pool.ops.nms(boxes[kept], scores[kept], iou_threshold=0.2).tolist() == list(range(len(kept)))


@pytest.mark.parametrize(
    ("first", "second", "threshold"),
    [
        ([1, 1, 2, 3], [0, 0, 2, 2], 0.2),
        ([0, 0, 10, 10], [0, 0, 7, 10], 0.7),
        ([0, 0, 2, 2], [1, 0, 3, 2], 1 / 3),
        ([0, 0, 0, 10, 10, 1, 0], [0, 0, 0, 7, 10, 1, 0], 0.7),
        ([0, 0, 0, 10, 10, 1, 0], [0, 0, 9, 2, 10, 1, 0], 0.2),
    ],
)
def test_iou_exactly_at_the_threshold(pool, first, second, threshold):
    nms = partial(pool.ops.nms, [first, second], [3, 2] if len(first) == 4 else None)
    assert nms(iou_threshold=threshold).tolist() == [0, 1]
    assert nms(iou_threshold=np.nextafter(np.float32(threshold), np.float32(0))).tolist() == [0]


@pytest.mark.parametrize(
    ("dtype", "scale"), [(np.float16, 1), (np.float16, 150), (np.float16, 1e-6), (np.float32, 1e15)]
)
def test_areas_beyond_half(pool, dtype, scale):
    boxes = (np.float64([[0, 0, 400, 400], [2, 2, 400, 400]]) * scale).astype(dtype)
    assert pool.ops.nms(boxes, np.array([0.9, 0.8], dtype)).tolist() == [0]


@pytest.mark.parametrize(
    "odd", [[NAN] * 4, [NAN, 0, NAN, 90], [0, 0, 90, NAN], [-INF, -INF, INF, INF], [0, 0, INF, 90], [9] * 4]
)
def test_an_odd_box_neither_drops_nor_is_dropped(pool, random, odd):
    boxes, scores = scored(random, 300)
    boxes[::30], scores[::30] = odd, np.linspace(0.1, 2, 10)
    kept = pool.ops.nms(boxes, scores, iou_threshold=0.1)
    assert sorted(kept[kept % 30 == 0]) == list(range(0, 300, 30))
    scores[::30] = -INF
    assert kept[kept % 30 != 0].tolist() == reference(boxes, scores, 0.1)


def test_odd_scores(pool):
    apart = [[2 * i, 0, 2 * i + 1, 1] for i in range(6)]
    nms = partial(pool.ops.nms, apart, [NAN, 1e-45, INF, -INF, 0, 7])
    assert nms().tolist() == [2, 5, 1, 4, 3]
    assert nms(vendor=True).tolist() == nms(confidence_threshold=0).tolist() == [2, 5, 1]


def test_only_the_vendor_wants_scores_from_0_to_1(pool):
    nms = partial(pool.ops.nms, [[2 * i, 0, 2 * i + 1, 1] for i in range(4)], [-0.5, -1.5, 2, 0])
    assert nms().tolist() == [2, 3, 0, 1]
    assert nms(confidence_threshold=-1).tolist() == [2, 3, 0]
    assert nms(confidence_threshold=1.5).tolist() == nms(vendor=True).tolist() == [2]
    with pytest.raises(mlupool.Error, match="confidence_threshold is -1"):
        nms(confidence_threshold=-1, vendor=True)
    with pytest.raises(mlupool.Error, match="not NaN"):
        nms(confidence_threshold=NAN)


@pytest.mark.parametrize(
    ("boxes", "scores", "mode", "shape"),
    [
        ((0, 4), (0,), 0, (0,)),
        ((0, 4), (0,), 1, (0, 5)),
        ((0, 4), (0,), 2, (5, 0)),
        ((3, 4), (3,), 2, (5, 0)),
        ((0, 7), None, 0, (0,)),
        ((2, 0, 4), (2, 3, 0), 3, (0, 3)),
        ((0, 5, 4), (0, 3, 5), 3, (0, 3)),
        ((2, 5, 4), (2, 0, 5), 3, (0, 3)),
    ],
)
def test_nothing(pool, boxes, scores, mode, shape):
    scores = scores and np.full(scores, NAN, np.float32)
    assert pool.ops.nms(np.zeros(boxes, np.float32), scores, output_mode=mode).shape == shape


def test_nothing_as_lists_or_on_the_device(pool):
    assert pool.ops.nms([], []).shape == (0,)
    assert pool.ops.nms(pool.to_device(np.zeros((0, 4), np.float32)), []).numpy().shape == (0,)


def test_centre_boxes_of_negative_size_overlap_nothing(pool):
    boxes = [[5, 5, -4, 4], [5, 5, -1, 1], [5, 5, 4, 4], [5, 5, -4, -4], [5, 5, 4, 4]]
    assert pool.ops.nms(boxes, [1] * 5, box_mode="center").tolist() == [0, 1, 2, 3]


SETTINGS = {
    "box_mode": 0,
    "output_mode": 0,
    "algo": 0,
    "method_mode": 0,
    "iou_threshold": 0.5,
    "soft_nms_sigma": 0,
    "max_output_size": 6,
    "confidence_threshold": 0,
    "offset": 0,
    "input_layout": 0,
    "pad_to_max_output_size": False,
}
TENSORS = {"boxes": ("f4", 9, 4), "confidence": ("f4", 9), "output": ("i4", 6)}
BATCHED = {"boxes": ("f4", 2, 9, 4), "confidence": ("f4", 2, 3, 9), "output": ("i4", 36, 3), "output_mode": 3}
SOLID = {"boxes": ("f4", 9, 7), "confidence": None, "output": ("i4", 9)}


def descriptor(**changes):
    desc = ok(mluop.mluOpCreateNmsDescriptor())
    ok(mluop.mluOpSetNmsDescriptor(desc, **{**SETTINGS, **changes}))
    return desc


def zeros(spec):
    return tensor(np.zeros(spec[1:], spec[0])) if spec else (None, None)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("confidence_threshold", value) for value in (-0.1, 1.1, NAN)],
        *[("offset", value) for value in (-1, 0.5, 2)],
        *[(name, -1) for name in ("soft_nms_sigma", "max_output_size", "input_layout", "box_mode")],
        *[("input_layout", 2), ("box_mode", 2), ("output_mode", 4), ("algo", 2), ("method_mode", 3)],
        ("pad_to_max_output_size", 2),
    ],
)
def test_the_headers_limits_on_settings(name, value):
    status = mluop.mluOpSetNmsDescriptor(descriptor(), **{**SETTINGS, name: value})
    assert_status(status, "BAD_PARAM", f"{name} is")


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({}, "SUCCESS", ""),
        ({"output": ("u4", 6)}, "SUCCESS", ""),
        ({"confidence": ("f2", 9)}, "SUCCESS", ""),
        ({"boxes": ("f4", 0, 4), "confidence": ("f4", 0)}, "SUCCESS", ""),
        (BATCHED, "SUCCESS", ""),
        ({**SOLID, "output_mode": 2, "method_mode": 1, "box_mode": 1, "max_output_size": 0}, "SUCCESS", ""),
        ({"boxes": ("i4", 9, 4)}, "BAD_PARAM", "boxes has dtype INT32"),
        ({"boxes": ("f2", 9, 4)}, "BAD_PARAM", "confidence has dtype FLOAT"),
        ({**BATCHED, "confidence": ("f2", 2, 3, 9)}, "BAD_PARAM", "confidence has dtype HALF"),
        ({"output": ("f4", 6)}, "BAD_PARAM", "output has dtype FLOAT"),
        ({"output": ("f2", 6, 5), "output_mode": 1}, "BAD_PARAM", "output has dtype HALF"),
        ({"output": ("f4", 30), "output_mode": 1}, "BAD_PARAM", "output has shape (30,)"),
        ({"output": ("i4", 6, 1)}, "BAD_PARAM", "output has shape (6, 1)"),
        ({"output": ("i4", 5)}, "BAD_PARAM", "O (an extent of output) is 5"),
        ({"boxes": ("f4", 36)}, "BAD_PARAM", "boxes has shape (36,)"),
        ({"boxes": ("f4", 9, 5)}, "BAD_PARAM", "a box has 4 or 7 values"),
        ({"input_layout": 1}, "BAD_PARAM", "a box has 4 or 7 values"),
        ({"confidence": ("f4", 8)}, "BAD_PARAM", "confidence has shape (8,)"),
        ({"confidence": ("f4", 1, 1, 9)}, "BAD_PARAM", "confidence has shape (1, 1, 9)"),
        ({"confidence": None}, "BAD_PARAM", "confidence is NULL"),
        ({**BATCHED, "confidence": ("f4", 9)}, "BAD_PARAM", "confidence has shape (9,)"),
        ({**BATCHED, "boxes": ("f4", 2, 9, 7)}, "BAD_PARAM", "boxes has shape (2, 9, 7)"),
        ({**BATCHED, "output_mode": 0, "output": ("i4", 36)}, "BAD_PARAM", "use the batch-and-class output"),
        ({**SOLID, "confidence": ("f4", 9)}, "BAD_PARAM", "boxes of 7 values have no scores"),
        ({"method_mode": 1}, "NOT_SUPPORTED", "method_mode is 1"),
        ({"method_mode": 2}, "NOT_SUPPORTED", "method_mode is 2"),
    ],
)
def test_the_headers_rules(runtime, changes, status, reason):
    handle, queue = handle_and_queue()
    desc = descriptor(**{name: value for name, value in changes.items() if name in SETTINGS})
    boxes, confidence, output = (zeros(changes.get(name, spec)) for name, spec in TENSORS.items())
    workspace, count = ok(cnrt.cnrtMalloc(4096)), ok(cnrt.cnrtMalloc(4))
    assert_status(
        mluop.mluOpNms(handle, desc, *boxes, *confidence, workspace, 4096, *output, count), status, reason
    )
    ok(cnrt.cnrtQueueSync(queue))


def test_solid_boxes_take_no_pointer_to_scores(runtime):
    (handle, _), boxes, output = handle_and_queue(), zeros(SOLID["boxes"]), zeros(SOLID["output"])
    some = ok(cnrt.cnrtMalloc(4096))
    status = mluop.mluOpNms(handle, descriptor(), *boxes, None, some, some, 4096, *output, some)
    assert_status(status, "BAD_PARAM", "boxes of 7 values have no scores")


@pytest.mark.parametrize(
    ("boxes", "confidence", "status"),
    [
        ((9, 7), None, "SUCCESS"),
        ((7, 4), (7,), "SUCCESS"),
        ((2, 7, 4), (2, 3, 7), "SUCCESS"),
        ((9, 7), (9,), "BAD_PARAM"),
        ((7, 9), (9,), "BAD_PARAM"),
        ((9, 4), (9, 1), "BAD_PARAM"),
        ((36,), (9,), "BAD_PARAM"),
    ],
)
def test_the_headers_rules_for_the_query(runtime, boxes, confidence, status):
    handle, _ = handle_and_queue()
    reply = mluop.mluOpGetNmsWorkspaceSize(handle, describe(boxes), confidence and describe(confidence))
    assert_status(reply[0], status)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [1, 0, -1, -1, -1, -1]),
        ({"pad_to_max_output_size": True}, [1, 0, 0, 0, 0, 0]),
        ({"offset": 1}, [1, 0, -1, -1, -1, -1]),
        ({"offset": 1, "algo": mluop.MLUOP_NMS_ALGO_INCLUDE_BOUNDARY}, [1, -1, -1, -1, -1, -1]),
    ],
)
def test_settings_that_only_c_has(runtime, settings, expected):
    handle, queue = handle_and_queue()
    inputs = *tensor(np.float32([[0, 0, 2, 2], [0, 0, 1, 2]])), *tensor(np.float32([0.5, 0.75]))
    output, workspace, count = tensor(np.full(6, -1, np.int32)), upload(np.zeros(64)), upload(np.int32([0]))
    ok(mluop.mluOpNms(handle, descriptor(**settings), *inputs, workspace, 512, *output, count))
    ok(cnrt.cnrtQueueSync(queue))
    assert download(output[1], 6, np.int32).tolist() == expected
