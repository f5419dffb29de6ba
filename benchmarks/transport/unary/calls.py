"""The unary calls and their data, the same for every server, and what each server's driver must provide."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from benchmarks import scenes
from benchmarks.transport import references

OVERLAP = 0.7
BINS, STRIDE, SAMPLES = 7, 8, 2


class Data(NamedTuple):
    inputs: list[np.ndarray]
    expected: np.ndarray
    tolerance: float = 0


class Call(NamedTuple):
    title: str
    operator: str
    data: Callable[[], Data]
    target: float
    """The least ratio of our calls a second to Triton's."""
    callers: int = 1
    """How many calls are under way at once."""


class Exchange(NamedTuple):
    """One call in one server's protocol."""

    method: str
    request: bytes
    decode: Callable[[bytes], np.ndarray]
    """Turns a reply into an array like `Data.expected`."""


class Endpoint(NamedTuple):
    """A running server."""

    address: str
    pid: int
    """That of the process from which all its others descend."""
    exchanges: dict[str, Exchange]
    """By key in `CALLS`."""


@cache
def _abs(size: int) -> Data:
    x = scenes.normal(size // 4)
    return Data([x], np.abs(x))


@cache
def _nms() -> Data:
    inputs = [scenes.upright_boxes(6000), scenes.distinct_scores(6000)]
    return Data(inputs, references.nms(*inputs, OVERLAP))


@cache
def _roi_align() -> Data:
    inputs = [scenes.normal(*scenes.PYRAMID), scenes.regions(512, scenes.PYRAMID, STRIDE, (10, 32))]
    return Data(inputs, references.roi_align(*inputs, BINS, 1 / STRIDE, SAMPLES), tolerance=1e-3)


CALLS = {
    "4kib": Call("Abs of 4 KiB", "abs", lambda: _abs(4 << 10), 0.8),
    "4kib-32": Call("Abs of 4 KiB, 32 at once", "abs", lambda: _abs(4 << 10), 0.8, callers=32),
    "16mib": Call("Abs of 16 MiB", "abs", lambda: _abs(16 << 20), 1),
    "nms": Call("NMS of 6,000 boxes", "nms", _nms, 3),
    "roi-align": Call("RoiAlign of 512 regions", "roi_align", _roi_align, 3),
}
