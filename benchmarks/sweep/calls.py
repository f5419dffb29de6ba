"""Whole calls by the wall clock: through each interface and carrier, among other contexts, and over a delay."""

import os
import random
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.echo import Echo, echoing
from benchmarks.relay import DELAYS, Detour, relaying
from benchmarks.serving import GRPC, SAME_HOST, TLS, serving
from benchmarks.sweep.c_style import Call, Python
from benchmarks.sweep.interfaces import Ready, c_style, command_line, failed, in_contexts, numpy_api, one_shot
from benchmarks.sweep.jobs import LARGE, SMALL, Job, sized
from benchmarks.sweep.rows import Row
from benchmarks.sweep.runtime_calls import RuntimeCalls
from benchmarks.transport.c_programs import sdk
from mlupool import last_error
from mlupool_proto.libraries import catalog
from tests.support.c_library import Libraries
from tests.support.servers import Server, disconnect_runtime

Interface = AbstractContextManager[Ready]

_WARM_UPS = 2  # The first loads the kernel, and the second prepares the launch.
_FEWEST, _MOST, _PATIENCE = 3, 15, 0.01
_GIVES_NO_STATUS = "mluOpGetTensorElementNum"


class Calls:
    """Each public method is a part of the sweep. The slowest rows take only a seeded `sample` of the operators."""

    def __init__(self, server: Server, names: Sequence[str], seed: int, sample: int) -> None:
        self._server = server
        # Last come those that start the float status, as every launch after them pays for it.
        self._names = sorted(names, key=lambda name: catalog.find(name).uses_float_status)
        self._sample = sorted(
            random.Random(seed).sample(names, min(sample, len(names))), key=self._names.index
        )
        self._job = cache(lambda name, size: sized(catalog.find(name), size, seed))
        self._detour: Detour | None = None
        self._delay = 0.0

    def interfaces(self) -> Iterator[Row]:
        libraries = Libraries(Path(sdk().name))
        with self._server.as_default(), echoing(tcp=False) as echo:
            limit = _round_trip(echo, SMALL)
            yield from self._operators("NumPy API, to a bare socket", numpy_api(), limit)
            for title, api in (("C-style Python", Python()), ("C library", libraries)):
                yield from self._operators(f"{title}, to a bare socket", c_style(api), limit)
                yield from self._runtime(f"runtime calls, {title}, to a bare socket", api, limit)
            start = self._time(lambda: partial(subprocess.run, [sys.executable, "-c", "import grpc, numpy"]))
            yield from self._operators(
                "mlupool run, to importing gRPC and NumPy", command_line(), start, self._sample
            )

    def carriers(self) -> Iterator[Row]:
        with self._server.as_default():
            yield from self._over(SAME_HOST)
        with self._server.as_default(local=False):
            yield from self._over(GRPC)
        with serving(TLS):
            yield from self._over(TLS)

    def contexts(self) -> Iterator[Row]:
        with self._server.as_default():
            operators = {row.subject: row.measured for row in self._operators("", in_contexts(1), 1)}
            runtime = {row.subject: row.measured for row in self._runtime("", Python(), 1)}
            for count, names in ((16, self._names), (200, self._sample)):
                with in_contexts(count) as ready:
                    for row in self._rows(
                        f"a launch in each of {count} contexts, to one alone", ready, 1, names
                    ):
                        yield row._replace(measured=row.measured / count, limit=operators[row.subject])
                    for row in self._runtime(f"runtime calls beside {count} contexts, to none", Python(), 1):
                        yield row._replace(limit=runtime[row.subject])

    def delays(self) -> Iterator[Row]:
        for delay in DELAYS:
            with self._through_relay(delay):
                axis, limit = f"{{}}, to a delay of {1e3 * delay:g} ms".format, 1e6 * delay
                yield from self._operators(axis("NumPy API"), numpy_api(), limit)
                yield from self._operators(axis("NumPy API, large"), numpy_api(), limit, self._sample, LARGE)
                yield from self._operators(axis("C-style Python"), c_style(Python()), limit)
                yield from self._operators(axis("one-shot RPC"), one_shot(), limit)
                yield from self._runtime(axis("runtime calls"), Python(), limit)

    def _over(self, carrier: str) -> Iterator[Row]:
        with echoing(tcp=carrier != SAME_HOST) as echo:
            small, large = _round_trip(echo, SMALL), _round_trip(echo, LARGE)
        axis = f"{{}}, {carrier}, to a bare socket".format
        yield from self._operators(axis("NumPy API, large"), numpy_api(), large, size=LARGE)
        if carrier != SAME_HOST:  # There they are the base case.
            yield from self._operators(axis("NumPy API"), numpy_api(), small)
            yield from self._operators(axis("C-style Python"), c_style(Python()), small)
            yield from self._operators(axis("one-shot RPC"), one_shot(), small)
            yield from self._operators(axis("one-shot RPC, large"), one_shot(), large, self._sample, LARGE)
            yield from self._runtime(axis("runtime calls"), Python(), small)

    @contextmanager
    def _through_relay(self, delay: float) -> Iterator[None]:
        with (
            self._server.as_default(local=False),
            relaying(self._server.address, 0) as self._detour,
            mock.patch.dict(os.environ, MLUPOOL_ADDRESS=self._detour.address),
        ):
            self._delay = delay
            yield
        self._detour = None

    def _operators(
        self, axis: str, interface: Interface, limit: float, names: Sequence[str] = (), size: int = SMALL
    ) -> Iterator[Row]:
        with interface as ready:
            yield from self._rows(axis, ready, limit, names or self._names, size)

    def _rows(
        self, axis: str, ready: Ready, limit: float, names: Sequence[str], size: int = SMALL
    ) -> Iterator[Row]:
        for name in names:
            job: Job = self._job(name, size)
            if call := ready(job):
                yield Row(axis, name, str(job), self._time(lambda call=call: call), limit)

    def _runtime(self, axis: str, api: Any, limit: float) -> Iterator[Row]:
        for name, ready in RuntimeCalls(api):
            yield Row(axis, name, "", self._time(ready, checks=name != _GIVES_NO_STATUS), limit)
        disconnect_runtime()

    def _time(self, ready: Callable[[], Call], checks: bool = False) -> float:
        """The median in microseconds. Only the timed calls are delayed, so that getting ready is quick."""
        for _ in range(_WARM_UPS):
            if failed(reply := ready()()) and checks:
                raise RuntimeError(f"a call gave {reply}: {last_error()}")
        times: list[float] = []
        while len(times) < _FEWEST or (len(times) < _MOST and sum(times) < _PATIENCE):
            call = ready()
            self._add_delay(self._delay)
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
            self._add_delay(0)
        return 1e6 * median(times)

    def _add_delay(self, seconds: float) -> None:
        if self._detour:
            self._detour.delay.value = seconds


def _round_trip(echo: Echo, size: int) -> float:
    """The microseconds in which half of those bytes go and half come back."""
    source, target, count = *np.ones((2, size // 2), np.uint8), max(10, LARGE // size)
    return (
        1e6 * min(timeit.repeat(partial(echo.run, source, target, True, count), number=1, repeat=9)) / count
    )
