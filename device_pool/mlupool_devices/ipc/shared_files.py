"""Files that live only in memory, for processes to map."""

import ctypes
import fcntl
import os

# From <linux/memfd.h> and <linux/fcntl.h>: conda's builds of Python lack these and os.memfd_create.
_CLOEXEC, _ALLOW_SEALING = 1, 2
_ADD_SEALS, _SEAL_SHRINK, _SEAL_GROW = 1033, 2, 4

_libc = ctypes.CDLL(None, use_errno=True)


def create(name: str, size: int) -> int:
    """A new memfd of `size` zeros. The size is sealed, as shrinking a file crashes the processes that map it."""
    fd: int = _libc.memfd_create(f"mlupool-{name}".encode(), _CLOEXEC | _ALLOW_SEALING)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    try:
        os.ftruncate(fd, size)
    except OSError as error:
        os.close(fd)
        raise OSError(error.errno, f"shared memory needs a `ulimit -f` of at least {size} bytes") from None
    fcntl.fcntl(fd, _ADD_SEALS, _SEAL_SHRINK | _SEAL_GROW)
    return fd
