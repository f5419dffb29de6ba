"""What a decoded command becomes, and the queue in which it waits its turn."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from mlupool_devices.launching.calls import ArrayCall
from mlupool_devices.launching.signatures import Signature
from mlupool_devices.launching.work import Started, Work

TASK_BYTES = 512
"""Roughly the memory of the smallest task. An `asyncio.Event` takes twice that."""


@dataclass(slots=True, eq=False)
class Queue:
    """A CNRT queue, which is what CUDA calls a stream. A command that is `at_once` gets one of its own, with no id."""

    id: int | None = None
    priority: int = 0
    backlog: deque["Task"] = field(default_factory=deque)
    """The tasks that have not ended. The first has started. Empty while the queue is idle."""
    is_catching_up: bool = False
    """True while its backlog waits for nothing but a slice."""
    clock: int = 0
    """In modelled timing, when its latest task ended, in nanoseconds."""
    worked: int = 0
    """In modelled timing, the nanoseconds that its tasks have taken."""


@dataclass(slots=True, eq=False)
class Task:
    """A command that is ready to run. One that is `repeatable` may be in a backlog many times over."""

    queue: Queue
    work: Work
    size: int = TASK_BYTES
    """Roughly the bytes of memory that it holds while it waits."""
    signature: Signature | None = None
    """What it launches, if that is known on arrival."""
    despite_fault: bool = False
    """True if it runs even after the context has a sticky fault."""
    fault_sticks: bool = False
    """True if a Fault becomes the context's sticky fault even though the ticket reports it."""
    repeatable: bool = False
    """True if it can stand for any later command that has the same bytes."""
    is_brief: bool = False
    """True if it is cached, and is a free or a tiny kernel."""
    template: Callable[..., Started] | None = None
    """Set if a `Template` can be made of it: does its work, given the data of another command's operands."""
    call: ArrayCall | None = None
    """Set if its command is a `call`."""
    reads: int = 0
    """The address that it reads, if its command is a `read`."""
    frees: int = 0
    """The address that it frees, if its command is a `free`."""
    arrived: int = 0
    """In modelled timing, when its command arrived, in nanoseconds."""
    ticket: int = 0
    unasked: bool = False
    """True if only an observer added the ticket, so any failure still becomes the context's sticky fault."""
