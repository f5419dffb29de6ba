"""The custom operators' gradients, against finite differences of their results."""

import gc
import weakref

import pytest
import torch
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves

import mlupool
from mlupool.torch import ops
from mlupool_proto.libraries import catalog
from tests.support.tensors import differentiable, tensor_calls

pytestmark = pytest.mark.usefixtures("connected")

OPERATORS = catalog.operators("mluop")
STEP, PROBES = 2**-8, 12


def projection(function, tensors):
    """A function for a weighted sum of the results that have a gradient."""
    weights = {
        index: torch.randn(one.shape, dtype=torch.float64) * one.isfinite()
        for index, one in enumerate(tree_leaves(function(**tensors)))
        if one is not None and one.requires_grad
    }
    assert weights

    def project(changed):
        results = tree_leaves(function(**tensors | changed))
        return sum((weight * results[index].nan_to_num(0, 0, 0)).sum() for index, weight in weights.items())

    return project


def slopes(project, key, tensor, index):
    """The difference quotients below and above one element."""
    values = []
    for step in (-STEP, 0, STEP):
        moved = tensor.detach().clone()
        moved.view(-1)[index] += step
        with torch.no_grad():
            values.append(float(project({key: moved})))
    return (values[1] - values[0]) / STEP, (values[2] - values[1]) / STEP


@pytest.mark.parametrize("name", [name for name in OPERATORS if differentiable(name)])
def test_gradients_are_the_true_ones(name):
    torch.manual_seed(0)
    telling = dict.fromkeys(differentiable(name), 0)
    for call, tensors in tensor_calls(name, with_gradients=True):
        inputs = {key: tensors[key] for key in telling if tensors.get(key) is not None}
        if call.get("vendor") or any(one.dtype != torch.float32 for one in inputs.values()):
            continue
        project = projection(getattr(ops, name), tensors)
        gradients = torch.autograd.grad(project({}), list(inputs.values()))
        for (key, tensor), gradient in zip(inputs.items(), gradients, strict=True):
            flat = gradient.flatten()
            for index in [*torch.randperm(len(flat))[:PROBES], *flat.abs().argsort()[-3:]]:
                below, above = slopes(project, key, tensor, index)
                slope = (below + above) / 2
                # At a kink, such as a change of maximum, there is no derivative to compare with.
                if abs(above - below) < 0.02 * max(1, abs(slope)):
                    assert float(flat[index]) == pytest.approx(slope, rel=0.01, abs=0.01), (key, index)
                    telling[key] += abs(slope) > 0.03
    assert all(telling.values()), telling


def test_every_backward_operator_is_in_a_gradient():
    formulas = " ".join(text for operator in OPERATORS.values() for text in operator.gradients.values())
    unused = [name for name in OPERATORS if "backward" in name and f"{name}(" not in formulas]
    # This one is sync_batch_norm_backward_elemt, from sums in place of means.
    assert unused == ["sync_batch_norm_backward_elemt_v2"]


def test_the_steps_of_batch_norm_together_have_its_gradient():
    torch.manual_seed(0)
    x, weight, bias = (torch.randn(shape, requires_grad=True) for shape in ((10, 3), 3, 3))
    means, invstds = zip(*map(ops.sync_batch_norm_stats, x.split([3, 7])), strict=True)
    pooled = ops.sync_batch_norm_gather_stats_with_counts(
        torch.stack(means), torch.stack(invstds), torch.tensor([3.0, 7.0])
    )
    found = ops.sync_batch_norm_elemt(x, pooled.mean, pooled.invstd, weight, bias)
    expected = torch.nn.functional.batch_norm(x, None, None, weight, bias, training=True)
    grad = torch.randn(10, 3)
    torch.testing.assert_close(*(torch.autograd.grad(y, (x, weight, bias), grad) for y in (found, expected)))


def test_a_gradient_that_no_operator_gives_raises_and_is_never_zero():
    maps, boxes = torch.randn(1, 8, 8, 2), torch.tensor([[0.0, 1, 1, 5, 5]], requires_grad=True)
    with pytest.raises(NotImplementedError, match="roi_align_forward has no gradient for boxes"):
        ops.roi_align_forward(maps, boxes).sum().backward()
    with pytest.raises(NotImplementedError, match="abs has no gradient for x"):
        ops.abs(boxes).sum().backward()


def test_a_second_derivative_raises():
    x = torch.rand(4, requires_grad=True)
    (gradient,) = torch.autograd.grad(ops.sqrt(x).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="sqrt_backward has no gradient for y"):
        gradient.sum().backward()


def test_a_tensor_whose_shape_is_enough_is_not_saved():
    leaf = torch.randn(1, 8, 8, 2, requires_grad=True)
    maps = leaf + 1
    storage = weakref.ref(maps.untyped_storage())
    bins = ops.roi_align_forward(maps, torch.tensor([[0.0, 1, 1, 5, 5]]))
    del maps
    gc.collect()
    assert storage() is None
    bins.sum().backward()
    assert float(leaf.grad.sum()) == pytest.approx(bins.numel())


def test_no_regions_give_a_gradient_of_zeros():
    maps = torch.randn(1, 8, 8, 2, requires_grad=True)
    ops.roi_align_forward(maps, torch.empty(0, 5)).sum().backward()
    assert torch.equal(maps.grad, torch.zeros_like(maps))


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_forward_mode_raises_and_is_never_zero():
    x, boxes = torch.rand(4), torch.tensor([[0.0, 0, 1, 1]])
    with pytest.raises(NotImplementedError, match="sqrt has no derivative in forward mode"):
        torch.func.jvp(ops.sqrt, (x,), (x,))
    with forward_ad.dual_level():
        with pytest.raises(NotImplementedError, match="sqrt has no derivative in forward mode"):
            torch.ops.mlupool.sqrt(forward_ad.make_dual(x, x))
        torch.testing.assert_close(ops.sqrt(x), x.sqrt())
        assert ops.nms(forward_ad.make_dual(boxes, boxes), x[:1]).tolist() == [0]


def test_a_backward_operator_s_refusal_keeps_its_words():
    maps = torch.randn(1, 2, 2, 4, requires_grad=True)
    output, _ = ops.border_align_forward(maps, torch.ones(1, 4, 4), pool_size=0)
    with pytest.raises(mlupool.Refused, match=r"BorderAlignBackward.*pool_size"):
        output.sum().backward()


def test_a_saturated_focal_loss_is_flat():
    logits = torch.tensor([[-100.0, 20, 3], [20, -50, 3]], requires_grad=True)

    def loss(logits):
        return ops.focal_loss_sigmoid_forward(logits, torch.tensor([0, 1]), saturate=True)

    (gradient,) = torch.autograd.grad(loss(logits).sum(), logits)
    torch.testing.assert_close(gradient, (loss(logits + 0.05) - loss(logits - 0.05)) / 0.1, rtol=0, atol=1e-3)
