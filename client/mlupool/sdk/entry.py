"""What `native/bridge.c` calls."""

import atexit
from collections.abc import Callable

from mlupool import observers
from mlupool.sdk import c_types, calls, log
from mlupool.sdk.prototypes import signatures
from mlupool.transport import embedded, fork_barrier, forks


def bind(name: str, codes: str) -> Callable[..., int]:
    """Gives the function behind a C symbol, at its first call."""
    signature = signatures().get(name)
    if signature is None or c_types.codes(signature) != codes:
        raise ImportError("the libraries were built by another version of mlupool; run `mlupool sdk` again")
    return log.traced(signature, calls.handler(signature))


def start() -> None:
    """Runs once in a program that has no Python of its own."""
    # The program's environment may lack this Python's settings, or have another's.
    embedded.environment.update(PYTHONHOME="")
    log.configure()


def grpc_has_fork_handlers() -> bool:
    return forks.grpc_has_fork_handlers


def wait_before_fork() -> None:
    fork_barrier.wait()


def finish() -> bool:
    """Runs as a C program exits, after its destructors and with its streams flushed. True makes the program fail.

    The interpreter is not finalized, as the program's other threads may be inside it.
    """
    failures = [observer.c_program_exiting() for observer in observers.active]
    atexit._run_exitfuncs()
    return any(failures)
