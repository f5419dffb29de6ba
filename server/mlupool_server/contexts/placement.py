"""Decides which devices a context gets, and keeps the wait list of contexts that cannot have theirs yet."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grpc import StatusCode

from mlupool_devices.pool import Device
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.types.limits import MAX_WAIT_SECONDS
from mlupool_proto.v1.pool_pb2 import Open
from mlupool_server.rpcs import Refusal
from mlupool_server.tenancy.callers import Caller

# A device that is busy all the time counts as this many contexts more.
_BUSY_CONTEXTS = 4


@dataclass(eq=False)
class Slot:
    """A device as placement sees it: with the contexts and one-shot calls that use it."""

    device: Device
    holders: set["Grant"] = field(default_factory=set)
    one_shots: int = 0
    stores: int = 0
    is_draining: bool = False

    @property
    def is_exclusive(self) -> bool:
        return len(self.holders) == 1 and next(iter(self.holders)).exclusive

    @property
    def is_open(self) -> bool:
        return not (self.is_exclusive or self.is_draining)

    def load(self) -> tuple[bool, float]:
        """A sort key: the least loaded device that is up comes first."""
        report = self.device.report
        return not report.up, len(self.holders) + self.one_shots + _BUSY_CONTEXTS * report.utilization

    def load_with_stores(self) -> tuple[bool, float]:
        """The key for a new store. Each that is here will bring programs, though it may be idle now."""
        is_down, load = self.load()
        return is_down, load + self.stores


@dataclass(eq=False)
class Grant:
    """One context's request for devices, and once it is granted, the devices."""

    caller: Caller
    """Whoever opened the context, or last resumed it."""
    model: str
    candidates: list[Slot]
    count: int
    """The number of devices asked for. Zero means all that are open, each held only from its first use."""
    exclusive: bool
    slots: list[Slot] = field(default_factory=list)
    """The devices granted, in the context's own numbering."""
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when the grant leaves the wait list, with devices or because the server is draining."""
    asked_at: float = field(default_factory=time.monotonic)

    def use(self, ordinal: int) -> Device:
        """Holds one of the granted devices from now on. Raises Unavailable if it has since closed to newcomers."""
        slot = self.slots[ordinal]
        if slot.is_exclusive and self not in slot.holders:
            raise Unavailable(f"another context has device {ordinal} to itself")
        if slot.is_draining and self not in slot.holders:
            raise Unavailable(f"device {ordinal} is draining")
        slot.holders.add(self)
        return slot.device


def _free_for(grant: Grant) -> list[Slot]:
    return [slot for slot in grant.candidates if slot.is_open and not (grant.exclusive and slot.holders)]


class Placement:
    def __init__(self, devices: Sequence[Device], capacity: int) -> None:
        self.slots = [Slot(device) for device in devices]
        self.capacity = capacity
        """The most contexts at once."""
        self.wait_list: list[Grant] = []
        self.is_closed = False
        self._granted: set[Grant] = set()

    @property
    def has_room(self) -> bool:
        """Whether a context that will share any device would get one at once."""
        is_full = len(self._granted) >= self.capacity
        return not self.is_closed and not is_full and any(slot.is_open for slot in self.slots)

    def slot(self, ordinal: int) -> Slot:
        if ordinal >= len(self.slots):
            reason = f"device is {ordinal}, but the pool has devices 0 to {len(self.slots) - 1}"
            raise Refusal(StatusCode.OUT_OF_RANGE, reason)
        return self.slots[ordinal]

    def request(self, caller: Caller, opening: Open) -> Grant:
        """Makes a grant with no devices yet. Refuses a request that no wait could satisfy."""
        candidates = self._of_model(opening.model)
        if opening.HasField("ordinal"):
            candidates = [slot] if (slot := self.slot(opening.ordinal)) in candidates else []
        count = opening.devices or int(opening.exclusive or opening.HasField("ordinal"))
        if count > len(candidates):
            reason = f"the context asks for {count} devices, but the pool has {len(candidates)} that match"
            raise Refusal(StatusCode.OUT_OF_RANGE, reason, try_elsewhere=True)
        if not 0 <= opening.wait_seconds <= MAX_WAIT_SECONDS:
            reason = f"the wait is {opening.wait_seconds:g} s, but must be from 0 to {MAX_WAIT_SECONDS}"
            raise Refusal(StatusCode.OUT_OF_RANGE, reason)
        return Grant(caller, opening.model.upper(), candidates, count, opening.exclusive)

    async def fill(self, grant: Grant, seconds: float) -> None:
        """Waits up to `seconds` for the grant's devices. However this ends, the caller must `release` the grant."""
        self.wait_list.append(grant)
        self.advance()
        try:
            async with asyncio.timeout(seconds):
                await grant.settled.wait()
        except TimeoutError:
            if not grant.settled.is_set():
                reason = self._shortage(grant) + (f", after a wait of {seconds:g} s" if seconds else "")
                raise Refusal(StatusCode.RESOURCE_EXHAUSTED, reason, try_elsewhere=True) from None
        self.check_open()

    def release(self, grant: Grant) -> None:
        if grant in self.wait_list:
            self.wait_list.remove(grant)
        self._granted.discard(grant)
        for slot in grant.slots:
            slot.holders.discard(grant)
        self.advance()

    def advance(self) -> None:
        """Grants devices to the wait list in order, skipping the requests that do not fit.

        Requests behind an exclusive one avoid the devices that it waits for, if they can, so that those drain.
        """
        awaited: set[Slot] = set()
        for grant in list(self.wait_list):
            if not self.is_closed and not self._place(grant, awaited):
                if grant.exclusive:
                    emptying = [slot for slot in grant.candidates if not slot.is_draining]
                    awaited.update(sorted(emptying, key=lambda slot: len(slot.holders))[: grant.count])
                continue
            self.wait_list.remove(grant)
            grant.settled.set()

    def is_awaited(self, holder: Grant) -> bool:
        """Whether a waiting request lacks devices, and could use one that `holder` has exclusively."""
        held = {slot for slot in holder.slots if holder.exclusive and not slot.is_draining}
        return bool(held) and any(
            not held.isdisjoint(grant.candidates) and len(_free_for(grant)) < max(grant.count, 1)
            for grant in self.wait_list
        )

    def close(self) -> None:
        """Refuses the waiting requests, and all later ones."""
        self.is_closed = True
        self.advance()

    def for_one_shot(self, model: str, load: Callable[[Slot], tuple[bool, float]] = Slot.load) -> Slot:
        self.check_open()
        if slots := [slot for slot in self._of_model(model) if slot.is_open]:
            return min(slots, key=load) if len(slots) > 1 else slots[0]
        reason = "every device is draining or held exclusively"
        raise Refusal(StatusCode.UNAVAILABLE, reason, try_elsewhere=True)

    def check_store(self, slot: Slot, model: str) -> None:
        """Refuses a call on a store whose device it cannot use. A store carries on while its device drains."""
        self.check_open()
        if model and slot not in self._of_model(model):
            raise Refusal(
                StatusCode.OUT_OF_RANGE,
                f"the store is on a device of model {slot.device.settings.model.name}",
            )
        if slot.is_exclusive:
            raise Refusal(StatusCode.UNAVAILABLE, "another context has the store's device to itself")

    def _place(self, grant: Grant, awaited: set[Slot]) -> bool:
        free = [slot for slot in _free_for(grant) if not (grant.exclusive and slot in awaited)]
        if len(free) < max(grant.count, 1) or len(self._granted) >= self.capacity:
            return False
        self._granted.add(grant)
        if not grant.count:
            grant.slots = [slot for slot in free if slot not in awaited] or free
            return True

        def cost(slot: Slot) -> tuple[bool, bool, int, float]:
            """A store cannot be used while a context has its device to itself."""
            is_down, load = slot.load()
            return slot in awaited, is_down, slot.stores if grant.exclusive else 0, load

        chosen = sorted(free, key=cost)[: grant.count]
        grant.slots = sorted(chosen, key=lambda slot: slot.device.ordinal)
        for slot in chosen:
            slot.holders.add(grant)
        return True

    def _of_model(self, model: str) -> list[Slot]:
        if not model:
            return self.slots
        if found := [slot for slot in self.slots if slot.device.settings.model.name.upper() == model.upper()]:
            return found
        models = ", ".join(sorted({slot.device.settings.model.name for slot in self.slots}))
        reason = f"the pool has no device of model {model[:64]!r}, but only {models}"
        raise Refusal(StatusCode.OUT_OF_RANGE, reason, try_elsewhere=True)

    def check_open(self) -> None:
        if self.is_closed:
            raise Refusal(StatusCode.UNAVAILABLE, "the server is draining", try_elsewhere=True)

    def _shortage(self, grant: Grant) -> str:
        if len(self._granted) >= self.capacity:
            return f"the server has {len(self._granted)} contexts, its limit"
        others = "in use, " if grant.exclusive else ""
        return f"too few devices are free: the others are {others}draining or held exclusively"
