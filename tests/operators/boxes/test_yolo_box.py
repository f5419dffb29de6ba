import numpy as np
import pytest
from scipy.special import expit

from tests.operators.boxes.samples import yolo_head
from tests.operators.checks import assert_close, refused


def reference(x, img_size, anchors, threshold, ratio, clip, scale, iou_weight):
    (images, _, height, width), count = x.shape, len(anchors) // 2
    x = x.astype(np.float64).reshape(images, -1, height * width)
    own = x[:, 0 if iou_weight is None else count :].reshape(images, count, -1, height * width)
    confidence = expit(own[:, :, 4:5])
    if iou_weight is not None:
        confidence = confidence ** (1 - iou_weight) * expit(x[:, :count, None]) ** iou_weight
    image, grid = img_size[:, None, ::-1, None], np.array([[width], [height]])
    cells = np.indices((height, width))[::-1].reshape(2, -1)
    centres = (cells + expit(own[:, :, :2]) * scale - (scale - 1) / 2) / grid * image
    reach = np.exp(own[:, :, 2:4]) * anchors.reshape(count, 2, 1) / (ratio * grid) * image / 2
    low, high = centres - reach, centres + reach
    boxes = np.concatenate([edge.clip(0, image - 1) if clip else edge for edge in (low, high)], 2)
    return [np.where(confidence < threshold, 0, one) for one in (boxes, confidence * expit(own[:, :, 5:]))]


@pytest.mark.parametrize("grid", [(1, 1), (9, 23)])
@pytest.mark.parametrize(("clip", "scale"), [(True, 1), (False, 1.25)])
@pytest.mark.parametrize("iou_weight", [None, 0, 0.25, 1])
def test_against_float64(pool, random, grid, clip, scale, iou_weight):
    head = yolo_head(random, 2, 3, 9, *grid)
    settings = {} if iou_weight is None else {"iou_aware": True, "iou_aware_factor": iou_weight}
    results = pool.ops.yolo_box(
        **head, **settings, conf_thresh=0.3, downsample_ratio=16, clip_bbox=clip, scale=scale
    )
    for result, expected in zip(
        results, reference(*head.values(), 0.3, 16, clip, scale, iou_weight), strict=True
    ):
        np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-6 * abs(expected).max())


def one_cell(pool, channels, **settings):
    x = np.float32(channels).reshape(1, -1, 1, 1)
    return [one.ravel().tolist() for one in pool.ops.yolo_box(x, [[64, 128]], [16, 8], **settings)]


def test_a_confidence_exactly_at_the_threshold_is_enough(pool):
    assert one_cell(pool, [0] * 6, conf_thresh=0.5) == [[32, 24, 96, 40], [0.25]]
    assert one_cell(pool, [0] * 6, conf_thresh=0.50001) == [[0] * 4, [0]]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_faint_cell_is_zero_whatever_it_holds(pool, value):
    assert one_cell(pool, [*[value] * 4, -np.inf, value], clip_bbox=False) == [[0] * 4, [0]]


@pytest.mark.parametrize("huge", [200, np.inf])
def test_logits_saturate(pool, huge):
    assert one_cell(pool, [huge, -huge, huge, -huge, huge, huge, -huge]) == [[0, 0, 127, 0], [1, 0]]


@pytest.mark.parametrize(
    ("shift", "right", "real"),
    [(99, [127, 127], [224, 127]), (-99, [0, 0], [0, -96]), (np.nan, [np.nan] * 2, [0, 127])],
)
def test_clipping_a_box_that_is_not_in_the_image(pool, shift, right, real):
    for vendor, (x1, x2) in (False, right), (True, real):
        box, _ = one_cell(pool, [shift, 0, 0, 0, 0, 0], scale=3, vendor=vendor)
        assert_close(np.array(box), [x1, 24, x2, 40])


def test_only_the_vendor_limits_the_classes(pool):
    assert one_cell(pool, [0] * (5 + 9418))[1] == [0.25] * 9418
    with refused("class_num is 2559"):
        one_cell(pool, [0] * (5 + 2559), vendor=True)


@pytest.mark.parametrize(("channels", "reason"), [(13, "C (an extent of x) is 13"), (10, "class_num is 0")])
def test_the_channels_must_suit_the_anchors(pool, channels, reason):
    with refused(reason):
        pool.ops.yolo_box(np.zeros((1, channels, 2, 2), np.float32), [[64, 64]], [1, 2, 3, 4])


@pytest.mark.parametrize(("images", "height"), [(0, 2), (2, 0)])
def test_nothing(pool, random, images, height):
    boxes, scores = pool.ops.yolo_box(**yolo_head(random, images, 3, 7, height, 5))
    assert (boxes.shape, scores.shape) == ((images, 3, 4, 5 * height), (images, 3, 2, 5 * height))
