import pytest
import torch
from mmcv import ops
from torch.nn import functional

from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")


def focal_loss(logits, target, gamma, alpha, weight):
    own = target[:, None] == torch.arange(logits.shape[1])
    toward = torch.where(own, logits, -logits).float()
    losses = (
        torch.where(own, alpha, 1 - alpha) * (-toward).sigmoid() ** gamma * -functional.logsigmoid(toward)
    )
    return (losses if weight is None else losses * weight[target, None]).to(logits.dtype)


@pytest.mark.parametrize(("dtype", "error"), [(torch.float, 1e-5), (torch.half, 5e-3)], ids=str)
@pytest.mark.parametrize(
    ("rows", "classes", "gamma", "weighed"),
    [(9, 4, 2, False), (9, 4, 1.5, True), (0, 4, 2, False), (2, 21000, 0, False)],
)
def test_against_plain_torch(rows, classes, gamma, weighed, dtype, error):
    torch.manual_seed(0)
    logits = (3 * torch.randn(classes, rows)).T.to(dtype).requires_grad_()
    # Without weights, there is also the background, and a label that is no class.
    target = torch.randint(classes, (rows,)) if weighed else torch.arange(rows) % (classes + 2) - 1
    settings = target, gamma, 0.3, torch.rand(classes).to(dtype) if weighed else None
    assert_same(
        lambda given: ops.sigmoid_focal_loss(given, *settings, "none"),
        logits,
        reference=lambda given: focal_loss(given, *settings),
        rtol=error,
        atol=error,
    )


@pytest.mark.parametrize(
    ("rows", "gamma", "weighed"), [(9, 2, False), (9, 1.5, True), (9, 0, True), (0, 2, False)]
)
def test_softmax_against_plain_torch(rows, gamma, weighed):
    def reference(given):
        entropy = functional.cross_entropy(given, target, reduction="none", ignore_index=-1)
        return 0.3 * (1 - (-entropy).exp()) ** gamma * entropy * (weight[target] if weighed else 1)

    torch.manual_seed(0)
    logits, target, weight = 3 * torch.randn(rows, 4), torch.arange(rows) % 5 - 1, torch.rand(4)
    # One sample is right beyond doubt, and two are as surely wrong.
    logits[1:4, 0] = 40
    settings = target, gamma, 0.3, weight if weighed else None, "sum"
    assert_same(
        lambda given: ops.softmax_focal_loss(given, *settings),
        logits.requires_grad_(),
        reference=lambda given: reference(given).sum(),
    )


def test_the_loss_saturates_as_a_float_probability_does():
    logits = torch.tensor([[-200, 17], [-50, 1e4]])
    losses = ops.sigmoid_focal_loss(logits, torch.tensor([0, 0]), 2.0, 0.5, None, "none")
    p = logits.sigmoid()
    right = torch.stack([p[:, 0], 1 - p[:, 1]], 1)
    torch.testing.assert_close(losses, -0.5 * right.clamp(min=torch.finfo().tiny).log())


def test_a_target_above_the_background_is_named(fallbacks):
    with pytest.raises(NotImplementedError, match="a target is 3"):
        ops.sigmoid_focal_loss(torch.ones(1, 2), torch.tensor([3]))
    assert len(fallbacks()) == 1
