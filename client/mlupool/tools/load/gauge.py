"""How busy a pool's devices were during a stage with all its users' work, by the pool's own status."""

from contextlib import suppress
from threading import Timer
from time import monotonic

from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.types.errors import Error

_PATIENCE_SECONDS = 0.5


class Gauge:
    """Asks from threads of its own, so that a stalled pool holds nothing up. Times are by `time.monotonic`."""

    def __init__(self, target: Target, start: float, end: float) -> None:
        self._target = target
        self._readings: list[tuple[float, float]] = []
        self._timers = [Timer(moment - monotonic(), self._read) for moment in (start, end)]
        for timer in self._timers:
            timer.daemon = True
            timer.start()

    def utilization(self) -> float | None:
        """After the end. None if the pool did not say."""
        for timer in self._timers:
            timer.join(_PATIENCE_SECONDS)
        if len(readings := sorted(self._readings)) < 2:
            return None
        (start, before), (end, after) = readings
        return min(max((after - before) / (end - start), 0), 1)

    def _read(self) -> None:
        with suppress(Error):
            devices = admin.status(self._target).devices
            self._readings.append((monotonic(), sum(one.busy_seconds for one in devices) / len(devices)))
