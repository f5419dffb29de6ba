"""The limit of a socket: the bytes go to another process and come back, and nothing is computed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from benchmarks.echo import Echo, echoing
from benchmarks.transport.workloads import WORKLOADS, Case, Floats, take


def cases(echo: Echo, source: Floats) -> list[Case]:
    target = np.zeros_like(source)
    return [
        Case(name, partial(echo.run, source, target, polls), partial(take, target))
        for name, polls in (("sleeping", False), ("polling", True))
    ]


@contextmanager
def connect(tcp: bool) -> Iterator[dict[str, list[Case]]]:
    with echoing(tcp=tcp) as echo:
        yield {key: cases(echo, WORKLOADS[key].expected()) for key in ("4kib", "64mib")}
