"""A pool's status, laid out for a terminal of 80 columns or more."""

from collections.abc import Callable, Sequence

from rich.console import Group, JustifyMethod, RenderableType
from rich.table import Table
from rich.text import Text

from mlupool_proto.host.terminals import printable
from mlupool_proto.v1.admin_pb2 import (
    Allowance,
    ContextStatus,
    DeviceStatus,
    GetStatusResponse,
    TenantStatus,
    WaitingContext,
)

_Row = dict[str, object]

_WORDS = {"carrier", "model", "state", "tenant", "context", "from", "wants", "token or subject"}
_HASH_SHOWN = len("sha256:") + 12
_COLOURS = {"restarting": "red", "draining": "yellow", "broken": "yellow", "exclusive": "cyan"}


def page(address: str, status: GetStatusResponse) -> RenderableType:
    state = "draining" if status.draining else "ready" if status.ready else "full"
    view = "" if status.sees_all else f"; memory and contexts are those of {status.caller} alone"
    parts: list[RenderableType] = [Text(printable(f"{address} is {state}{view}"), "bold")]
    for rows in (
        [_device(one) for one in status.devices],
        [_tenant(one) for one in status.tenants],
        [_context(one) for one in status.contexts],
        [_waiting(place, one) for place, one in enumerate(status.line, 1)],
        _credentials(status),
    ):
        if rows:
            parts += Text(), _table(rows)
    return Group(*parts)


def _device(device: DeviceStatus) -> _Row:
    states = {"restarting": not device.up, "draining": device.draining, "exclusive": device.exclusive}
    return {
        "device": device.ordinal,
        "model": device.model,
        "state": next(filter(states.get, states), "up"),
        "busy": f"{device.utilization:.0%}",
        "memory": _allowance(device.memory, _size),
        "contexts": device.contexts,
        "restarts": device.restarts,
    }


def _tenant(tenant: TenantStatus) -> _Row:
    return {
        "tenant": tenant.name,
        "weight": f"{tenant.weight:g}",
        "memory": _allowance(tenant.memory, _size),
        "contexts": _allowance(tenant.contexts, str),
        "queued": _size(tenant.queued_work.used),
        "time": _duration(tenant.busy_seconds),
        "launches": f"{tenant.launches:,}",
        "faults": tenant.faults,
    }


def _context(context: ContextStatus) -> _Row:
    state = f"idle {_duration(context.idle_seconds)}" if context.idle_seconds >= 1 else "working"
    return {
        "context": context.id,
        "tenant": context.tenant,
        "devices": ",".join(map(str, context.devices)) or "-",
        "carrier": "local" if context.local else context.carrier,
        "state": state if context.connected else "broken",
        "memory": _size(context.memory),
        "time": _duration(context.busy_seconds),
        "launches": f"{context.launches:,}",
        "age": _duration(context.age_seconds),
    }


def _waiting(place: int, waiting: WaitingContext) -> _Row:
    wants = [waiting.devices or "any", waiting.exclusive and "exclusive", waiting.model]
    return {
        "in line": place,
        "tenant": waiting.tenant,
        "wants": " ".join(map(str, filter(None, wants))),
        "waited": _duration(waiting.waited_seconds),
    }


def _credentials(status: GetStatusResponse) -> list[_Row]:
    """The token or certificate that each context used, so an admin can tell when an old one is out of use."""
    users: list[tuple[ContextStatus | WaitingContext, str]] = [(one, one.id) for one in status.contexts]
    users += [(one, "in line") for one in status.line]
    rows = sorted((one.tenant, one.token[:_HASH_SHOWN] or one.subject, name) for one, name in users)
    return [
        {"token or subject": used, "tenant": tenant, "context": name} for tenant, used, name in rows if used
    ]


def _table(rows: Sequence[_Row]) -> Table:
    table = Table(box=None, pad_edge=False)
    for title in rows[0]:
        justify: JustifyMethod = "left" if title in _WORDS else "right"
        table.add_column(title, justify=justify, overflow="fold", no_wrap=title == "context")
    for row in rows:
        cells = {title: printable(str(cell)) for title, cell in row.items()}
        table.add_row(
            *(Text(cell, _COLOURS.get(cell, "") if title == "state" else "") for title, cell in cells.items())
        )
    return table


def _allowance(allowance: Allowance, show: Callable[[int], str]) -> str:
    return show(allowance.used) + (f" / {show(allowance.limit)}" if allowance.HasField("limit") else "")


def _size(size: int) -> str:
    power = max(size.bit_length() - 1, 0) // 10
    return f"{round(size / 1024**power, 1):g} {('B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB')[power]}"


def _duration(seconds: float) -> str:
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
