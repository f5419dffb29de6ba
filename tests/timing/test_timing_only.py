import subprocess
import sys

import numpy as np
import pytest

import mlupool
from mlupool import cnrt
from mlupool_proto.protocol import one_shot_metadata
from mlupool_proto.types.dtypes import FLOAT, INT32
from mlupool_proto.types.enums import Status
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from tests.support import raw
from tests.support.c_style import fails, ok, upload
from tests.support.raw import A, B, C, abs_launch, deduced, read_array
from tests.support.servers import CARRIERS, Server, resident

GIB = 1 << 30
BOXES, SCORES = np.ones((3, 4), np.float32), np.ones(3, np.float32)


@pytest.fixture(scope="module")
def hollow():
    with Server("--timing", "only", "--devices", "64") as running:
        yield running


@pytest.fixture
def channel(hollow):
    with raw.channel_to(hollow) as opened:
        yield opened


@pytest.fixture
def pool(hollow):
    with mlupool.connect(hollow.address) as connected:
        yield connected


def test_one_small_process_is_all_the_devices(hollow, channel):
    with raw.Context(channel) as context:
        assert [device.timing for device in context.welcome.devices] == [TIMING_ONLY] * 64
        for device in range(64):
            context.send(
                {"allocate": {"address": A, "size": 70 * GIB}},
                {"fill": {"address": A, "size": GIB, "value": 1}},
                {"launch": abs_launch(A, A, GIB)},
                device=device,
            )
        for device in range(64):
            assert context.do(device=device, inspect={}).free_memory == 10 * GIB
            context.do(device=device, mark={})
        (process,) = hollow.front.children(recursive=True)
        assert resident(process) < 200 << 20
        assert not any("numba" in mapped.path for mapped in process.memory_maps())


def test_arrays_have_shapes_but_no_values(pool):
    y = pool.ops.abs(pool.to_device(np.ones((700, 1000), np.float32)))
    pool.sync()
    assert (y.shape, y.dtype) == ((700, 1000), np.float32)
    for ask, wanted in [
        (y.numpy, "the contents of device memory"),
        (pool.to_device([1.0]).numpy, "the contents of device memory"),
        (lambda: pool.ops.abs([1.0]), "the values of y"),
    ]:
        with pytest.raises(mlupool.Refused, match=f"timing-only.*cannot give {wanted}"):
            ask()
    pool.sync()


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_length_that_the_data_decides_is_refused_where_it_is_needed(hollow, carrier):
    with hollow.as_default(carrier), mlupool.connect() as pool:
        boxes = pool.to_device(BOXES)
        keep = pool.ops.nms(boxes, pool.to_device(SCORES))
        pool.sync()
        for ask in keep.numpy, keep.__len__, lambda: pool.operator("array.index")(boxes, [keep]):
            with pytest.raises(mlupool.Refused, match=r"timing-only.*cannot give the length"):
                ask()
        pool.sync()


def test_a_deduced_call_needs_known_shapes_and_no_values(channel):
    with raw.Context(channel) as context:
        context.do(allocate={"address": A, "size": 16})
        context.do(**deduced("abs", [B], x=(A, FLOAT, [4])))
        assert context.do(**read_array(B), shapes_only=True).dims == [4]
        assert "cannot give the length or values" in context.ask(**read_array(B)).error.reason
        call = deduced("array.argsort", [C], x=B)
        call["call"]["deduce"]["bindings"] = [{"array": {"name": "axis", "dtype": INT32}}]
        call["call"]["operands"].insert(1, {"address": A})
        assert "cannot give the values of axis" in context.ask(**call).error.reason


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("size", [8, 1 << 22])
def test_a_copy_to_the_host_is_refused_and_writes_nothing(hollow, carrier, size):
    with hollow.as_default(carrier):
        pointer, host = upload(np.ones(size, np.uint8)), np.full(size, 7, np.uint8)
        to_host, queue = cnrt.cnrtMemcpyDevToHost, ok(cnrt.cnrtQueueCreate())
        fails(cnrt.cnrtMemcpy(host, pointer, size, to_host), cnrt.cnrtErrorArgsInvalid, "timing-only")
        fails(
            cnrt.cnrtMemcpyAsync(host, pointer, size, queue, to_host),
            cnrt.cnrtErrorArgsInvalid,
            "timing-only",
        )
        ok(cnrt.cnrtQueueSync(queue))
        assert (host == 7).all()


def test_pointers_are_still_checked(channel):
    with raw.Context(channel) as context:
        context.do(allocate={"address": A, "size": 16})
        assert "none of this context's allocations" in context.ask(launch=abs_launch(A, B)).error.reason


def test_a_one_shot_call_must_ask_for_shapes_only(channel):
    nms = raw.one_shot(channel, "Nms")
    request = {"boxes": {"dims": [1, 4], "values": [0, 0, 1, 1]}, "confidence": {"values": [1]}}
    refused = nms(request)
    assert refused.status == Status.MLUOP_STATUS_NOT_SUPPORTED
    assert "timing-only" in refused.reason
    output = nms(request, metadata=[(one_shot_metadata.SHAPES_ONLY, "1")]).output
    assert (output.dims, output.values, output.data) == ([-1], [], b"")


def test_the_devices_come_back_after_their_process_dies():
    with Server("--timing", "only", "--devices", "3") as server, raw.channel_to(server) as channel:
        with raw.Context(channel) as context:
            context.do(mark={})
            server.front.children()[0].kill()
            assert next(context.responses).HasField("lost")
        with raw.Context(channel) as context:
            for device in range(3):
                context.do(device=device, launch=abs_launch(0, 0, 0))
        assert len(server.front.children()) == 1


def test_the_embedded_server_takes_its_timing_from_the_environment(monkeypatch):
    monkeypatch.delenv("MLUPOOL_ADDRESS", raising=False)
    monkeypatch.setenv("MLUPOOL_TIMING", "only")
    program = "import mlupool; mlupool.connect().ops.abs([1.0])"
    assert (
        "timing-only"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
