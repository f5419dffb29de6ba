"""MaskedIm2col and MaskedCol2im. Works out the pixels' positions once, and then copies them in every channel."""

import numpy as np

from mlupool_devices.kernels.algorithms.columns import NO_COLUMN, put_columns, take_columns
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import I1, compiled
from mlupool_proto.libraries.mluop.feature_maps.masked_convolution import (
    MaskedCol2imForward,
    MaskedIm2colForward,
)
from mlupool_proto.types.errors import Fault


@kernel(MaskedIm2colForward, widen=False)
def masked_im2col_forward(
    call: MaskedIm2colForward, feature: Array, ys: Array, xs: Array, windows: Array
) -> None:
    _, _, height, width = feature.shape
    places = _window_places(ys, xs, call.kernel_h, call.kernel_w, call.pad_h, call.pad_w, height, width)
    take_columns(feature[0], places, windows)


@kernel(MaskedCol2imForward, widen=False)
def masked_col2im_forward(
    call: MaskedCol2imForward, values: Array, ys: Array, xs: Array, image: Array
) -> None:
    _, _, height, width = image.shape
    places = _window_places(ys, xs, 1, 1, 0, 0, height, width)
    if places[bad := places.argmin()] == NO_COLUMN:
        raise Fault(
            f"mask_h_idx[{bad}] and mask_w_idx[{bad}] are ({ys[bad]}, {xs[bad]}), "
            f"but must name a pixel of the {height} x {width} map"
        )
    put_columns(image[0], places, values)


@compiled
def _window_places(
    ys: I1, xs: I1, rows: int, columns: int, above: int, left: int, height: int, width: int
) -> I1:
    """For each tap and then each window, the pixel's number in a plane."""
    places = np.empty(rows * columns * len(ys), np.int32)
    for i in range(rows):
        for j in range(columns):
            for m in range(len(ys)):
                y, x = ys[m] - above + i, xs[m] - left + j
                inside = 0 <= y < height and 0 <= x < width
                places[(i * columns + j) * len(ys) + m] = y * width + x if inside else NO_COLUMN
    return places
