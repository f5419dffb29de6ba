import os
import signal
import subprocess

import numpy as np
import pytest

import mlupool
from mlupool import cnrt, mluop
from mlupool.runtime.context import current_device
from mlupool.tools.replay import script
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool_proto.encoding import wire
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol import tokens
from mlupool_proto.types.limits import MAX_BATCH_BYTES
from tests.client.tools.recording.recordings import commands, failures, kinds, play, records
from tests.operators import table
from tests.support import programs
from tests.support.c_library import build
from tests.support.c_style import (
    download,
    handle_and_queue,
    held,
    in_threads,
    ok,
    pattern,
    placed,
    queue_on,
    tensor,
    upload,
    upload_to,
)
from tests.support.outside import ROOT
from tests.support.servers import Server

X = np.float32([-1.25, 2, -3])
LARGE = 5 << 20


def both_apis(size):
    """Gives the bytes that it sent."""
    data = pattern(size)
    handle, queue = handle_and_queue()
    desc, x = tensor(X)
    pointer, back = ok(cnrt.cnrtMalloc(size)), np.empty_like(data)
    with held(queue):
        for _ in range(3):
            ok(mluop.mluOpSqrt(handle, 0, desc, x, desc, x))
        ok(cnrt.cnrtMemcpyAsync(pointer, data, size, queue, cnrt.cnrtMemcpyHostToDev))
        ok(cnrt.cnrtMemcpyAsync(back, pointer, size, queue, cnrt.cnrtMemcpyDevToHost))
    ok(cnrt.cnrtQueueWaitNotifier(placed(queue), other := queue_on(1), 0))
    ok(cnrt.cnrtQueueSync(other))
    ok(cnrt.cnrtMemcpy(upload_to(1, X), x, X.nbytes, cnrt.cnrtMemcpyPeerToPeer))
    np.testing.assert_array_equal(back, data)
    with mlupool.connect() as pool:
        np.testing.assert_array_equal(pool.ops.abs(pool.to_device(X)).numpy(), abs(X))
        assert pool.ops.nms([[0, 0, 9, 9], [0, 0, 9, 8]], [0.1, 0.2], iou_threshold=0.5).tolist() == [1]
    return data.tobytes()


@pytest.mark.parametrize("size", [1000, LARGE])
def test_a_replay_gives_the_recorded_results(tapped, server, size):
    path = tapped("RECORD")
    sent = both_apis(size)
    tapped()
    assert sent[-500:] in path.read_bytes()
    assert not script.survey(path).cut
    requests = play(path, server)
    assert failures(requests) == []
    assert {"nms", "copy to host", "sync or notifier", "allocation"} <= set(kinds(requests))
    assert kinds(requests).count("last work of a context") == 3


@pytest.mark.parametrize("size", [1000, LARGE])
def test_without_data_the_file_has_sizes_alone(tapped, server, size):
    path = tapped("RECORD", RECORD_DATA=0)
    sent = both_apis(size)
    tapped()
    kept = path.read_bytes()
    assert (
        len(kept) < 10_000
        and sent[:8] not in kept
        and X.tobytes() not in kept
        and abs(X).tobytes() not in kept
    )
    assert sum(size for record in records(path) for size in record.omitted) == size + 4 * X.nbytes + 40
    assert failures(play(path, server, tolerance=None)) == []


@pytest.mark.parametrize("has_data", [0, 1])
def test_every_operator_replays(server, tmp_path, monkeypatch, has_data):
    monkeypatch.setenv("MLUPOOL_RECORD", str(tmp_path / "run.rec"))
    monkeypatch.setenv("MLUPOOL_RECORD_DATA", str(has_data))
    names = [*catalog.operators(), "kneron.roll", "megdnn.concat"]
    with mlupool.connect(server.address) as pool:
        for name in names:
            call = table.samples(name)[0]
            table.run(pool, name, call)
            table.run(pool, name, table.with_inputs(name, call, pool.to_device))
    monkeypatch.delenv("MLUPOOL_RECORD")
    requests = play(tmp_path / "run.rec", server, tolerance=0 if has_data else None)
    assert failures(requests) == [] and set(kinds(requests)) >= set(names)


def test_threads_and_contexts_share_the_file(tapped, server):
    def work(seed):
        with mlupool.connect() as pool:
            for size in range(1, 30):
                pool.ops.abs(-np.float32(pattern(size, seed)))
                download(upload(pattern(size, seed)), size, np.uint8)

    path = tapped("RECORD")
    in_threads(work, range(4))
    tapped()
    requests = play(path, server)
    assert failures(requests) == []
    assert kinds(requests).count("abs") == kinds(requests).count("copy to host") == 4 * 29


def test_memory_that_was_never_written_reads_the_same_again(tapped, server):
    path = tapped("RECORD")
    ok(cnrt.cnrtFree(upload(pattern(4096))))
    assert not download(ok(cnrt.cnrtMalloc(4096)), 1024).any()
    tapped()
    assert failures(play(path, server)) == []


def test_a_failure_that_the_program_met_is_no_error(tapped, server):
    path = tapped("RECORD")
    handle, queue = handle_and_queue()
    desc, x = tensor(X)
    ok(mluop.mluOpAbs(handle, desc, x + 4, desc, x))
    assert cnrt.cnrtQueueSync(queue) == cnrt.cnrtErrorQueue
    ok(cnrt.cnrtDeviceReset())
    download(upload(X), 3)
    tapped()
    assert sum(record.result.HasField("error") for record in records(path)) == 1
    assert failures(play(path, server)) == []


def test_a_batch_that_would_outgrow_the_limit_is_split(tapped, server, tmp_path):
    path = tapped("RECORD", TRACE=tmp_path / "trace.json")
    pointer = ok(cnrt.cnrtMalloc(16_000))
    write = wire.entry(
        wire.command(write={"region": {"address": pointer, "size": 16_000}, "data": bytes(16_000)})
    )
    last = wire.command(write={"region": {"address": pointer, "size": 11_000}, "data": b"!" * 11_000})
    batch = write * 261 + wire.entry(last)
    assert MAX_BATCH_BYTES - 2048 < len(batch) < MAX_BATCH_BYTES - 1024
    current_device().link.send(batch)
    current_device().link.flush()
    assert download(pointer, 2, np.uint8).tobytes() == b"!!"
    tapped()
    assert sum(command.HasField("write") for command in commands(path)) == 262
    assert failures(play(path, server)) == []


def test_a_c_program_is_recorded_and_captured(sdk, server, tmp_path, replay):
    build(sdk, ROOT / "examples/c/abs.c", tmp_path / "abs")
    variables = {"MLUPOOL_RECORD": "run.rec", "MLUPOOL_TRACE": "trace.json", "MLUOP_GEN_CASE": "2"}
    variables |= {"MLUOP_GEN_CASE_DUMP_DATA": "1", "MLUOP_GEN_CASE_DUMP_DATA_OUTPUT": "1"}
    subprocess.run("./abs", cwd=tmp_path, env=os.environ | server.environment() | variables, check=True)
    assert not script.survey(tmp_path / "run.rec").cut
    requests = play(tmp_path / "run.rec", server)
    assert "copy to host" in kinds(requests) and failures(requests) == []
    assert '"name":"mluOpAbs"' in (tmp_path / "trace.json").read_text()
    assert "1 passed, 0 ran" in replay(tmp_path / "gen_case", report=False).output


def test_a_program_that_is_killed_leaves_every_call_that_it_waited_for(server, tmp_path):
    source = """
        pool = mlupool.connect()
        for size in range(1, 21):
            pool.ops.abs(-np.ones(size, np.float32))
        with held(queue := handle_and_queue()[1]):
            ok(cnrt.cnrtMalloc(64))
            os.kill(os.getpid(), signal.SIGKILL)
    """
    with programs.started(
        source, MLUPOOL_RECORD=str(tmp_path / "run.rec"), **server.environment()
    ) as process:
        assert process.wait() == -signal.SIGKILL
    assert script.survey(tmp_path / "run.rec").cut
    requests = play(tmp_path / "run.rec", server)
    assert kinds(requests).count("abs") == 20 and failures(requests) == []


def test_earlier_files_and_other_processes_lose_nothing(server, tmp_path):
    source = """
        def work(count):
            with mlupool.connect() as pool:
                for _ in range(count):
                    pool.ops.abs([-1.0])

        turn, go = os.pipe()
        if not (child := os.fork()):
            os.read(turn, 1), work(2), os._exit(0)
        work(1)
        os.write(go, b"!"), os.waitpid(child, 0)
        if not (child := os.fork()):
            work(5), sys.exit()
        os.waitpid(child, 0), work(3)
    """
    path = tmp_path / "run.rec"
    path.write_text("precious")
    _, errors = programs.run(source, MLUPOOL_RECORD=str(path), **server.environment())
    assert f"so this one writes {tmp_path}/run.2.rec" in errors
    assert (tmp_path / "run.1.rec").read_text() == "precious"
    files = path, tmp_path / "run.2.rec", tmp_path / "run.3.rec"
    assert [kinds(play(one, server)).count("abs") for one in files] == [4, 2, 5]
    assert path.stat().st_mode & 0o077 == 0


def test_a_file_that_cannot_be_opened_stops_the_first_call(tapped):
    tapped("RECORD", "missing/run.rec")
    with pytest.raises(mlupool.Refused, match=r"MLUPOOL_RECORD is .*run\.rec.*No such file"):
        mlupool.connect()
    assert cnrt.cnrtMalloc(8)[0] != cnrt.cnrtSuccess and "MLUPOOL_RECORD" in mlupool.last_error()


def test_a_full_disk_ends_the_recording_and_not_the_program(server, tmp_path):
    source = """
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        with mlupool.connect() as pool:
            print(sum(pool.ops.abs([-1.0] * 50).sum() for _ in range(100)))
    """
    variables = {"MLUPOOL_RECORD": str(tmp_path / "run.rec"), "MLUPOOL_TRACE": str(tmp_path / "trace.json")}
    output, errors = programs.run(source, **variables, **server.environment())
    assert output == ["5000.0"] and errors.count("stops here") == 2
    requests = play(tmp_path / "run.rec", server)
    assert 5 < kinds(requests).count("abs") < 15 and failures(requests) == []


def test_a_recording_holds_no_token_secret_or_address(tmp_path, monkeypatch):
    token = tokens.create()
    (tmp_path / "pool.toml").write_text(f'[tenants.a]\ntokens = ["{tokens.digest(token)}"]\n')
    monkeypatch.setenv("MLUPOOL_RECORD", str(tmp_path / "run.rec"))
    with Server("--no-warm-up", "--config", tmp_path / "pool.toml") as guarded:
        connection = Connection(Target.from_environment(guarded.address, token))
        connection.link(0).ask(wire.command(mark={}))
        connection.close()
    kept = (tmp_path / "run.rec").read_bytes()
    assert commands(tmp_path / "run.rec")
    assert not any(
        one in kept for one in (token.encode(), connection.welcome.secret, guarded.address.encode())
    )


def test_nothing_is_loaded_while_the_variables_are_unset(server):
    source = """
        mlupool.connect().ops.abs([1.0]), mluop.mluOpAbs(handle_and_queue()[0], *2 * tensor(np.float32([1])))
        print([name for name in sys.modules if name.startswith("mlupool.tools")])
    """
    assert programs.run(source, **server.environment())[0] == ["[]"]
