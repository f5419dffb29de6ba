import json
import signal
from itertools import pairwise

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool.runtime.context import current_device
from mlupool_proto.encoding import wire
from tests.support import programs
from tests.support.c_style import (
    download,
    handle_and_queue,
    held,
    ok,
    pattern,
    placed,
    tensor,
    upload,
    upload_to,
)
from tests.support.servers import eventually

X = np.float32([-1, 2, -3])


def tracks(path):
    """The slices of each track, by the names of its device and its queue."""
    events = json.loads(path.read_text())["traceEvents"]
    names = {(one["pid"], one["tid"]): one["args"]["name"] for one in events if one["ph"] == "M"}
    found = {}
    for one in events:
        if one["ph"] == "X":
            found.setdefault((names[one["pid"], 0], names[one["pid"], one["tid"]]), []).append(one)
    return found


def test_each_queue_has_its_copies_and_launches_in_order(tapped):
    path = tapped("TRACE", "trace.json")
    (handle, queue), other = handle_and_queue(), ok(cnrt.cnrtQueueCreate())
    desc, x = tensor(X)
    with held(queue):
        for _ in range(3):
            ok(mluop.mluOpAbs(handle, desc, x, desc, x))
        ok(cnrt.cnrtQueueWaitNotifier(placed(queue), other, 0))
        ok(cnrt.cnrtMemsetAsync(x, 0, 4, other))
        upload(pattern(3 << 20))
    ok(cnrt.cnrtQueueSync(other))
    assert download(x, 3).tolist() == [0, 2, 3]
    upload_to(1, X)
    ok(cnrt.cnrtSyncDevice())
    tapped()

    found = tracks(path)
    first, second, bulk = (
        found["device 0 (MLU590)", name] for name in (f"queue {queue.id}", f"queue {other.id}", "bulk copies")
    )
    assert [one["name"] for one in first] == ["host work", *["mluOpAbs"] * 3, "sync or notifier"]
    assert first[1]["args"]["tensors"] == "x: float32[3], y: float32[3]" and first[1]["args"]["queued_us"] > 0
    assert [one["name"] for one in second] == ["wait for notifier", "fill", "sync or notifier"]
    assert second[1]["ts"] > first[3]["ts"] + first[3]["dur"]
    assert sum(one["args"]["bytes"] for one in bulk) == 3 << 20
    assert [one["name"] for one in found["device 1 (MLU590)", "default queue"]] == ["copy to device"]
    for slices in found.values():
        assert all(one["ts"] + one["dur"] <= after["ts"] + 1e-3 for one, after in pairwise(slices))


def test_work_goes_on_while_the_program_does_not_wait(tapped):
    path = tapped("TRACE", "trace.json")
    handle, _ = handle_and_queue()
    desc, x = tensor(X)
    for _ in range(5000):
        ok(mluop.mluOpAbs(handle, desc, x, desc, x))
    eventually(lambda: path.read_bytes().count(b"mluOpAbs") == 5000, 60)


def test_failures_stick_or_not_as_they_do_untraced(tapped):
    path = tapped("TRACE", "trace.json")
    current_device().link.submit(wire.command(fill={"address": 1 << 60, "size": 1}))
    assert cnrt.cnrtSyncDevice() == cnrt.cnrtErrorQueue
    with mlupool.connect() as pool:
        px, py = pool.to_device(np.ones((1, 1, 2), np.float32)), np.ones((1, 2, 1), np.float32)
        spoiled = pool.ops.mutual_information_forward(px, py, opt_boundary=[[0, 0, 9, 9]]).ans
        with pytest.raises(mlupool.Fault):
            spoiled.numpy()
        assert pool.ops.abs([-1.0]) == [1]
    tapped()
    errors = [one for slices in tracks(path).values() for one in slices if "error" in one["args"]]
    assert errors[0]["name"] == "fill" and "none of this context's allocations" in errors[0]["args"]["error"]


def test_a_program_that_is_killed_leaves_whole_json(server, tmp_path):
    source = "mlupool.connect().ops.abs([1.0]), os.kill(os.getpid(), signal.SIGKILL)"
    with programs.started(source, MLUPOOL_TRACE=str(tmp_path / "t.json"), **server.environment()) as process:
        assert process.wait() == -signal.SIGKILL
    ((launch,),) = tracks(tmp_path / "t.json").values()
    assert launch["name"] == "mluOpAbs"
