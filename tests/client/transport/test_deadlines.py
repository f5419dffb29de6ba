"""A wait with a deadline ends then, whatever the server does, and harms nothing."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import mlupool
from mlupool.transport.direct_attachment import DirectAttachment
from mlupool.transport.link import INSPECT
from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import MIB
from tests.support.relay import Network
from tests.support.servers import STREAM_CARRIERS, eventually, frozen


@pytest.fixture
def link(freezable):
    with mlupool.connect() as pool:
        freezable.await_carrier(freezable.carrier)
        stream = pool._memory.close.__self__._stream
        # The server reports the move before the client has its answer.
        eventually(lambda: freezable.carrier != "direct" or isinstance(stream._attachment, DirectAttachment))
        attachment = stream._attachment
        yield pool._memory.link
        assert freezable.carrier != "direct" or stream._attachment is attachment


def misses_deadline(link, reply):
    deadline = time.monotonic() + 0.05
    with pytest.raises(TimeoutError):
        link.wait(reply, deadline)
    assert time.monotonic() >= deadline


def test_a_reply_that_misses_its_deadline_can_be_waited_for_again(freezable, link):
    with frozen(freezable.front, freezable.device()):
        misses_deadline(link, reply := link.post(INSPECT))
    assert link.wait(reply, time.monotonic() + 60).free_memory


def test_a_deadline_holds_while_the_socket_is_full(freezable, link):
    address = link.addresses.reserve(3 * MIB)
    with frozen(freezable.front, freezable.device()):
        reply = link.post(
            wire.command(allocate={"address": address, "size": 3 * MIB, "data": bytes(3 * MIB)})
        )
        misses_deadline(link, reply)
        misses_deadline(link, reply)
    eventually(lambda: freezable.contexts()[0].memory >= 3 * MIB)
    link.wait(reply)


def test_a_deadline_holds_while_another_thread_reads(freezable, link):
    with ThreadPoolExecutor() as thread, frozen(freezable.front, freezable.device()):
        patient = thread.submit(link.ask, INSPECT)
        eventually(lambda: link.carrier.inbox.readers)
        misses_deadline(link, link.post(INSPECT))
    assert patient.result().free_memory


@pytest.mark.parametrize("carrier", STREAM_CARRIERS)
def test_a_deadline_holds_while_the_stream_is_resumed(server, carrier):
    with Network(server) as network, server.as_default(carrier, network), mlupool.connect() as pool:
        server.await_carrier(carrier)
        link = pool._memory.link
        with network.down():
            misses_deadline(link, reply := link.post(INSPECT))
        assert link.wait(reply).free_memory
