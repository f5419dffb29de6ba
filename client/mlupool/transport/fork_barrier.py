"""Holds a fork back while the client's background threads may have locks that the child would inherit, locked.

OpenSSL takes global locks during a handshake, and as a thread that has used it exits, which is after `Thread.join`
returns. gRPC shuts down in the background after its last channel has closed, and its own fork handlers may then hang
the parent or abort the child. Only Linux's /proc shows when a thread has exited, and when gRPC has shut down.
"""

import os
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from threading import Thread, get_native_id

from mlupool_proto.host.interrupts import suppress

_WAIT_SECONDS = 2
_GRPC_SHUTDOWN_SECONDS = 1.0  # It takes milliseconds, or never comes because gRPC has other users.
_GRPC_THREADS = (b"event_engine", b"lifeguard", b"grpc_global_tim", b"grpc_shutdown")
_POLL_SECONDS = 0.0002
_TASKS = Path("/proc/self/task")

_running: dict[object, Callable[[], object]] = {}
"""The `is_busy` of each thread that is running."""
_exiting: deque[tuple[int, float]] = deque(maxlen=64)
"""The native id of each of the last threads to return, and the time until which a fork waits for it."""
_grpc_deadline = 0.0


def start_thread(target: Callable[[], object], *, name: str, is_busy: Callable[[], object]) -> None:
    """Starts a daemon thread. A fork waits for it while `is_busy()`, and from its return until it has exited.

    A thread that stays busy through a whole wait is stuck on the network, and later forks wait only for its exit.
    """
    key = object()

    def run() -> None:
        try:
            target()
        finally:
            _exiting.append((get_native_id(), time.monotonic() + _WAIT_SECONDS))
            _running.pop(key, None)

    try:
        _running[key] = is_busy
        Thread(target=run, name=name, daemon=True).start()
    except BaseException:
        _running.pop(key, None)
        raise


def expect_grpc_shutdown() -> None:
    """Call it when a channel has closed, which may have been the last."""
    global _grpc_deadline
    _grpc_deadline = time.monotonic() + _GRPC_SHUTDOWN_SECONDS


def wait() -> None:
    """Waits for the threads of `start_thread` and for gRPC's shutdown, but no longer than two seconds."""
    deadline = time.monotonic() + _WAIT_SECONDS
    # In the order in which a thread passes through them, so that none slips between two checks.
    while (busy := _busy_threads()) or _any_is_exiting() or _grpc_is_shutting_down():
        if time.monotonic() > deadline:
            for key in busy:
                _running.pop(key, None)
            return
        time.sleep(_POLL_SECONDS)


def _busy_threads() -> list[object]:
    return [key for key, is_busy in _running.copy().items() if is_busy()]


def _any_is_exiting() -> bool:
    now, own_id = time.monotonic(), get_native_id()  # Under gevent, all threads have one id.
    return any(
        now < deadline and native_id != own_id and (_TASKS / str(native_id)).exists()
        for native_id, deadline in _exiting.copy()
    )


def _grpc_is_shutting_down() -> bool:
    with suppress(OSError):  # There is no /proc, or no free file descriptor.
        return time.monotonic() < _grpc_deadline and any(map(_is_grpc_thread, _TASKS.iterdir()))
    return False


def _is_grpc_thread(task: Path) -> bool:
    with suppress(OSError):  # It has just exited.
        return (task / "comm").read_bytes().startswith(_GRPC_THREADS)
    return False


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=wait, after_in_child=_running.clear)
