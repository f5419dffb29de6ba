"""Asks a pool about itself: its devices before a run, and how busy they are during a stage."""

from collections.abc import Iterable
from contextlib import closing, suppress
from threading import Timer
from time import monotonic

from mlupool import admin
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool_proto.types.errors import Error
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import Device

_JOIN_SECONDS = 0.5


def survey(targets: Iterable[Target]) -> tuple[list[str], bool]:
    """The model of each device that is open to any of a pool's tenants, and whether the pool is timing-only."""
    devices: dict[bytes, Device] = {}
    for target in targets:
        with closing(Connection(target)) as connection:
            devices |= {device.uuid: device for device in connection.devices}
    found = devices.values()
    return [one.model for one in found], any(one.timing == TIMING_ONLY for one in found)


class Gauge:
    """Reads a pool's busy time at two moments of `time.monotonic`, from timer threads, as the pool may be stalled."""

    def __init__(self, target: Target, start: float, end: float) -> None:
        self._target = target
        self._readings: list[tuple[float, float]] = []
        self._timers = [Timer(moment - monotonic(), self._read) for moment in (start, end)]
        for timer in self._timers:
            timer.daemon = True
            timer.start()

    def utilization(self) -> float | None:
        """The devices' busy share with all users' work, or None if the pool did not answer. Call it after `end`."""
        for timer in self._timers:
            timer.join(_JOIN_SECONDS)
        if len(readings := sorted(self._readings)) < 2:
            return None
        (start, before), (end, after) = readings
        return min(max((after - before) / (end - start), 0), 1)

    def _read(self) -> None:
        with suppress(Error):
            devices = admin.status(self._target).devices
            self._readings.append((monotonic(), sum(one.busy_seconds for one in devices) / len(devices)))
