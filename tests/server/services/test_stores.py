"""Stored tensors: how they come and go, and whose they are."""

import itertools
from queue import SimpleQueue

import grpc
import numpy as np
import pytest
from grpc import StatusCode

from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.support import raw
from tests.support.long_kernels import BOX, ENDLESS, MAP
from tests.support.raw_programs import Programs, array, of, tensor
from tests.support.servers import eventually, frozen
from tests.support.tenants import Configured, bearer, token_of

X = np.float32([[-1, 4], [-9, 16]])
TENANTS = {"a": {"admin": True, "exclusive_devices": 1}, "b": {"memory": "8 MiB", "queues": 1}}


@pytest.fixture(scope="module")
def server():
    with Configured(tenants=TENANTS, devices=[{"count": 2}]) as running:
        yield running
        assert not running.complaints()


@pytest.fixture
def a(server, channel):
    yield Programs(channel, bearer("a"))
    eventually(lambda: not used(server, "a"))


def target(server, tenant="a"):
    return Target.from_environment(server.address, token_of(tenant))


def used(server, tenant):
    return next(one.memory.used for one in admin.status(target(server)).tenants if one.name == tenant)


def absolute(programs, stored):
    return programs.arrays({"name": "y", "abs": {"x": stored}}, outputs=["y"])[0]


def why_gone(programs, stored):
    code, reason = raw.refusal(absolute, programs, stored)
    assert code == StatusCode.NOT_FOUND and reason.startswith("step y: ")
    return reason


def test_a_tensor_serves_many_connections_and_one_shot_calls_until_it_is_released(server, a):
    stored = a.store(X)
    assert stored.dims == [2, 2] and len(bytes.fromhex(stored.stored)) == 16
    with raw.channel_to(server, ("grpc.use_local_subchannel_pool", 1)) as other:
        calls = [
            Programs(other, bearer("a")).start({"abs": {"x": stored}, "name": "y"}, outputs=["y"])
            for _ in range(40)
        ]
        assert all(np.array_equal(array(one.result().outputs[0]), abs(X)) for one in calls)
        assert raw.one_shot(other, "Abs")({"x": stored}, metadata=bearer("a")).y.values == [1, 4, 9, 16]
    assert (a.release(stored, stored), a.release(stored)) == (1, 0)
    assert why_gone(a, stored).endswith("is gone: it was released")


def test_a_kept_output_has_its_cut_shape_and_feeds_later_programs(a):
    masked = {"name": "m", "array_mask": {"x": tensor(X), "mask": tensor(X < 0)}}
    nothing = {"name": "n", "abs": {"x": {"dims": [0, 2]}}}
    response = a.run(masked, nothing, {"name": "y", "abs": {"x": of("m")}}, keep=["m", "n"], outputs=["m"])
    assert [one.dims for one in response.kept] == [[2], [0, 2]] and array(response.outputs[0]).tolist() == [
        -1,
        -9,
    ]
    assert [absolute(a, one).tolist() for one in response.kept] == [[1, 9], []]
    assert a.release(*response.kept) == 2


def test_a_tensor_ends_with_its_time_to_live(server, a):
    lasting = a.store(np.zeros(0, np.float32))
    before = used(server, "a")
    brief = [
        a.store(X, ttl_seconds=0.05),
        *a.run({"name": "y", "abs": {"x": tensor(X)}}, keep=["y"], ttl_seconds=0.05).kept,
    ]
    eventually(lambda: used(server, "a") == before)
    assert all("time to live" in why_gone(a, one) for one in brief)
    assert a.release(lasting) == 1


def test_a_tensor_above_a_messages_limit_comes_in_pieces_of_any_size(a):
    x = np.arange(17 * MIB, dtype=np.int32)
    data, cuts = x.tobytes(), [0, 0, 3, 40 * MIB, x.nbytes]
    pieces = [{"tensor": {"data": data[start:stop]}} for start, stop in itertools.pairwise(cuts)]
    pieces[0]["tensor"] |= {"dtype": "MLUOP_DTYPE_INT32", "dims": x.shape}
    stored = a.store_in_pieces(iter(pieces)).result().tensor
    (found,) = a.arrays({"name": "s", "array_slice": {"x": stored, "key": "::1021"}}, outputs=["s"])
    assert np.array_equal(found, x[::1021]) and a.release(stored)


@pytest.mark.parametrize(
    ("tensors", "sentence"),
    [
        ([], "no request"),
        ([{"dims": [3], "values": [1]}, {"values": [2]}], "take 12 bytes, but 8 came"),
        ([{"values": [1]}, {"values": [2]}], "take 4 bytes, but 8 came"),
        ([{"dims": [2], "values": [1]}, {"dims": [1], "values": [2]}], "other dims"),
        ([{"dims": [-1, -1], "values": [1]}], "negative"),
        ([{"dtype": "MLUOP_DTYPE_INT8", "values": [300]}], "does not fit"),
        ([{"stored": "abc"}], "values or data"),
        ([None], "values or data"),
    ],
)
def test_a_malformed_upload_stores_nothing(a, tensors, sentence):
    call = a.store_in_pieces({"tensor": one} for one in tensors)
    assert call.code() == StatusCode.INVALID_ARGUMENT and sentence in call.details()


def test_a_slow_upload_holds_up_no_program_and_leaves_nothing_if_it_is_cancelled(server, a):
    stored, pieces = a.store(X), SimpleQueue()
    call = a.store_in_pieces(iter(pieces.get, None))
    pieces.put({"tensor": {"dims": [MIB], "values": [1]}})
    eventually(lambda: used(server, "a") > 4 * MIB)
    assert np.array_equal(absolute(a, stored), abs(X)) and a.release(stored, a.store(X)) == 2
    call.cancel()
    pieces.put(None)


@pytest.mark.parametrize("how", ["cancellation", "closed connection"])
def test_an_upload_that_is_cut_off_after_its_last_piece_stores_nothing(server, a, how):
    pieces = SimpleQueue()
    with raw.channel_to(server, ("grpc.use_local_subchannel_pool", 1)) as own:
        call = Programs(own, bearer("a")).store_in_pieces(iter(pieces.get, None))
        pieces.put({"tensor": tensor(X)})
        eventually(lambda: used(server, "a"))
        if how == "cancellation":
            assert call.cancel()
            eventually(lambda: not used(server, "a"))
    pieces.put(None)
    eventually(lambda: not used(server, "a"))


def test_an_exclusive_context_takes_a_device_that_has_no_store(server, channel):
    stored = (b := Programs(channel, bearer("b"))).store(X)
    with server.connect("a", exclusive=True) as pool:
        assert np.array_equal(pool.ops.abs(X), absolute(b, stored))
    assert b.release(stored)


def test_a_tensor_stays_valid_for_a_program_that_is_using_it(server, a):
    """The first step waits in the frozen runner, and the last is checked and sent only after the release."""
    stored = a.store(X)
    first = {"name": "m", "array_mask": {"x": tensor(np.int32([1, 0])), "mask": tensor([True, False])}}
    slow = {
        "roi_align_forward": {"input": tensor(MAP), "boxes": tensor(BOX), **ENDLESS, "sampling_ratio": 256}
    }
    a.run(slow, {"abs": {"x": stored}})
    with frozen(*server.runners()):
        call = a.start(
            slow, first, {"name": "y", "array_index": {"x": stored, "indices": [of("m")]}}, outputs=["y"]
        )
        eventually(lambda: any(one.one_shots for one in admin.status(target(server)).devices))
        assert a.release(stored) == 1
    assert array(call.result().outputs[0]).tolist() == [[-9, 16]]


def test_a_failing_program_harms_no_other_on_its_store(a):
    stored = a.store(X)
    steps = [
        {"name": "y", "array_index": {"x": stored, "indices": [tensor(np.int32([n % 4]))]}} for n in range(60)
    ]
    for n, call in enumerate([a.start(step, {"abs": {"x": of("y")}}, outputs=["y"]) for step in steps]):
        response = call.result()
        assert (
            response.failed_step == "y"
            if n % 4 > 1
            else np.array_equal(array(response.outputs[0])[0], X[n % 4])
        )
    a.release(stored)


def test_no_other_tenant_can_use_release_or_detect_a_tensor(channel, a):
    stored, b = a.store(X), Programs(channel, bearer("b"))
    invented = {"stored": "0" * 32}
    assert why_gone(b, stored).replace(stored.stored, "0" * 32) == why_gone(b, invented)
    assert b.release(stored) == 0 and a.release(stored) == 1
    assert "or is on another server" in why_gone(b, stored)
    assert raw.refusal(Programs(channel).store, X)[0] == StatusCode.UNAUTHENTICATED


def test_stored_tensors_count_in_the_quota(server, channel):
    b, large = Programs(channel, bearer("b")), np.zeros(3 * MIB // 2, np.float32)
    stored = b.store(large)
    (seen,) = admin.status(target(server, "b")).tenants
    assert (seen.memory.used, seen.stored_tensors.used) == (large.nbytes, 1)
    code, reason = raw.refusal(b.store, large)
    assert code == StatusCode.RESOURCE_EXHAUSTED and "quota" in reason
    response = b.run({"name": "y", "abs": {"x": stored}}, keep=["y"])
    assert response.failed_step == "y" and "quota" in response.reason
    # This keeps the store on its device, where an upload follows an earlier release.
    small = b.store(X)
    b.release(stored)
    b.release(b.store(large), small)
    eventually(lambda: not used(server, "b"))


def test_an_output_is_freed_after_its_last_use(channel):
    steps = [{"name": "s0", "megdnn_fill": {"shape": [3 * MIB // 4], "value": -2}}]
    steps += [{"name": f"s{n + 1}", "abs": {"x": of(f"s{n}")}} for n in range(8)]
    steps.append({"name": "most", "array_reduce": {"x": of("s8"), "mode": "REDUCTION_MAX"}})
    assert Programs(channel, bearer("b")).arrays(*steps, outputs=["most"]) == [2]


def test_a_call_must_name_its_tensors_store(channel, a):
    named = Programs(channel, bearer("a"), "maps")
    stored = named.store(X)
    assert "is in the store 'maps', but the metadata `mlupool-store` names the default store" in why_gone(
        a, stored
    )
    assert np.array_equal(absolute(named, stored), abs(X)) and named.release(stored)
    assert raw.refusal(Programs(channel, bearer("a"), "n" * 129).store, X)[0] == StatusCode.INVALID_ARGUMENT


def test_a_store_stays_on_a_draining_device_and_ends_with_a_lost_one():
    with Configured(tenants=TENANTS, devices=[{"count": 2}]) as server, raw.channel_to(server) as channel:
        first, second = (Programs(channel, bearer("a"), name) for name in ("first", "second"))
        admin.drain(target(server), 1)
        on_first = first.store(X)
        admin.drain(target(server), 1, undo=True)
        admin.drain(target(server), 0)
        on_second = second.store(X)
        assert np.array_equal(absolute(first, on_first), abs(X))
        assert [one.memory.used > 0 for one in admin.status(target(server)).devices] == [True, True]

        server.device(0).kill()
        eventually(lambda: "restarting" in server.log())
        assert why_gone(first, on_first).endswith("device 0 was lost")
        assert np.array_equal(absolute(second, on_second), abs(X))
        assert np.array_equal(absolute(first, first.store(X)), abs(X))


def test_a_removed_tenants_tensors_are_freed():
    with Configured(tenants=TENANTS) as server, raw.channel_to(server) as channel:
        stored = (b := Programs(channel, bearer("b"))).store(X)
        server.reload(tenants={"a": TENANTS["a"]})
        eventually(lambda: not admin.status(target(server)).devices[0].memory.used)
        server.reload(tenants=TENANTS)
        with pytest.raises(grpc.RpcError, match="is gone"):
            absolute(b, stored)
