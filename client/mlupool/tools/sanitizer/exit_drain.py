"""Lets the work that is still queued at a program's exit run to its end, so that its faults are reported too."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from mlupool.runtime.context import End, Runtime
from mlupool.tools.sanitizer.host_memory import is_mapped
from mlupool.tools.sanitizer.reports import Reports
from mlupool.tools.sanitizer.spans import Spans
from mlupool.transport.link import INSPECT, JOIN, REPORT_FAULT, Link
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Error, Unavailable

HOST_FUNCTION_SECONDS = 5
"""How long an exit waits for one host function, which may itself be waiting for the program."""

_POLL_SECONDS = 0.005


class ExitDrain:
    def __init__(self, reports: Reports) -> None:
        self.runtime: Runtime | None = None
        self.returned_faults: set[str] = set()
        """The reasons of the faults that a call has returned. The program knows of those, so they are not reported."""
        self.host_memory_is_gone = False
        """True once a C program has left `main`, whose arrays queued copies may still name."""
        self._reports = reports
        self._host_functions: set[object] = set()
        """A token for each host function that is running."""

    @contextmanager
    def host_function(self) -> Iterator[None]:
        self._host_functions.add(token := object())
        try:
            yield
        finally:
            self._host_functions.discard(token)

    def may_copy(self, target: End, source: End) -> bool:
        if not self.host_memory_is_gone:
            return True
        if isinstance(target, np.ndarray):
            return False
        return not isinstance(source, np.ndarray) or is_mapped(Spans(*np.lib.array_utils.byte_bounds(source)))

    def finish(self) -> None:
        """Waits for every device, and reports its fault. Does nothing a second time, or if the context has ended."""
        runtime, self.runtime = self.runtime, None
        for device in list(runtime.devices.values()) if runtime else ():
            try:
                if not self._wait_for_queued_work(device.link):
                    sentence = f"a host function has not returned {HOST_FUNCTION_SECONDS} s into the exit"
                    self._reports.warning("unfinished work", f"{sentence}, so the work behind it never ran")
                device.link.ask(REPORT_FAULT)
            except Error as error:
                interrupts.reraise()
                if not isinstance(error, Unavailable) and error.reason not in self.returned_faults:
                    note = f"no sync of device {device.ordinal} reported it before the program's exit"
                    self._reports.error("fault", str(device.ordinal), error.reason, note)

    def _wait_for_queued_work(self, link: Link) -> bool:
        """Waits only for the work so far, as a daemon thread may keep adding more. False if a host function hangs."""
        joined = link.post(JOIN)
        since: dict[object, float] = {}
        while link.ask(INSPECT).busy_queues and joined.result is None:
            now = time.monotonic()
            since = {token: since.get(token, now) for token in list(self._host_functions)}
            if now - min(since.values(), default=now) > HOST_FUNCTION_SECONDS:
                return False
            time.sleep(_POLL_SECONDS)
        return True
