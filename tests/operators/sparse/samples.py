import numpy as np

from mlupool_proto.declare.contents import sites


def get_indice_pairs(random, large):
    batch, *space = grid = (2, 11, 40, 50) if large else (2, 4, 5, 6)
    call = {"indices": sites(random, 4000 if large else 30, grid), "batch_size": batch, "input_space": space}
    yield {**call, "stride": [2, 2, 1], "pad": 1, "dilation": [1, 1, 2]}
    yield {**call, "sub_m": 1}
    yield {**call, "sub_m": 1, "dilation": [1, 2, 3], "pad": 1, "vendor": False}
    yield {**call, "stride": 2, "pad": [3, 1, 0], "transpose": 1, "vendor": False}


def _convolution(random, large):
    """Features, filters, the gradient of the result, and a rule book."""
    inputs, outputs, channels = (3000, 2500, 24) if large else (20, 17, 5)
    counts = random.integers(outputs, size=6)
    pairs = np.full((6, 2, inputs), -1, np.int32)
    for tap, count in zip(pairs, counts, strict=True):
        tap[:, :count] = random.permutation(inputs)[:count], random.permutation(outputs)[:count]
    shapes = (inputs, channels), (1, 2, 3, channels, channels + 3), (outputs, channels + 3)
    arrays = [random.standard_normal(shape, np.float32) for shape in shapes]
    return *arrays, {"indice_pairs": pairs, "indice_num": counts.tolist()}


def indice_convolution_forward(random, large):
    features, filters, gradient, book = _convolution(random, large)
    yield {"features": features, "filters": filters, **book, "num_act_out": len(gradient)}


def indice_convolution_backward_data(random, large):
    _, filters, gradient, book = _convolution(random, large)
    yield {"output_grad": gradient, "filters": filters, **book}
    yield {
        "output_grad": gradient,
        "filters": filters[0].transpose(3, 2, 0, 1),
        **book,
        "filters_layout": "nchw",
    }


def indice_convolution_backward_filter(random, large):
    features, _, gradient, book = _convolution(random, large)
    yield {"features": features, "output_grad": gradient, **book, "filter_space": [1, 2, 3]}
