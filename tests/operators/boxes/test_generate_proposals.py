from functools import partial

import numpy as np
import pytest

from mlupool import mluop
from tests.operators.boxes.references import best_first, suppress, upright_ious
from tests.operators.boxes.samples import proposal_head
from tests.operators.checks import assert_close, refused
from tests.support.c_style import describe, handle_and_queue, ok


def reference(head, image, pre_nms_top_n, post_nms_top_n, nms_thresh, min_size, pixel_offset):
    """An image's proposals, each with its score last."""
    anchors, scores = head["anchors"].reshape(-1, 4).astype(np.float64), head["scores"][image].ravel()
    deltas = head["bbox_deltas"][image].reshape(-1, 4) * head["variances"].reshape(-1, 4).astype(np.float64)
    sides = anchors[:, 2:] - anchors[:, :2] + pixel_offset
    centres = anchors[:, :2] + sides * (0.5 + deltas[:, :2])
    reach = sides * np.exp(deltas[:, 2:]).clip(None, 1000 / 16) / 2
    limits = np.tile(head["im_shape"][image, ::-1], 2) - pixel_offset
    boxes = np.hstack([centres - reach, centres + reach - pixel_offset]).clip(0, limits)
    large = (boxes[:, 2:] - boxes[:, :2] + pixel_offset).min(1) >= max(min_size, 1)
    order = best_first(scores)[: pre_nms_top_n if pre_nms_top_n > 0 else None]
    kept = suppress(boxes, order[large[order]], partial(upright_ious, offset=pixel_offset), nms_thresh)
    return np.column_stack([boxes, scores])[kept[:post_nms_top_n]]


@pytest.mark.parametrize("pixel_offset", [False, True])
@pytest.mark.parametrize(("pre", "post"), [(0, 1000), (-1, 7), (1, 5), (300, 100), (359, 400), (5000, 400)])
@pytest.mark.parametrize(("threshold", "min_size"), [(0.7, 0.1), (0.2, 20), (0, 1)])
def test_against_float64(pool, random, pre, post, threshold, min_size, pixel_offset):
    head = proposal_head(random, 3, 10, 12, 3)
    head["im_shape"][1] = 10.5, 15.5
    settings = {"pre_nms_top_n": pre, "post_nms_top_n": post, "nms_thresh": threshold}
    settings |= {"min_size": min_size, "pixel_offset": pixel_offset}
    rois, scores, counts = pool.ops.generate_proposals_v2(**head, **settings)
    expected = [reference(head, image, **settings) for image in range(3)]
    assert counts.tolist() == [len(rows) for rows in expected]
    assert_close(rois, np.vstack(expected)[:, :4])
    np.testing.assert_array_equal(scores, np.vstack(expected)[:, 4:])


def one_anchor(pool, deltas, score=0.5, **settings):
    head = [[[[score]]]], [[[deltas]]], [[2000, 2000]], [[[[996, 996, 1004, 1004]]]], [[[[1, 1, 1, 1]]]]
    rois, scores, counts = pool.ops.generate_proposals_v2(*head, **settings)
    assert counts.tolist() == [len(rois)]
    return np.hstack([rois, scores])


@pytest.mark.parametrize("growth", [5, 200, np.inf])
def test_growth_is_capped(pool, growth):
    assert_close(one_anchor(pool, [0, 0, growth, 0]), [[750, 996, 1250, 1004, 0.5]])


def test_a_side_equal_to_min_size_is_enough(pool):
    assert one_anchor(pool, [0] * 4, min_size=8).tolist() == [[996, 996, 1004, 1004, 0.5]]
    assert one_anchor(pool, [0] * 4, min_size=8.001).tolist() == []


def test_only_the_vendor_reports_zeros_for_an_image_with_no_proposal(pool):
    assert one_anchor(pool, [0] * 4, min_size=99).shape == (0, 5)
    assert one_anchor(pool, [0] * 4, min_size=99, vendor=True).tolist() == [[0] * 5]


@pytest.mark.parametrize("place", range(5))
def test_nan_gives_no_proposal(pool, place):
    *deltas, score = [np.nan if k == place else 0.5 for k in range(5)]
    assert one_anchor(pool, deltas, score).tolist() == []


@pytest.mark.parametrize("min_size", [1, 99])
def test_no_room_for_proposals(pool, min_size):
    assert one_anchor(pool, [0] * 4, min_size=min_size, post_nms_top_n=0, vendor=True).shape == (0, 5)


@pytest.mark.parametrize(("name", "value"), [("nms_thresh", 0), ("post_nms_top_n", -1)])
def test_bad_settings(pool, name, value):
    with refused(f"{name} is {value}"):
        one_anchor(pool, [0] * 4, **{name: value}, vendor=True)


@pytest.mark.parametrize(("images", "height"), [(0, 2), (2, 0)])
def test_nothing(pool, random, images, height):
    rois, scores, counts = pool.ops.generate_proposals_v2(**proposal_head(random, images, height, 2, 3))
    assert (rois.shape, scores.shape, counts.tolist()) == ((0, 4), (0, 1), [0] * images)


def test_both_queries_agree(runtime):
    (handle, _), scores = handle_and_queue(), describe((2, 4, 5, 3))
    size = ok(mluop.mluOpGetGenerateProposalsV2WorkspaceSize(handle, scores))
    assert 0 < size == ok(mluop.mluOpGetGenerateProposalsV2WorkspaceSize_v2(handle, scores, 10))
