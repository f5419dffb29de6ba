"""Child processes that cannot outlive their parent."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mlupool_devices import logs

_PR_SET_PDEATHSIG = 1
_PF_EXITING = 4


def spawn(
    module: str, *arguments: str, fds: Sequence[int] = (), environment: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Runs a module whose `main` begins with `child_arguments`. Call it on the main thread.

    The child has a process group of its own, so that Ctrl-C reaches only the server, which ends it in order.
    """
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, str(os.getpid()), *map(str, fds), *arguments],
        stdin=subprocess.DEVNULL,
        pass_fds=fds,
        env=environment,
        cwd="/",  # Numba would obey a .numba_config.yaml in the user's working folder.
        process_group=0,
    )


def child_arguments() -> list[str]:
    """Ties this process's life and log to its parent's, and returns the descriptors and arguments given to `spawn`."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != int(sys.argv[1]):
        sys.exit()
    # An ignored SIGCHLD is inherited, and would keep this process from getting its children's exit codes.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    logs.inherit()
    return sys.argv[2:]


def volunteer_for_oom_killer() -> None:
    """Makes this process the OOM killer's first choice, so that a launch is lost and not a device."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def is_exiting(process: subprocess.Popen[bytes]) -> bool:
    """Whether a process has begun to exit. Linux sets the flag before it closes any files (proc_pid_stat(5))."""
    with suppress(OSError):
        after_name = Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2]
        return bool(int(after_name.split()[6]) & _PF_EXITING)
    return False


def describe_exit(code: int) -> str:
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"ended with status {code}"
