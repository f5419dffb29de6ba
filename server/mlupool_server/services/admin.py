"""AdminService: status, eviction and draining."""

from functools import partial

from grpc import StatusCode

from mlupool_proto.v1 import admin_pb2 as pb
from mlupool_server.monitoring import status
from mlupool_server.rpcs import Handlers, Refusal
from mlupool_server.services import unary
from mlupool_server.state import State
from mlupool_server.tenancy.tenants import Tenant

SERVICE = pb.DESCRIPTOR.services_by_name["AdminService"].full_name


def handlers(state: State) -> Handlers:
    methods: dict[str, unary.Method] = {
        "GetStatus": partial(_get_status, state),
        "EvictContext": partial(_evict, state),
        "DrainDevice": partial(_drain, state),
    }
    return unary.handlers(state.tenants, pb, methods, for_any_user=["GetStatus"])


async def _get_status(state: State, caller: Tenant, _: pb.GetStatusRequest) -> pb.GetStatusResponse:
    await state.pool.refresh()
    return status.seen_by(caller, state)


async def _evict(state: State, caller: Tenant, request: pb.EvictContextRequest) -> pb.EvictContextResponse:
    for context in state.contexts.by_secret.values():
        if (caller.limits.admin or context.tenant is caller) and context.id == request.id:
            owner = context.tenant.name
            message = f"evicted context {context.id} of {owner}"
            caller.activity.note("evict", message, context=context.id, owner=owner)
            by = "its own tenant" if context.tenant is caller else "an admin"
            context.end("evicted", f"it was evicted by {by}")
            return pb.EvictContextResponse(tenant=owner)
    # The message leaves out the id: that may be a token pasted by mistake, and refusals are logged.
    raise Refusal(StatusCode.NOT_FOUND, "there is no such context; `mlupool status` lists them")


async def _drain(state: State, caller: Tenant, request: pb.DrainDeviceRequest) -> pb.DrainDeviceResponse:
    caller.check_admin()
    slot = state.placement.slot(request.device)
    if slot.is_draining == request.undo:
        slot.is_draining = not request.undo
        name, verb = ("undrain", "reopened") if request.undo else ("drain", "drained")
        caller.activity.note(name, f"{verb} device {request.device}", device=request.device)
        state.placement.advance()
    return pb.DrainDeviceResponse(contexts=len(slot.holders) + slot.one_shots)
