"""The server's state as Prometheus metrics, worked out only when it is scraped.

Label values are devices, configured tenants or fixed words, never text that a client chose.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from operator import attrgetter
from typing import Any, get_args

from prometheus_client import ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.utils import floatToGoString

from mlupool_proto.v1.admin_pb2 import GetStatusResponse
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.monitoring import status
from mlupool_server.state import State
from mlupool_server.tenancy.activity import LATENCY_BOUNDS, REFUSALS, ActivityLog, Cause
from mlupool_server.tenancy.tenants import Tenant

# By a metric's name: the field that it is read from, and its help.
_Table = Mapping[str, tuple[str, str]]

_OF_DEVICES: _Table = {
    "device_up": ("up", "0 while the device restarts."),
    "device_draining": ("draining", "1 while an admin keeps new work off the device."),
    "device_exclusive": ("exclusive", "1 while one context has the device to itself."),
    "device_contexts": ("contexts", "Contexts on the device."),
    "device_utilization": ("utilization", "The share of the last second that the device was busy."),
    "device_memory_bytes": ("memory.used", "Device memory in use."),
    "device_memory_limit_bytes": ("memory.limit", "The device's memory."),
    "device_busy_seconds_total": ("busy_seconds", "The time that the device has been busy."),
    "device_launches_total": ("launches", "Kernels that the device has run."),
    "device_restarts_total": ("restarts", "Times that the device's process was replaced."),
}
_OF_TENANTS: _Table = {
    "tenant_weight": ("weight", "The tenant's weight."),
    "tenant_busy_seconds_total": ("busy_seconds", "Device time that the tenant has had."),
    "tenant_launches_total": ("launches", "Kernels that the tenant has run."),
    "tenant_faults_total": ("faults", "The tenant's work that failed on a device."),
}
_OF_ACTIVITY: _Table = {
    "contexts_opened_total": ("opened", "Contexts that were given devices."),
    "contexts_resumed_total": ("resumed", "Broken streams that were resumed."),
}
_UNITS_OF_ALLOWANCES = {
    "memory": "_bytes",
    "queued_work": "_bytes",
    "contexts": "",
    "queues": "",
    "handles": "",
    "exclusive_devices": "",
}


class Snapshot:
    """One scrape. Create it on the event loop. `collect` may run on another thread: it reads only rising counters."""

    def __init__(self, viewer: Tenant, state: State, tls: Certificates | None) -> None:
        self._status = now = status.seen_by(viewer, state)
        self._server = list(_of_server(now, state, tls))
        self._activity = {one.name: state.tenants.by_name[one.name].activity for one in now.tenants}
        self._anonymous = state.tenants.anonymous_activity

    def collect(self) -> Iterator[Metric]:
        devices = {(str(one.ordinal), one.model): one for one in self._status.devices}
        yield from self._server
        yield from _tabled(_OF_DEVICES, "device model", devices)
        yield from _of_tenants(self._status)
        yield from _of_activity(self._activity, self._anonymous)
        yield from ProcessCollector(registry=None).collect()


def _family(name: str, help: str, labels: str, values: Mapping[Any, float]) -> Metric:
    """A counter if `name` ends in _total, else a gauge. Each key of `values` is a tuple of label values."""
    kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
    family = kind(f"mlupool_{name}", help, labels=labels.split())
    for key, value in values.items():
        family.add_metric(key, value)
    return family


def _single(name: str, help: str, value: float) -> Metric:
    return _family(name, help, "", {(): value})


def _tabled(table: _Table, labels: str, subjects: Mapping[Any, object]) -> Iterator[Metric]:
    for name, (field, help) in table.items():
        read: Callable[[object], float] = attrgetter(field)
        yield _family(name, help, labels, {key: read(one) for key, one in subjects.items()})


def _of_server(now: GetStatusResponse, state: State, tls: Certificates | None) -> Iterator[Metric]:
    capacity = state.placement.capacity
    taken = sum(1 if one.exclusive or one.draining else one.utilization for one in now.devices)
    saturation = max(taken / len(now.devices), (len(now.contexts) + len(now.line)) / capacity)
    yield _single("ready", "1 while a new context would get a device at once.", now.ready)
    yield _single("draining", "1 after SIGTERM.", now.draining)
    yield _single("saturation", "The larger of the shares of device time and of contexts in use.", saturation)
    yield _single("contexts_limit", "The most contexts at once.", capacity)
    yield _single("config_stale", "1 while the latest reload has failed.", state.is_config_stale)
    reloads = {(result,): state.reloads[result] for result in ("ok", "failed")}
    yield _family("config_reloads_total", "Reloads of the configuration.", "result", reloads)
    if tls:
        from cryptography import x509

        with suppress(ValueError):  # OpenSSL serves certificates that this stricter reader refuses.
            end = min(one.not_valid_after_utc for one in x509.load_pem_x509_certificates(tls.current.chain))
            yield _single("certificate_expiry_timestamp_seconds", "When its chain expires.", end.timestamp())


def _of_tenants(now: GetStatusResponse) -> Iterator[Metric]:
    tenants = {(one.name,): one for one in now.tenants}

    def count(things: Iterable[Any]) -> dict[tuple[str], int]:
        return dict.fromkeys(tenants, 0) | Counter((one.tenant,) for one in things)

    yield _family("contexts", "Open contexts.", "tenant", count(now.contexts))
    yield _family("contexts_waiting", "Contexts that wait in line.", "tenant", count(now.line))
    yield from _tabled(_OF_TENANTS, "tenant", tenants)
    for key, unit in _UNITS_OF_ALLOWANCES.items():
        allowances = {name: getattr(one, key) for name, one in tenants.items()}
        used = {name: one.used for name, one in allowances.items()}
        limits = {name: one.limit for name, one in allowances.items() if one.HasField("limit")}
        yield _family(f"tenant_{key}{unit}", f"What counts against the limit `{key}`.", "tenant", used)
        yield _family(f"tenant_{key}_limit{unit}", f"The limit `{key}`, if there is one.", "tenant", limits)


def _of_activity(activity: Mapping[str, ActivityLog], anonymous: ActivityLog) -> Iterator[Metric]:
    """Every series starts at zero, or Prometheus would miss its first rise."""
    yield from _tabled(_OF_ACTIVITY, "tenant", {(name,): one for name, one in activity.items()})
    ended = {(name, cause): one.ended[cause] for name, one in activity.items() for cause in get_args(Cause)}
    yield _family("contexts_ended_total", "Contexts that have ended.", "tenant cause", ended)
    refused = {(name, reason): one.refused[reason] for name, one in activity.items() for reason in REFUSALS}
    refused["", "identity"] = anonymous.refused["identity"]
    yield _family("refusals_total", "Calls that the front refused.", "tenant reason", refused)

    bounds = [*map(floatToGoString, LATENCY_BOUNDS), "+Inf"]
    latency = HistogramMetricFamily(
        "mlupool_one_shot_seconds", "From a one-shot call's request to its response.", labels=["tenant"]
    )
    for name, one in activity.items():
        buckets = list(zip(bounds, accumulate(one.one_shots), strict=True))
        latency.add_metric([name], buckets, one.one_shot_seconds)
    yield latency
