"""The requests' data, the same for every server, and what each server's driver must provide."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from benchmarks.transport.detection.frames import Frame

UNDER_WAY = 32
SMALL = {number: np.random.default_rng(number).standard_normal(1024, np.float32) for number in range(10, 74)}
"""The streamed tensors, by their requests' ids. All ids have two digits, so that all answers have one size."""


class Detected(NamedTuple):
    keep: np.ndarray
    """The indices of the kept boxes, best first."""
    averages: np.ndarray


class Chain(NamedTuple):
    """The detection chain as one unary call, on features that the server holds."""

    method: str
    encode: Callable[[Frame], bytes]
    decode: Callable[[bytes], Detected]


class Stream(NamedTuple):
    """Abs on a streaming call."""

    method: str
    encode: Callable[[int, np.ndarray], bytes]
    """Makes a message of one request, from its id and its tensor."""
    decode: Callable[[bytes], Iterable[tuple[int, np.ndarray]]]
    """Gives the id and the result of each answer in a message."""
    share: int = 1
    """The most requests in a message."""


class Endpoint(NamedTuple):
    """A running server. Each of its forms has a name for the table."""

    address: str
    pid: int
    chains: dict[str, Chain]
    streams: dict[str, Stream]
