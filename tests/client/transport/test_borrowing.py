"""A copy uses the program's memory only until it returns, though a stream sends chunks from there."""

import mmap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mlupool import cnrt
from mlupool.runtime import context as runtime
from mlupool.transport import transfers
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.regions import Region
from tests.support.c_style import ok
from tests.support.servers import Server, eventually, frozen

SIZE = 32 * MIB


@pytest.mark.usefixtures("runtime")
@pytest.mark.parametrize("size", [MIB, 2 * MIB + 1, 5 * MIB])
def test_memory_can_be_unmapped_as_soon_as_a_copy_returns(size):
    pointer = ok(cnrt.cnrtMalloc(size))
    for direction in (cnrt.cnrtMemcpyHostToDev, cnrt.cnrtMemcpyDevToHost):
        with mmap.mmap(-1, size) as host:  # Closing it raises BufferError while any view of it is left.
            ends = (pointer, host) if direction == cnrt.cnrtMemcpyHostToDev else (host, pointer)
            ok(cnrt.cnrtMemcpy(*ends, size, direction))


@pytest.mark.parametrize("carrier", ["direct", "grpc"])
def test_chunks_that_are_unsent_when_a_copy_fails_are_copied(carrier):
    with Server() as server, server.as_default(carrier):
        pointer, host = ok(cnrt.cnrtMalloc(SIZE)), np.ones(SIZE, np.uint8)
        link = runtime.current_device().link
        requests = runtime.runtime().connection._stream.journal.requests.messages

        def chunks():
            return [one[-1] for one in list(requests) if isinstance(one, list)]

        with frozen(server.front), ThreadPoolExecutor() as thread:
            copy = thread.submit(transfers.upload, link, Region(pointer, SIZE), transfers.rows_of(host))
            eventually(lambda: len(chunks()) == 4)
            link.end(Refused("the device was reset"))
            assert isinstance(copy.exception(), Refused)
            host[:] = 0
            assert [chunk[0] for chunk in chunks()] == [1] * 4
