"""Every operator, far above its usual size, gives the same results through every interface.

Ten times a model's tensors is up to 5 GiB, of which the host and the device each hold a copy. So a job stops
growing at TENFOLD_MIB, whose default is past every size at which data takes another way. Set it to 6000 for all.
"""

import os
from fnmatch import fnmatch

import grpc
import numpy as np
import pytest

import mlupool
from benchmarks.stretching import sized, tenfold
from mlupool.tools.load.sessions.one_shots import encode, response_arrays
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.libraries import catalog
from mlupool_proto.libraries.cvimath.operators import Table
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES, MIB
from tests.operators.table import every_operator, form_of
from tests.support.c_style import download
from tests.support.callers import TABLE, Caller, Python, method, run_arguments, status_in
from tests.support.commands import invoke
from tests.support.servers import disconnect_runtime

pytestmark = pytest.mark.acceptance

MOST = int(os.getenv("TENFOLD_MIB", "160")) * MIB

# The size of each model's job in benchmarks/operators, rounded up to these MiB. The first match counts.
MODELS = {
    0.3: "nms nms_rotated poly_nms",
    3: "box_iou_rotated diff_iou_* active_rotated_* sync_batch_norm_gather_*",
    6: "prior_box generate_proposals_v2 ball_query three_nn_forward points_in_boxes",
    25: "logspace ps_roi_* rotated_feature_* masked_col2im_* three_* voxelization get_indice_* mutual_*",
    320: "dcn_* sync_batch_norm_* megdnn.elemwise megdnn.add_update megdnn.*_multi_axis_vec",
    520: "adam_w cvimath.gemm",
    200: "ms_deform_* deform_* voxel_pooling_* roi_aware_* cvimath.atan* cvimath.set_* kneron.upsample_* "
    "megdnn.pow_c megdnn.type_cvt megdnn.cumsum",
    125: "*",
}


def model_size(name):
    return MIB * next(
        size for size, names in MODELS.items() if any(fnmatch(name, one) for one in names.split())
    )


@pytest.fixture(scope="module")
def channel(server):
    with grpc.insecure_channel(server.address, [("grpc.max_receive_message_length", -1)]) as opened:
        yield opened


def assert_same(results, expected, way):
    assert list(results) == list(expected), way
    for key, wanted in expected.items():
        found = results[key]
        assert (found.shape, found.dtype) == (wanted.shape, wanted.dtype), f"{key} {way}"
        assert np.array_equal(as_bytes(found), as_bytes(wanted)), f"{key} {way}"


def as_bytes(array):
    return array.reshape(-1).view(np.uint8)


def numpy_api(job, on_device):
    """The results by name. An older array and a later call show that the context is unharmed."""
    with mlupool.connect() as pool:
        older = pool.to_device([-7.0])
        returned = method(pool, job, pool.to_device if on_device else np.asarray)()
        named = form_of(job.operator.full_name).name_results(returned)
        results = {key: np.asarray(array) for key, array in named.items()}
        assert pool.ops.abs(older).numpy() == 7
    return results


def c_style(api, job, expected):
    """As much of each output as the array interfaces return."""
    try:
        caller = Caller(api)
        scope = caller.place(job)
        replies = [call() for call in caller.calls(job, scope)]
        assert not any(map(status_in, replies)), mlupool.last_error()
        results = {}
        for index, output in enumerate(Plan(job.call).returned):
            name, dtype = output.name, output.dtype
            if job.operator.full_name == "megdnn.cond_take":  # It allocates its outputs, and returns them.
                results[name] = download(replies[0][index].raw_ptr, replies[0][index].layout.shape, dtype)
            else:
                whole = download(scope[f"{job.call.tensors[name].pointer}_ptr"], output.spec.dims, dtype)
                results[name] = whole[tuple(map(slice, expected[name].shape))]
        return results
    finally:
        disconnect_runtime()


def one_shot(channel, job):
    path, request, parse = encode(job.example, job.arrays)
    response = channel.unary_unary(path, None, parse)(request)
    assert not response.status, response.reason
    return response_arrays(job.operator, response)


def check_one_shot(channel, job, expected):
    """Past the limit in either direction, the refusal names the limit, and the next call works."""
    sent = sum(array.nbytes for array in job.arrays.values())
    # An operator that has no input answers in doubles.
    due = sum(one.spec.bytes if sent else 8 * one.spec.count for one in Plan(job.call).returned)
    if sent >= 2048 * MIB:  # No protobuf client can encode it.
        return
    if max(sent, due) <= MAX_ONE_SHOT_BYTES:
        assert_same(one_shot(channel, job), expected, "as a one-shot call")
        return
    with pytest.raises(grpc.RpcError, match=str(MAX_ONE_SHOT_BYTES)) as refusal:
        one_shot(channel, job)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    small = sized(catalog.find("abs"), 1024, 0)
    assert_same(one_shot(channel, small), {"y": np.abs(small.arrays["x"])}, "after a refusal")


def command_line(job, folder, expected):
    try:
        result = invoke(*run_arguments(job, folder))
        assert result.exit_code == 0, result.output
        with np.load(folder / "out.npz") as saved:  # It has bfloat16 as float32.
            return {key: array.astype(expected[key].dtype, copy=False) for key, array in saved.items()}
    finally:
        for file in folder.iterdir():
            file.unlink()


def as_in_c(job):
    """The job that gives the array interfaces the C result: with the vendor's quirks, and the same tables."""
    has_quirks = any(setting.name == "vendor" for setting in form_of(job.operator.full_name).settings)
    job = job.but(vendor=True) if has_quirks else job
    job.arrays |= {name: TABLE for name, one in job.operator.tensors.items() if isinstance(one, Table)}
    return job


@every_operator
def test_ten_times_a_models_size(server, libraries, channel, tmp_path, name):
    job = sized(catalog.find(name), int(min(10 * model_size(name), MOST)), 0)
    fits_c = name != "poly_nms"  # The real library takes at most 9,769 boxes.
    job = as_in_c(job) if fits_c else job
    with server.as_default("local"):
        expected = numpy_api(job, on_device=True)
        assert_same(numpy_api(job, on_device=False), expected, "from host arrays")
        assert_same(command_line(job, tmp_path, expected), expected, "from mlupool run")
        if fits_c:
            assert_same(c_style(Python(), job, expected), expected, "in C style")
        if fits_c and job.operator.library.name == MLUOP:
            assert_same(c_style(libraries, job, expected), expected, "from the C library")
    with server.as_default("direct"):
        assert_same(numpy_api(job, on_device=True), expected, "from device arrays on gRPC")
        assert_same(numpy_api(job, on_device=False), expected, "from host arrays on gRPC")
    check_one_shot(channel, job, expected)


@every_operator
def test_ten_times_one_axis(server, channel, name):
    """Then some tensors are small enough to travel inside a command, and others are not."""
    for axis, job, _ in tenfold(sized(catalog.find(name), 2 * MIB, 0)):
        with server.as_default("local"):
            expected = numpy_api(job, on_device=True)
            assert_same(numpy_api(job, on_device=False), expected, f"from host arrays, with {axis}")
        with server.as_default("direct"):
            assert_same(numpy_api(job, on_device=False), expected, f"from host arrays on gRPC, with {axis}")
        check_one_shot(channel, job, expected)
