"""Checks each use of device memory."""

from collections import deque
from collections.abc import Collection, Iterable
from itertools import combinations, count

from mlupool.tools.sanitizer.allocations import Allocation, Step, Use
from mlupool.tools.sanitizer.callers import Caller
from mlupool.tools.sanitizer.operands import Operand, OperandAt, Role
from mlupool.tools.sanitizer.order import Strand
from mlupool.tools.sanitizer.reports import Reports
from mlupool.tools.sanitizer.spans import Spans
from mlupool.transport.address_space import GAP
from mlupool_proto.host.addresses import AddressMap

_REMEMBERED_FREES = 4096
_UNWRITTEN = "unwritten memory"

Located = tuple[Allocation, Use]


class DeviceMemory:
    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._allocations: AddressMap[Allocation] = AddressMap()
        self._freed: deque[Allocation] = deque()
        self._numbers = count(1)

    def live(self) -> list[Allocation]:
        return [one for one in self._allocations.by_start.values() if not one.freer]

    def allocate(self, device: int, address: int, size: int, caller: Caller) -> None:
        self._allocations.add(address, Allocation(next(self._numbers), device, address, size, caller))

    def free(self, address: int, caller: Caller) -> None:
        allocation = self._near(address)
        if allocation is None or allocation.address != address:
            sentence = f"in cnrtFree, ptr is {address:#x}, which is not the start of an allocation"
            self._reports.error("bad pointer", "ptr", sentence, caller, *filter(None, [allocation]))
        elif allocation.freer:
            what = f"ptr, {Spans(0, allocation.size)} of {allocation.name}"
            sentence = f"cnrtFree frees {what}, which {allocation.freer.function} has freed"
            self._reports.error("double free", "ptr", sentence, caller, allocation.freer, allocation)
        else:
            if use := next(allocation.unordered(Strand()), None):
                what = f"ptr, but {use}, {use.spans} of {allocation.name}"
                sentence = f"cnrtFree frees {what}, and no sync has waited for that"
                self._reports.error("early free", "ptr", sentence, caller, use.step.caller, allocation)
            self.drop(allocation, caller)

    def drop(self, allocation: Allocation, caller: Caller) -> None:
        allocation.end(caller)
        self._freed.append(allocation)
        if len(self._freed) > _REMEMBERED_FREES:
            self._allocations.remove(self._freed.popleft().address)

    def locate(self, step: Step, placed: OperandAt, device: int | None = None) -> Located | None:
        """Finds an operand's bytes, or reports why the device would fault."""
        (operand, pointer), caller = placed, step.caller
        if (allocation := self._near(pointer)) is None:
            sentence = f"in {caller.function}, {operand.name} is {pointer:#x}, which is in no allocation"
            self._reports.error("bad pointer", operand.name, sentence, caller)
            return None
        use = Use(step, operand, operand.spans.shifted(pointer - allocation.address))
        if freer := allocation.freer:
            self._report("use after free", allocation, use, use.spans, f"{freer.function} has freed", freer)
        elif use.spans.low < 0 or use.spans.high > allocation.size:
            self._report("out of bounds", allocation, use, use.spans, f"has {allocation.size}")
        elif device not in (None, allocation.device):
            self._report("bad pointer", allocation, use, use.spans, f"is not on device {device}")
        else:
            return allocation, use
        return None

    def use(self, located: Collection[Located], in_place: Collection[tuple[str, str]] = ()) -> None:
        """Checks and records the operands of one step."""
        for (allocation, first), (other, second) in combinations(located, 2):
            if allocation is other and (shared := first.conflict(second)):
                names = first.operand.name, second.operand.name
                if names not in in_place or _start(first) != _start(second):
                    clause = f"it also {first.operand.verb} as {first.operand.name}"
                    self._report("overlap", allocation, second, shared, clause)
        for allocation, use in located:
            self._check(allocation, use)
        for allocation, use in located:
            allocation.remember(use)
            # Bytes that were reported as unwritten are not reported again.
            if use.operand.role is Role.OUTPUT or use.operand.needs_data:
                allocation.written |= use.spans
            if use.operand.is_watched:
                allocation.watched |= use.spans
            elif use.operand.writes:
                allocation.watched -= use.spans

    def short_workspace(self, located: Iterable[Located], operand: Operand, needed: int) -> None:
        for allocation, use in located:
            if use.operand is operand:
                clause = f"is less than the {needed} that its query gives"
                self._report("short workspace", allocation, use, use.spans, clause)

    def _check(self, allocation: Allocation, use: Use) -> None:
        for other in allocation.unordered(use.step.strand):
            if shared := use.conflict(other):
                clause = f"{other.as_clause()}, with no notifier or sync between them"
                self._report("race", allocation, use, shared, clause, other.step.caller)
                break
        if use.operand.needs_data and use.operand.is_exact and (blank := use.spans - allocation.written):
            self._report(_UNWRITTEN, allocation, use, blank, "nothing has written")

    def _report(
        self, kind: str, allocation: Allocation, use: Use, spans: Spans, clause: str, *others: Caller
    ) -> None:
        caller, operand = use.step.caller, use.operand
        verb = "reads" if kind == _UNWRITTEN else operand.verb  # Even for an input that is then overwritten.
        what = f"{caller.function} {verb} {operand.name}, {spans} of {allocation.name}"
        self._reports.error(kind, operand.name, f"{what}, which {clause}", caller, *others, allocation)

    def _near(self, pointer: int) -> Allocation | None:
        """The allocation that a pointer is in, or has just left by either end."""
        found = self._allocations.at_or_below(pointer + GAP // 2)
        return found if found and pointer < found.address + found.size + GAP // 2 else None


def overwrites_only_outputs(located: Collection[Located]) -> bool:
    """Whether each input that a launch may change was last written by another launch."""
    changed = {allocation for allocation, use in located if use.operand.writes}
    return not any(
        use.spans - one.watched for one, use in located if one in changed and use.operand.needs_data
    )


def _start(use: Use) -> int:
    """Where in its allocation the operand's pointer is."""
    return use.spans.low - use.operand.spans.low
