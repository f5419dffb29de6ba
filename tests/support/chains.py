"""Two chains of operators, each as a program's steps and as NumPy calls on host arrays, one by one."""

import numpy as np

from mlupool_proto.types import dtypes
from tests.support.raw_programs import of, tensor

_POOLING = {"pooled_height": 7, "pooled_width": 7, "sampling_ratio": 2, "spatial_scale": 0.125}
_GRID = {"voxel_size": np.float32([1, 1, 1]), "coors_range": np.float32([0, 0, 0, 8, 8, 8])}
_SPACE = {"batch_size": 1, "input_space": [8] * 3, "filter_space": [3] * 3, "pad": [1] * 3}
_LAYERS = {"one": {"sub_m": 1}, "two": {"stride": [2] * 3}}


def frame(seed, count):
    """Boxes and their scores."""
    random = np.random.default_rng(seed)
    corners = random.uniform(0, 250, (count, 2))
    boxes = np.hstack([corners, corners + random.uniform(20, 60, (count, 2))])
    return np.float32(boxes), np.float32(1 + random.permutation(count))


def _rois(boxes):
    return np.pad(boxes, ((0, 0), (1, 0)))


def detection(features, boxes, scores):
    return [
        {"name": "keep", "nms": {"boxes": tensor(boxes), "confidence": tensor(scores)}},
        {"name": "rois", "array_index": {"x": tensor(_rois(boxes)), "indices": [of("keep")]}},
        {"name": "bins", "roi_align_forward": {"input": features, "boxes": of("rois"), **_POOLING}},
        {"name": "means", "array_reduce": {"x": of("bins"), "mode": "REDUCTION_MEAN", "axes": [1, 2]}},
    ]


def detection_by_calls(pool, features, boxes, scores):
    keep = pool.ops.nms(boxes, scores)
    bins = pool.ops.roi_align_forward(features, _rois(boxes)[keep], **_POOLING)
    return keep, bins.mean(axis=(1, 2))


def _cloud(seed):
    random = np.random.default_rng(seed)
    return np.float32(random.uniform(0, 8, (300, 4))), np.float32(random.normal(size=(3, 3, 3, 4, 4)))


def second(seed):
    """The front end of SECOND, a detector for point clouds: its steps, and the outputs that matter."""
    points, filters = _cloud(seed)
    grid = {name: tensor(value) for name, value in _GRID.items()}
    steps = [
        {"name": "v", "voxelization": {"points": tensor(points), **grid, "max_points": 5, "max_voxels": 400}},
        {"name": "sums", "array_reduce": {"x": of("v.voxels"), "axes": [1]}},
        {
            "name": "counts",
            "array_cast": {"x": of("v.num_points_per_voxel", -1, 1), "result_dtype": dtypes.FLOAT},
        },
        {
            "name": "means",
            "array_arithmetic": {"x": of("sums"), "y": of("counts"), "mode": "OPERATION_DIVIDE"},
        },
        {"name": "sites", "megdnn_padding": {"src": of("v.coors"), "front_offset_dim1": 1}},
    ]
    features, sites = "means", "sites"
    for name, settings in _LAYERS.items():
        inputs = {"features": of(features), "filters": tensor(filters), "indice_pairs": of(f"{name}_pairs")}
        steps.append(
            {"name": f"{name}_pairs", "get_indice_pairs": {"indices": of(sites), **_SPACE, **settings}}
        )
        features, sites = name, f"{name}_pairs.out_indices"
        bindings = [
            {"setting": "indice_num", "elements_of": f"{name}_pairs.indice_num"},
            {"setting": "num_act_out", "length_of": sites},
        ]
        steps.append({"name": name, "indice_convolution_forward": inputs, "bindings": bindings})
    return steps, [sites, features]


def second_by_calls(pool, seed):
    points, filters = _cloud(seed)
    voxels, coors, counts = pool.ops.voxelization(points, **_GRID, max_points=5, max_voxels=400)
    features, sites = voxels.sum(axis=1) / np.float32(counts[:, None]), _rois(coors)
    for settings in _LAYERS.values():
        pairs, sites, numbers = pool.ops.get_indice_pairs(sites, **_SPACE, **settings)
        sizes = {"indice_num": numbers.tolist(), "num_act_out": len(sites)}
        features = pool.ops.indice_convolution_forward(features, filters, pairs, **sizes)
    return sites, features
