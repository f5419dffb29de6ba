"""How the sanitizer, case capture, the recorder and the timeline hear of a program's work.

Every floor of the client calls this module, so it imports none of them, and loads a tool by name when it is turned on.
A repeated launch calls no observer: a launch that one `wants` is cached under a key that no fast path looks up.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias

from mlupool import variables

# Types of the floors above, which an observer's own methods name exactly.
Carrier: TypeAlias = Any
Device: TypeAlias = Any
End: TypeAlias = Any
Operator: TypeAlias = Any
Queue: TypeAlias = Any

Scope: TypeAlias = AbstractContextManager[None]

UNOBSERVED = nullcontext()


@dataclass
class Launch:
    """A launch on device pointers that has passed its checks and is about to be sent."""

    call: Operator
    """Shared by all launches of the same key, so its pointers may be those of an earlier one."""
    values: Mapping[str, Any]
    """This launch's arguments to `Operator.checked`."""
    queue: Queue
    round_mode: int
    prepared_id: int | None
    """None for a launch that travels whole, because the host waits for its count."""
    send: Callable[[], int | None]
    """An observer may replace this, to send the launch in another form."""


class Observer:
    """The events that a tool may override. Each runs on the thread that made the program's call."""

    def intercept(self, carrier: Carrier, device: int, model: Any) -> Carrier:
        """Gives the carrier that a new link uses in place of this one. Only for those of `interceptors`."""
        return carrier

    def connected(self, runtime: Any) -> None:
        """The pointer APIs have opened their context."""

    def created(self, thing: Hashable, device: Device = None) -> None:
        """The program must destroy this handle, descriptor, queue or notifier, or else reset the device."""

    def destroyed(self, thing: Hashable) -> None: ...

    def allocated(self, device: Device | None, address: int, size: int) -> None:
        """With no device, the memory is pinned host memory."""

    def freeing(self, address: int) -> None:
        """Comes before the device pointer is checked."""

    def freed_host(self, address: int, size: int) -> None: ...

    def reset(self, device: Device) -> None: ...

    def resolving(self, name: str, pointer: int, size: int) -> None:
        """Comes before the device pointer of a copy or a fill is checked."""

    def copying(self, target: End, source: End, queue: Queue | None) -> None:
        """A blocking copy has no queue."""

    def filling(self, device: Device, pointer: int, size: int, queue: Queue | None) -> None: ...

    def may_copy(self, target: End, source: End) -> bool:
        """Asked when a copy's turn comes, on whichever thread does it. False skips the copy."""
        return True

    def placed(self, notifier: Hashable, queue: Queue) -> None: ...

    def queued_wait(self, notifier: Hashable, queue: Queue) -> None: ...

    def queued_host_function(self, queue: Queue) -> Scope:
        """The scope is entered later, around the function, on the thread that runs it."""
        return UNOBSERVED

    def waiting_for(self, awaited: Hashable) -> Scope:
        """Surrounds a wait or a query of a queue, a notifier, or a whole device, which is given as its ordinal."""
        return UNOBSERVED

    def wants(self, operator: Operator) -> bool:
        """Whether `launching` must hear of every launch of this operator."""
        return False

    def launching(self, launch: Launch) -> Scope:
        """Surrounds `launch.send`."""
        return UNOBSERVED

    def wants_arrays(self, operator: Operator) -> bool:
        """Whether `array_call` must hear of every call of this operator, which then waits for its inputs' shapes."""
        return False

    def array_call(self, call: Operator, run: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Gives what a call of the NumPy API applies to its arrays in place of `run`."""
        return run

    def failed(self, error: Exception) -> None:
        """A CNRT function is returning this error to the program."""

    def c_program_exiting(self) -> bool:
        """True makes the program fail."""
        return False


active: tuple[Observer, ...] = ()
"""Replaced whole, so that a loop over it needs no lock."""

_capture: Observer | None = None


def waiting_for(awaited: Hashable) -> Scope:
    return nested([observer.waiting_for(awaited) for observer in active]) if active else UNOBSERVED


def nested(scopes: list[Scope]) -> Scope:
    return scopes[0] if len(scopes) == 1 else _all_of(scopes)


@contextmanager
def _all_of(scopes: list[Scope]) -> Iterator[None]:
    with ExitStack() as stack:
        for scope in scopes:
            stack.enter_context(scope)
        yield


def start_sanitizer_if_asked() -> None:
    """Called as `cnrt` is imported."""
    global active
    if variables.switch("MLUPOOL_SANITIZE"):
        active += (_start("sanitizer.events"),)


@cache
def start_capture_if_asked() -> None:
    """Called as `mluop` is imported, and by the NumPy API's first `connect`. Only the earlier one counts."""
    set_capture_mode(variables.digits("MLUOP_GEN_CASE"))


def set_capture_mode(mode: int) -> None:
    global active, _capture
    old, _capture = _capture, _start("cases.capture", mode) if mode > 0 else None
    active = tuple(one for one in (*active, _capture) if one and one is not old)


def interceptors() -> list[Observer]:
    """The observers of a new connection, innermost first: the recorder must not see what the timeline adds."""
    paths = {"timeline": variables.text("MLUPOOL_TRACE"), "recorder": variables.text("MLUPOOL_RECORD")}
    return [_start(f"recording.{tool}", path) for tool, path in paths.items() if path]


def _start(tool: str, *settings: object) -> Observer:
    observer: Observer = import_module(f"mlupool.tools.{tool}").start(*settings)
    return observer
