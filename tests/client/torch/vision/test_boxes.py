import pytest
import torch
from torchvision import ops

from tests.support.stock import assert_same, stock

pytestmark = pytest.mark.usefixtures("installed")

NAN, INF = float("nan"), float("inf")


def scattered(count, seed=0):
    random = torch.Generator().manual_seed(seed)
    corners, sides = 200 * torch.rand(2, count, 2, generator=random)
    return torch.cat([corners, corners + sides / 2], 1), torch.randn(count, generator=random)


def on_a_grid(count, seed=0):
    """Many equal scores, IoUs that are simple fractions, and boxes that are flat or inverted."""
    random = torch.Generator().manual_seed(seed)
    corners, sides = torch.randint(12, (2, count, 2), generator=random).float()
    return torch.cat([corners, corners + sides - 2], 1), torch.randint(
        -2, 3, (count,), generator=random
    ).float()


def not_finite(count, seed=0):
    boxes, scores = on_a_grid(count, seed)
    random = torch.Generator().manual_seed(seed)
    for tensor in (boxes.view(-1), scores):
        for value in (NAN, INF, -INF, -0.0, 3e38):
            tensor[torch.rand(len(tensor), generator=random) < 0.03] = value
    return boxes, scores


@pytest.mark.parametrize("make", [scattered, on_a_grid, not_finite])
@pytest.mark.parametrize("threshold", [0, 0.1, 0.2, 0.3, 1 / 3, 0.5, 0.6, 0.7, 1, INF])
def test_nms_keeps_the_stock_boxes(make, threshold):
    for count in (0, 1, 30, 1000):
        assert_same(lambda boxes, scores: ops.nms(boxes, scores, threshold), *make(count))


def test_nms_takes_views_and_tensors_that_need_gradients():
    boxes, scores = scattered(300)
    table = torch.cat([boxes, scores[:, None]], 1).requires_grad_()
    assert_same(lambda table: ops.nms(table[::2, :4], table[::2, 4], 0.3), table)
    assert_same(lambda boxes, scores: ops.nms(boxes.T, scores, 0.3), boxes.T.contiguous(), scores)


def test_nms_of_halves_is_that_of_their_floats():
    boxes, scores = (one.half() for one in scattered(300))
    assert_same(
        lambda: ops.nms(boxes, scores, 0.3), reference=lambda: ops.nms(boxes.float(), scores.float(), 0.3)
    )


@pytest.mark.parametrize("make", [scattered, on_a_grid, not_finite])
@pytest.mark.parametrize("count", [0, 200, 3000])
@pytest.mark.parametrize(
    "label", [lambda x: x.long() * 0, lambda x: (80 * x).int(), lambda x: (1 / (x + 1e-4)).round() - 5]
)
def test_batched_nms_keeps_the_stock_boxes(make, count, label):
    labels = label(torch.rand(count, generator=torch.Generator().manual_seed(1)))
    assert_same(lambda *tensors: ops.batched_nms(*tensors, 0.3), *make(count), labels)


def test_batched_nms_does_not_call_nms_for_each_class(monkeypatch):
    arguments = *scattered(2000), torch.arange(2000) % 50, 0.3
    with stock():
        expected = ops.batched_nms(*arguments)
    monkeypatch.delattr(ops.boxes, "nms")
    assert torch.equal(ops.batched_nms(*arguments), expected)


@pytest.mark.parametrize("count", [100, 2000])
def test_autocast_widens_the_scores(count):
    boxes, scores = scattered(count)
    with torch.autocast("cpu"):
        assert_same(lambda: ops.batched_nms(boxes, scores.bfloat16(), torch.arange(count) % 3, 0.3))


def test_a_negative_threshold_goes_to_the_original(fallbacks):
    assert_same(lambda boxes, scores: ops.nms(boxes, scores, -0.1), *on_a_grid(50))
    assert "the IoU threshold is -0.1" in fallbacks()[0]


@pytest.mark.parametrize(
    ("boxes", "scores", "message"),
    [
        (torch.ones(3, 7), torch.ones(3), "4 elements"),
        (torch.ones(3, 4), torch.ones(2), "same number of elements"),
        (torch.ones(3, 4), torch.ones(3).half(), "same type"),
    ],
)
def test_a_mistake_gets_torchvisions_error(boxes, scores, message, fallbacks):
    with pytest.raises(RuntimeError, match=message):
        ops.nms(boxes, scores, 0.5)
    assert len(fallbacks()) == 1
