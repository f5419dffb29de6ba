"""InjectionService: adds, lists and clears injected faults. The front keeps the list, and the devices apply it."""

from itertools import count

from grpc import StatusCode

from mlupool_devices.pool import Pool
from mlupool_proto.protocol import injections
from mlupool_proto.types.errors import Refused
from mlupool_proto.v1 import injection_pb2 as pb
from mlupool_proto.v1.injection_pb2 import Injection
from mlupool_server.rpcs import Handlers, Refusal
from mlupool_server.services import unary
from mlupool_server.tenancy.identity import Tenants
from mlupool_server.tenancy.tenants import Tenant

SERVICE = pb.DESCRIPTOR.services_by_name["InjectionService"].full_name


class Injections:
    def __init__(self, pool: Pool, tenants: Tenants) -> None:
        self._pool = pool
        self._tenants = tenants
        self._by_id: dict[int, Injection] = {}
        self._ids = count(1)

    def add(self, asked: Injection) -> Injection:
        """Gives an injection an id, and sends it to the devices that it applies to. Raises Refused."""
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

    def handlers(self) -> Handlers:
        methods: dict[str, unary.Method] = {
            "Inject": self._inject,
            "ListInjections": self._list,
            "ClearInjections": self._clear,
        }
        return unary.handlers(self._tenants, pb, methods)

    async def _inject(self, caller: Tenant, request: pb.InjectRequest) -> pb.InjectResponse:
        caller.check_admin()
        injection = self.add(request.injection)
        message = f"injected fault {injection.id}: {injections.describe(injection)}"
        caller.activity.note("inject", message, injection=injection.id)
        await self._pool.refresh()
        return pb.InjectResponse(injection=injection)

    async def _list(self, caller: Tenant, _: pb.ListInjectionsRequest) -> pb.ListInjectionsResponse:
        caller.check_admin()
        await self._pool.refresh()
        for id, injection in self._by_id.items():
            counts = [device.report.injections.get(id, (0, 0)) for device in self._pool.devices]
            injection.calls, injection.strikes = map(sum, zip(*counts, strict=True))
        return pb.ListInjectionsResponse(injections=self._by_id.values())

    async def _clear(self, caller: Tenant, request: pb.ClearInjectionsRequest) -> pb.ClearInjectionsResponse:
        caller.check_admin()
        if request.id and request.id not in self._by_id:
            raise Refusal(StatusCode.NOT_FOUND, f"there is no injection {request.id}")
        for id in [request.id] if request.id else list(self._by_id):
            del self._by_id[id]
            caller.activity.note("clear_injection", f"cleared fault {id}", injection=id)
            for device in self._pool.devices:
                device.clear_injection(id)
        await self._pool.refresh()
        return pb.ClearInjectionsResponse()
