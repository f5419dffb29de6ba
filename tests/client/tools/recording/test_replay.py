from itertools import pairwise
from pathlib import Path
from time import monotonic

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import mlupool
from mlupool.errors import FileError
from mlupool.tools.recording import format
from mlupool.tools.replay import script
from mlupool_proto.types.limits import FIRST_ADDRESS, MAX_READ_BYTES
from mlupool_proto.v1.recording_pb2 import Record
from tests.client.tools.recording.recordings import failures, kinds, play, records, write
from tests.support.c_style import pattern
from tests.support.servers import Server

STORED = Path(__file__).with_name("format-1.rec")
"""Written by the first release. It is never made again: every later one must replay it."""

OPENED = Record(link=1, opened={"model": "MLU590"})


def sent(*commands, **fields):
    return Record(link=1, sent={"commands": commands}, **fields)


def syncs(path, seconds):
    """A recording of a sync at each of those times."""
    steps = [
        (
            sent({"mark": {}, "ticket": ticket}, time=int(time * 1e9)),
            Record(link=1, result={"ticket": ticket}),
        )
        for ticket, time in enumerate(seconds, 1)
    ]
    return write(path, [OPENED, *(record for step in steps for record in step), Record(link=1, closed={})])


def tampered(path, tmp_path, change):
    """With `change` made to the floats of each result that has data."""
    changed = records(path)
    for record in (one for one in changed if one.result.data):
        record.result.data[:] = [
            change(np.frombuffer(one, np.float32)).tobytes() for one in record.result.data
        ]
    return write(tmp_path / "tampered.rec", changed)


def test_a_stored_recording_of_format_1_still_replays(replay):
    result = replay(STORED, "--check")
    (stage,) = result.report["stages"]
    assert (stage["checked"], stage["errors"], result.report["notes"]) == (7, 0, [])
    assert "Checked: 7. Wrong: 0." in result.output


def test_a_loop_that_reuses_addresses_replays(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLUPOOL_RECORD", str(path := tmp_path / "run.rec"))
    with mlupool.connect(server.address) as pool:
        for number in range(1, 9):
            assert pool.ops.abs(pool.to_device(np.full(number, -number, "f"))).numpy()[0] == number
    monkeypatch.delenv("MLUPOOL_RECORD")
    frees = [one.free for record in records(path) for one in record.sent.commands if one.free]
    assert len(set(frees)) < len(frees)
    assert [failures(play(path, server)) for _ in range(2)] == [[], []]


def test_old_bytes_past_a_counted_result_do_not_fail_a_replay(server, tmp_path, monkeypatch):
    """Over a network, all of a small result's room is read, before its count is known."""
    monkeypatch.setenv("MLUPOOL_LOCAL", "0")
    monkeypatch.setenv("MLUPOOL_RECORD", str(tmp_path / "run.rec"))
    litter = np.full(100, 7, np.int32)
    with mlupool.connect(server.address) as pool:
        boxes = pool.to_device(np.tile(np.float32([0, 0, 2, 0, 2, 2, 0, 2, 1]), (100, 1)))
        pool.ops.poly_nms(boxes)  # The freed block would not outlast a wait for the compiler.
        pool.to_device(litter)
        assert pool.ops.poly_nms(boxes).shape == (1,)
        pool.sync()
    monkeypatch.delenv("MLUPOOL_RECORD")
    changed = records(tmp_path / "run.rec")
    uploads = (command.allocate for record in changed for command in record.sent.commands)
    (upload,) = (one for one in uploads if one.data == litter.tobytes())
    upload.data = (litter + 1).tobytes()
    assert failures(play(write(tmp_path / "changed.rec", changed), server)) == []


def test_a_wrong_output_is_named_with_its_value(replay, server, tmp_path, monkeypatch):
    monkeypatch.setenv("MLUPOOL_RECORD", str(tmp_path / "run.rec"))
    with mlupool.connect(server.address) as pool:
        pool.ops.abs([-1.0, -2.0])
        pool.ops.sqrt(pool.to_device([1.0, 4.0])).numpy()
        pool.to_device([1.0, 8.0]).numpy()
    monkeypatch.delenv("MLUPOOL_RECORD")
    path = tampered(tmp_path / "run.rec", tmp_path, lambda floats: floats * np.float32([1, 1.0005]))
    assert failures(play(path, server)) == [
        "y of mluOpAbs has DIFF1 0.000333, above the threshold of 0: value 1 is 2.0, but 2.001 in the recording",
        "y of mluOpSqrt has DIFF1 0.000333, above the threshold of 0: value 1 is 2.0, but 2.001 in the recording",
        "a copy to the host differs: byte 4 is 0, but 98 in the recording",
    ]
    result = replay(path, "--check", "--tolerance", 0.001, status=3)
    assert "1 of 3 checked results are wrong" in result.output


def test_batches_leave_at_their_times_over_the_speed(server, tmp_path):
    path, began = syncs(tmp_path / "run.rec", [0, 1, 3]), monotonic()
    first, second, third, _ = play(path, server, speed=10)
    assert (second.due - first.due, third.due - first.due) == pytest.approx((0.1, 0.3))
    assert all(began <= one.due <= one.sent <= one.ended for one in (first, second, third))


def test_a_batch_waits_for_the_results_before_it_and_counts_from_when_it_was_due(server, tmp_path):
    for one, after in pairwise(play(syncs(tmp_path / "run.rec", [0] * 20), server, speed=1)):
        assert after.due == one.due and after.sent >= one.ended


def test_copies_in_several_workers_make_one_report(replay, tmp_path):
    path = syncs(tmp_path / "run.rec", np.linspace(0, 1, 11))
    result = replay(path, STORED, "--copies", 3, "--workers", 2, "--speed", "5x", "--stagger", 0.3)
    (stage,) = result.report["stages"]
    counts = {kind["name"]: kind["requests"] for kind in stage["kinds"]}
    assert counts["sync or notifier"] == 3 * (11 + 1) and counts["abs"] == 3
    assert stage["seconds"] >= 0.2 + 0.3 * 4 / 6 and stage["utilization"] > 0
    assert stage["throughput"] * stage["seconds"] == pytest.approx(stage["requests"])
    assert "6 copies at 5x" in result.output


def test_a_broken_threshold_sets_the_status(replay, tmp_path):
    result = replay(syncs(tmp_path / "run.rec", [0] * 40), "--p99", 0.001, status=3)
    assert "p99 is" in result.report["problems"][0]


def test_a_timing_only_pool_takes_a_replay_but_no_check(replay):
    with Server("--timing", "only") as hollow:
        assert replay(STORED, "--address", hollow.address).report["stages"][0]["errors"] == 0
        assert "timing-only" in replay(STORED, "--check", "--address", hollow.address, status=1).output


def test_a_file_cut_anywhere_gives_the_records_before_the_cut(tmp_path):
    whole, everything = STORED.read_bytes(), records(STORED)
    ends = np.cumsum([len(format.frame(record)) for record in everything])
    ends += len(whole) - ends[-1]
    for size in range(ends[0], len(whole)):
        for tail in (b"", bytes(4096)):
            (path := tmp_path / "cut.rec").write_bytes(whole[:size] + tail)
            # Zeros can complete a record that ends in them.
            intact = size + len(whole[size:]) - len(whole[size:].lstrip(b"\0")) if tail else size
            assert records(path) == everything[: np.searchsorted(ends, intact, "right")]


def test_a_cut_file_replays_and_says_so(replay, tmp_path):
    (path := tmp_path / "cut.rec").write_bytes(STORED.read_bytes()[:-200])
    report = replay(path, "--check").report
    assert 0 < report["stages"][0]["checked"] < 7 and "cut.rec was cut off" in report["notes"][0]


@given(st.integers(8, STORED.stat().st_size - 1), st.integers(1, 255))
def test_any_changed_byte_is_noticed(tmp_path_factory, place, bits):
    damaged = bytearray(STORED.read_bytes())
    damaged[place] ^= bits
    assume((place, damaged[place]) != (len(format.MAGIC), 2))  # Format 2 includes format 1.
    (path := tmp_path_factory.getbasetemp() / "damaged.rec").write_bytes(damaged)
    with pytest.raises(FileError, match=r"is damaged near byte|has format"):
        script.survey(path)


@pytest.mark.parametrize(
    ("content", "options", "reason"),
    [
        (format.MAGIC + b"\3\0\0\0", [], "has format 3, but this mlupool reads formats 1 to 2"),
        (STORED.read_bytes().replace(b"\r\n", b"\n"), [], "was it copied as text?"),
        (STORED.read_bytes()[:20], [], "cut off before its first call"),
        (format.MAGIC[:5], [], "cut off before its first call"),
        ([], [], "cut off before its first call"),
        ([OPENED, OPENED], [], "opens a link twice"),
        ([Record(link=link, opened={}) for link in range(2000)], [], "more than 1024 at a time"),
        ([OPENED, sent({"write": {}}, omitted=[2**32 - 1])], [], "a batch has more than"),
        ([OPENED, sent(time=2**63)], [], "above the limit of 86400; raise --speed"),
        (
            [
                OPENED,
                sent({"hold": {}, "ticket": 1}, {"mark": {}, "ticket": 2}),
                Record(link=1, result={"ticket": 2}),
            ],
            ["--timeout", 0.2],
            "has not answered for 0.2 s",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_recording_names_its_cause(replay, tmp_path, content, options, reason):
    path = tmp_path / "bad.rec"
    path.write_bytes(content) if isinstance(content, bytes) else write(path, content)
    assert reason in replay(path, *options, status=1).output


def test_results_that_a_recording_never_takes_do_not_pile_up(server, tmp_path):
    region = {"address": FIRST_ADDRESS, "size": MAX_READ_BYTES}
    reads = [{"read": {"region": region}, "ticket": ticket} for ticket in range(1, 5000)]
    path = write(tmp_path / "greedy.rec", [OPENED, sent({"allocate": region}, *reads)])
    (reason,) = failures(play(path, server))
    assert "bytes of results unread" in reason


def test_commands_that_make_no_sense_are_errors(server, tmp_path):
    nonsense = sent(
        {"relaunch": pattern(21).tobytes()}, {"call": {"id": 5}, "ticket": 1}, {"launch": {"abs": {}}}
    )
    requests = play(
        write(tmp_path / "bad.rec", [OPENED, nonsense, Record(link=1, result={"ticket": 1})]), server
    )
    assert kinds(requests) == ["other", "last work of a context"] and len(failures(requests)) == 2


@pytest.mark.parametrize(
    ("options", "status", "reason"),
    [
        (["--speed", "0"], 2, "must be a number above 0, or max"),
        (["--speed", "nan"], 2, "must be a number above 0, or max"),
        (["--tolerance", "1"], 2, "--tolerance needs --check"),
        (["missing.rec"], 1, "missing.rec does not exist"),
        ([__file__], 1, "is no recording"),
    ],
)
def test_bad_options(replay, options, status, reason):
    assert reason in replay(STORED, *options, status=status).output


def test_a_recording_without_data_cannot_be_checked_or_overwritten(replay, tmp_path):
    path = write(tmp_path / "bare.rec", [OPENED], has_data=False)
    assert "recorded without data" in replay(path, "--check", status=1).output
    assert "would overwrite the recording" in replay(path, "--csv", path, status=1).output


def test_a_folder_of_cases_runs_to_its_end(replay, tmp_path):
    tensor = "{ shape { dims: 1 } value_f: %s }"
    for name, output in ("a", 1), ("b\x1b[2J", 2), ("c", "oops"):
        (tmp_path / f"{name}.prototxt").write_text(
            f'op_name: "abs" input {tensor % -1} output {tensor % output}'
        )
    (tmp_path / "d.prototxt").touch()
    assert replay(tmp_path, status=3, report=False).output.replace(f"{tmp_path}/", "").splitlines() == [
        "passed a.prototxt",
        "failed b\ufffd[2J.prototxt: y has DIFF1 0.5, above the threshold of 0.003",
        "failed c.prototxt: in value_f of output 1, a value is not a number",
        "failed d.prototxt: it is empty",
        "1 passed, 0 ran with no outputs to compare, 3 failed",
    ]
    assert "--copies is for recordings" in replay(tmp_path, "--copies", 2, status=2, report=False).output
