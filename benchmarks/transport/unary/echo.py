"""The floor for a small call: a bare grpc.aio server that is sent the bytes of the result, and returns them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from benchmarks.transport import grpc_echo
from benchmarks.transport.unary.calls import CALLS, Endpoint, Exchange

_SMALL = "4kib", "4kib-32"


@contextmanager
def serving(keys: Sequence[str]) -> Iterator[Endpoint]:
    decode = partial(np.frombuffer, dtype=np.float32)
    results = {key: CALLS[key].data().expected.tobytes() for key in keys if key in _SMALL}
    with grpc_echo.serving() as (address, pid):
        yield Endpoint(
            address, pid, {key: Exchange(grpc_echo.UNARY, results[key], decode) for key in results}
        )
