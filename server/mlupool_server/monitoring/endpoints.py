"""What the HTTP listener answers: probes for anyone, and metrics for those who may see every tenant."""

import asyncio

from aiohttp import web
from grpc import StatusCode
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from mlupool_server.configuration.certificates import Certificates, names_in
from mlupool_server.monitoring.metrics import Snapshot
from mlupool_server.rpcs import Refusal
from mlupool_server.state import State

_STATUSES = {StatusCode.PERMISSION_DENIED: 403, StatusCode.RESOURCE_EXHAUSTED: 429}


async def answer(state: State, tls: Certificates | None, request: web.BaseRequest) -> web.Response:
    # HAProxy checks with OPTIONS, unless it is told otherwise.
    if request.method not in (methods := ("GET", "HEAD", "OPTIONS")):
        return web.Response(status=405, headers={"Allow": ", ".join(methods)})
    match request.path:
        case "/live":
            return web.Response(text="live\n")
        case "/ready" if state.placement.has_room:
            return web.Response(text="ready\n")
        case "/ready":
            return web.Response(status=503, text="draining\n" if state.placement.is_closed else "full\n")
        case "/metrics":
            return await _metrics(state, tls, request)
    return web.Response(status=404, text="there are /metrics, /ready and /live\n")


async def _metrics(state: State, tls: Certificates | None, request: web.BaseRequest) -> web.Response:
    certificate = request.get_extra_info("peercert")
    if state.config.tls and state.config.tls.client_ca and not certificate:
        return web.Response(status=403, text="TLS is mutual here, and the client has no certificate\n")

    def peer() -> str:
        return str(request.remote)

    try:
        authorization = request.headers.get("Authorization", "")
        tenant = state.tenants.caller_by(authorization, lambda: names_in(certificate or {}), peer).tenant
        with tenant.serving_rpc(peer):
            if not tenant.sees_all:
                reason = f"tenant {tenant.name} is neither an admin nor a monitor"
                raise Refusal(StatusCode.PERMISSION_DENIED, reason)
            body = await asyncio.to_thread(generate_latest, Snapshot(tenant, state, tls))
    except Refusal as refusal:
        status = _STATUSES.get(refusal.code, 401)
        return web.Response(status=status, text=f"{refusal.reason}\n", headers={"WWW-Authenticate": "Bearer"})
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})
