"""One tenant's stored tensors. They lie in its shared context on their store's device."""

import asyncio
import secrets
from collections import OrderedDict
from dataclasses import dataclass, field

from grpc import StatusCode

from mlupool_proto.protocol.program_limits import MAX_STORED_TENSORS
from mlupool_proto.types.limits import ALIGNMENT
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.contexts.placement import Placement, Slot
from mlupool_server.programs.commands import FIRST_STORED_ADDRESS
from mlupool_server.programs.device_contexts import DeviceContext
from mlupool_server.programs.schedules import Array
from mlupool_server.rpcs import Refusal

_REMEMBERED_ENDS = 1024
_ID_BYTES = 16
# Half of the addresses that are left, so that the last tensor before they wrap round still fits.
_STORED_ADDRESSES = 1 << 62


@dataclass(eq=False, slots=True)
class Store:
    """A name for a device. It lasts while it has tensors, or calls that may add some."""

    name: str
    slot: Slot
    users: int = 0


@dataclass(eq=False, slots=True)
class StoredTensor:
    id: str
    store: Store
    context: DeviceContext
    array: Array
    users: int = 1
    """One until it ends, and one for each program that is using it. Its memory is freed when there is none."""
    expiry: asyncio.TimerHandle = field(init=False)

    def to_message(self) -> Tensor:
        return Tensor(dtype=self.array.dtype, dims=self.array.shape, stored=self.id)  # type: ignore[arg-type]


class Stores:
    def __init__(self, placement: Placement) -> None:
        self.tensors: dict[str, StoredTensor] = {}
        self._placement = placement
        self._by_name: dict[str, Store] = {}
        self._promised = 0
        """How many tensors the calls under way may add."""
        self._ends = OrderedDict[str, str]()
        """What became of the latest tensors that are gone."""
        self._used_addresses = 0

    def enter(self, name: str, model: str, new_tensors: int) -> Store:
        """A store for a call that may add tensors. A new one goes on the least loaded device. The call must `leave`."""
        if len(self.tensors) + self._promised + new_tensors > MAX_STORED_TENSORS:
            reason = (
                f"the tenant would have more than {MAX_STORED_TENSORS} stored tensors, which is the limit"
            )
            raise Refusal(StatusCode.RESOURCE_EXHAUSTED, reason)
        if store := self._by_name.get(name):
            self._placement.check_store(store.slot, model)
        else:
            store = self._by_name[name] = Store(
                name, self._placement.for_one_shot(model, Slot.load_with_stores)
            )
            store.slot.stores += 1
        store.users += 1
        self._promised += new_tensors
        return store

    def leave(self, store: Store, new_tensors: int = 0) -> None:
        self._promised -= new_tensors
        store.users -= 1
        if not store.users:
            del self._by_name[store.name]
            store.slot.stores -= 1

    def new_address(self, size: int) -> int:
        start = self._used_addresses
        self._used_addresses = (start + size + -size % ALIGNMENT + ALIGNMENT) % _STORED_ADDRESSES
        return FIRST_STORED_ADDRESS + start

    def add(self, store: Store, context: DeviceContext, array: Array, seconds: float) -> StoredTensor:
        """Takes over an allocation of a live context, and frees it after `seconds` at the latest."""
        tensor = StoredTensor(secrets.token_hex(_ID_BYTES), store, context, array)
        tensor.expiry = context.loop.call_later(seconds, self.end, tensor.id, "its time to live has passed")
        self.tensors[tensor.id] = tensor
        store.users += 1
        context.holders += 1
        context.on_loss = self._end_lost
        return tensor

    def use(self, id: str, store: str) -> StoredTensor:
        """A tensor that stays valid until the caller's `let_go`, even if it ends meanwhile."""
        if not (tensor := self.tensors.get(id)):
            cause = self._ends.get(id) or (
                "it was released, has expired, was lost with its device or server, or is on another server; "
                "every call must have the same metadata `mlupool-store`"
            )
            raise Refusal(StatusCode.NOT_FOUND, f"stored tensor {id[:80]!r} is gone: {cause}")
        if tensor.store.name != store:
            where, named = _title(tensor.store.name), _title(store)
            reason = f"stored tensor {id!r} is in {where}, but the metadata `mlupool-store` names {named}"
            raise Refusal(StatusCode.NOT_FOUND, reason)
        tensor.users += 1
        return tensor

    def let_go(self, tensor: StoredTensor) -> None:
        tensor.users -= 1
        if not tensor.users:
            tensor.context.holders -= 1
            tensor.context.discard(tensor.array.address)

    def end(self, id: str, cause: str) -> bool:
        """Returns whether the tensor was still there."""
        if not (tensor := self.tensors.pop(id, None)):
            return False
        tensor.expiry.cancel()
        self.leave(tensor.store)
        self.let_go(tensor)
        self._ends[id] = cause
        if len(self._ends) > _REMEMBERED_ENDS:
            self._ends.popitem(last=False)
        return True

    def _end_lost(self) -> None:
        for tensor in [one for one in self.tensors.values() if one.context.loss]:
            self.end(tensor.id, f"device {tensor.context.device.ordinal} was lost")


def _title(store: str) -> str:
    return f"the store {store!r}" if store else "the default store"
