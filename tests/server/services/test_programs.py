"""A program's steps feed each other, and give what the same calls give one by one."""

import grpc
import numpy as np
import pytest
from grpc import StatusCode
from hypothesis import given, settings
from hypothesis import strategies as st

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.protocol.program_limits import MAX_STEPS
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.program_pb2 import RunRequest, RunResponse
from mlupool_server.programs import reading, runs, schedules
from tests.support import raw
from tests.support.chains import detection, detection_by_calls, frame, second, second_by_calls
from tests.support.raw_programs import Programs, array, of, tensor
from tests.support.relay import Relay
from tests.support.servers import Server, eventually

X = np.float32([-1, 4, -9])
ABS = {"name": "a", "abs": {"x": tensor(X)}}
SHAPE = {"setting": "shape", "length_of": "a"}
FEATURES = np.random.default_rng(0).random((1, 40, 50, 16), np.float32)


@pytest.fixture
def programs(channel):
    return Programs(channel)


@pytest.fixture
def pool(server):
    with mlupool.connect(server.address) as connected:
        yield connected


def test_the_field_numbers_that_the_front_knows_by_heart_are_the_protocols():
    sized, fixed32 = 2, 5
    assert RunRequest.STEPS_FIELD_NUMBER << 3 | sized == reading._STEPS_TAG
    assert (
        reading._ID_TAG
        == RunRequest.ID_FIELD_NUMBER << 3 | fixed32
        == RunResponse.ID_FIELD_NUMBER << 3 | fixed32
    )
    assert schedules._OUTPUTS_FIELD == RunResponse.OUTPUTS_FIELD_NUMBER
    assert (
        runs._KEPT_FIELD == RunResponse.KEPT_FIELD_NUMBER
        and runs._TIMES_FIELD == RunResponse.TIMES_FIELD_NUMBER
    )


@pytest.mark.parametrize("boxes", [0, 1, 40, 3000])
def test_the_detection_chain_gives_what_its_calls_give(programs, pool, boxes):
    features = programs.store(FEATURES)
    for seed in range(3):
        found = programs.arrays(*detection(features, *frame(seed, boxes)), outputs=["keep", "means"])
        expected = detection_by_calls(pool, FEATURES, *frame(seed, boxes))
        assert len(found[0]) or not boxes
        for one, other in zip(found, expected, strict=True):
            np.testing.assert_allclose(one, other, rtol=1e-5, strict=True)
    programs.release(features)


def test_settings_come_from_earlier_outputs(programs, pool):
    steps, outputs = second(seed=0)
    for one, other in zip(
        programs.arrays(*steps, outputs=outputs), second_by_calls(pool, seed=0), strict=True
    ):
        assert one.size
        np.testing.assert_allclose(one, other, rtol=1e-4, atol=1e-5, strict=True)


def test_a_binding_replaces_one_entry_of_a_list(programs):
    nonzero = {"name": "places", "array_argwhere": {"mask": tensor([True, False, True, True])}}
    fill = {"shape": [2, 0], "value": 7}
    step = {
        "name": "f",
        "megdnn_fill": fill,
        "bindings": [{"setting": "shape", "entry": 1, "length_of": "places"}],
    }
    assert programs.arrays(nonzero, step, outputs=["f"])[0].tolist() == [[7] * 3] * 2


@pytest.mark.parametrize("chain", ["detection", "second"])
def test_a_chain_takes_one_round_trip(server, programs, chain):
    """Every step runs while nothing reaches the client, and the answer then comes while nothing leaves it."""
    features = programs.store(FEATURES)
    steps, outputs = second(0) if chain == "second" else (detection(features, *frame(0, 200)), ["means"])

    def launches():
        return sum(
            one.launches for one in admin.status(Target.from_environment(server.address, None)).devices
        )

    with Relay(server.address) as relay, raw.channel_to(relay) as channel:
        (far := Programs(channel)).run(ABS)
        before = launches()
        with relay.holding(lambda chunk: not chunk.to_server) as downstream:
            call = far.start(*steps, outputs=outputs)
            eventually(lambda: launches() == before + len(steps), seconds=120)
            assert not call.done()
            with relay.holding(lambda chunk: chunk.to_server):
                downstream.released.set()
                assert array(call.result(timeout=60).outputs[-1]).size
    programs.release(features)


def test_only_the_outputs_asked_for_come_back_in_that_order(programs):
    steps = ABS, {"name": "s", "sqrt": {"x": of("a.y")}}, {"name": "t", "abs": {"x": of("s")}}
    assert [one.tolist() for one in programs.arrays(*steps, outputs=["t.y", "a", "t"])] == [
        [1, 2, 3],
        [1, 4, 9],
        [1, 2, 3],
    ]
    assert programs.run(*steps, id=7) == RunResponse(id=7)


@pytest.mark.parametrize(("packed", "field"), [(None, "data"), (True, "data"), (False, "values")])
def test_outputs_come_in_the_form_that_is_asked_for(programs, packed, field):
    (output,) = programs.run(ABS, outputs=["a"], packed=packed).outputs
    assert getattr(output, field) and array(output).tolist() == [1, 4, 9]


def test_a_reference_can_be_reshaped_and_name_one_of_a_list(programs):
    split = {
        "name": "parts",
        "megdnn_split": {"src": tensor(np.arange(8, dtype=np.float32)), "sizes": [2, 6]},
    }
    step = {"name": "a", "abs": {"x": of("parts.dsts[1]", -1, 2)}}
    found = programs.arrays(split, step, outputs=["a", "parts"])
    assert [one.tolist() for one in found] == [[[2, 3], [4, 5], [6, 7]], [0, 1]]


@settings(max_examples=60, deadline=None)
@given(st.data())
def test_any_graph_of_small_and_large_tensors_gives_numpys_results(channel, data):
    """The sizes are on both sides of what travels inside a command, and of what one read takes."""
    length = data.draw(st.sampled_from([0, 3, 4096, 4097, 600_000]))
    values, steps = {}, []

    def operand():
        if values and data.draw(st.booleans()):
            return values[name := data.draw(st.sampled_from(sorted(values)))], of(name)
        fresh = np.arange(length, dtype=np.float32) % 7 - data.draw(st.integers(0, 9))
        return fresh, tensor(fresh)

    for name in "abcdef"[: data.draw(st.integers(1, 6))]:
        (x, given_x), (y, given_y) = operand(), operand()
        if len(x) == len(y) and data.draw(st.booleans()):
            value, step = x + y, {"array_arithmetic": {"x": given_x, "y": given_y}}
        elif data.draw(st.booleans()):
            value, step = (
                x[mask := np.arange(len(x)) % 3 > 0],
                {"array_mask": {"x": given_x, "mask": tensor(mask)}},
            )
        else:
            value, step = abs(x), {"abs": {"x": given_x}}
        values[name] = value
        steps.append({"name": name, **step})
    outputs = data.draw(st.lists(st.sampled_from(sorted(values)), max_size=4))
    for name, found in zip(outputs, Programs(channel).arrays(*steps, outputs=outputs), strict=True):
        assert np.array_equal(found, values[name])


@pytest.mark.parametrize(
    ("step", "name", "sentence"),
    [
        ({"name": "d", "div": {"x": of("a"), "y": tensor(X[:2])}}, "d", "mluOpDiv: "),
        ({"array_index": {"x": of("a"), "indices": [tensor(np.int32([3]))]}}, "steps[1]", "3"),
        ({"name": "r", "abs": {"x": of("a", 2, -1)}}, "r", "cannot become [2, -1]"),
        ({"name": "v", "abs": {"x": {"dtype": "MLUOP_DTYPE_INT32", "values": [0.5]}}}, "v", "0.5"),
        ({"megdnn_fill": {}, "bindings": [{"setting": "shape", "elements_of": "a"}]}, "steps[1]", "int32"),
        ({"name": "t", "megdnn_tile": {"src": {"dims": [0, 2**62]}, "times": [1, 8]}}, "t", "an extent of"),
    ],
)  # fmt: skip
def test_a_failure_names_its_step_and_stores_nothing(programs, pool, step, name, sentence):
    free = eventually(lambda: len(set(memory := pool.memory_info())) == 1 and memory)
    response = programs.run(
        ABS, step, {"name": "z", "abs": {"x": of("a")}}, outputs=["a"], keep=["a", "z"], id=3
    )
    assert response.status and (response.failed_step, response.id) == (name, 3)
    assert response.reason.startswith(f"step {name}: ") and sentence in response.reason
    assert not response.outputs and not response.kept
    eventually(lambda: pool.memory_info() == free)
    assert len(kept := programs.run(ABS, keep=["a"]).kept) == programs.release(*kept) == 1


@pytest.mark.parametrize(
    ("request_", "sentence"),
    [
        ({}, "has 0 steps"),
        ({"steps": [{"abs": ABS["abs"]}] * (MAX_STEPS + 1)}, f"from 1 to {MAX_STEPS}"),
        ({"steps": [{"abs": {}}] * 100_000}, f"can have {MAX_STEPS} steps"),
        ({"steps": [ABS], "outputs": ["a"] * 257}, "256 outputs"),
        ({"steps": [ABS, ABS]}, "step steps[1]: an earlier step has the name 'a'"),
        ({"steps": [{"name": "a.b", "abs": {}}]}, "letters, digits"),
        ({"steps": [{"name": "a"}]}, "step a: a step must have one operator"),
        ({"steps": [{"name": "a", "abs": {"x": of("a")}}]}, "step a: mluOpAbs: 'a' names no earlier step"),
        ({"steps": [ABS], "outputs": ["a.z"]}, "no output of step a, which has y"),
        ({"steps": [ABS], "keep": ["a", "a.y"]}, "twice"),
        ({"steps": [ABS], "ttl_seconds": float("nan")}, "ttl_seconds"),
        ({"steps": [ABS], "timeout_seconds": -1}, "timeout_seconds"),
        ({"steps": [ABS, {"abs": {"x": {"result_of": "a", "values": [1]}}}]}, "only one of"),
        (
            {"steps": [ABS, {"abs": {}, "bindings": [{"setting": "x", "length_of": "a"}]}]},
            "no integer setting",
        ),
        ({"steps": [ABS, {"megdnn_fill": {}, "bindings": [SHAPE, SHAPE]}]}, "two bindings"),
        ({"steps": [ABS, {"megdnn_fill": {}, "bindings": [SHAPE, SHAPE | {"entry": 0}]}]}, "two bindings"),
        ({"steps": [{"abs": {"x": {"stored": "x" * MIB}}}]}, "65536 bytes"),
    ],
)
def test_a_malformed_program_is_an_invalid_argument(programs, request_, sentence):
    code, reason = raw.refusal(programs.run_call, request_)
    assert code == StatusCode.INVALID_ARGUMENT and sentence in reason


def test_outputs_count_against_the_limit_only_if_they_come_back(programs):
    large = {"name": "l", "megdnn_fill": {"shape": [17 * MIB], "value": 1}}
    total = {"name": "t", "array_reduce": {"x": of("l")}}
    assert programs.arrays(large, total, outputs=["t"])[0] == pytest.approx(17 * MIB, rel=0.1)
    with pytest.raises(grpc.RpcError, match=r"step l: .*above the limit") as caught:
        programs.run(large, total, outputs=["l"], packed=True)
    assert caught.value.code() == StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize("timing", [(), ("--timing", "only")], ids=["real", "timing-only"])
def test_a_program_can_be_timed_and_give_shapes_only(timing):
    with Server(*timing) as server, raw.channel_to(server) as channel:
        programs = Programs(channel, [("mlupool-timed", "1"), ("mlupool-shapes-only", "1")])
        response = programs.run(
            *detection(programs.store(FEATURES), *frame(0, 50)), outputs=["keep", "means"]
        )
    assert not response.status, response.reason
    keep, means = response.outputs
    assert keep.dims == [-1] and means.dims[1] == 16 and (means.dims[0] == 50) == bool(timing)
    assert not means.data and 0 < response.times.arrived <= response.times.started < response.times.ended
