"""What the sanitizer says, on standard error."""

import sys
from collections import Counter
from collections.abc import Hashable

from mlupool.tools.sanitizer.callers import Caller
from mlupool_proto.host.interrupts import suppress


class Reports:
    """Prints and counts reports. An error that a loop repeats is printed once."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._reported: set[Hashable] = set()

    def error(self, kind: str, parameter: str, sentence: str, *notes: object) -> None:
        """Each note is a line of its own. An error is a repeat if its kind, parameter and callers match."""
        key = (kind, parameter, *(note for note in notes if isinstance(note, Caller)))
        if key not in self._reported:
            self._reported.add(key)
            self._report("error", f"{kind}: {sentence}", *notes)

    def warning(self, kind: str, sentence: str, *notes: object) -> None:
        self._report("warning", f"{kind}: {sentence}", *notes)

    def sum_up(self) -> None:
        if self.counts:
            _write(", ".join(counted(count, severity) for severity, count in sorted(self.counts.items())))

    def _report(self, severity: str, text: str, *notes: object) -> None:
        self.counts[severity] += 1
        _write("\n  ".join([f"{severity}: {text}", *dict.fromkeys(map(str, notes))]))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _write(text: str) -> None:
    with suppress(AttributeError, OSError, ValueError):  # The program may have closed the stream.
        sys.stderr.write(f"mlupool sanitizer: {text}\n")
        sys.stderr.flush()
