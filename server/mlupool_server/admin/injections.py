"""InjectionService: the faults that an admin has asked for, which the devices bring about."""

from itertools import count
from typing import Any

import grpc
from grpc import StatusCode

from mlupool_devices.pool import Pool
from mlupool_proto.protocol import injections
from mlupool_proto.types.errors import Refused
from mlupool_proto.v1 import injection_pb2
from mlupool_proto.v1.injection_pb2 import (
    ClearInjectionsRequest,
    ClearInjectionsResponse,
    Injection,
    InjectRequest,
    InjectResponse,
    ListInjectionsRequest,
    ListInjectionsResponse,
)
from mlupool_server.admin import unary
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.identity import Tenants
from mlupool_server.tenancy.tenants import Tenant

SERVICE = injection_pb2.DESCRIPTOR.services_by_name["InjectionService"].full_name


class Injections:
    def __init__(self, pool: Pool, tenants: Tenants) -> None:
        self._pool = pool
        self._tenants = tenants
        self._by_id: dict[int, Injection] = {}
        self._ids = count(1)

    def add(self, asked: Injection) -> Injection:
        """Raises Refused."""
        injections.check(asked)
        injections.check_place(asked, len(self._pool.devices), self._tenants.by_name)
        if len(self._by_id) >= injections.MAX_INJECTIONS:
            raise Refused(f"there are {len(self._by_id)} injections, which is the limit")
        injection = Injection()
        injection.CopyFrom(asked)
        injection.DiscardUnknownFields()
        injection.id, injection.calls, injection.strikes = next(self._ids), 0, 0
        self._by_id[injection.id] = injection
        account = self._tenants.by_name[asked.tenant].account if asked.tenant else None
        for device in [self._pool.devices[asked.device]] if asked.HasField("device") else self._pool.devices:
            device.inject(injection, account)
        return injection

    def handlers(self) -> "dict[str, grpc.RpcMethodHandler[Any, Any]]":
        methods: dict[str, unary.Method] = {
            "Inject": self._inject,
            "ListInjections": self._list,
            "ClearInjections": self._clear,
        }
        return unary.handlers(self._tenants, injection_pb2, methods)

    async def _inject(self, caller: Tenant, request: InjectRequest) -> InjectResponse:
        caller.check_admin()
        injection = self.add(request.injection)
        message = f"injected fault {injection.id}: {injections.describe(injection)}"
        caller.journal.note("inject", message, injection=injection.id)
        await self._pool.refresh()
        return InjectResponse(injection=injection)

    async def _list(self, caller: Tenant, _: ListInjectionsRequest) -> ListInjectionsResponse:
        caller.check_admin()
        await self._pool.refresh()
        for id, injection in self._by_id.items():
            counts = [device.report.injections.get(id, (0, 0)) for device in self._pool.devices]
            injection.calls, injection.strikes = map(sum, zip(*counts, strict=True))
        return ListInjectionsResponse(injections=self._by_id.values())

    async def _clear(self, caller: Tenant, request: ClearInjectionsRequest) -> ClearInjectionsResponse:
        caller.check_admin()
        if request.id and request.id not in self._by_id:
            raise Refusal(StatusCode.NOT_FOUND, f"there is no injection {request.id}")
        for id in [request.id] if request.id else list(self._by_id):
            del self._by_id[id]
            caller.journal.note("clear_injection", f"cleared fault {id}", injection=id)
            for device in self._pool.devices:
                device.clear_injection(id)
        await self._pool.refresh()
        return ClearInjectionsResponse()
