from math import comb

import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.operators.checks import assert_close, faults
from tests.operators.training.references import gradient, mutual_information
from tests.operators.training.samples import lattices
from tests.support.c_style import download, handle_and_queue, ok, tensor, upload

# For 4 symbols and 6 frames: the whole, a part, a row, a column, a cell, and one that is inverted.
BOUNDARIES = np.array([[0, 0, 4, 6], [1, 2, 3, 5], [2, 0, 2, 6], [0, 6, 4, 6], [3, 3, 3, 3], [9, 0, 2, 6]])


def gradients(pool, call, ans_grad):
    p, _ = pool.ops.mutual_information_forward(**call)
    return pool.ops.mutual_information_backward(**call, p=p, ans_grad=ans_grad)


@pytest.mark.parametrize(("symbols", "frames"), [(0, 0), (0, 5), (5, 0), (1, 1), (35, 50), (40, 17)])
def test_forward(pool, random, symbols, frames):
    call = lattices(random, 2, symbols, frames)
    for actual, expected in zip(
        pool.ops.mutual_information_forward(**call), mutual_information(**call), strict=True
    ):
        assert_close(actual, expected)


@pytest.mark.parametrize(("vendor", "of_no_path"), [(False, -np.inf), (True, 0)])
def test_forward_within_boundaries(pool, random, vendor, of_no_path):
    call = lattices(random, 6, 4, 6) | {"opt_boundary": BOUNDARIES}
    (p, ans), actual = mutual_information(**call), pool.ops.mutual_information_forward(**call, vendor=vendor)
    assert_close(actual.p, p)
    assert_close(actual.ans, [*ans[:-1], of_no_path])


def test_steps_of_weight_one_count_the_paths(pool):
    ans = pool.ops.mutual_information_forward(
        np.zeros((1, 200, 901), np.float32), np.zeros((1, 201, 900), np.float32)
    ).ans
    assert_close(ans, [np.log(float(comb(1100, 200)))])


@pytest.mark.parametrize("impossible", [0, 0.1])
def test_backward_against_finite_differences(pool, random, impossible):
    call, ans_grad = lattices(random, 6, 4, 6) | {"opt_boundary": BOUNDARIES}, np.float32([1, -2, 3, 4, 5, 6])
    for steps in (call["px"][0], call["py"][0]):
        steps[random.random(steps.shape) < impossible] = -np.inf

    def loss(name):
        return lambda steps: mutual_information(**call | {name: steps})[1] @ ans_grad

    for name, actual in zip(("px", "py"), gradients(pool, call, ans_grad), strict=True):
        assert_close(actual, gradient(loss(name), call[name]))


@pytest.mark.parametrize(("symbols", "frames"), [(0, 5), (5, 0), (45, 70)])
def test_every_path_takes_each_symbol_and_each_frame_once(pool, random, symbols, frames):
    px_grad, py_grad = gradients(pool, lattices(random, 1, symbols, frames), [1])
    assert_close(px_grad.sum(2), np.ones((1, symbols)), 1e-4)
    assert_close(py_grad.sum(1), np.ones((1, frames)), 1e-4)


def test_a_lattice_without_a_path(pool, random):
    call = lattices(random, 1, 4, 6)
    call["px"][0, 2] = -np.inf
    assert pool.ops.mutual_information_forward(**call).ans.item() == -np.inf
    assert not any(one.any() for one in gradients(pool, call, [1]))
    px_grad, py_grad = gradients(pool, call | {"vendor": True}, [1])
    assert not px_grad[0, :3].any() and not py_grad[0, :3].any()
    assert px_grad[0, 3].tolist() == [1] * 7, "between unreachable cells, each step has the share 1"


def test_nan_spreads_through_px_alone_in_the_real_library(pool):
    px, py = np.zeros((2, 1, 2), np.float32), np.zeros((2, 2, 1), np.float32)
    px[0, 0, 1] = py[1, 1, 0] = np.nan
    np.testing.assert_array_equal(pool.ops.mutual_information_forward(px, py, vendor=True).ans, [np.nan, 0])
    assert np.isnan(pool.ops.mutual_information_forward(px, py).ans).all()
    for vendor in (False, True):
        px_grad, _ = gradients(pool, {"px": px, "py": py, "vendor": vendor}, [1, 1])
        assert np.isnan(px_grad).any((1, 2)).tolist() == [not vendor] * 2


@pytest.mark.parametrize("boundary", [[-1, 0, 4, 6], [0, -(2**63), 4, 6], [0, 0, 5, 6], [0, 0, 4, 2**32 + 1]])
def test_a_boundary_outside_the_lattice(pool, random, boundary):
    call = lattices(random, 2, 4, 6) | {"opt_boundary": np.array([[0, 0, 4, 6], boundary])}
    reason = f"opt_boundary[1] is {boundary}, but must lie within [0, 0, 4, 6]"
    with faults(reason):
        pool.ops.mutual_information_forward(**call)
    with faults(reason):
        pool.ops.mutual_information_backward(**call, p=np.zeros((2, 5, 7), np.float32), ans_grad=[1, 1])


@pytest.mark.parametrize(("overwrite", "expected"), [(False, [3, 3]), (True, [3, 0])])
def test_c_overwrites_ans_grad_with_what_reaches_the_first_cell(runtime, random, overwrite, expected):
    call, (handle, queue) = lattices(random, 2, 4, 6), handle_and_queue()
    call["px"][1, 2] = -np.inf
    px, py = call.values()
    p, ans_grad = mutual_information(px, py)[0].astype(np.float32), tensor(np.float32([3, 3]))
    inputs = *tensor(px), *tensor(py), None, None, *tensor(p), *ans_grad
    ok(
        mluop.mluOpMutualInformationBackward(
            handle, *inputs, overwrite, upload(p), p.nbytes, *tensor(px), *tensor(py)
        )
    )
    ok(cnrt.cnrtQueueSync(queue))
    assert_close(download(ans_grad[1], 2), expected)
