import pytest
import torch
from mmcv import ops
from mmcv.ops.multi_scale_deform_attn import (
    MultiScaleDeformableAttnFunction,
    multi_scale_deformable_attn_pytorch,
)

from tests.support.stock import assert_same, stock

pytestmark = pytest.mark.usefixtures("installed")

SHAPES, STARTS = torch.tensor([[13, 11], [6, 5]]), torch.tensor([0, 143])


def tensors(queries=7, dtype=torch.float):
    """The value, the locations, of which some are outside, and the weights."""
    torch.manual_seed(0)
    made = (
        torch.randn(2, 173, 3, 5),
        torch.rand(2, queries, 3, 2, 4, 2) * 1.4 - 0.2,
        torch.rand(2, queries, 3, 2, 4),
    )
    return [one.to(dtype).requires_grad_() for one in made]


def plain(value, locations, weights):
    return multi_scale_deformable_attn_pytorch(value, SHAPES, locations, weights)


def compiled(value, locations, weights):
    return MultiScaleDeformableAttnFunction.apply(value, SHAPES, STARTS, locations, weights, 64)


@pytest.mark.parametrize("function", [plain, compiled])
@pytest.mark.parametrize(("dtype", "error"), [(torch.float, 1e-4), (torch.half, 1e-2)], ids=str)
def test_against_stock(function, dtype, error):
    def reference(*given):
        return plain(*(one.float() for one in given)).to(dtype)

    assert_same(
        lambda *given: function(*given).add_(0),
        *tensors(dtype=dtype),
        reference=reference,
        rtol=error,
        atol=error,
    )


def test_a_name_imported_earlier_reaches_the_pool_until_uninstall():
    assert plain(*tensors()).grad_fn.name() == "_AttentionBackward"
    with stock():
        assert plain(*tensors()).grad_fn.name() != "_AttentionBackward"


def test_a_new_module_whose_points_are_all_on_pixel_centres():
    torch.manual_seed(0)
    layer = ops.MultiScaleDeformableAttention(16, 8, 2, dropout=0, batch_first=True)
    centres = torch.cat([(torch.cartesian_prod(*map(torch.arange, shape)) + 0.5) / shape for shape in SHAPES])
    keywords = {
        "reference_points": centres.flip(1)[None, :, None].expand(1, -1, 2, 2),
        "spatial_shapes": SHAPES,
    }

    def attend(query, offsets):
        return torch.func.functional_call(layer, {"sampling_offsets.bias": offsets}, query, keywords)

    assert_same(attend, torch.randn(1, 173, 16, requires_grad=True), layer.sampling_offsets.bias)


def test_autocast():
    value, locations, weights = tensors()
    assert_same(
        torch.autocast("cpu")(plain), value.bfloat16(), locations, weights.bfloat16(), rtol=2e-2, atol=2e-2
    )


def test_no_queries():
    assert_same(compiled, *tensors(queries=0), reference=plain)


def test_gradients_of_gradients():
    def slopes(value, locations, weights):
        return torch.autograd.grad(
            plain(value, locations, weights).square().sum(), weights, create_graph=True
        )

    value, locations, weights = tensors()
    assert_same(slopes, value.detach(), locations.detach(), weights)


def test_float64_and_graphs_use_the_original(fallbacks):
    assert_same(plain, *tensors(dtype=torch.double), rtol=0, atol=0)
    assert len(fallbacks()) == 1
    assert_same(torch.func.vmap(plain), *(one[None] for one in tensors()), rtol=0, atol=0)
    torch.testing.assert_close(torch.compile(plain, backend="eager")(*tensors()), plain(*tensors()))


def test_a_level_outside_the_value_is_named(fallbacks):
    value, *others = tensors()
    with pytest.raises(NotImplementedError, match="within the value's 172 keys"):
        compiled(value[:, 1:], *others)
    assert len(fallbacks()) == 1
