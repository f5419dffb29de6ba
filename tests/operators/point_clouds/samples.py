import numpy as np

from tests.operators.point_clouds import clouds


def features(random, *shape):
    return random.standard_normal(shape, np.float32)


def voxelization(random, large):
    yield {
        "points": random.uniform(-5, 5, (50_000 if large else 200, 4)).astype(np.float32),
        "voxel_size": np.float32([0.25, 0.125, 2] if large else [2, 1, 4]),
        "coors_range": np.float32([-4, -4, -2, 4, 4, 2]),
        "max_points": 3,
        "max_voxels": 200_000 if large else 24,
    }


def dynamic_point_to_voxel_forward(random, large):
    count, channels, side = (20_000, 17, 16) if large else (60, 5, 3)
    for reduce_type, step in (("dmax", 1), ("dmean", 1 << 26)):
        call = {
            "feats": features(random, count, channels),
            "coors": random.integers(-1, side, (count, 3), np.int32) * step,
            "reduce_type": reduce_type,
        }
        yield call
    yield {**call, "reduce_type": "dsum", "vendor": False}


def dynamic_point_to_voxel_backward(random, large):
    count, voxels, channels = (20_000, 3000, 17) if large else (60, 14, 5)
    call = {
        "grad_voxel_feats": features(random, voxels, channels),
        "feats": random.integers(0, 3, (count, channels)).astype(np.float32),
        "voxel_feats": np.full((voxels, channels), 2, np.float32),
        "point2voxel_map": random.integers(-1, voxels, count, np.int32),
        "voxel_points_count": np.ones(voxels, np.int32),
        "voxel_num": np.int32([voxels]),
    }
    yield call
    yield {**call, "reduce_type": "dmean", "vendor": False}


def voxel_pooling_forward(random, large):
    count, channels, side = (10_000, 20, 30) if large else (40, 5, 4)
    yield {
        "geom_xyz": random.integers(-1, [side + 1, side, 3], (2, count, 3), np.int32),
        "input_features": features(random, 2, count, channels),
        "num_voxel_x": side,
        "num_voxel_y": side - 1,
        "num_voxel_z": 2,
    }


def ball_query(random, large):
    centres, count = (400, 6000) if large else (34, 70)
    yield {
        "new_xyz": clouds.uniform(random, 2, centres),
        "xyz": clouds.uniform(random, 2, count),
        "min_radius": 0.25,
        "max_radius": 0.6 if large else 2.0,
        "nsample": 6,
    }


def three_nn_forward(random, large):
    unknown, known = (1000, 6000) if large else (34, 70)
    yield {"unknown": clouds.lattice(random, 2, unknown), "known": clouds.lattice(random, 2, known)}


def _neighbours(random, count, known):
    return {
        "indices": random.integers(0, known, (2, count, 3), np.int32),
        "weights": random.random((2, count, 3), np.float32),
    }


def three_interpolate_forward(random, large):
    channels, known, count = (70, 300, 1100) if large else (5, 9, 20)
    yield {"features": features(random, 2, channels, known), **_neighbours(random, count, known)}


def three_interpolate_backward(random, large):
    channels, known, count = (70, 300, 1100) if large else (5, 9, 20)
    grad_output = features(random, 2, channels, count)
    yield {"grad_output": grad_output, **_neighbours(random, count, known), "known_points": known}


def points_in_boxes(random, large):
    count, boxes = (12_000, 80) if large else (50, 6)
    call = {"points": clouds.uniform(random, 2, count), "boxes": clouds.boxes(random, 2, boxes)}
    yield call
    yield {**call, "from_bottom": True, "every_box": True}


def roi_point_pool3d(random, large):
    count, boxes, samples = (6000, 110, 100) if large else (70, 6, 4)
    boxes3d = clouds.boxes(random, 2, boxes)
    boxes3d[:, -1, 0] = 100
    yield {
        "points": clouds.uniform(random, 2, count),
        "point_features": features(random, 2, count, 5),
        "boxes3d": boxes3d,
        "sampled_pts_num": samples,
    }


def roi_aware_pool3d_forward(random, large):
    count, rois = (5000, 40) if large else (200, 5)
    yield {
        "rois": clouds.boxes(random, rois),
        "pts": clouds.uniform(random, count),
        "pts_feature": features(random, count, 4),
        "max_pts_each_voxel": 3,
        "out_x": 3,
        "out_y": 2,
    }


def roi_aware_pool3d_backward(random, large):
    voxels, channels, count = ((40, 10, 9, 8), 20, 5000) if large else ((5, 3, 2, 2), 4, 30)
    lists = random.integers(0, count, (*voxels, 6), np.int32)
    lists[..., 0] = random.integers(0, 6, voxels)
    argmax = random.integers(-1, count, (*voxels, channels), np.int32)
    argmax[lists[..., 0] == 0] = -1
    for pool_method in (0, 1):
        yield {
            "pts_idx_of_voxels": lists,
            "argmax": argmax,
            "grad_out": features(random, *voxels, channels),
            "pool_method": pool_method,
            "pts_num": count,
        }
