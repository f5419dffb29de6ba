"""Over a network, a call waits only for what the program needs to go on."""

import numpy as np
import pytest

import mlupool
from mlupool_proto.types.limits import MIB
from tests.support import raw
from tests.support.servers import Server, frozen


@pytest.fixture
def remote(server, monkeypatch):
    monkeypatch.setenv("MLUPOOL_LOCAL", "0")
    with mlupool.connect(server.address, device=0) as pool:
        yield pool


def test_an_upload_of_several_chunks_does_not_wait(remote, server):
    x = -np.arange(MIB + 1, dtype=np.float32)
    with frozen(server.device()):
        y = remote.ops.abs(remote.to_device(x))
    x[:] = 0
    assert np.array_equal(y.numpy(), np.arange(MIB + 1))


def test_an_upload_that_finds_no_room_spoils_only_itself(monkeypatch):
    monkeypatch.setenv("MLUPOOL_LOCAL", "0")
    with (
        Server() as server,
        mlupool.connect(server.address) as remote,
        raw.channel_to(server) as channel,
        raw.Context(channel) as other,
    ):
        other.do(allocate={"address": raw.A, "size": remote.memory_info()[0] - MIB})
        x = remote.to_device(np.ones(MIB, np.float32))
        with pytest.raises(mlupool.OutOfMemory, match="cannot allocate 4194304 bytes"):
            remote.ops.abs(x).numpy()
        assert remote.ops.abs([-1]).tolist() == [1]


def test_a_small_result_comes_with_its_length(remote, server):
    boxes = remote.to_device(np.float32([[0, 0, 2, 2], [0, 0, 2, 2], [5, 5, 6, 6]]))
    kept, never_read = (remote.ops.nms(boxes, [0.1, 0.9, 0.5]) for _ in range(2))
    assert len(kept) == 2
    with frozen(server.device()):
        first = kept.numpy()
    assert first.tolist() == [1, 2]
    first[:] = 0
    assert kept.numpy().tolist() == [1, 2]
    remote.close()
    with pytest.raises(mlupool.Unavailable):
        never_read.numpy()
