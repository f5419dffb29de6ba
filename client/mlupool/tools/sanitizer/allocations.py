"""What is known of each allocation: which bytes were written, and which queued work may still use them."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from mlupool.tools.sanitizer.callers import Caller
from mlupool.tools.sanitizer.operands import Operand
from mlupool.tools.sanitizer.order import Strand
from mlupool.tools.sanitizer.spans import NOTHING, Spans

_MAX_USES = 1024


class Step(NamedTuple):
    """One copy, fill, launch or wait, as the `number`th step of its strand."""

    caller: Caller
    strand: Strand
    number: int

    @property
    def has_ended(self) -> bool:
        """Whether the host has seen the step end."""
        return self.number <= self.strand.seen

    def follows(self, other: "Step") -> bool:
        return self.strand.follows(other.strand, other.number)


class Use(NamedTuple):
    step: Step
    operand: Operand
    spans: Spans

    def __str__(self) -> str:
        return f"{self.step.caller.function} {self.operand.verb} {self.operand.name}"

    def as_clause(self) -> str:
        return f"{self.step.caller.function} {self.operand.verb} as {self.operand.name}"

    def conflict(self, other: "Use") -> Spans:
        """The bytes that both touch, if either writes."""
        ours, theirs = self.operand, other.operand
        clash = (ours.writes or theirs.writes) and ours.is_exact and theirs.is_exact
        return self.spans & other.spans if clash else NOTHING


class Allocation:
    def __init__(self, number: int, device: int, address: int, size: int, creator: Caller) -> None:
        self.name = f"allocation {number}"
        self.device = device
        self.address = address
        self.size = size
        self.creator = creator
        self.freer: Caller | None = None
        self.written = NOTHING
        self.watched = NOTHING
        """The bytes that hold a launch's output."""
        self._uses: dict[Strand, dict[tuple[int, int, bool], Use]] = {}
        """Each strand's latest use of each range, oldest first."""

    def __str__(self) -> str:
        return f"{self.name}, of {self.size} bytes at {self.address:#x}, was made {self.creator.where()}"

    def unordered(self, strand: Strand) -> Iterator[Use]:
        """The uses that need not have ended when the strand's next step begins, latest first."""
        for other, uses in list(self._uses.items()):
            if other.seen == other.steps:
                self._uses.pop(other, None)
            elif other is not strand:
                yield from takewhile(
                    lambda use: not strand.follows(use.step.strand, use.step.number),
                    reversed(list(uses.values())),
                )

    def remember(self, use: Use) -> None:
        """Records a use, and forgets the oldest beyond a limit. That can hide a race, but never invents one."""
        uses = self._uses.setdefault(use.step.strand, {})
        key = (use.spans.low, use.spans.high, use.operand.writes)
        uses.pop(key, None)
        uses[key] = use
        while len(uses) > _MAX_USES or (len(uses) > 1 and next(iter(uses.values())).step.has_ended):
            del uses[next(iter(uses))]

    def end(self, freer: Caller) -> None:
        self.freer, self.written, self.watched, self._uses = freer, NOTHING, NOTHING, {}
