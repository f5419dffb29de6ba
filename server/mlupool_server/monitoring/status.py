"""The pool as one tenant may see it."""

import time
from collections import Counter

from mlupool_proto.protocol.program_limits import MAX_STORED_TENSORS
from mlupool_proto.v1.admin_pb2 import (
    Allowance,
    ContextStatus,
    DeviceStatus,
    GetStatusResponse,
    TenantStatus,
    WaitingContext,
)
from mlupool_server.contexts.context import Context
from mlupool_server.contexts.placement import Grant, Slot
from mlupool_server.state import State
from mlupool_server.tenancy.tenants import Tenant


def seen_by(caller: Tenant, state: State) -> GetStatusResponse:
    """The status from the devices' latest reports. Only an admin or a monitor sees other tenants."""
    sees_all, now = caller.sees_all, time.monotonic()
    tenants = dict(sorted(state.tenants.by_name.items())).values() if sees_all else [caller]
    contexts = [one for one in state.contexts.by_secret.values() if sees_all or one.tenant is caller]
    status = GetStatusResponse(
        caller=caller.name,
        sees_all=sees_all,
        ready=state.placement.has_room,
        draining=state.placement.is_closed,
        tenants=[_tenant(one, state) for one in tenants],
        contexts=[_context(one, now) for one in contexts],
        line=[
            _waiting(one, now) for one in state.placement.wait_list if sees_all or one.caller.tenant is caller
        ],
    )
    holders = Counter(ordinal for one in status.contexts for ordinal in one.devices)
    memory = Counter[int]()
    for context in contexts:
        memory.update({device.ordinal: report.memory for device, report in context.links.reports()})
    for ordinal, slot in enumerate(state.placement.slots):
        status.devices.append(_device(slot, holders[ordinal], None if sees_all else memory[ordinal]))
    return status


def _device(slot: Slot, contexts: int, own_memory: int | None) -> DeviceStatus:
    """`own_memory` is given for a caller who may not see what others hold and have launched."""
    report, model = slot.device.report, slot.device.settings.model
    used = model.memory - report.free_memory if own_memory is None else own_memory
    return DeviceStatus(
        ordinal=slot.device.ordinal,
        model=model.name,
        up=report.up,
        draining=slot.is_draining,
        exclusive=slot.is_exclusive,
        restarts=report.restarts,
        utilization=report.utilization,
        busy_seconds=report.busy_seconds,
        memory=Allowance(used=used, limit=model.memory),
        contexts=contexts,
        launches=report.launches if own_memory is None else None,
        one_shots=slot.one_shots if own_memory is None else None,
    )


def _tenant(tenant: Tenant, state: State) -> TenantStatus:
    usage, limits = tenant.account.usage(), tenant.limits
    return TenantStatus(
        name=tenant.name,
        weight=limits.weight,
        memory=Allowance(used=usage.memory, limit=limits.memory),
        contexts=Allowance(used=tenant.contexts, limit=limits.contexts),
        queues=Allowance(used=usage.queues, limit=limits.queues),
        handles=Allowance(used=usage.handles, limit=limits.handles),
        queued_work=Allowance(used=usage.queued_work, limit=limits.queued_work),
        exclusive_devices=Allowance(used=tenant.exclusive_devices, limit=limits.exclusive_devices),
        busy_seconds=usage.device_seconds,
        launches=usage.launches,
        faults=usage.faults,
        stored_tensors=Allowance(used=state.holdings.stored_tensors(tenant), limit=MAX_STORED_TENSORS),
    )


def _context(context: Context, now: float) -> ContextStatus:
    grant, reports = context.grant, [report for _, report in context.links.reports()]
    return ContextStatus(
        id=context.id,
        tenant=context.tenant.name,
        token=grant.caller.token,
        subject=grant.caller.subject,
        peer=context.peer,
        devices=[slot.device.ordinal for slot in grant.slots if grant in slot.holders],
        exclusive=grant.exclusive,
        connected=bool(context.stream),
        carrier=context.carrier,
        local=context.links.is_local,
        age_seconds=now - context.opened_at,
        idle_seconds=context.idle_seconds(),
        memory=sum(report.memory for report in reports),
        busy_seconds=sum(report.busy_seconds for report in reports),
        launches=sum(report.launches for report in reports),
    )


def _waiting(grant: Grant, now: float) -> WaitingContext:
    return WaitingContext(
        tenant=grant.caller.tenant.name,
        token=grant.caller.token,
        subject=grant.caller.subject,
        devices=grant.count,
        model=grant.model,
        exclusive=grant.exclusive,
        waited_seconds=now - grant.asked_at,
    )
