"""gRPC's standard health service. It needs no token, so it reads only within the limits of `AnonymousRpcs`."""

from typing import Any

from grpc import StatusCode
from grpc_health.v1.health_pb2 import DESCRIPTOR, HealthCheckRequest, HealthCheckResponse

from mlupool_proto.types.limits import KIB
from mlupool_server.flow_control.anonymous import AnonymousRpcs
from mlupool_server.flow_control.intake import InboundRpc
from mlupool_server.rpcs import Handlers, Refusal, Rpc, parse, stream_handler, unary_handler

SERVICE = DESCRIPTOR.services_by_name["Health"].full_name

_REQUEST_BYTES = KIB


class Health:
    def __init__(self, anonymous: AnonymousRpcs, services: list[str]) -> None:
        self._anonymous = anonymous
        self._services = {"", *services}
        self._status: Any = HealthCheckResponse.SERVING
        self._watchers: set[InboundRpc] = set()

    def handlers(self) -> Handlers:
        return {"Check": unary_handler(self._check), "Watch": stream_handler(self._watch)}

    def stop_serving(self) -> None:
        self._status = HealthCheckResponse.NOT_SERVING
        for watcher in self._watchers:
            watcher.wake()

    async def _is_known(self, inbound: InboundRpc) -> bool:
        """Whether the request names a service of this server's."""
        await inbound.take_permit()
        return parse(HealthCheckRequest, await inbound.read(_REQUEST_BYTES)).service in self._services

    async def _check(self, rpc: Rpc) -> bytes:
        with self._anonymous.track(rpc) as inbound:
            if not await self._is_known(inbound):
                raise Refusal(StatusCode.NOT_FOUND, "there is no such service")
            inbound.expect_no_more()
        return HealthCheckResponse(status=self._status).SerializeToString()

    async def _watch(self, rpc: Rpc) -> None:
        with self._anonymous.track(rpc) as inbound:
            is_known = await self._is_known(inbound)
            # Reads to the end of the requests, after which gRPC buffers nothing more for this RPC.
            if await inbound.read(_REQUEST_BYTES) is not None:
                raise Refusal(StatusCode.INVALID_ARGUMENT, "the call has more than one request")
            inbound.release_permit()
            self._watchers.add(inbound)
            try:
                sent = None
                while True:
                    if (status := self._status if is_known else HealthCheckResponse.SERVICE_UNKNOWN) == sent:
                        await inbound.pause()
                    else:
                        await rpc.write(HealthCheckResponse(status=(sent := status)).SerializeToString())
            finally:
                self._watchers.remove(inbound)
