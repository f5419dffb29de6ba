import numpy as np

from mlupool_proto.declare.contents import normal


def attention(random, sizes, batch, queries, heads, channels, points):
    """The inputs of deformable attention, with some points outside their level."""
    shapes = np.int32(sizes)
    areas = shapes.prod(1, np.int32)
    weights = normal(random, batch, queries, heads, len(sizes), points)
    return {
        "value": normal(random, batch, areas.sum(), heads, channels),
        "spatial_shapes": shapes,
        "level_start_index": areas.cumsum(dtype=np.int32) - areas,
        "sampling_loc": random.uniform(-0.3, 1.3, (*weights.shape, 2)).astype(np.float32),
        "attn_weight": weights,
    }


def ms_deform_attn_backward(random, large):
    batch, queries, heads, channels = shape = (2, 150, 3, 37) if large else (2, 6, 3, 5)
    inputs = attention(random, [(4, 5), (2, 3)], batch, queries, heads, channels, 4)
    yield {**inputs, "grad_output": normal(random, *shape)}
    # Some points are on the centres of row and column -1.
    inputs["sampling_loc"] = (inputs["sampling_loc"] * 8).round() / 8
    yield {**inputs, "grad_output": normal(random, *shape), "as_sampling_grid": True}


def ms_deform_attn_forward(random, large):
    call = next(ms_deform_attn_backward(random, large))
    yield {f"data_{name}": array for name, array in call.items() if name != "grad_output"}


def without(call, *names):
    return {name: value for name, value in call.items() if name not in names}


def convolution(
    random, shape, outputs, window, pad=(0, 0, 0, 0), stride=(1, 1), dilation=(1, 1), groups=(1, 1)
):
    """Every input of the DCN operators, with taps that move a pixel or two, and the settings."""
    batch, *size, channels = shape
    reach = np.multiply(dilation, np.subtract(window, 1)) + 1
    places = (size + np.reshape(pad, (2, 2)).sum(1) - reach) // stride + 1
    taps = groups[0] * window[0] * window[1]
    return {
        "input": normal(random, *shape),
        "offset": 1.5 * normal(random, batch, *places, 2 * taps),
        "mask": normal(random, batch, *places, taps),
        "filter": normal(random, outputs, *window, channels // groups[1]),
        "bias": normal(random, outputs),
        "grad_output": normal(random, batch, *places, outputs),
        "pad": list(pad),
        "stride": list(stride),
        "dilation": list(dilation),
        "deformable_group": groups[0],
        "conv_group": groups[1],
    }


def convolutions(random, large):
    yield convolution(random, (2, 24, 23, 132) if large else (2, 4, 5, 3), 7, (3, 3), pad=(1, 1, 1, 1))
    shape = (3, 30, 40, 12) if large else (2, 7, 5, 12)
    grouped = convolution(random, shape, 9, (2, 1), (2, 0, 1, 0), (1, 2), (2, 1), groups=(4, 3))
    yield without(grouped, "mask", "bias")


def for_weights(call):
    _, rows, columns, _ = call["filter"].shape
    settings = {"filter_height": rows, "filter_width": columns, "with_bias": "bias" in call}
    return without(call, "filter", "bias") | settings


def dcn_forward(random, large):
    return (without(call, "grad_output") for call in convolutions(random, large))


def dcn_backward_data(random, large):
    for call in convolutions(random, large):
        yield without(call, "bias")
    # Whole offsets put taps on row and column -1.
    yield {**call, "offset": call["offset"].round(), "slope_at_edge": True}


def dcn_backward_weight(random, large):
    return map(for_weights, convolutions(random, large))


def upsampling(random, shape, side, groups, scale):
    batch, height, width, channels = shape
    return {
        "input": normal(random, *shape),
        "mask": normal(random, batch, height * scale, width * scale, groups * side**2),
        "grad_output": normal(random, batch, height * scale, width * scale, channels),
        "kernel_size": side,
        "group_size": groups,
        "scale_factor": scale,
    }


def carafe_backward(random, large):
    yield upsampling(random, (2, 11, 9, 140) if large else (2, 3, 4, 6), 5 if large else 3, 2, 2)
    yield upsampling(random, (1, 5, 4, 70) if large else (1, 1, 2, 3), 3, 1, 7)


def carafe_forward(random, large):
    usual, beyond_vendor = (without(call, "grad_output") for call in carafe_backward(random, large))
    return usual, beyond_vendor | {"vendor": False}


def psamask_settings(large):
    """The shape of the maps, with masks that reach all pixels and with ones that do not."""
    height, width = (17, 16) if large else (3, 4)
    for psa_type, (rows, columns) in enumerate([(2 * height - 1, 2 * width - 1), (height + 1, width - 1)]):
        yield (6 if large else 2, height, width), {"psa_type": psa_type, "h_mask": rows, "w_mask": columns}


def psamask_forward(random, large):
    for shape, settings in psamask_settings(large):
        yield {"x": normal(random, *shape, settings["h_mask"] * settings["w_mask"]), **settings}


def psamask_backward(random, large):
    for shape, settings in psamask_settings(large):
        yield {"dy": normal(random, *shape, shape[1] * shape[2]), **settings}


def tin_shift_forward(random, large):
    clips = normal(random, 2, 5, 12, 2501 if large else 3)
    yield {"input": clips, "shifts": np.int32([[0, 1, -2, 6], [-5, 4, -1, 2]])}


def tin_shift_backward(random, large):
    for call in tin_shift_forward(random, large):
        yield {"grad_output": call["input"], "shifts": call["shifts"]}


def chosen_pixels(random, count, height, width):
    rows, columns = np.divmod(random.choice(height * width, count, replace=False).astype(np.int32), width)
    return {"mask_h_idx": rows, "mask_w_idx": columns}


def masked_im2col_forward(random, large):
    channels, height, width, count = (67, 40, 50, 900) if large else (3, 6, 7, 9)
    feature = normal(random, 1, channels, height, width)
    yield {"feature": feature, **chosen_pixels(random, count, height, width), "kernel_w": 2}


def masked_col2im_forward(random, large):
    channels, height, width, count = (67, 90, 100, 900) if large else (3, 6, 7, 9)
    pixels = chosen_pixels(random, count, height, width)
    yield {"col": normal(random, channels, count), **pixels, "height": height, "width": width}


def shuffles(random, orientations, side, turns):
    """A table for ActiveRotatedFilter in which each turn is some permutation."""
    table = np.stack([random.permutation(orientations * side**2) + 1 for _ in range(turns)], -1)
    return table.astype(np.int32).reshape(orientations, side, side, turns)


def active_rotated_filter_forward(random, large):
    filters = normal(random, *((35, 60) if large else (5, 6)), 2, 3, 3)
    yield {"input": filters, "indices": shuffles(random, 2, 3, 8)}
    filters = normal(random, *filters.shape[:2], 3, 2, 2)
    yield {"input": filters, "indices": shuffles(random, 3, 2, 5), "vendor": False}
