import numpy as np

from mlupool_proto.declare.contents import (
    box_of_each_pixel,
    normal,
    regions,
    rotated_box_of_each_pixel,
    rotated_regions,
)

SCALED = {"spatial_scale": 0.25}


def extents(maps):
    return dict(zip(["batch", "height", "width"], maps.shape, strict=False))


def _scene(random, large, make=regions):
    """Maps, regions for `SCALED`, and a gradient of 3 by 2 bins."""
    maps = normal(random, 2, 30, 40, 70) if large else normal(random, 2, 9, 11, 4)
    count = 200 if large else 6
    return maps, make(random, count, maps.shape, 0.25), normal(random, count, 3, 2, maps.shape[3])


def roi_align_forward(random, large):
    maps, boxes, _ = _scene(random, large)
    call = {"input": maps, "boxes": boxes, **SCALED}
    yield {**call, "pooled_height": 3, "pooled_width": 2}
    yield {**call, "pooled_height": 2, "pooled_width": 3, "pool_mode": 0, "aligned": False}
    yield {**call, "sampling_ratio": 5, "pool_mode": 0, "pooled_height": 2, "pooled_width": 2}


def roi_align_backward(random, large):
    maps, boxes, grads = _scene(random, large)
    call = {"grads": grads, "boxes": boxes, **SCALED, **extents(maps)}
    yield call
    y, x = (random.uniform(-2, size + 1, grads.shape).astype(np.float32) for size in maps.shape[1:3])
    yield {**call, "argmax_x": x, "argmax_y": y}


def roi_align_rotated_forward(random, large):
    maps, rois, _ = _scene(random, large, rotated_regions)
    call = {"features": maps, "rois": rois, "pooled_height": 3, "pooled_width": 2, **SCALED}
    yield call
    yield {**call, "sample_ratio": 2, "aligned": False, "clockwise": True}


def roi_align_rotated_backward(random, large):
    maps, rois, grads = _scene(random, large, rotated_regions)
    call = {"top_grad": grads, "rois": rois, **SCALED, **extents(maps)}
    yield call
    yield {**call, "sample_ratio": 2, "aligned": False, "clockwise": True}


def deform_roi_pool_forward(random, large):
    maps, rois, _ = _scene(random, large)
    call = {"input": maps, "rois": rois, **SCALED}
    yield {**call, "offset": normal(random, len(rois), 2, 3, 2)}
    yield {**call, "pooled_height": 2, "pooled_width": 3, "sampling_ratio": 2}


def deform_roi_pool_backward(random, large):
    maps, rois, grads = _scene(random, large)
    call = {"grad_output": grads, "input": maps, "rois": rois, **SCALED}
    yield {**call, "offset": normal(random, len(rois), 2, 3, 2)}
    yield {**call, "sampling_ratio": 2}


def roi_pooling_forward(random, large):
    maps, rois, _ = _scene(random, large)
    yield {"input": maps, "rois": rois, "pooled_height": 3, "pooled_width": 2, **SCALED}


def roi_pooling_backward(random, large):
    maps, rois, grads = _scene(random, large)
    argmax = random.integers(-1, maps[0, ..., 0].size, grads.shape, np.int32)
    yield {"grads": np.tile(grads, 3), "rois": rois, "argmax": np.tile(argmax, 3), **extents(maps)}


def ps_roi_pool_forward(random, large):
    maps = normal(random, 2, 30, 40, 9 * 37) if large else normal(random, 2, 5, 7, 9 * 2)
    yield {
        "input": maps,
        "rois": regions(random, 300 if large else 6, maps.shape, 0.25),
        "group_size": 3,
        **SCALED,
    }


def ps_roi_pool_backward(random, large):
    (call,) = ps_roi_pool_forward(random, large)
    maps, rois = call["input"], call["rois"]
    grads = normal(random, len(rois), 3, 3, maps.shape[3] // 9)
    usual = np.arange(maps.shape[3], dtype=np.int32).reshape(-1, 3, 3).transpose(1, 2, 0)
    call = {"top_grad": grads, "rois": rois, **SCALED, **extents(maps)}
    yield {**call, "mapping_channel": np.repeat([usual], len(rois), axis=0)}
    yield {**call, "mapping_channel": random.choice(usual.ravel(), grads.shape)}


def border_align_forward(random, large):
    maps = normal(random, 2, 20, 30, 4 * 37) if large else normal(random, 2, 3, 5, 4 * 3)
    boxes = box_of_each_pixel(random, maps.shape)
    yield {"input": maps, "boxes": boxes, "pool_size": 5}
    yield {"input": maps[:, :2].copy(), "boxes": boxes, "pool_size": 5, "any_boxes": True}


def border_align_backward(random, large):
    for call in border_align_forward(random, large):
        _, height, width, channels = call.pop("input").shape
        grads = normal(random, *call["boxes"].shape, channels // 4)
        argmax = random.integers(call["pool_size"] + 1, size=grads.shape, dtype=np.int32)
        yield {**call, "grad_output": grads, "argmax_idx": argmax, "height": height, "width": width}


def rotated_feature_align_forward(random, large):
    maps = normal(random, 2, 40, 50, 70) if large else normal(random, 2, 4, 6, 3)
    for points in (1, 5):
        yield {
            "input": maps,
            "bboxes": rotated_box_of_each_pixel(random, maps.shape, 0.25),
            "points": points,
            **SCALED,
        }


def rotated_feature_align_backward(random, large):
    for call in rotated_feature_align_forward(random, large):
        yield {"top_output": call.pop("input"), **call}


def roi_crop_forward(random, large):
    maps, rois, _ = _scene(random, large)
    grid = random.uniform(-1.3, 1.3, (len(rois), 3, 5, 2))
    yield {"input": maps, "grid": grid.astype(np.float32)}


def roi_crop_backward(random, large):
    (call,) = roi_crop_forward(random, large)
    maps, grid = call["input"], call["grid"]
    yield {"grad_output": normal(random, *grid.shape[:3], maps.shape[3]), "grid": grid, **extents(maps)}
