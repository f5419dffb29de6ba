"""The custom operators, each on the sample calls of tests/operators."""

import importlib
import subprocess
import sys

import pytest
import torch
from torch.utils._pytree import tree_leaves

import mlupool
from mlupool.torch import ops
from mlupool_proto.libraries import catalog
from tests.operators import table
from tests.support.tensors import as_tensor, dispatched, tensor_calls

pytestmark = pytest.mark.usefixtures("connected")

every_operator = pytest.mark.parametrize("name", sorted(catalog.operators("mluop")))


@every_operator
def test_results_are_those_of_the_numpy_api(name, pool):
    for call, tensors in tensor_calls(name):
        found = table.form_of(name).name_results(getattr(ops, name)(**tensors))
        expected = {key: as_tensor(array) for key, array in table.run(pool, name, call).items()}
        torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)
        assert all(one.is_contiguous() for one in found.values())


@every_operator
def test_opcheck(name):
    """Every sample has its schema, registration and fake kernel checked, and the first is traced too."""
    checks = ["test_schema", "test_autograd_registration", "test_faketensor", "test_aot_dispatch_dynamic"]
    for _, tensors in tensor_calls(name, with_gradients=True):
        outcome = torch.library.opcheck(*dispatched(name, tensors), test_utils=checks)
        assert outcome == dict.fromkeys(checks, "SUCCESS")
        checks = checks[:3]


def detect(maps, boxes, scores):
    keep = ops.nms(boxes, scores, iou_threshold=0.3, box_mode="diagonal")
    rois = torch.nn.functional.pad(boxes[keep], (1, 0))
    return ops.roi_align_forward(maps.permute(0, 2, 3, 1), rois, pooled_height=2).mean((1, 2))


def scene(boxes, height=12):
    torch.manual_seed(boxes)
    corners = 8 * torch.rand(boxes, 2)
    maps = torch.randn(2, 5, height, 14, requires_grad=True)
    return maps, torch.cat([corners, corners + 1 + 3 * torch.rand(boxes, 2)], 1), torch.rand(boxes)


def test_a_chain_with_a_length_from_the_data_compiles_once_for_all_sizes():
    compiled = torch.compile(detect, fullgraph=True, dynamic=True, backend="aot_eager")
    with torch._dynamo.config.patch(error_on_recompile=True, capture_dynamic_output_shape_ops=True):
        for maps, *rest in scene(30), scene(41, height=17):
            found, expected = compiled(maps, *rest), detect(maps, *rest)
            assert torch.equal(found, expected)
            assert torch.equal(
                *(torch.autograd.grad(one.square().sum(), maps)[0] for one in (found, expected))
            )


def test_settings_may_be_variables_of_a_compiled_function():
    def work(x, base, name, n):
        return ops.log(x, base=base), ops.log(x, base=name), ops.fft(x, n=n)

    compiled, x = torch.compile(work, fullgraph=True, dynamic=True, backend="aot_eager"), torch.rand(3, 8) + 1
    for settings in (2, "e", 4), (10, "2", 6):
        torch.testing.assert_close(compiled(x, *settings), work(x, *settings), rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_autocast_lets_mixed_precisions_meet_in_float32(dtype):
    maps, boxes, scores = scene(10)
    weight = torch.randn(3, 5, 1, 1, requires_grad=True)
    with torch.autocast("cpu", dtype):
        narrow = torch.nn.functional.conv2d(maps, weight)
        found = detect(narrow, boxes, scores)
    assert (narrow.dtype, found.dtype) == (dtype, torch.float32)
    expected = detect(narrow.float(), boxes, scores)
    assert torch.equal(found, expected)
    gradients = [torch.autograd.grad(one.sum(), weight, retain_graph=True)[0] for one in (found, expected)]
    assert torch.equal(*gradients)


@every_operator
def test_autocast_changes_no_call_in_float32(name):
    _, tensors = tensor_calls(name)[0]
    with torch.autocast("cpu"):
        found = getattr(ops, name)(**tensors)
    torch.testing.assert_close(found, getattr(ops, name)(**tensors), rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.permute(2, 0, 1),
        lambda x: x[::2, 1:, ::3],
        lambda x: x[:1].expand(3, -1, -1),
        lambda x: x[1, :, 3],
        lambda x: x[:0].mT,
        lambda x: torch.complex(x, x).conj(),
        lambda x: x.bfloat16().mT,
    ],
)
def test_any_view_is_taken_for_its_values(view):
    x = view(torch.randn(4, 5, 6))
    torch.testing.assert_close(ops.abs(x), x.abs())


def test_meta_tensors_give_shapes():
    maps, rois = torch.empty(2, 9, 9, 4, device="meta"), torch.empty(6, 5, device="meta")
    found = tree_leaves(ops.roi_pooling_forward(maps, rois, pooled_width=3))
    assert [(one.shape, one.dtype, one.is_meta) for one in found] == [
        ((6, 7, 3, 4), dtype, True) for dtype in (torch.float32, torch.int32)
    ]


def test_indices_may_be_int64():
    logits, labels = torch.randn(5, 3), torch.tensor([0, 2, 1, 3, 0])
    assert torch.equal(*(ops.focal_loss_sigmoid_forward(logits, one) for one in (labels, labels.int())))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ops.abs(torch.ones(3, dtype=torch.float64)), "float64"),
        (lambda: ops.abs(torch.ones(3, dtype=torch.complex128)), "the pool has no torch.complex128"),
        (lambda: ops.log(torch.ones(3), base="7"), "base is '7', but must be one of"),
        (lambda: ops.roi_align_forward(torch.ones(3), torch.ones(1, 5)), r"input has shape \(3,\)"),
        (lambda: ops.nms(torch.ones(3, 4, 4, 4, device="meta")), "boxes has shape"),
    ],
)
def test_a_bad_call_names_its_cause(call, words):
    with pytest.raises(mlupool.Refused, match=words):
        call()


def test_too_old_a_pytorch_is_named(monkeypatch):
    monkeypatch.setattr(torch, "__version__", torch.torch_version.TorchVersion("2.8.1+cpu"))
    with pytest.raises(ImportError, match=r"needs PyTorch 2\.9 or later, and this is 2\.8\.1"):
        importlib.reload(mlupool.torch)


def test_importing_mlupool_does_not_load_torch():
    code = "import sys, mlupool, mlupool.aio, mlupool.cli; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
