import numpy as np
from ml_dtypes import bfloat16

from mlupool_proto.libraries.cvimath import tables


def _shape(large):
    return (2, 5, 229, 241) if large else (2, 3, 5, 7)


def _numbers(random, large):
    return (np.round(8 * random.standard_normal(_shape(large), np.float32)) / 4).astype(bfloat16)


def _bytes(random, large, *names):
    return {
        name: random.integers(2 if name == "tl_mask" else 256, size=_shape(large), dtype=np.uint8)
        for name in names
    }


def _lanes(entries):
    """A table whose second lane differs."""
    lanes = np.zeros((2, tables.SIZE), np.uint16)
    lanes[:, : len(entries)] = entries, np.roll(entries, 1)
    return lanes.view(bfloat16).reshape(1, 2, 32, 8)


def _constants(large, *bytes_of_each):
    return np.int8(bytes_of_each).reshape(-1, 1, 1, 1).repeat(_shape(large)[1], 1)


def emit_sqrt(random, large):
    yield {"tl_ifmap": _numbers(random, large)}
    yield {"tl_ifmap": _numbers(random, large), "tbl_answer": _lanes(tables.SQRT)}


def emit_reciprocal(random, large):
    yield {"tl_ifmap": _numbers(random, large)}


emit_0_idx = emit_neg_idx = emit_pos_idx = emit_0_1_revert_input = atan_emit = emit_reciprocal


def emit_sigmoid(random, large):
    yield {"tl_ifmap": _numbers(random, large), "scale": 32.0}


def atan2_merge_emit(random, large):
    yield {"y": _numbers(random, large), "x": _numbers(random, large)}


def atan2_fast_degree_emit(random, large):
    yield {"y": _numbers(random, large), "x": _numbers(random, large), "tl_y0_buf": _lanes(tables.DEGREES)}


def emit_mask(random, large):
    yield {"tl_ifmap": _numbers(random, large), "mask": "le_0"}


def s2s_fp32_bf16(random, large):
    yield {"gaddr_fp32": random.standard_normal(_shape(large), np.float32)}


def bf16_fp32(random, large):
    yield {"tg_bf16": _numbers(random, large)}


def set_image_by_u8mask(random, large):
    yield _bytes(random, large, "tl_ifmap", "tl_mask", "tl_ofmap")


def set_image_by_u8mask_dp(random, large):
    constants = {"tl_kernel": _constants(large, -1), "tl_bias": _constants(large, 1, 0)}
    yield _bytes(random, large, "tl_ifmap", "tl_mask", "tl_ofmap") | constants


def set_image_by_two_info_i8(random, large):
    yield _bytes(random, large, "tl_ifmap", "tl_mask", "tl_update_tbl", "tl_ofmap") | {"threshold": 20}


def set_image_by_two_info_i8_dp(random, large):
    constants = {"tl_kernel": _constants(large, 1), "tl_threshold": _constants(large, -20, -1)}
    yield _bytes(random, large, "tl_ifmap", "tl_mask", "tl_update_tbl", "tl_ofmap") | constants


def set_image_by_two_info_u8(random, large):
    yield _bytes(random, large, "tl_ifmap", "tl_update_tbl", "tl_ofmap") | {"threshold": 150}


def gen_image_diff(random, large):
    yield _bytes(random, large, "tl_ifmap", "tl_ifmap2")


def blend_image_by_tbl(random, large):
    yield _bytes(random, large, "tl_ifmap", "tl_update_tbl", "tl_ofmap") | {
        "threshold": 9,
        "w1": 200,
        "w2": 56,
    }


def update_tbl_by_threshold(random, large):
    yield _bytes(random, large, "tl_update_tbl", "tl_ofmap") | {"threshold_a": 130, "threshold_b": 20}


def reduce_hw_mul(random, large):
    signs = random.choice(np.int8([-1, 1]), (1, *_shape(large)[1:]))
    yield {"mp_tl_mulsum": signs}
    yield {"mp_tl_mulsum": (signs * np.exp(random.normal(0, 0.02, signs.shape))).astype(bfloat16)}


def upsample2d(random, large):
    channels = _shape(large)[1]
    yield {"tl_input": _numbers(random, large)[:1], "tl_weight": np.ones((1, channels, 2, 2), bfloat16)}
    yield _bytes(random, large, "tl_input") | {
        "tl_weight": random.integers(3, size=(1, channels, 2, 3), dtype=np.int8)
    }


def gemm(random, large):
    m, k, n = (263, 1029, 270) if large else (7, 9, 11)
    operands = {
        "lhs_gaddr": random.integers(-128, 128, (m, k)),
        "rhs_gaddr": random.integers(-128, 128, (k, n)),
    }
    yield {name: one.astype(bfloat16) for name, one in operands.items()}
    yield {name: one.astype(np.int8) for name, one in operands.items()}
    yield {name: one.astype(np.uint8) for name, one in operands.items()} | {"planes": True}
