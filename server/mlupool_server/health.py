"""gRPC's standard health service. It needs no token, so it reads nothing that the strangers' limits do not cover."""

from typing import Any

import grpc
from grpc import StatusCode
from grpc_health.v1.health_pb2 import DESCRIPTOR, HealthCheckRequest, HealthCheckResponse

from mlupool_proto.types.limits import KIB
from mlupool_server.receiving.intake import Arrival
from mlupool_server.receiving.strangers import Strangers
from mlupool_server.rpcs import Refusal, Rpc, parse, refusing

SERVICE = DESCRIPTOR.services_by_name["Health"].full_name

_REQUEST_BYTES = KIB


class Health:
    def __init__(self, strangers: Strangers, services: list[str]) -> None:
        self._strangers = strangers
        self._services = {"", *services}
        self._status: Any = HealthCheckResponse.SERVING
        self._watchers: set[Arrival] = set()

    def handlers(self) -> "dict[str, grpc.RpcMethodHandler[Any, Any]]":
        return {
            "Check": grpc.stream_unary_rpc_method_handler(refusing(self._check)),
            "Watch": grpc.stream_stream_rpc_method_handler(refusing(self._watch)),
        }

    def stop_serving(self) -> None:
        self._status = HealthCheckResponse.NOT_SERVING
        for watcher in self._watchers:
            watcher.wake()

    async def _is_known(self, arrival: Arrival) -> bool:
        """Whether the request names a service of this server's."""
        await arrival.take_slot()
        return parse(HealthCheckRequest, await arrival.read(_REQUEST_BYTES)).service in self._services

    async def _check(self, rpc: Rpc) -> bytes:
        with self._strangers.arrival(rpc) as arrival:
            if not await self._is_known(arrival):
                raise Refusal(StatusCode.NOT_FOUND, "there is no such service")
            arrival.expect_no_more()
        return HealthCheckResponse(status=self._status).SerializeToString()

    async def _watch(self, rpc: Rpc) -> None:
        with self._strangers.arrival(rpc) as arrival:
            is_known = await self._is_known(arrival)
            # Once the requests have ended, gRPC takes in no more for the call.
            if await arrival.read(_REQUEST_BYTES) is not None:
                raise Refusal(StatusCode.INVALID_ARGUMENT, "the call has more than one request")
            arrival.leave_slot()
            self._watchers.add(arrival)
            try:
                told = None
                while True:
                    if (status := self._status if is_known else HealthCheckResponse.SERVICE_UNKNOWN) == told:
                        await arrival.pause()
                    else:
                        await rpc.write(HealthCheckResponse(status=(told := status)).SerializeToString())
            finally:
                self._watchers.remove(arrival)
