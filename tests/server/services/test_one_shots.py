"""The unary RPC of each operator."""

import base64
import json
import subprocess

import numpy as np
import pytest
from grpc import StatusCode
from hypothesis import given, settings
from hypothesis import strategies as st

import mlupool
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import MAX_ONE_SHOT_BYTES, MIB
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.megdnn_service_pb2 import FillRequest, FillResponse
from mlupool_proto.v1.mluop_service_pb2 import RoiAlignForwardRequest
from mlupool_server.programs import requests
from tests.support import long_kernels, raw
from tests.support.long_kernels import BOX, ENDLESS, MAP
from tests.support.outside import program
from tests.support.raw import packed
from tests.support.servers import Server, eventually


def grpcurl(server, name, request):
    command = [program("grpcurl"), "-plaintext", "-d", json.dumps(request), server.address]
    ended = subprocess.run([*command, f"mlupool.v1.MluOpService/{name}"], capture_output=True, text=True)
    return json.loads(ended.stdout) if ended.returncode == 0 else ended.stderr


def in_base64(*numbers):
    return base64.b64encode(np.float32(numbers).tobytes()).decode()


BOXES = {"dims": [3, 4], "values": [0, 0, 10, 10, 1, 1, 10, 10, 20, 20, 30, 30]}


@pytest.mark.parametrize(
    ("name", "sent", "output", "dtype", "dims", "elements"),
    [
        ("Abs", {"x": {"values": [-1.5, 2]}}, "y", "FLOAT", [2], {"values": [1.5, 2]}),
        ("Abs", {"x": {"data": in_base64(-1, 2)}}, "y", "FLOAT", [2], {"data": in_base64(1, 2)}),
        ("Abs", {"x": {"dtype": "MLUOP_DTYPE_HALF", "values": [-3]}}, "y", "HALF", [1], {"values": [3]}),
        ("Abs", {"x": {"dims": [0, 3]}}, "y", "FLOAT", [0, 3], {}),
        ("Log", {"x": {"values": [8, 0]}, "base": "MLUOP_LOG_2"}, "y", "FLOAT", [2], {"values": [3, "-Infinity"]}),
        ("Nms", {"boxes": BOXES, "confidence": {"values": [1, 3, 2]}}, "output", "INT32", [2], {"values": [1, 2]}),
    ],
)  # fmt: skip
def test_grpcurl_calls_with_plain_json(server, name, sent, output, dtype, dims, elements):
    expected = {"dtype": f"MLUOP_DTYPE_{dtype}", "dims": list(map(str, dims)), **elements}
    assert grpcurl(server, name, sent) == {output: expected}


def test_grpcurl_shows_why_a_call_failed(server):
    refused = grpcurl(server, "Div", {"x": {"values": [1, 2]}, "y": {"values": [1, 2, 3]}})
    assert refused["status"] == "MLUOP_STATUS_BAD_PARAM" and refused["reason"].startswith("mluOpDiv: ")
    malformed = grpcurl(server, "Abs", {"x": {"dims": [3], "values": [1]}})
    assert "InvalidArgument" in malformed and "mluOpAbs: x has dims [3], but 1 elements" in malformed


@pytest.mark.parametrize(
    ("x", "sentence"),
    [
        ({"values": [1], "data": bytes(4)}, "both values and data"),
        ({"data": bytes(5)}, "5 bytes, but each element takes 4"),
        ({"dims": [-1, -1], "values": [1]}, "has dims [-1, -1]"),
        ({"dims": [2**62, 4]}, "but 0 elements"),
        ({"dims": [1] * 33, "values": [1]}, "33 dims, above the limit"),
    ],
)
def test_a_malformed_tensor_is_an_invalid_argument(channel, x, sentence):
    code, reason = raw.refusal(raw.one_shot(channel, "Abs"), {"x": x})
    assert code == StatusCode.INVALID_ARGUMENT and sentence in reason


def test_bytes_that_do_not_parse_are_an_invalid_argument(channel):
    found = raw.refusal(channel.unary_unary("/mlupool.v1.MluOpService/Abs"), b"\xff")
    assert found == (StatusCode.INVALID_ARGUMENT, "the request is not a valid AbsRequest")


@pytest.mark.parametrize(
    ("name", "sent", "sentence"),
    [
        ("Abs", {}, "x"),
        ("Abs", {"x": {"dtype": 99, "values": [1]}}, "names no type"),
        ("Abs", {"x": {"dtype": "MLUOP_DTYPE_INT32", "values": [0.5]}}, "x: "),
        ("Abs", {"x": {"dtype": "MLUOP_DTYPE_INT8", "values": [1]}}, "INT8"),
        ("Log", {"x": {"values": [1]}, "base": 7}, "base"),
        ("RoiAlignForward", {"input": packed(MAP), "boxes": packed(BOX + 1)}, "batch index 1"),
    ],
)
def test_the_librarys_verdict_is_a_status_that_does_not_stick(channel, name, sent, sentence):
    response = raw.one_shot(channel, name)(sent)
    assert response.status and response.reason.count(f"mluOp{name}") == 1 and sentence in response.reason
    assert raw.one_shot(channel, "Abs")({"x": {"values": [-1]}}).y.values == [1]


@settings(max_examples=300)
@given(
    name=st.sampled_from(["Abs", "Log", "Sqrt"]),
    x=st.fixed_dictionaries(
        {},
        optional={
            "dtype": st.integers(-1, 20),
            "dims": st.lists(st.sampled_from([0, 1, 2, -1, 2**31, 2**63 - 1]), max_size=10),
            "values": st.lists(st.floats(), max_size=4),
            "data": st.binary(max_size=8),
        },
    ),
)
def test_any_tensor_gets_an_answer_or_a_reason(channel, name, x):
    call = raw.one_shot(channel, name).future({"x": x})
    assert call.code() in (StatusCode.OK, StatusCode.INVALID_ARGUMENT), call.details()
    if call.code() == StatusCode.OK:
        assert call.result().HasField("y") != bool(call.result().reason)
        assert "internal error" not in call.result().reason


def test_a_setting_of_minus_zero_is_not_taken_for_an_earlier_zero(channel):
    fill = channel.unary_unary(
        "/mlupool.megdnn.v1.MegDnnService/Fill", FillRequest.SerializeToString, FillResponse.FromString
    )
    filled = [fill(FillRequest(value=value, shape=[1])).dst.values[0] for value in (0.0, -0.0)]
    assert np.signbit(filled).tolist() == [False, True]


def test_the_largest_call_works_and_its_memory_is_given_back():
    x = np.arange(MAX_ONE_SHOT_BYTES // 4 - 8, dtype=np.float32)
    with Server() as server, raw.channel_to(server) as channel:
        call = raw.one_shot(channel, "Abs")
        call({"x": packed(x[:MIB])})
        before = (device := server.device()).memory_info().rss
        assert call({"x": packed(-x)}).y.data == x.tobytes()
        assert (
            raw.refusal(call, {"x": {"data": bytes(MAX_ONE_SHOT_BYTES)}})[0] == StatusCode.RESOURCE_EXHAUSTED
        )
        eventually(lambda: device.memory_info().rss < before + 32 * MIB)


def test_outputs_above_the_limit_are_refused_before_they_are_made(channel):
    boxes = packed(np.ones((4097, 5), np.float32))
    code, reason = raw.refusal(raw.one_shot(channel, "BoxIouRotated"), {"bbox1": boxes, "bbox2": boxes})
    assert code == StatusCode.RESOURCE_EXHAUSTED and f"{4 * 4097**2} bytes" in reason


def test_concurrent_calls_of_many_shapes_each_get_their_own_answer(channel):
    call = raw.one_shot(channel, "Abs")
    arrays = [np.full(400_000 if n % 50 == 0 else n, n, np.float32) for n in range(1, 301)]
    calls = [call.future({"x": packed(-x)}) for x in arrays]
    assert [one.result().y.data for one in calls] == [x.tobytes() for x in arrays]
    assert all(call({"x": packed(-x)}).y.data == x.tobytes() for x in arrays)


def test_a_kernel_ends_with_its_call_and_a_call_with_its_device():
    endless = {"input": packed(MAP), "boxes": packed(BOX), **ENDLESS}
    with Server() as server, raw.channel_to(server) as channel, mlupool.connect(server.address) as pool:
        long_kernels.warm_up(pool)
        call = raw.one_shot(channel, "RoiAlignForward").future(endless)
        runner = long_kernels.busy_runner(server)
        assert raw.one_shot(channel, "Abs")({"x": {"values": [-1]}}).y.values == [1]
        call.cancel()
        eventually(lambda: not runner.is_running() and len(set(pool.memory_info())) == 1)

        long_kernels.warm_up(pool)
        call = raw.one_shot(channel, "RoiAlignForward").future(endless)
        long_kernels.busy_runner(server)
        server.device().kill()
        assert call.code() == StatusCode.UNAVAILABLE and "device 0 was lost" in call.details()
        eventually(lambda: "restarting" in server.log())
        assert raw.one_shot(channel, "Abs")({"x": {"values": [-1]}}).y.values == [1]


def test_a_verdict_is_the_same_whatever_came_before():
    x = {"dims": [1, 1, 2, 2], "values": [1, 2, 3, 4]}
    usual = {
        "input": x,
        "boxes": {"dims": [1, 5], "values": [0, 0, 0, 1, 1]},
        "pooled_height": 1,
        "pooled_width": 1,
    }
    changes = [
        {},
        *({"spatial_scale": scale} for scale in (1, 0.0, -0.0, np.nan)),
        *({"sampling_ratio": ratio} for ratio in (0, 1, -1)),
        *({"aligned": aligned} for aligned in (False, True)),
        *({"input": {**x, "dtype": dtype}} for dtype in ("MLUOP_DTYPE_FLOAT", "MLUOP_DTYPE_INT32")),
        {"input": {"dims": x["dims"], "data": bytes(16)}},
    ]
    operator = catalog.find("roi_align_forward")

    def verdict(change):
        try:
            encoded = RoiAlignForwardRequest(**usual | change).SerializeToString()
            request, _ = requests.read(operator, memoryview(encoded))
            call = request.checked(MLU590, (), ()) or request.check(MLU590, (), ())
        except Error as error:
            return error.reason
        return call.launch, request.has_data

    def cold(change):
        requests._requests.clear()
        return verdict(change)

    expected = list(map(cold, changes))
    assert {type(one) for one in expected} == {str, tuple}
    assert [verdict(change) for change in changes * 2] == expected * 2
