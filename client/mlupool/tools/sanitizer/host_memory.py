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
from mlupool.tools.sanitizer.clocks import Timeline
from mlupool.tools.sanitizer.operands import Role, rows
from mlupool.tools.sanitizer.reports import Reports
from mlupool.tools.sanitizer.spans import Spans
from mlupool.transport.transfers import Rows
from mlupool_proto.types.limits import KIB, MIB
from mlupool_proto.types.regions import Region

_MAX_LOANS, _MAX_LENT_BYTES = 256, 1024 * MIB
_EXACT_BYTES, _PAGE = 64 * KIB, 4 * KIB
_MS_ASYNC = 1

_libc = ctypes.CDLL(None)


@dataclass(eq=False)
class _Loan:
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
        self._loans: list[_Loan] = []
        self._forgotten: dict[Timeline, Step] = {}
        """Each timeline's last copy that there was no room for, and that may yet write a buffer."""

    def use(self, step: Step, name: str, role: Role, buffer: Rows, *, watch: bool) -> None:
        """`watch` says that only the program, or another copy, could change the buffer before the step ends."""
        height, width = buffer.shape
        operand = rows(name, role, Region(0, width, height, buffer.strides[0]))
        new = _Loan(Use(step, operand, operand.spans.shifted(buffer.ctypes.data)), buffer)
        for loan in self._loans:
            if shared := new.use.conflict(loan.use):
                watch = False
                self._verify(loan)
                if not step.follows(loan.use.step):
                    what = f"{new.use}, {new.describe(shared)}, which {loan.use.as_clause()}"
                    sentence = f"{what}, with no notifier or sync between them"
                    self._reports.error("race", name, sentence, step.caller, loan.use.step.caller)
        if watch and operand.is_exact and not (operand.writes or self._forgotten):
            new.checksum = _checksum(buffer)
        while (
            len(self._loans) >= _MAX_LOANS or sum(loan.buffer.size for loan in self._loans) > _MAX_LENT_BYTES
        ):
            oldest = self._loans.pop(0).use
            if oldest.operand.writes:
                self._forgotten[oldest.step.timeline] = oldest.step
        self._loans.append(new)

    def free(self, spans: Spans, caller: Caller) -> None:
        for loan in self._loans:
            if shared := spans & loan.use.spans:
                what = f"ptr, but {loan.use}, {loan.describe(shared)}"
                sentence = f"cnrtFreeHost frees {what}, and no sync has waited for that"
                self._reports.error("early free", "ptr", sentence, caller, loan.use.step.caller)

    def settle(self) -> None:
        """Takes back the buffers of the copies that have ended."""
        ended = [loan for loan in self._loans if loan.use.step.has_ended]
        self._loans = [loan for loan in self._loans if not loan.use.step.has_ended]
        self._forgotten = {timeline: step for timeline, step in self._forgotten.items() if not step.has_ended}
        for loan in ended:
            self._verify(loan)

    def _verify(self, loan: _Loan) -> None:
        checksum, loan.checksum = loan.checksum, None
        if checksum is not None and not (is_mapped(loan.use.spans) and checksum == _checksum(loan.buffer)):
            what = f"{loan.use}, {loan.describe(loan.use.spans)}"
            sentence = f"{what}, which the program changed or freed before a sync had waited for the copy"
            self._reports.error("changed buffer", loan.use.operand.name, sentence, loan.use.step.caller)


def is_mapped(spans: Spans) -> bool:
    """A C program's `free` may have given the pages back."""
    start = spans.low - spans.low % mmap.PAGESIZE
    return not _libc.msync(ctypes.c_void_p(start), ctypes.c_size_t(spans.high - start), _MS_ASYNC)


def _checksum(buffer: Rows) -> int:
    """A CRC is slower than the copy, so most of a large buffer is first summed by pages."""
    data = np.ascontiguousarray(buffer).reshape(-1)
    summed = max(0, len(data) - _EXACT_BYTES) // _PAGE * _PAGE
    sums = data[:summed].view(np.uint64).reshape(-1, _PAGE // 8).sum(axis=1)
    return zlib.crc32(data[summed:].data, zlib.crc32(sums.data))
