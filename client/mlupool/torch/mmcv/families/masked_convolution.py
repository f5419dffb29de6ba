"""The two halves of a masked convolution. mmcv multiplies the matrices between them."""

from torch import Tensor

from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def masked_im2col_forward(
    device: Device,
    im: Tensor,
    mask_h_idx: Tensor,
    mask_w_idx: Tensor,
    col: Tensor,
    kernel_h: int,
    kernel_w: int,
    pad_h: int,
    pad_w: int,
) -> None:
    rows, columns = device.upload(mask_h_idx.int()), device.upload(mask_w_idx.int())
    windows = device.ops.masked_im2col_forward(
        device.upload_float32(im),
        rows,
        columns,
        kernel_h=kernel_h,
        kernel_w=kernel_w,
        pad_h=pad_h,
        pad_w=pad_w,
    )
    device.fill((col, windows))


@entry_point
def masked_col2im_forward(
    device: Device,
    col: Tensor,
    mask_h_idx: Tensor,
    mask_w_idx: Tensor,
    im: Tensor,
    height: int,
    width: int,
    channels: int,
) -> None:
    if (mask_h_idx >= height).any() or (mask_w_idx >= width).any():
        raise Refused(
            f"the mask has a pixel outside the {height} x {width} output, so the padding is too small"
        )
    rows, columns = device.upload(mask_h_idx.int()), device.upload(mask_w_idx.int())
    maps = device.ops.masked_col2im_forward(
        device.upload_float32(col), rows, columns, height=height, width=width
    )
    device.fill((im, maps))
