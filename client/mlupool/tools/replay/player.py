"""One copy of a recording, played in its own order and at its own pace."""

from collections.abc import Callable
from contextlib import closing, suppress
from time import monotonic, sleep

from mlupool.tools.recording.format import Reader
from mlupool.tools.replay.links import ReplayedLink, Request
from mlupool.tools.replay.script import Script, events
from mlupool.tools.replay.shapes import Lookahead
from mlupool_proto.types.errors import Error


class Player:
    """Sends each batch when it is due, but never before the results that the program had received by then.

    The clock stands still while a context opens or closes. At an infinite speed, a batch is due when it can leave.
    """

    def __init__(self, script: Script, speed: float, open_link: Callable[[bool], ReplayedLink]) -> None:
        self.busy_since: float | None = None
        """When its current wait for the pool began, by `time.monotonic`. None while it sleeps."""
        self._script = script
        self._speed = speed
        self._open_link = open_link
        self._links: dict[int, ReplayedLink] = {}
        self._zero = 0.0

    def play(self, zero: float, report: Callable[[Request], None]) -> None:
        """Raises FileError, or Error if a context cannot be opened."""
        self._zero = zero
        with Reader(self._script.path) as reader, Reader(self._script.path) as ahead, closing(self):
            lookahead = Lookahead(events(ahead))
            for event, record in events(reader):
                if event == "deduced":
                    continue
                if event == "result":
                    self.busy_since = monotonic()
                    if request := self._links[record.link].wait(record.result):
                        report(request)
                    continue
                due = self._wait_until(record.time / 1e9 - self._script.start)
                if event == "sent":
                    with suppress(Error):  # The link is lost, which its requests and its end report.
                        self._links[record.link].send(record, due, lookahead)
                elif event == "opened":
                    began = monotonic()
                    self._links[record.link] = self._open_link(self._script.has_data)
                    self._zero += monotonic() - began
                else:
                    report(self._links[record.link].finish(due))
                    began = monotonic()
                    self._links.pop(record.link).close()
                    self._zero += monotonic() - began
            due = self._wait_until(self._script.seconds)
            for link in self._links.values():
                report(link.finish(due))

    def _wait_until(self, seconds: float) -> float:
        self.busy_since = None
        if self._speed == float("inf"):
            due = max(monotonic(), self._zero)
        else:
            due = self._zero + max(seconds, 0) / self._speed
        if (early := due - monotonic()) > 0:
            sleep(early)
        self.busy_since = monotonic()
        return due

    def close(self) -> None:
        self.busy_since = None
        while self._links:
            self._links.popitem()[1].close()
