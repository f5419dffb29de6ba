import numpy as np

from mlupool_proto.declare.contents import anchor_boxes, quadrilaterals, rotated_boxes, upright_boxes


def solid_boxes(random, count):
    """(x, y, z, dx, dy, dz, angle)."""
    return np.insert(rotated_boxes(random, count), [2, 4], random.uniform(1, 50, (count, 2)), axis=1)


def polygons(random, *shape):
    """The inputs of SortVertices: up to 8 valid vertices of the 24, at distinct angles and off the x axis."""
    angles = (random.permuted(np.tile(np.arange(24), (*shape, 1)), axis=-1) + 0.5) * np.pi / 12
    vertices = (random.uniform(1, 50, angles.shape) * np.exp(1j * angles))[..., None].view(float)
    num_valid = random.integers(0, 9, shape, np.int32)
    mask = random.permuted(np.arange(24) < num_valid[..., None], axis=-1)
    return {"vertices": vertices.astype(np.float32), "mask": mask, "num_valid": num_valid}


def yolo_head(random, images, anchors, channels, height, width):
    return {
        "x": random.normal(0, 2, (images, anchors * channels, height, width)).astype(np.float32),
        "img_size": random.integers(100, 700, (images, 2), np.int32),
        "anchors": random.integers(10, 120, 2 * anchors, np.int32),
    }


def proposal_head(random, images, height, width, count):
    anchors = anchor_boxes(random, height, width, count)
    head = {
        "scores": random.integers(-20, 200, (images, height, width, count)) / 200,
        "bbox_deltas": random.normal(0, 1, (images, height, width, 4 * count)),
        "im_shape": random.uniform(12, 16, (images, 2)) * [height, width],
        "anchors": anchors,
        "variances": random.uniform(0.1, 0.5, (height, width, count, 4)),
    }
    return {name: np.ascontiguousarray(array, np.float32) for name, array in head.items()}


def nms(random, large):
    count = 3000 if large else 70
    boxes, scores = upright_boxes(random, 2, count), random.random((2, 3, count), np.float32)
    yield {"boxes": boxes[0], "confidence": scores[0, 0], "iou_threshold": 0.3}
    yield {"boxes": boxes[0], "confidence": scores[0, 0], "output_mode": 2, "offset": 1.0}
    yield {"boxes": boxes, "confidence": scores, "confidence_threshold": 0.25, "max_output_size": count // 2}
    yield {"boxes": solid_boxes(random, count), "iou_threshold": 0.2}


def box_iou_rotated(random, large):
    first, second = rotated_boxes(random, 2500 if large else 20), rotated_boxes(random, 2500 if large else 20)
    yield {"bbox1": first[:150], "bbox2": second[1:]}
    yield {"bbox1": first, "bbox2": first + second / 50, "aligned": True, "mode": 1}
    yield {"bbox1": first[:50], "bbox2": second, "loose_corners": True}


def nms_rotated(random, large):
    count = 2000 if large else 40
    boxes, scores = rotated_boxes(random, count), random.random(count, np.float32)
    yield {"boxes": boxes, "scores": scores, "iou_threshold": 0.2}
    yield {"boxes": np.column_stack([boxes, scores.round()]), "scores": scores}
    yield {"boxes": boxes, "scores": scores, "iou_threshold": 0.2, "loose_corners": True}


def poly_nms(random, large):
    yield {"boxes": quadrilaterals(random, 2000 if large else 30), "iou_threshold": 0.1}


def bbox_overlaps(random, large):
    first, second = upright_boxes(random, 2, 60_000 if large else 20)
    yield {"bbox1": first[:260], "bbox2": second[1:1100]}
    yield {"bbox1": first, "bbox2": first + second % 7, "aligned": True, "mode": 1, "offset": 1}
    yield {"bbox1": first[:30].astype(np.float16), "bbox2": first[:9].astype(np.float16)}


def diff_iou_rotated_sort_vertices_forward(random, large):
    yield polygons(random, 2, 1100 if large else 5)


def prior_box(random, large):
    height, width = (70, 90) if large else (3, 5)
    call = {
        "min_sizes": np.float32([30, 70]),
        "aspect_ratios": np.float32([2, 1, 0.5]),
        "variances": np.float32([0.1, 0.15, 0.2, 0.25]),
        "height": height,
        "width": width,
        "im_height": 300,
        "im_width": 400,
    }
    yield call
    call = call | {"max_sizes": np.float32([60, 111])}
    yield call
    yield call | {"clip": True, "min_max_aspect_ratios_order": True, "step_w": 9.0}


def yolo_box(random, large):
    grid = (37, 41) if large else (3, 5)
    yield yolo_head(random, 2, 3, 25 if large else 7, *grid) | {"conf_thresh": 0.3}
    yield yolo_head(random, 1, 2, 8, *grid) | {"iou_aware": True, "clip_bbox": False, "scale": 1.25}


def generate_proposals_v2(random, large):
    head = proposal_head(random, 3, *((25, 30) if large else (4, 5)), 2)
    yield head | {"pre_nms_top_n": 1000 if large else 25, "post_nms_top_n": 300}
    yield head | {"pre_nms_top_n": 0, "post_nms_top_n": 10, "pixel_offset": True, "min_size": 12.0}
