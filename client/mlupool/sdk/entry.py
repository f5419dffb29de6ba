"""What `native/bridge.c` calls."""

import atexit
from collections.abc import Callable

from mlupool.cnrt import host_work
from mlupool.sdk import c_types, calls, log
from mlupool.sdk.prototypes import signatures
from mlupool.tools import sanitizer
from mlupool.transport import embedded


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


def finish() -> bool:
    """Runs as that program exits, after its own destructors, with its streams flushed. Says whether it must fail.

    The interpreter is not finalized, as the program's other threads may be inside it.
    """
    if sanitizer.active:
        # A host function that is still queued may read what a copy brings, so the program must have kept that.
        sanitizer.active.last_work.host_memory_is_gone = not host_work.user_functions
    failed = bool(sanitizer.active and sanitizer.active.finish())
    atexit._run_exitfuncs()
    return failed
