"""Many programs on one call, and what a deadline or a cancellation drops."""

import signal
from contextlib import ExitStack
from itertools import islice

import numpy as np
import pytest
from grpc import StatusCode

from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.support import long_kernels, raw
from tests.support.long_kernels import BOX, ENDLESS, MAP
from tests.support.raw_programs import Programs, array, of, tensor
from tests.support.servers import eventually, frozen
from tests.support.tenants import Configured, bearer, token_of


def absolute(id, length=4, **fields):
    step = {"name": "y", "abs": {"x": tensor(np.full(length, -id, np.float32))}}
    return {"steps": [step], "outputs": ["y"], "id": id, **fields}


def pooling(samples, features=None):
    """A step that runs in the runner, and is endless with enough samples."""
    inputs = {"input": features or tensor(MAP), "boxes": tensor(BOX)}
    return {"name": "p", "roi_align_forward": {**inputs, **ENDLESS, "sampling_ratio": samples}}


@pytest.fixture(scope="module")
def server():
    with Configured(
        tenants={"a": {"admin": True}, "small": {"queued_work": "4 MiB", "contexts": 2}}
    ) as running:
        yield running
        assert not running.complaints()


@pytest.fixture
def programs(server, channel):
    yield Programs(channel, bearer("a"))
    eventually(lambda: not (tenant := status(server).tenants[0]).memory.used and not tenant.contexts.used)


def status(server):
    return admin.status(Target.from_environment(server.address, token_of("a")))


def test_every_program_gets_its_own_answer_and_then_the_call_ends(programs):
    lengths = {id: 300_000 if id % 200 == 0 else 1 + id % 5 for id in range(1, 2001)}
    requests = [absolute(id, length) for id, length in lengths.items()]
    with programs.stream() as stream:
        for start, stop in (0, 1), (1, 1), (1, 1025), (1025, 2000):
            stream.send(*requests[start:stop])
        stream.half_close()
        found = [(one.id, array(one.outputs[0])) for one in stream]
        assert stream.call.code() == StatusCode.OK
    assert sorted(id for id, _ in found) == list(lengths)
    assert all(np.array_equal(y, np.full(lengths[id], id)) for id, y in found)


@pytest.mark.parametrize("length", [1, 37, 1000])
def test_tiny_programs_that_are_alike_each_get_their_own_answer_or_failure(programs, length):
    """From the second message on they run as series. 37 is the byte `%`, which a format must escape."""
    x = np.arange(length, dtype=np.int8)

    def lookup(id):
        step = {
            "x": tensor(x + np.int8(id % 5)),
            "indices": [tensor(np.full(length, -1 if id % 7 else length))],
        }
        return {"steps": [{"name": "y", "array_index": step}], "outputs": ["y"], "id": id}

    with programs.stream() as stream:
        for _ in range(3):
            stream.send(*map(lookup, range(100)))
            found = {one.id: one for one in islice(stream, 100)}
            for id in range(100):
                if id % 7:
                    assert array(found[id].outputs[0]).tolist() == [(x + np.int8(id % 5))[-1]] * length
                else:
                    assert found[id].failed_step == "y" and found[id].reason.startswith(
                        "step y: array.Index: "
                    )


def test_a_failure_is_its_programs_alone(programs):
    failing = {
        1: ({"steps": []}, StatusCode.INVALID_ARGUMENT),
        2: ({"steps": [{"abs": {"x": {"stored": "gone"}}}]}, StatusCode.NOT_FOUND),
        3: ({"steps": [{"abs": {}}]}, StatusCode.OK),
        4: (
            {"steps": [{"name": "y", "megdnn_fill": {"shape": [20 * MIB]}}], "outputs": ["y"]},
            StatusCode.RESOURCE_EXHAUSTED,
        ),
    }
    with programs.stream() as stream:
        stream.send(*({**request, "id": id} for id, (request, _) in failing.items()), absolute(5))
        stream.half_close()
        found = {one.id: one for one in stream}
    assert array(found.pop(5).outputs[0]).tolist() == [5] * 4
    assert {id: one.code for id, one in found.items()} == {
        id: code.value[0] for id, (_, code) in failing.items()
    }
    assert all(one.status and one.reason for one in found.values())


def test_a_message_of_too_many_programs_ends_the_call_after_the_earlier_ones(programs):
    with programs.stream() as stream:
        stream.send(absolute(1))
        stream.send(*[{}] * 1025)
        assert next(stream).id == 1
        assert (
            raw.ending(stream.call) == StatusCode.INVALID_ARGUMENT
            and "1024 programs" in stream.call.details()
        )


def test_programs_are_answered_as_they_finish_and_the_last_kernel_ends_with_the_call(server, programs):
    programs.run(pooling(256))
    programs.run(*absolute(1)["steps"])
    with programs.stream() as stream:
        stream.send(*[{"steps": [pooling(ENDLESS["sampling_ratio"])], "id": 1}] * 3, absolute(2))
        assert next(stream).id == 2
        runner = long_kernels.busy_runner(server)
    eventually(lambda: not runner.is_running())


def test_a_long_kernel_holds_up_no_free_of_other_memory(server, programs):
    """Each small program frees its first step's output, and the next takes its queue. An upload follows a release."""
    steps = [*absolute(1)["steps"], {"name": "z", "abs": {"x": of("y")}}]
    programs.run(pooling(256), *steps)
    with programs.stream() as stream:
        stream.send({"steps": [pooling(ENDLESS["sampling_ratio"])]})
        runner = long_kernels.busy_runner(server)
        for id in 1, 2, 3:
            stream.send({"steps": steps, "id": id})
            assert next(stream).id == id
            assert programs.release(programs.store(MAP))
        assert long_kernels.busy_runner(server) == runner


@pytest.mark.parametrize("how", ["cancellation", "deadline", "timeout_seconds", "streamed timeout_seconds"])
def test_the_steps_that_have_not_begun_are_dropped(server, programs, how):
    """One program's first kernel waits in the frozen runner, and nineteen more programs wait behind it."""
    features = programs.store(MAP)
    steps = [pooling(256, features), {"abs": {"x": of("p")}}, {**pooling(256, features), "name": "q"}]
    assert not programs.run(*steps).status
    before, request = status(server).devices[0].launches, {"steps": steps}
    with frozen(*server.runners()), programs.stream() as stream:
        if how == "streamed timeout_seconds":
            stream.send(*[request | {"timeout_seconds": 0.5}] * 20)
            assert {next(stream).code for _ in range(20)} == {StatusCode.DEADLINE_EXCEEDED.value[0]}
        else:
            request |= {"timeout_seconds": 0.5} if how == "timeout_seconds" else {}
            options = {"metadata": programs.metadata, "timeout": 0.5 if how == "deadline" else None}
            calls = [programs.run_call.future(request, **options) for _ in range(20)]
            if how == "cancellation":
                eventually(lambda: status(server).devices[0].one_shots == 20)
                assert all(call.cancel() for call in calls)
            else:
                assert {call.code() for call in calls} == {StatusCode.DEADLINE_EXCEEDED}
        eventually(lambda: not status(server).devices[0].one_shots)
    assert not programs.run(*steps).status
    assert status(server).devices[0].launches - before <= 1 + len(steps)
    programs.release(features)


def test_the_programs_that_pass_the_tenants_limit_are_refused_one_by_one(server, channel):
    """Three outputs of 1 MiB fit. They wait in the frozen runner, and so make no room for the others."""
    fill = {"steps": [{"name": "y", "megdnn_fill": {"shape": [MIB // 4]}}], "outputs": ["y"], "packed": True}
    with Programs(channel, bearer("small")).stream() as stream:
        stream.send(fill)
        assert not next(stream).status
        eventually(lambda: not status(server).tenants[1].contexts.used)
        with frozen(*server.runners()):
            stream.send(*[fill] * 20)
            assert all("queued_work" in next(stream).reason for _ in range(17))
        assert not any(next(stream).status for _ in range(3))
        eventually(lambda: stream.send(fill) or not next(stream).status)


def test_idle_streams_hold_no_call_back(channel):
    small = Programs(channel, bearer("small"))
    with ExitStack() as stack:
        for stream in [stack.enter_context(small.stream()) for _ in range(5)]:
            stream.call.initial_metadata()
        assert not small.run(**absolute(1)).status


def test_a_timeout_covers_the_wait_for_room(server, channel):
    """Each call fits in the tenant's `queued_work`, but not beside the other and gRPC's copy of its response."""
    small, fill = Programs(channel, bearer("small")), {"name": "y", "megdnn_fill": {"shape": [3 * MIB // 8]}}
    assert not small.run(pooling(256)).status
    with frozen(*server.runners()):
        first = small.start(pooling(256), fill, outputs=["y"], packed=True)
        eventually(lambda: status(server).devices[0].one_shots)
        code, reason = raw.refusal(lambda: small.run(fill, outputs=["y"], packed=True, timeout_seconds=0.1))
    assert code == StatusCode.DEADLINE_EXCEEDED and "its timeout of 0.1 s" in reason
    assert not first.result().status


def test_a_draining_server_ends_a_stream_at_its_next_message():
    with (
        Configured(drain_seconds=60) as server,
        raw.channel_to(server) as channel,
        raw.Context(channel),
        Programs(channel).stream() as stream,
    ):
        stream.send(absolute(1))
        assert next(stream).id == 1
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: admin.status(Target.from_environment(server.address, None)).draining)
        stream.send(absolute(2))
        assert raw.ending(stream.call) == StatusCode.UNAVAILABLE
