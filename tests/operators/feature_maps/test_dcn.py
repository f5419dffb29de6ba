import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from mlupool import cnrt, mluop
from mlupool_proto.types.layouts import ARRAY, NCHW, NHWC
from tests.operators.checks import assert_close, assert_status, refused
from tests.operators.feature_maps.references import assert_gradients, tents
from tests.operators.feature_maps.samples import convolution, for_weights, without
from tests.support.c_style import download, handle_and_queue, ok, tensor


def reference(
    input, offset, filter, pad, stride, dilation, deformable_group, conv_group, mask=None, bias=0, **_
):
    batch, height, width, _ = input.shape
    outputs, rows, columns, _ = filter.shape
    moves = offset.reshape(*offset.shape[:3], deformable_group, rows, columns, 2).astype(np.float64)
    _, y, x, _, i, j = np.indices(moves.shape[:-1])
    down = tents(y * stride[0] - pad[0] + i * dilation[0] + moves[..., 0], height)
    across = tents(x * stride[1] - pad[2] + j * dilation[1] + moves[..., 1], width)
    if mask is not None:
        down *= mask.reshape(*y.shape, 1)
    maps = input.reshape(batch, height, width, deformable_group, -1)
    samples = np.einsum(
        "nyxgijh,nyxgijw,nhwgc->nyxijgc", down, across, maps, optimize=["einsum_path", (0, 1), (0, 1)]
    )
    samples = samples.reshape(*samples.shape[:5], conv_group, -1)
    weights = filter.reshape(conv_group, -1, *filter.shape[1:])
    return np.einsum("nyxijgc,goijc->nyxgo", samples, weights).reshape(*offset.shape[:3], outputs) + bias


def forward(pool, call):
    return pool.ops.dcn_forward(**without(call, "grad_output"))


@pytest.mark.parametrize("absent", [(), ("mask", "bias")])
@pytest.mark.parametrize(
    ("shape", "outputs", "window", "settings"),
    [
        ((1, 1, 1, 1), 1, (1, 1), {"pad": (1, 1, 1, 1)}),
        ((2, 5, 4, 132), 3, (3, 3), {"pad": (1, 1, 1, 1)}),
        (
            (2, 7, 6, 12),
            6,
            (2, 3),
            {"pad": (2, 0, 0, 1), "stride": (2, 1), "dilation": (1, 2), "groups": (4, 3)},
        ),
        ((1, 4, 4, 10), 10, (3, 1), {"groups": (1, 10)}),
        ((2, 3, 3, 2), 2, (1, 2), {"pad": (11, 11, 11, 11)}),
    ],
    ids=["one pixel", "wide", "crossed groups", "depthwise", "many places"],
)
def test_against_float64(pool, random, shape, outputs, window, settings, absent):
    call = without(convolution(random, shape, outputs, window, **settings), *absent)
    assert_close(forward(pool, call), reference(**call))
    results = pool.ops.dcn_backward_data(**without(call, "bias"))._asdict()
    results |= pool.ops.dcn_backward_weight(**for_weights(call))._asdict()
    gradients = {name.removeprefix("grad_"): array for name, array in results.items() if array is not None}
    assert set(gradients) == {"input", "offset", "mask", "filter", "bias"} - set(absent)
    assert_gradients(reference, call, gradients, random)


def test_blocks_of_places_add_up(pool, random):
    """Each image alone is one block, and together they are several."""
    call = convolution(random, (3, 20, 20, 3), 2, (3, 3), pad=(1, 1, 1, 1))
    by_image = ("input", "offset", "mask", "grad_output")
    singles = [call | {name: call[name][[image]] for name in by_image} for image in range(3)]
    assert_close(forward(pool, call), np.concatenate([forward(pool, one) for one in singles]))
    whole, *parts = (pool.ops.dcn_backward_weight(**for_weights(one)).grad_filter for one in (call, *singles))
    assert_close(whole, sum(parts))


@pytest.mark.parametrize("far", [np.nan, np.inf, -np.inf, 3e38, 2.0**31])
def test_a_tap_outside_is_as_if_masked(pool, random, far):
    call = convolution(random, (1, 4, 4, 3), 2, (2, 2))
    masked = call | {"mask": call["mask"] * np.float32([0, 1, 1, 1]), "offset": call["offset"].copy()}
    call["offset"][..., 1] = far
    np.testing.assert_array_equal(forward(pool, call), forward(pool, masked))
    result, expected = (pool.ops.dcn_backward_data(**without(one, "bias")) for one in (call, masked))
    np.testing.assert_array_equal(result.grad_input, expected.grad_input)
    np.testing.assert_array_equal(result.grad_offset, expected.grad_offset)


@pytest.mark.parametrize("slope_at_edge", [False, True])
def test_slopes_at_whole_coordinates(pool, slope_at_edge):
    ramp, one = np.float32([1, 3, 7]).reshape(1, 3, 1, 1), np.ones((1, 1, 1, 1), np.float32)
    offset, grads = np.zeros((1, 5, 1, 2), np.float32), np.ones((1, 5, 1, 1), np.float32)
    result = pool.ops.dcn_backward_data(
        ramp, offset, filter=one, grad_output=grads, pad=[1, 1, 0, 0], slope_at_edge=slope_at_edge
    )
    assert result.grad_offset[0, :, 0, 0].tolist() == [int(slope_at_edge), 2, 4, -7, 0]


def test_nothing(pool, random):
    call = convolution(random, (0, 4, 4, 3), 2, (3, 3))
    assert forward(pool, call).shape == (0, 2, 2, 2)
    assert pool.ops.dcn_backward_weight(**for_weights(call)).grad_bias.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"pad": 1}, "Ho (an extent of offset) is 2"),
        ({"stride": [1, 2]}, "Wo (an extent of offset) is 2"),
        ({"deformable_group": 2}, "offset has shape"),
        ({"conv_group": 3}, "filter has shape"),
        ({"dilation": 0}, "min(dilation) >= 1"),
    ],
)
def test_settings_must_suit_the_shapes(pool, random, changes, reason):
    with refused(reason):
        forward(pool, convolution(random, (1, 4, 4, 3), 3, (3, 3)) | changes)


def descriptor(step=1, groups=(1, 1)):
    desc = ok(mluop.mluOpCreateDCNDescriptor())
    ok(mluop.mluOpSetDCNDescriptor(desc, 4, [0] * 4, [1, 1], [1, 1], *groups, step, mluop.MLUOP_DTYPE_FLOAT))
    return desc


def launch(call, desc, **layouts):
    """The status of a C-style forward call, which its query shares, and its output's pointer."""
    handle, _ = handle_and_queue()
    layouts = dict.fromkeys(["input", "offset", "mask", "filter"], NHWC) | {"bias": ARRAY} | layouts
    inputs = [part for name, layout in layouts.items() for part in tensor(call[name], layout)]
    output = tensor(call["grad_output"], NHWC)
    status, size = mluop.mluOpGetDCNForwardWorkspaceSize(handle, desc, *inputs[::2], output[0])
    workspace = ok(cnrt.cnrtMalloc(size)) if size else None
    assert mluop.mluOpDCNForward(handle, desc, *inputs, workspace, size or 0, *output) is status
    return status, output[1]


@pytest.mark.parametrize("step", [1, 2, 4])
def test_zero_offsets_are_plain_convolution_at_any_step(runtime, random, step):
    call = convolution(random, (4, 5, 6, 3), 2, (3, 2))
    call["offset"][:], call["mask"][:] = 0, 1
    status, output = launch(call, descriptor(step))
    ok(status)
    ok(cnrt.cnrtSyncDevice())
    windows = sliding_window_view(call["input"].astype(np.float64), (3, 2), (1, 2))
    expected = np.einsum("nyxcij,oijc->nyxo", windows, call["filter"]) + call["bias"]
    assert_close(download(output, expected.shape), expected)


def test_the_headers_rules(runtime, random):
    call = convolution(random, (4, 3, 3, 4), 3, (3, 3))
    for step in (3, 8):
        assert_status(launch(call, descriptor(step))[0], "BAD_PARAM", f"im2col_step is {step}")
    for name in ("input", "offset", "mask", "filter", "bias"):
        assert_status(launch(call, descriptor(), **{name: NCHW})[0], "BAD_PARAM", f"{name} has layout")
        half = call | {name: call[name].astype(np.float16)}
        assert_status(launch(half, descriptor())[0], "BAD_PARAM", "has dtype")
    for groups, rule in {(3, 1): "C % deformable_group", (1, 2): "Co % conv_group"}.items():
        call = convolution(random, (1, 3, 3, 4), 3, (3, 3), groups=groups)
        assert_status(launch(call, descriptor(groups=groups))[0], "BAD_PARAM", rule)


def test_the_mask_and_its_gradient_come_together(runtime, random):
    call, (handle, _) = convolution(random, (1, 3, 3, 2), 2, (3, 3)), handle_and_queue()
    maps, offset, mask, weights, grads = (
        tensor(call[name], NHWC) for name in ("input", "offset", "mask", "filter", "grad_output")
    )
    for given, made in [(mask, (None, None)), ((None, None), mask), ((None, mask[1]), (None, None))]:
        arguments = *maps, *offset, *given, *weights, *grads, None, 0, *maps, *offset, *made
        assert_status(mluop.mluOpDCNBackwardData(handle, descriptor(), *arguments), "BAD_PARAM", "mask")


def test_empty_maps_with_a_result_are_refused(pool):
    empty, offset = np.ones((1, 1, 1, 0), np.float32), np.zeros((1, 1, 1, 2), np.float32)
    with refused("only an empty result can come from empty maps"):
        pool.ops.dcn_forward(empty, offset, filter=empty, bias=[5])
