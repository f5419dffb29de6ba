"""What travels to a remote pool, counted on the wire, and what stays on its device."""

import pytest
import torch
from mmcv import ops as mmcv
from torchvision import ops

import mlupool.torch
from mlupool.torch import connection, serving
from mlupool_proto.types.limits import MIB
from tests.support.relay import Network
from tests.support.servers import STREAM_CARRIERS, eventually, use_carrier
from tests.support.stock import stock
from tests.support.tenants import Configured

ROIS = torch.tensor([[0.0, 1, 2, 20, 17]] * 8)


@pytest.fixture(params=STREAM_CARRIERS)
def sent(request, installed, server, monkeypatch):
    """A function that gives the bytes which have gone to the server since it was last called."""
    with Network(server) as network, monkeypatch.context() as variables:
        use_carrier(variables, request.param)
        mlupool.torch.connect(network.address, device=1)
        server.await_carrier(request.param)
        counted = 0

        def take():
            nonlocal counted
            before, counted = counted, network.grpc.bytes_to_server + network.direct.bytes_to_server
            return counted - before

        take()
        yield take
        connection.current().pool.close()
    mlupool.torch.connect(server.address, device=0)


def layer(layout=torch.contiguous_format):
    """The maps, offsets, weight and mask of a deformable convolution, each of 36 KiB or more."""
    shapes = (1, 32, 32, 32), (1, 18, 32, 32), (32, 32, 3, 3), (1, 9, 32, 32)
    return [torch.randn(shape).contiguous(memory_format=layout).requires_grad_() for shape in shapes]


def convolve(maps, offset, weight, mask):
    return ops.deform_conv2d(maps, offset, weight, padding=1, mask=mask)


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
def test_backward_uploads_only_the_gradient(sent, layout):
    tensors = layer(layout)
    output = convolve(*tensors)
    assert sent() > sum(one.nbytes for one in tensors)
    output.backward(torch.randn_like(output))
    assert 0 < sent() - output.nbytes < 8192


def test_a_slice_saved_for_backward_is_not_uploaded(sent):
    maps, _, weight, _ = layer()
    offset, mask = torch.randn(2, 27, 32, 32, requires_grad=True).split([18, 9], dim=1)
    output = convolve(maps.expand(2, -1, -1, -1), offset, weight, mask)
    sent()
    output.backward(torch.randn_like(output))
    assert 0 < sent() - output.nbytes < 8192


@pytest.mark.parametrize("roi_pool", [ops.roi_pool, mmcv.roi_pool], ids=["torchvision", "mmcv"])
def test_a_result_saved_for_backward_is_not_uploaded(sent, roi_pool):
    output = roi_pool(torch.randn(1, 64, 32, 32, requires_grad=True), ROIS, 7)
    sent()
    output.backward(torch.randn_like(output))
    assert 0 < sent() - output.nbytes < 8192


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x.data, lambda x: x.numpy()])
def test_a_changed_tensor_is_uploaded_anew(sent, view):
    maps = torch.randn(1, 64, 32, 32)
    ops.roi_align(maps, ROIS, 2)
    assert sent() > maps.nbytes
    ops.roi_align(maps, ROIS, 2)
    assert sent() < 8192

    view(maps)[0, 40, 9, 9] = 1000
    with stock():
        expected = ops.roi_align(maps, ROIS, 2)
    torch.testing.assert_close(ops.roi_align(maps, ROIS, 2), expected)
    assert sent() > maps.nbytes


def test_device_memory_ends_with_the_tensors(sent):
    pool = connection.current().pool
    free = pool.memory_info()[0]
    tensors = layer()
    convolve(*tensors).sum().backward()
    assert pool.memory_info()[0] <= free - sum(one.nbytes for one in tensors)
    del tensors
    eventually(lambda: pool.memory_info()[0] == free)


@pytest.fixture
def small_pool(server, monkeypatch):
    with Configured(devices=[{"count": 1}], host_memory=32 * MIB) as own, monkeypatch.context() as variables:
        use_carrier(variables, "grpc")
        mlupool.torch.connect(own.address)
        yield
    mlupool.torch.connect(server.address, device=0)


def test_copies_make_way_when_memory_runs_out(small_pool):
    tensors = [torch.randn(MIB) for _ in range(12)]
    for tensor in tensors:
        assert torch.equal(mlupool.torch.ops.abs(tensor), tensor.abs())
    with pytest.raises(mlupool.OutOfMemory):
        mlupool.torch.ops.abs(torch.zeros(5 * MIB))


def test_a_call_runs_again_though_another_thread_freed_the_copies_first(small_pool):
    tensors = [torch.randn(MIB) for _ in range(5)]
    for tensor in tensors:
        connection.current().upload(tensor)

    def adapter(device):
        try:
            return device.download(device.upload(torch.ones(4 * MIB)))[0]
        finally:
            device.residents.clear()

    assert serving.run(adapter).all()
