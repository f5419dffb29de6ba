"""Checks the host buffers that belong to queued copies.

The program's own stores cannot be seen. So a source gets a checksum when its copy is queued, and another when the
host learns that the copy has ended.
"""

import ctypes
import mmap
import zlib
from dataclasses import dataclass

import numpy as np

from mlupool.tools.sanitizer.allocations import Step, Use
from mlupool.tools.sanitizer.callers import Caller
from mlupool.tools.sanitizer.operands import Role, rows
from mlupool.tools.sanitizer.order import Strand
from mlupool.tools.sanitizer.reports import Reports
from mlupool.tools.sanitizer.spans import Spans
from mlupool.transport.carrier import Rows
from mlupool_proto.types.limits import KIB, MIB
from mlupool_proto.types.regions import Region

_MAX_HELD, _MAX_HELD_BYTES = 256, 1024 * MIB
_EXACT_BYTES, _PAGE = 64 * KIB, 4 * KIB
_MS_ASYNC = 1

_libc = ctypes.CDLL(None)


@dataclass(eq=False)
class _HeldBuffer:
    use: Use
    buffer: Rows
    """Held, so that no other array gets its address."""
    checksum: int | None = None

    def describe(self, spans: Spans) -> str:
        start = self.use.spans.low
        return f"{spans.shifted(-start)} of the host buffer at {start:#x}"


class HostMemory:
    def __init__(self, reports: Reports) -> None:
        self._reports = reports
        self._held: list[_HeldBuffer] = []
        self._forgotten: dict[Strand, Step] = {}
        """Each strand's last download that was evicted from `_held`. No checksum is taken until those have ended."""

    def use(self, step: Step, name: str, role: Role, buffer: Rows, *, watch: bool) -> None:
        """Checks and records a copy's buffer. `watch` is False if a host function might rightly change it first."""
        height, width = buffer.shape
        operand = rows(name, role, Region(0, width, height, buffer.strides[0]))
        new = _HeldBuffer(Use(step, operand, operand.spans.shifted(buffer.ctypes.data)), buffer)
        for held in self._held:
            if shared := new.use.conflict(held.use):
                watch = False
                self._verify(held)
                if not step.follows(held.use.step):
                    what = f"{new.use}, {new.describe(shared)}, which {held.use.as_clause()}"
                    sentence = f"{what}, with no notifier or sync between them"
                    self._reports.error("race", name, sentence, step.caller, held.use.step.caller)
        if watch and operand.is_exact and not (operand.writes or self._forgotten):
            new.checksum = _checksum(buffer)
        while len(self._held) >= _MAX_HELD or sum(held.buffer.size for held in self._held) > _MAX_HELD_BYTES:
            oldest = self._held.pop(0).use
            if oldest.operand.writes:
                self._forgotten[oldest.step.strand] = oldest.step
        self._held.append(new)

    def free(self, spans: Spans, caller: Caller) -> None:
        for held in self._held:
            if shared := spans & held.use.spans:
                what = f"ptr, but {held.use}, {held.describe(shared)}"
                sentence = f"cnrtFreeHost frees {what}, and no sync has waited for that"
                self._reports.error("early free", "ptr", sentence, caller, held.use.step.caller)

    def release_ended(self) -> None:
        """Takes back the buffers of the copies that have ended."""
        ended = [held for held in self._held if held.use.step.has_ended]
        self._held = [held for held in self._held if not held.use.step.has_ended]
        self._forgotten = {strand: step for strand, step in self._forgotten.items() if not step.has_ended}
        for held in ended:
            self._verify(held)

    def _verify(self, held: _HeldBuffer) -> None:
        checksum, held.checksum = held.checksum, None
        if checksum is not None and not (is_mapped(held.use.spans) and checksum == _checksum(held.buffer)):
            what = f"{held.use}, {held.describe(held.use.spans)}"
            sentence = f"{what}, which the program changed or freed before a sync had waited for the copy"
            self._reports.error("changed buffer", held.use.operand.name, sentence, held.use.step.caller)


def is_mapped(spans: Spans) -> bool:
    """Whether the pages can be read, which a C program's `free` may have ended. `msync` fails on unmapped ones."""
    start = spans.low - spans.low % mmap.PAGESIZE
    return not _libc.msync(ctypes.c_void_p(start), ctypes.c_size_t(spans.high - start), _MS_ASYNC)


def _checksum(buffer: Rows) -> int:
    """A CRC is slower than the copy, so most of a large buffer is first summed by pages."""
    data = np.ascontiguousarray(buffer).reshape(-1)
    summed = max(0, len(data) - _EXACT_BYTES) // _PAGE * _PAGE
    sums = data[:summed].view(np.uint64).reshape(-1, _PAGE // 8).sum(axis=1)
    return zlib.crc32(data[summed:].data, zlib.crc32(sums.data))
