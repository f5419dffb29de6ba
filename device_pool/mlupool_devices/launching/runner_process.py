"""The runner: maps the device's memory, and runs the kernels that the device sends it. It holds only caches."""

import ctypes
import mmap
import resource
import select
import socket
import struct
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from mlupool_devices.ipc import processes
from mlupool_devices.kernels import binding, threads
from mlupool_devices.launching import float_status, signatures
from mlupool_devices.memory import arena
from mlupool_devices.settings import Settings
from mlupool_proto.errors import Error
from mlupool_proto.frames import FrameReader, frame
from mlupool_proto.limits import MIB
from mlupool_proto.polling import Poller
from mlupool_proto.v1.launch_pb2 import Launch
from mlupool_proto.v1.pool_pb2 import Result

_GRAIN = 16 * MIB
_MOST_BOUND_BYTES = 256 * MIB

# A fresh page costs more than most kernels spend on it. So temporaries stay in the heap until the runner is idle.
_MOST_KEPT_BYTES = 1024 * MIB
# But a freed block can get stuck below one that lasts, where it escapes the limit on growth. So the largest are mapped.
_LARGEST_KEPT_BYTES = 32 * MIB
_IDLE = struct.pack("ll", 1, 0)  # A timeval.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From <malloc.h>.
_libc = ctypes.CDLL(None)

# A job starts with the most bytes of temporaries, the number of tensors, and whether it watches the float status.
_HEAD = struct.Struct("<QH?")


def load_job(modules: Iterable[str]) -> bytes:
    return bytes(_HEAD.size) + " ".join(modules).encode()


def run_job(launch: bytes, offsets: Sequence[int], temporaries: int, watches: bool) -> bytes:
    """If it `watches`, the result's `not_finite` is not empty after a launch that sets the float status."""
    head = _HEAD.pack(temporaries & -_GRAIN, len(offsets), watches)
    return head + struct.pack(f"<{len(offsets)}Q", *offsets) + launch


@lru_cache(maxsize=1)
def _allow_growth(size: int | None) -> None:
    """Makes private memory beyond `size` more bytes a MemoryError. The arena is shared, and does not count."""
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    limit = most
    if size is not None:
        # A full host gets its RAM back at once.
        _libc.mallopt(_M_TRIM_THRESHOLD, min(size // 4, _MOST_KEPT_BYTES))
        _libc.mallopt(_M_MMAP_THRESHOLD, min(size // 4, _LARGEST_KEPT_BYTES))
        limit = size + int(Path("/proc/self/statm").read_text().split()[5]) * arena.PAGE
    resource.setrlimit(
        resource.RLIMIT_DATA, (limit if most == resource.RLIM_INFINITY else min(limit, most), most)
    )


class _Kernels:
    """Runs jobs, and keeps the latest bound to their arrays, which makes a repeat cheap."""

    def __init__(self, mapping: mmap.mmap, settings: Settings) -> None:
        self._mapping = mapping
        self._decode = lru_cache(maxsize=256)(
            lambda launch: signatures.decode(Launch.FromString(launch), settings.model)
        )
        self._status = float_status.FloatStatus()
        self._bound: dict[bytes, binding.Bound] = {}
        """By the job, less its first word."""
        self._bound_bytes = 0
        """Of their tensors. A bound kernel may hold temporaries of about that size."""

    def perform(self, job: bytes) -> bytes:
        """Gives an encoded Result."""
        temporaries, tensors, _ = _HEAD.unpack_from(job)
        if not tensors:
            _allow_growth(None)
            for module in job[_HEAD.size :].decode().split():
                import_module(module)
            return b""
        _allow_growth(temporaries)
        self._status.is_set = False
        count = (self._bound.get(job[8:]) or self._bind(job))()
        if count is None and not self._status.is_set:
            return b""
        not_finite = "an output" if self._status.is_set else ""
        return Result(counts=[] if count is None else [count], not_finite=not_finite).SerializeToString()

    def rest(self) -> None:
        """Gives back the memory that was kept for the next job."""
        self._bound, self._bound_bytes = {}, 0
        _libc.malloc_trim(0)
        _allow_growth.cache_clear()

    def _bind(self, job: bytes) -> binding.Bound:
        temporaries, tensors, watches = _HEAD.unpack_from(job)
        offsets = struct.unpack_from(f"<{tensors}Q", job, _HEAD.size)
        call = self._decode(job[_HEAD.size + 8 * tensors :])
        size = max(sum([spec.bytes for spec in call.specs.values()]), signatures.TINY)
        if self._bound_bytes + size > (room := min(temporaries // 8, _MOST_BOUND_BYTES)):
            self._bound, self._bound_bytes = {}, 0
        if watches:
            kernel = float_status.bind(call, self._mapping, offsets, self._status)
        else:
            kernel = binding.bind(call, self._mapping, offsets)
        if size <= room:
            self._bound[job[8:]] = kernel
            self._bound_bytes += size
        return kernel


def main() -> None:
    socket_fd, arena_fd, encoded_settings = processes.child_arguments()
    settings = Settings.from_json(encoded_settings)
    processes.volunteer_for_oom_killer()
    threads.start(settings.threads)
    kernels = _Kernels(arena.map_file(int(arena_fd)), settings)
    device, reader = socket.socket(fileno=int(socket_fd)), FrameReader()
    device.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, _IDLE)
    poller = Poller(device)
    with suppress(EOFError, ConnectionError):
        while True:
            while (job := reader.pop()) is None:
                try:
                    poller.fill(reader)
                except BlockingIOError:
                    kernels.rest()
                    select.select([device], [], [])
            try:
                result = kernels.perform(job.tobytes())
            except Exception as error:
                result = Result(error=Error.from_exception(error).to_message()).SerializeToString()
            device.sendall(frame(result))


if __name__ == "__main__":
    main()
