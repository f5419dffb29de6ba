"""`mlupool evict`, `drain` and `inject`."""

import time
from typing import Annotated

import typer

from mlupool import admin
from mlupool.injecting import Injections
from mlupool.transport.channels import Target
from mlupool.variables import pool_address
from mlupool_proto.host.terminals import printable
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_DEVICES

_USUAL_ADDRESS = "127.0.0.1:50051"
_POLL_SECONDS = 0.5
_ADDRESS = f"The pool.  [default: MLUPOOL_ADDRESS, or {_USUAL_ADDRESS}]"

Address = Annotated[str, typer.Option(metavar="HOST:PORT", help=_ADDRESS, show_default=False)]


def target_at(address: str) -> Target:
    """The pool to administer. It is never an embedded server, which would be new and empty."""
    return Target.from_environment(pool_address(address) or _USUAL_ADDRESS)


def evict(
    context: Annotated[str, typer.Argument(metavar="CONTEXT", help="Its id, from `mlupool status`.")],
    address: Address = "",
) -> None:
    """Ends a context, and frees all that it holds. Only an admin may evict another tenant's."""
    context = printable(context.strip().lower())
    print(printable(f"evicted context {context} of {admin.evict(target_at(address), context)}"))


def drain(
    device: Annotated[int, typer.Argument(metavar="DEVICE", help="Its number.", min=0, max=MAX_DEVICES)],
    undo: Annotated[bool, typer.Option("--undo", help="Open it to new work again.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Return when no context is left on it.")] = False,
    address: Address = "",
) -> None:
    """Keeps new work off a device. Contexts that are on it carry on. For admins."""
    if undo and wait:
        raise typer.BadParameter("with --undo there is nothing to wait for", param_hint="--wait")
    target = target_at(address)
    left = admin.drain(target, device, undo=undo)
    if undo:
        print(f"device {device} is open")
        return
    if left:
        print(f"device {device} is draining, with {left} context{'s' * (left > 1)} left", flush=True)
    while wait and left:
        time.sleep(_POLL_SECONDS)
        if not (now := admin.status(target).devices[device]).draining:
            raise Refused(f"device {device} has been opened again")
        left = now.contexts + now.one_shots
    if not left:
        print(f"device {device} is drained")


def inject(
    words: Annotated[list[str] | None, typer.Argument(metavar="[FAULT [KEY=VALUE]... | clear [ID]]")] = None,
) -> None:
    """Injects a fault into the pool at MLUPOOL_ADDRESS, clears faults, or lists them.

    The faults are latency, out-of-memory, failed-launch and device-loss. The keys are seconds, rate, nth, seed,
    tenant, device and operator.
    """
    from mlupool_proto.protocol.injections import describe  # Here, as it loads every operator's declaration.

    if not pool_address():
        raise Refused("set MLUPOOL_ADDRESS to the pool; a program's embedded server takes MLUPOOL_INJECT")
    pool = Injections(Target.from_environment())
    match words or []:
        case [] | ["list"]:
            for one in pool.in_force():
                print(f"{one.id}: {describe(one)} (struck {one.strikes} of {one.calls} calls)")
        case ["clear"]:
            pool.clear()
        case ["clear", id] if id.isdecimal() and len(id) < 10 and int(id):
            pool.clear(int(id))
        case ["clear", *_]:
            raise Refused("clear takes one injection's number, or nothing to clear them all")
        case fault:
            added = pool.add(" ".join(fault))
            print(f"{added.id}: {describe(added)}")
