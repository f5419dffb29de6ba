"""What all the operators on regions have in common."""

import numpy as np
import pytest

from mlupool import cnrt, mluop
from mlupool_proto.types.layouts import NHWC
from tests.operators.checks import assert_close, faults
from tests.operators.table import assert_identical, inputs_of, run, samples, with_inputs
from tests.support.c_style import describe, download, handle_and_queue, ok, tensor, upload

WITH_ROWS = ["roi_align", "roi_align_rotated", "deform_roi_pool", "roi_pooling", "ps_roi_pool"]
PER_PIXEL = ["border_align", "rotated_feature_align"]
MAPS = {"input", "features"}


def each(families, directions=("forward", "backward")):
    return pytest.mark.parametrize("name", [f"{one}_{way}" for one in families for way in directions])


def rows_of(call):
    return "boxes" if "boxes" in call else "rois"


def only(name, call, kept):
    """The call for some of its regions."""
    return call | {key: array[kept] for key, array in inputs_of(name, call).items() if key not in MAPS}


def first_result(pool, name, call):
    return next(iter(run(pool, name, call).values()))


@each(WITH_ROWS)
@pytest.mark.parametrize("index", [3, 2, -1, 1e30, np.nan, np.inf])
def test_a_batch_index_out_of_range(pool, name, index):
    for call in samples(name):
        call[rows_of(call)][1, 0] = index
        with faults(f"{rows_of(call)}[1] has batch index {index:g}, but it must be from 0 to 1"):
            run(pool, name, call)


@each([*WITH_ROWS, "roi_crop"])
def test_no_regions_give_no_bins_and_a_zero_gradient(pool, name):
    for call in samples(name):
        full, empty = (first_result(pool, name, one) for one in (call, only(name, call, slice(0))))
        np.testing.assert_array_equal(empty, full[:0] if "forward" in name else 0 * full, strict=True)


@each(PER_PIXEL)
def test_no_images_give_an_empty_result(pool, name):
    for call in samples(name):
        expected = {key: array[:0] for key, array in run(pool, name, call).items()}
        assert_identical(run(pool, name, with_inputs(name, call, lambda array: array[:0])), expected)


@pytest.mark.parametrize("name", ["RoiAlignBackward", "RoiPoolingBackward"])
def test_no_regions_clear_the_gradient_in_c(runtime, name):
    (handle, _), somewhere = handle_and_queue(), upload(np.zeros(1))
    grads, rois = (describe([0, 2, 2, 3], layout=NHWC), somewhere), (describe([0, 5]), somewhere)
    desc, gradient = tensor(np.ones((1, 4, 4, 3), np.float32), NHWC)
    if name == "RoiAlignBackward":
        ok(mluop.mluOpRoiAlignBackward(handle, 1, 0, True, *grads, *rois, desc, gradient))
    else:
        argmax = describe([0, 2, 2, 3], mluop.MLUOP_DTYPE_INT32, NHWC), somewhere
        ok(
            mluop.mluOpRoiPoolingBackward(
                handle, mluop.MLUOP_POOLING_MAX, *grads, *rois, *argmax, 1, desc, gradient
            )
        )
    ok(cnrt.cnrtSyncDevice())
    assert not download(gradient, 48).any()


@each(WITH_ROWS, ["forward"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_region_that_is_not_finite_gives_zeros_and_harms_no_other(pool, name, value):
    call = samples(name)[0]
    key, expected = rows_of(call), first_result(pool, name, call).copy()
    region = abs(expected).sum((1, 2, 3)).argmax()
    expected[region] = 0
    for column in range(1, call[key].shape[1]):
        rows = call[key].copy()
        rows[region, column] = value
        np.testing.assert_array_equal(first_result(pool, name, call | {key: rows}), expected)


@each(["roi_align", "roi_align_rotated", "deform_roi_pool", "ps_roi_pool"], ["backward"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_region_that_is_not_finite_has_no_gradient(pool, name, value):
    call = samples(name)[0]
    key, expected = rows_of(call), first_result(pool, name, only(name, call, slice(1, None)))
    for column in range(1, call[key].shape[1]):
        rows = call[key].copy()
        rows[0, column] = value
        np.testing.assert_array_equal(first_result(pool, name, call | {key: rows}), expected)


@each(["roi_align", "roi_align_rotated", "deform_roi_pool", "roi_pooling", *PER_PIXEL])
def test_half_is_the_float_result_rounded(pool, name):
    def as_type(dtype, call):
        return with_inputs(
            name, call, lambda array: array.astype(dtype) if array.dtype.kind == "f" else array
        )

    for call in samples(name):
        halves = as_type(np.float16, call)
        with np.errstate(over="ignore"):
            expected = {
                key: array.astype(np.float16) if array.dtype.kind == "f" else array
                for key, array in run(pool, name, as_type(np.float32, halves)).items()
            }
        assert_identical(run(pool, name, halves), expected)


@each(["roi_align", "roi_align_rotated", "deform_roi_pool", "rotated_feature_align", "roi_crop"], ["forward"])
def test_backward_is_the_transpose_when_threads_share_it(pool, name):
    """With the bins as their own gradient, both sides are the sum of their squares."""
    backward = name.replace("forward", "backward")
    forward_call, backward_call = samples(name, large=True)[0], samples(backward, large=True)[0]
    maps, bins = next(iter(inputs_of(name, forward_call).values())), first_result(pool, name, forward_call)
    shared = {key: forward_call[key] for key in backward_call.keys() & forward_call.keys()}
    grads = {next(iter(inputs_of(backward, backward_call))): bins}
    gradient = first_result(pool, backward, backward_call | shared | grads)
    assert_close((np.float64(gradient) * maps).sum((0, 1, 2)), (np.float64(bins) ** 2).sum((0, 1, 2)))
