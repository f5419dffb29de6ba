"""mmcv has no sparse layers on a CPU, so these are compared with PyTorch's dense ones."""

import pytest
import torch
from mmcv import ops
from mmcv.ops import sparse_ops
from torch.func import functional_call
from torch.nn import functional

from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")
each_rank = pytest.mark.parametrize("space", [(9, 8), (5, 7, 6)], ids=str)


def sites_in(space, share=0.2):
    torch.manual_seed(0)
    sites = (torch.rand(2, *space) < share).nonzero().int()
    return sites[torch.randperm(len(sites))]


def dense(features, sites, space):
    return features.new_zeros(2, *space, features.shape[1]).index_put(tuple(sites.T), features).movedim(-1, 1)


def rows_at(maps, sites):
    return maps.movedim(1, -1)[tuple(sites.T)]


def convolved(maps, weight, transposed=False, **settings):
    if transposed:
        function = getattr(functional, f"conv_transpose{maps.ndim - 2}d")
        return function(maps, weight.movedim((-2, -1), (0, 1)), **settings)
    return getattr(functional, f"conv{maps.ndim - 2}d")(maps, weight.movedim((-1, -2), (0, 1)), **settings)


def reached(sites, space, taps, **settings):
    """The output sites, sorted."""
    marks = dense(torch.ones(len(sites), 1), sites, space)
    return convolved(marks, torch.ones(*taps, 1, 1), **settings)[:, 0].nonzero().int()


def check(layer, sites, space, reference, dtype=torch.float32):
    """`reference` takes dense maps and the weights, and gives dense maps and the output sites."""

    def sparse(features, weight):
        result = functional_call(layer, {"weight": weight}, ops.SparseConvTensor(features, sites, space, 2))
        return result.features, result.indices

    def expected(features, weight):
        maps, outputs = reference(dense(features.float(), sites, space), weight.float())
        return rows_at(maps, outputs).to(dtype), outputs

    tensors = (
        torch.randn(shape).to(dtype).requires_grad_() for shape in ((len(sites), 3), layer.weight.shape)
    )
    assert_same(sparse, *tensors, reference=expected, rtol=1e-4 if dtype == torch.float32 else 2e-3)


@each_rank
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
@pytest.mark.parametrize(
    ("kind", "taps", "settings"),
    [
        ("SparseConv", 3, {"stride": 2, "padding": 1}),
        ("SparseConv", 2, {"stride": 3}),
        ("SparseConv", 3, {"dilation": 2, "padding": 1}),
        ("SparseConvTranspose", 3, {"stride": 2, "padding": 1}),
        ("SparseConvTranspose", 2, {"stride": 3, "padding": 2}),
    ],
    ids=str,
)
def test_convolution(space, dtype, kind, taps, settings):
    layer = getattr(ops, f"{kind}{len(space)}d")(3, 5, taps, bias=False, **settings)
    sites, settings = sites_in(space), {**settings, "transposed": layer.transposed}
    outputs = reached(sites, space, layer.kernel_size, **settings)
    check(layer, sites, space, lambda *tensors: (convolved(*tensors, **settings), outputs), dtype)


@each_rank
@pytest.mark.parametrize("share", [0, 0.3])
@pytest.mark.parametrize("taps", [2, 3])
def test_submanifold_convolution_ignores_its_stride_and_padding(space, share, taps):
    layer = getattr(ops, f"SubMConv{len(space)}d")(3, 5, taps, stride=2, padding=4, bias=False)
    sites = sites_in(space, share)
    check(layer, sites, space, lambda *tensors: (convolved(*tensors, padding=taps // 2), sites))


def test_a_dilated_submanifold_filter_is_off_centre_and_its_fullest_tap_reads_the_site_itself():
    sites = torch.tensor([[0, 0, column] for column in (0, 1, 2, 5)], dtype=torch.int32)
    layer = ops.SubMConv2d(1, 1, (1, 3), dilation=2, bias=False)
    layer.weight.data = torch.tensor([1.0, 10, 100]).view(1, 3, 1, 1)
    result = layer(ops.SparseConvTensor(torch.tensor([[1.0], [2], [3], [4]]), sites, (1, 6), 1))
    assert result.features[:, 0].tolist() == [1 + 20, 2 + 30, 3 + 400, 4]


@each_rank
@pytest.mark.parametrize("share", [0.05, 0.9], ids=["more outputs", "fewer outputs"])
def test_inverse_convolution(space, share):
    sites, settings = sites_in(space, share), {"stride": 2, "padding": 1}
    down = getattr(ops, f"SparseConv{len(space)}d")(1, 1, 3, indice_key="down", **settings)
    coarse = down(ops.SparseConvTensor(torch.ones(len(sites), 1), sites, space, 2))
    assert (len(coarse.indices) > len(sites)) == (share < 0.5)
    up = getattr(ops, f"SparseInverseConv{len(space)}d")(3, 5, 3, indice_key="down", bias=False)
    up.register_forward_pre_hook(lambda _, inputs: inputs[0].indice_dict.update(coarse.indice_dict))
    settings |= {"transposed": True, "output_padding": 1}
    check(up, coarse.indices, coarse.spatial_shape, lambda *tensors: (convolved(*tensors, **settings), sites))


@each_rank
def test_a_grid_for_scratch_changes_nothing(space):
    call = sites_in(space), 2, space, 3, 2
    grid = torch.full((2, *space), -1, dtype=torch.int32)
    torch.testing.assert_close(
        sparse_ops.get_indice_pairs(*call, grid=grid), sparse_ops.get_indice_pairs(*call)
    )


@pytest.mark.parametrize("submanifold", [False, True])
def test_fused_convolution_adds_its_bias_unless_it_is_submanifold(submanifold):
    sites = sites_in((9, 8))
    outputs, *book = sparse_ops.get_indice_pairs(sites, 2, (9, 8), subm=submanifold)
    features, weight, bias = (torch.randn(shape).half() for shape in ((len(sites), 3), (3, 3, 3, 5), 5))
    rest = *book, len(outputs), False, submanifold
    expected = sparse_ops.indice_conv(features, weight, *rest) + bias * (not submanifold)
    torch.testing.assert_close(sparse_ops.fused_indice_conv(features, weight, bias, *rest), expected)


@each_rank
@pytest.mark.parametrize("share", [0, 0.3])
def test_max_pooling(space, share):
    """The zeros of the dense maps stand for mmcv's floor of 0."""
    sites, rank = sites_in(space, share), len(space)
    outputs = reached(sites, space, [3] * rank, stride=2)
    layer = getattr(ops, f"SparseMaxPool{rank}d")(3, stride=2)
    pool = getattr(functional, f"max_pool{rank}d")
    assert_same(
        lambda features: layer(ops.SparseConvTensor(features, sites, space, 2)).features,
        (torch.randn(len(sites), 4) - 1).requires_grad_(),
        reference=lambda features: rows_at(pool(dense(features, sites, space), 3, 2).relu(), outputs),
    )


def test_more_sites_than_the_real_library_takes():
    sites, layer = torch.ones(1, 1001, 1000).nonzero().int(), ops.SubMConv2d(1, 1, (1, 2), bias=False)
    features = torch.ones(len(sites), 1, requires_grad=True)
    layer(ops.SparseConvTensor(features, sites, (1001, 1000), 1)).features.sum().backward()
    assert layer.weight.grad.flatten().tolist() == [1001 * 999, 1001 * 1000]
