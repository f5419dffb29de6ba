"""Whatever a token or a certificate's subject has started ends when a reload withdraws it."""

import json
from queue import SimpleQueue

import pytest
from grpc import StatusCode

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.protocol import tokens
from mlupool_proto.v1.pool_pb2 import AttachResponse
from tests.support import long_kernels, raw, raw_direct
from tests.support.commands import invoke
from tests.support.servers import CARRIERS, STREAM_CARRIERS, eventually, use_carrier
from tests.support.tenants import Authority, Configured, bearer, token_of

OLD, NEW = (tokens.digest(token_of(name)) for name in ("old", "new"))
BOTH = {"a": {"tokens": [OLD, NEW], "exclusive_devices": 1}, "boss": {"admin": True}}
ROTATED = {**BOTH, "a": {**BOTH["a"], "tokens": [NEW]}}
MOVED = {**ROTATED, "b": {"tokens": [OLD]}}
WITHDRAWN = "its token was withdrawn"


@pytest.fixture(scope="module")
def shared():
    with Configured(tenants=BOTH, lease_seconds=1000) as server:
        yield server


@pytest.fixture
def rotating(shared):
    shared.reload(tenants=BOTH)
    yield shared
    shared.reload(tenants={"boss": BOTH["boss"]})
    assert not shared.complaints()


@pytest.fixture
def channel(rotating):
    with raw.channel_to(rotating) as opened:
        yield opened


@pytest.fixture(params=STREAM_CARRIERS)
def streams(rotating, request):
    with raw.attach_channel(rotating, request.param) as opened:
        yield opened


def status(server):
    return admin.status(Target.from_environment(server.address, token_of("boss")))


@pytest.mark.parametrize("tenants", [ROTATED, MOVED], ids=["withdrawn", "moved to another tenant"])
@pytest.mark.parametrize("carrier", CARRIERS)
def test_only_that_tokens_contexts_end(rotating, tenants, carrier, monkeypatch):
    use_carrier(monkeypatch, carrier)
    with rotating.connect("old") as old, rotating.connect("new") as new:
        lost, kept = old.to_device([1]), new.to_device([7])
        assert lost.numpy() == 1
        rotating.await_carrier(carrier, token_of("boss"), count=2)
        rotating.reload(tenants=tenants)
        with pytest.raises(mlupool.Unavailable, match=WITHDRAWN):
            lost.numpy()
        assert kept.numpy() == 7
        assert [one.token for one in status(rotating).contexts] == [NEW]
    assert [one["cause"] for one in rotating.events("context_ended") if WITHDRAWN in one["message"]][
        -1
    ] == "withdrawn"


def test_status_names_each_contexts_token_by_its_hash(rotating, channel):
    with (
        raw.Context(channel, bearer("old"), ordinal=0) as context,
        raw.Context(channel, bearer("new"), False, exclusive=True, wait_seconds=60),
    ):
        eventually(lambda: status(rotating).line)
        as_boss = {**rotating.environment(), "MLUPOOL_TOKEN": token_of("boss")}
        as_json, text = (invoke("status", *options, **as_boss).output for options in (["--json"], []))
    (opened,), (waiting,) = (json.loads(as_json)[key] for key in ("contexts", "line"))
    assert (opened["id"], opened["token"], waiting["token"]) == (context.welcome.context, OLD, NEW)
    assert OLD[7:15] in text and NEW[7:15] in text and "the-token-of" not in text + as_json


def test_a_wait_in_line_ends(rotating, streams):
    with (
        raw.Context(streams, bearer("new"), exclusive=True),
        raw.Context(streams, bearer("old"), False, wait_seconds=60) as waiting,
    ):
        eventually(lambda: status(rotating).line)
        rotating.reload(tenants=ROTATED)
        assert raw.refusal(next, waiting.responses) == (StatusCode.UNAUTHENTICATED, WITHDRAWN)
        assert not status(rotating).line


@pytest.mark.parametrize("tenants", [ROTATED, MOVED], ids=["withdrawn", "moved to another tenant"])
def test_a_wait_to_be_resumed_ends(rotating, streams, tenants):
    with raw.Context(streams, bearer("old"), resumable=True) as context:
        resume = {"secret": context.welcome.secret, "epoch": context.welcome.epoch}
    eventually(lambda: not status(rotating).contexts[0].connected)
    rotating.reload(tenants=tenants)
    assert not status(rotating).contexts
    for name in ("old", "new"):
        assert (
            "was withdrawn"
            in raw.refusal(lambda name=name: raw.Context(streams, bearer(name), resume=resume))[1]
        )


def test_a_context_that_resumes_with_the_new_token_carries_on(rotating, streams):
    with raw.Context(streams, bearer("old"), resumable=True) as first:
        resume = {"secret": first.welcome.secret, "epoch": first.welcome.epoch}
    with raw.Context(streams, bearer("new"), resume=resume) as context:
        rotating.reload(tenants=ROTATED)
        assert context.do(mark={}).time


def test_a_direct_socket_that_has_not_yet_resumed_a_context_ends(rotating):
    with raw_direct.dial(rotating) as connection:
        connection.sendall(raw_direct.upgrade_request(bearer("old")))
        assert raw_direct.read_answer(connection)[0] == 101
        rotating.reload(tenants=ROTATED)
        assert AttachResponse.FromString(raw_direct.read_message(connection)).refusal.reason == WITHDRAWN
        assert raw_direct.read_message(connection) is None


def test_one_shot_calls_end_wherever_they_wait(rotating, channel):
    request = {
        "input": raw.packed(long_kernels.MAP),
        "boxes": raw.packed(long_kernels.BOX),
        **long_kernels.ENDLESS,
    }
    endless, silence = raw.one_shot(channel, "RoiAlignForward"), SimpleQueue()
    assert not endless({**request, "sampling_ratio": 256}, metadata=bearer("old")).status
    calls = [endless.future(request, metadata=bearer("old")) for _ in range(2)]
    for path in ("MluOpService/Abs", "AdminService/GetStatus", "PoolService/Attach"):
        calls.append(
            channel.stream_unary(f"/mlupool.v1.{path}").future(
                iter(silence.get, None), metadata=bearer("old")
            )
        )
    try:
        long_kernels.busy_runner(rotating)
        rotating.reload(tenants=ROTATED)
        for call in calls:
            assert raw.refusal(call.result, 10) == (StatusCode.UNAUTHENTICATED, WITHDRAWN)
    finally:
        for _ in calls:
            silence.put(None)
    assert raw.one_shot(channel, "Abs")({"x": {"values": [-1]}}, 60, bearer("new")).y.values == [1]


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_context_ends_with_the_last_of_its_certificates_subjects(tmp_path, monkeypatch, carrier):
    def listing(*subjects):
        return {"a": {"tokens": [], "subjects": list(subjects)}}

    use_carrier(monkeypatch, carrier)
    authority = Authority(tmp_path)
    files = authority.issue("a.example", "b.example")
    for name, path in {"CA": authority.file, "CERT": files["certificate"], "KEY": files["key"]}.items():
        monkeypatch.setenv(f"MLUPOOL_{name}", str(path))
    tls = {**authority.issue("127.0.0.1"), "client_ca": authority.file}
    with Configured(tls=tls, tenants=listing("a.example")) as server, mlupool.connect(server.address) as pool:
        kept = pool.to_device([7])
        server.await_carrier(carrier)
        server.reload(tenants=listing("b.example"))
        assert kept.numpy() == 7
        (context,) = admin.status(Target.from_environment(server.address)).contexts
        assert (context.token, context.subject) == ("", "b.example")
        server.reload(tenants=listing("c.example"))
        with pytest.raises(mlupool.Unavailable, match="its certificate's subject was withdrawn"):
            kept.numpy()
