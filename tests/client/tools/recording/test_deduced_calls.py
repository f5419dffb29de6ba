"""Recordings and timelines of calls whose shapes only the device knows."""

import asyncio
import json
from contextlib import contextmanager

import numpy as np
import pytest

import mlupool
import mlupool.aio
from benchmarks.transport.detection import frames, ours, sweeps
from mlupool.tools.replay import shapes
from mlupool_proto.v1.pool_pb2 import CAUSE_CANCELLED
from mlupool_proto.v1.recording_pb2 import Record
from tests.client.tools.recording.recordings import commands, failures, kinds, play, records, write
from tests.support.counted_chains import BOXES, KEPT, SCORES, kept_boxes, missed_deadline
from tests.support.servers import Server, eventually


@pytest.fixture(scope="module")
def hollow():
    with Server("--timing", "only") as running:
        yield running


@pytest.fixture
def recording(server, tmp_path):
    """Gives a pool that writes run.rec and trace.json."""

    @contextmanager
    def recording(has_data=True, local=True, traced=False, on=server):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MLUPOOL_RECORD", str(tmp_path / "run.rec"))
            patch.setenv("MLUPOOL_RECORD_DATA", str(int(has_data)))
            patch.setenv("MLUPOOL_LOCAL", str(int(local)))
            if traced:
                patch.setenv("MLUPOOL_TRACE", str(tmp_path / "trace.json"))
            with mlupool.connect(on.address) as pool:
                yield pool

    return recording


def slices(path):
    """The name and the arguments of each."""
    events = json.loads(path.read_text())["traceEvents"]
    return [(one["name"], one["args"]) for one in events if one["ph"] == "X"]


def traced_replay(path, server, name="replay.json", **options):
    """The slices of a replay's own timeline. It must have no failures."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLUPOOL_TRACE", str(trace := path.with_name(name)))
        assert failures(play(path, server, **options)) == []
    return slices(trace)


def work_in(found):
    """The shapes of the launches, and the sizes of the copies to the host that have any bytes."""
    work = [
        (name, args.get("tensors") or args.get("bytes"))
        for name, args in found
        if name not in ("copy to device", "fill")
    ]
    return [one for one in work if one[1]]


@pytest.mark.parametrize("local", [True, False])
@pytest.mark.parametrize("traced", [True, False])
def test_a_chain_replays_with_its_results(recording, server, tmp_path, local, traced):
    with recording(local=local, traced=traced) as pool:
        np.testing.assert_array_equal(pool.ops.abs(kept_boxes(pool)).numpy(), BOXES[:KEPT])
    assert sum(one.call.HasField("deduce") for one in commands(tmp_path / "run.rec")) == 2
    requests = play(tmp_path / "run.rec", server)
    assert failures(requests) == [] and all(one.checked for one in requests[:-1])
    assert set(kinds(requests)) == {"copy to host", "last work of a context"}


@pytest.mark.parametrize(
    ("change", "tolerance", "reason"),
    [
        (
            lambda result: result.dims.append(1),
            0,
            "y of mluOpAbs has shape [5, 4], but [5, 4, 1] in the recording",
        ),
        (
            lambda result: result.data.__setitem__(0, (BOXES[:KEPT] * 1.0001).tobytes()),
            0,
            "y of mluOpAbs has DIFF1",
        ),
        (lambda result: result.data.__setitem__(0, (BOXES[:KEPT] * 1.0001).tobytes()), 0.001, None),
    ],
)
def test_a_check_knows_what_a_deduced_call_gave(recording, server, tmp_path, change, tolerance, reason):
    with recording() as pool:
        pool.ops.abs(kept_boxes(pool)).numpy()
    changed = records(tmp_path / "run.rec")
    change(next(one.result for one in changed if one.result.data))
    found = failures(play(write(tmp_path / "changed.rec", changed), server, tolerance))
    assert [one[: len(reason)] for one in found] == ([reason] if reason else [])


def test_the_timeline_has_the_real_shapes_and_bytes(recording, tmp_path):
    with recording(traced=True) as pool:
        pool.ops.abs(kept_boxes(pool)).numpy()
    assert work_in(slices(tmp_path / "trace.json"))[-2:] == [
        ("mluOpAbs", "x: float32[5, 4], y: float32[5, 4]"),
        ("copy to host", BOXES[:KEPT].nbytes),
    ]


@pytest.mark.parametrize("local", [True, False])
@pytest.mark.parametrize(("has_data", "timing_only"), [(False, False), (False, True), (True, True)])
def test_a_replay_that_cannot_deduce_does_the_recorded_work(
    recording, server, hollow, tmp_path, monkeypatch, has_data, timing_only, local
):
    monkeypatch.setattr(shapes, "_MOST_PREPARED", 1)
    with recording(has_data, local, traced=True) as pool:
        for _ in range(2):
            pool.ops.abs(kept_boxes(pool)).numpy()
    kept = (tmp_path / "run.rec").read_bytes()
    assert has_data == (BOXES[:KEPT].tobytes() in kept) == (SCORES.tobytes() in kept)
    target = hollow if timing_only else server
    replayed = traced_replay(tmp_path / "run.rec", target, tolerance=None, shapes_only=timing_only)
    assert work_in(replayed) == work_in(slices(tmp_path / "trace.json"))
    assert not any("error" in args for _, args in replayed)


def test_a_chain_that_failed_is_no_error_anywhere(recording, server, hollow, tmp_path):
    with recording() as pool:
        beyond = pool.operator("array.index")(kept_boxes(pool), [np.int32([KEPT])])
        with pytest.raises(mlupool.Fault):
            pool.ops.abs(beyond).numpy()
    assert failures(play(tmp_path / "run.rec", server)) == []
    assert failures(play(tmp_path / "run.rec", hollow, tolerance=None, shapes_only=True)) == []


def test_work_goes_on_while_a_recorded_program_does_not_wait(recording, tmp_path):
    with recording() as pool:
        boxes = kept_boxes(pool)
        for _ in range(3000):
            pool.ops.abs(boxes)
        eventually(lambda: sum(one.HasField("deduced") for one in records(tmp_path / "run.rec")) == 3001, 60)


@pytest.mark.parametrize("has_data", [True, False])
def test_a_missed_deadline_drops_the_same_work_when_observed_and_replays(
    recording, server, hollow, tmp_path, has_data
):
    with recording(has_data, traced=True) as pool:
        wanted = missed_deadline(pool)[0]
        np.testing.assert_allclose(wanted.numpy(), np.sqrt(BOXES[:KEPT]), rtol=1e-6)
    roots = [args for name, args in slices(tmp_path / "trace.json") if name == "mluOpSqrt"]
    assert "nothing came to need it" in roots[0]["error"] and "float32[5, 4]" in roots[1]["tensors"]
    path = tmp_path / "run.rec"
    assert any(one.result.error.cause == CAUSE_CANCELLED for one in records(path))
    assert failures(play(path, server, tolerance=0 if has_data else None)) == []
    assert failures(play(path, hollow, tolerance=None, shapes_only=True)) == []


def test_a_read_that_only_the_replay_cancels_is_no_error(server, tmp_path):
    read = {"read": {}, "ticket": 2}
    steps = [
        {"opened": {}},
        {"sent": {"commands": [{"hold": {}, "ticket": 1}, read, {"cancel": 2}, {"release": 1}]}},
        {"result": {"ticket": 2, "data": [b"1234"]}},
    ]
    requests = play(write(tmp_path / "run.rec", [Record(link=1, **one) for one in steps]), server)
    assert failures(requests) == [] and (requests[0].kind, requests[0].checked) == ("copy to host", False)


@pytest.mark.parametrize("threshold", [0.9, 2])
def test_masks_and_empty_results_keep_their_shapes(recording, server, hollow, tmp_path, threshold):
    with recording(traced=True) as pool:
        boxes = pool.to_device(BOXES)[pool.to_device(SCORES) > threshold]
        found = pool.concat([boxes, boxes + 1])[:, 0]
        kept = pool.ops.nms(boxes, boxes[:, 0], iou_threshold=0.5)
        assert [len(one) for one in pool.to_host(found, kept)] == ([16, 5] if threshold < 1 else [0, 0])
    assert failures(play(tmp_path / "run.rec", server)) == []
    replayed = traced_replay(tmp_path / "run.rec", hollow, tolerance=None, shapes_only=True)
    assert work_in(replayed) == work_in(slices(tmp_path / "trace.json"))


def detection(pool):
    ours.on_arrays(pool, pool.to_device(np.ones((1, 100, 168, 8), np.float32)), frames.frame(0))


def front_end(pool):
    ours.front_end(pool, list(map(pool.to_device, sweeps.FILTERS)), sweeps.points(0)[:20_000])


@pytest.mark.parametrize("chain", [detection, front_end])
@pytest.mark.parametrize("has_data", [True, False])
def test_whole_chains_replay_with_their_shapes(recording, server, hollow, tmp_path, chain, has_data):
    with recording(has_data, local=False, traced=True) as pool:
        chain(pool)
    recorded = work_in(slices(tmp_path / "trace.json"))
    assert work_in(traced_replay(tmp_path / "run.rec", server, tolerance=0 if has_data else None)) == recorded
    assert (
        work_in(traced_replay(tmp_path / "run.rec", hollow, tolerance=None, shapes_only=True, name="2.json"))
        == recorded
    )


@pytest.mark.parametrize("local", [True, False])
def test_the_tasks_of_an_event_loop_are_recorded(recording, server, tmp_path, local):
    async def serve():
        async with mlupool.aio.connect(server.address) as pool:
            return await asyncio.gather(*(pool.ops.abs(kept_boxes(pool)) for _ in range(50)))

    with recording(local=local, traced=True):
        assert {one.tobytes() for one in asyncio.run(serve())} == {BOXES[:KEPT].tobytes()}
    requests = play(tmp_path / "run.rec", server)
    assert failures(requests) == [] and kinds(requests).count("copy to host") >= 50
    assert [name for name, _ in slices(tmp_path / "trace.json")].count("mluOpAbs") == 50


def test_each_launch_of_a_replay_takes_the_modelled_time_of_the_real_one(recording, hollow, tmp_path):
    def durations(name):
        events = json.loads((tmp_path / name).read_text())["traceEvents"]
        return [one["dur"] for one in events if one.get("cat") == "launch"]

    with Server("--timing", "modelled", "--no-warm-up") as modelled:
        with recording(has_data=False, traced=True, on=modelled) as pool:
            detection(pool)
        traced_replay(tmp_path / "run.rec", modelled, "modelled.json", tolerance=None)
    traced_replay(tmp_path / "run.rec", hollow, "only.json", tolerance=None, shapes_only=True)
    assert durations("trace.json") == durations("modelled.json") == durations("only.json")
    assert len(set(durations("trace.json"))) > 3
