import torch
from torchvision.models.detection import fasterrcnn_resnet50_fpn

from tests.support.stock import stock

BOXES = torch.tensor([[4.0, 6, 40, 50], [30, 10, 90, 60], [2, 2, 150, 120]])
TARGETS = [{"boxes": BOXES, "labels": torch.tensor([1, 2, 1])}] * 2


def losses_and_gradients(model, step):
    torch.manual_seed(step)
    model.zero_grad()
    losses = model(list(torch.rand(2, 3, 128, 160)), TARGETS)
    sum(losses.values()).backward()
    return losses, {name: one.grad for name, one in model.named_parameters()}


def test_three_training_steps_give_the_stock_losses_and_gradients(installed):
    """Both take each step from the same weights. A last bit there can swap two proposals, and so change the sample."""
    torch.manual_seed(0)
    model = fasterrcnn_resnet50_fpn(
        weights=None,
        weights_backbone=None,
        num_classes=3,
        min_size=128,
        max_size=160,
        box_batch_size_per_image=32,
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)
    for step in range(3):
        with stock():
            stock_losses, stock_gradients = losses_and_gradients(model, step)
        losses, gradients = losses_and_gradients(model, step)
        torch.testing.assert_close(losses, stock_losses, rtol=1e-5, atol=1e-6)
        for name, expected in stock_gradients.items():
            # There is room for a ReLU whose input rounds to the other side of 0.
            assert (gradients[name] - expected).norm() <= 1e-2 * expected.norm(), name
        optimizer.step()
