"""What the sweep finds, and how it is shown."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.tables import table


class Row(NamedTuple):
    axis: str
    """What differs from the base case, and what the limit is."""
    subject: str
    """An operator or a runtime call."""
    case: str
    measured: float
    limit: float
    unit: str = "µs"

    @property
    def ratio(self) -> float:
        return self.measured / self.limit


def summary(rows: Iterable[Row], worst: int) -> str:
    """A line for each axis, with its worst rows."""
    axes: dict[str, list[Row]] = {}
    for row in rows:
        axes.setdefault(row.axis, []).append(row)
    return table(
        ["axis", "rows", "median", "of the limit", "worst"],
        (_line(axis, ranked(found), worst) for axis, found in axes.items()),
    )


def _line(axis: str, rows: Sequence[Row], worst: int) -> list[str]:
    return [
        axis,
        str(len(rows)),
        f"{median(row.measured for row in rows):,.0f} {rows[0].unit}",
        f"{median(row.ratio for row in rows):.2f}x",
        ", ".join(f"{row.subject} {row.ratio:,.1f}x" for row in rows[:worst]),
    ]


def ranked(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -row.ratio)


def write_csv(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*Row._fields, "ratio"])
        for row in ranked(rows):
            writer.writerow([f"{one:.5g}" if isinstance(one, float) else one for one in (*row, row.ratio)])
