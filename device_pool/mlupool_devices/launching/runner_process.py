"""A runner: maps the device's memory, and runs the kernels that the device sends it. It holds only caches.

The process starts as the fork server, which loads what kernels have in common and forks a runner when asked.
"""

import ctypes
import gc
import mmap
import os
import socket
import struct
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path

import numpy as np

from mlupool_devices.ipc import packets, processes
from mlupool_devices.kernels import threads
from mlupool_devices.kernels.binding import FloatStatus
from mlupool_devices.launching import signatures
from mlupool_devices.launching.bound_kernels import BoundKernels
from mlupool_devices.launching.signatures import SignatureCache
from mlupool_devices.memory import arena
from mlupool_devices.settings import Settings
from mlupool_proto.encoding.frames import FrameReader, frame
from mlupool_proto.host.polling import Poller
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Error
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.models import Model
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import Result

NAME = "mlupool-runner"
"""What `ps` and `top` call a runner, whose command line is its fork server's."""

# A fresh page costs more than most kernels spend on it. So temporaries stay in the heap until the runner is idle.
_MOST_KEPT_BYTES = 1024 * MIB
# But a freed block that lies below a lasting one cannot be returned. So the largest get mappings of their own.
_LARGEST_KEPT_BYTES = 32 * MIB
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From <malloc.h>.
_libc = ctypes.CDLL(None)

# A job starts with the most bytes of temporaries, the number of tensors, and whether it watches the float status.
_HEAD = struct.Struct("<QH?")

TRIM_JOB = bytes(_HEAD.size)
"""Has the runner give back the memory that it kept for the next job."""


def load_job(modules: Iterable[str]) -> bytes:
    """Has the runner import these kernel modules."""
    return bytes(_HEAD.size) + " ".join(modules).encode()


def run_job(launch: bytes, offsets: Sequence[int], temporaries: int, watches: bool) -> bytes:
    """Has the runner run a launch on the tensors at these offsets of the arena.

    If it `watches`, the result's `not_finite` says whether the launch set the float status.
    """
    head = _HEAD.pack(temporaries, len(offsets), watches)
    return head + struct.pack(f"<{len(offsets)}Q", *offsets) + launch


@lru_cache(maxsize=1)  # So that the same limit is not set again for each job.
def _tune_heap(temporaries: int) -> None:
    _libc.mallopt(_M_TRIM_THRESHOLD, min(temporaries // 4, _MOST_KEPT_BYTES))
    _libc.mallopt(_M_MMAP_THRESHOLD, min(temporaries // 4, _LARGEST_KEPT_BYTES))


class _Jobs:
    """Performs the device's jobs. It is also the budget of its own caches, which count as temporaries."""

    def __init__(self, mapping: mmap.mmap, model: Model) -> None:
        self._mapping = mapping
        self._model = model
        self._status = FloatStatus()
        self._room = 0
        self._empty_caches()

    def cache_room(self, size: int) -> float:
        return self._room

    def count_cached(self, change: int) -> None:
        pass

    def perform(self, job: bytes) -> bytes:
        """Gives an encoded Result."""
        temporaries, tensors, watches = _HEAD.unpack_from(job)
        if not tensors:
            if job == TRIM_JOB:
                self._empty_caches()
                gc.collect()  # A failed kernel's traceback may hold its temporaries.
                _libc.malloc_trim(0)
            for module in job[_HEAD.size :].decode().split():
                import_module(module)
            return b""
        _tune_heap(temporaries)
        self._room, self._status.is_set = temporaries // 16, False
        offsets, launch = struct.unpack_from(f"<{tensors}Q", job, _HEAD.size), job[_HEAD.size + 8 * tensors :]
        if not (signature := self._signatures.cache.entries.get(launch)):
            signature = self._signatures.keep(
                launch, signatures.decode(Launch.FromString(launch), self._model)
            )
        count = self._kernels.find(self._mapping, signature, self._status if watches else None, offsets)()
        counts: list[int] = [count] if signature.call.host_count and isinstance(count, int) else []
        if not (counts or self._status.is_set):
            return b""
        return Result(
            counts=counts, not_finite="an output" if self._status.is_set else ""
        ).SerializeToString()

    def _empty_caches(self) -> None:
        self._kernels = BoundKernels(self)
        self._signatures = SignatureCache[bytes](self, self._kernels.forget)


def _serve(device: socket.socket, arena_fd: int, settings: Settings) -> None:
    """Sends the runner's process id, and then answers each job."""
    Path("/proc/self/comm").write_text(NAME)
    processes.volunteer_for_oom_killer()
    threads.start(settings.threads)
    jobs, reader, poller = _Jobs(arena.map_file(arena_fd), settings.model), FrameReader(), Poller(device)
    with suppress(EOFError, ConnectionError):
        device.sendall(frame(b"%d" % os.getpid()))
        while True:
            while (job := reader.pop()) is None:
                poller.fill(reader)
            try:
                result = jobs.perform(job.tobytes())
            except Exception as error:
                result = Result(error=Error.from_exception(error).to_message()).SerializeToString()
            device.sendall(frame(result))


def _fork_for_device() -> bool:
    """True in the new process. It is forked twice, so that the device, a subreaper, becomes its parent."""
    if middle := os.fork():
        os.waitpid(middle, 0)
        return False
    middle = os.getpid()
    if os.fork():
        os._exit(0)
    while os.getppid() == middle:
        time.sleep(0.0002)
    processes.child_arguments()
    return True


def _map_blas_buffers(count: int) -> None:
    """OpenBLAS maps a buffer for each thread that calls it, and ends the process if it cannot. So map them first."""
    blas = ctypes.CDLL(np._core._multiarray_umath.__file__)  # type: ignore[attr-defined]
    if hasattr(blas, "blas_memory_alloc"):
        blas.blas_memory_alloc.restype = ctypes.c_void_p
        for buffer in [blas.blas_memory_alloc(0) for _ in range(count)]:
            blas.blas_memory_free(ctypes.c_void_p(buffer))


def _load_numba() -> None:
    """Loading Numba is most of the cost of a first kernel. Kernels in plain NumPy do without it."""
    import_module("numba.core.registry").cpu_target.target_context.refresh()


def main() -> None:
    socket_fd, arena_fd, encoded_settings = processes.child_arguments()
    settings = Settings.from_json(encoded_settings)
    catalog.operators()
    _map_blas_buffers(settings.threads)
    requests = socket.socket(fileno=int(socket_fd))
    while True:
        match packets.receive(requests):
            case ("prepare", with_numba), _:
                if with_numba:
                    _load_numba()
                gc.freeze()  # Or a runner's collector would touch, and so copy, every page.
                with suppress(ConnectionError):
                    packets.send(requests, "ready")
            case "fork", [fd]:
                with socket.socket(fileno=fd) as device:
                    if _fork_for_device():
                        requests.close()
                        _serve(device, int(arena_fd), settings)
                        os._exit(0)
            case _:
                return


if __name__ == "__main__":
    main()
