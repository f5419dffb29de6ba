"""What `mlupool load` and `mlupool replay` share: the options for a report, and how a run ends."""

import math
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from mlupool.tools.load.reports.files import Outputs
    from mlupool.tools.load.reports.terminal import LiveProgress
    from mlupool.tools.load.results import Report

FAILED, _INTERRUPTED = 3, 130
DAY = 86_400


def option(metavar: str, help: str, low: float | None = None, high: float | None = None) -> Any:
    def is_a_number(value: Any) -> Any:
        if isinstance(value, float) and math.isnan(value):
            raise typer.BadParameter("nan is not a number")
        return value

    return typer.Option(metavar=metavar, help=help, min=low, max=high, callback=is_a_number)


Address = Annotated[str | None, option("HOST:PORT", "The pool, in place of MLUPOOL_ADDRESS.")]
P50 = Annotated[float | None, option("MS", "Fail above this median latency.", 0)]
P99 = Annotated[float | None, option("MS", "Fail above this 99th percentile.", 0)]
P999 = Annotated[float | None, option("MS", "Fail above this 99.9th percentile.", 0)]
MaxErrors = Annotated[float, option("PERCENT", "Fail above this share of errors.", 0, 100)]
Json = Annotated[Path | None, option("FILE", "Write the report as JSON.")]
Csv = Annotated[Path | None, option("FILE", "Write its table as CSV.")]
Html = Annotated[Path | None, option("FILE", "Write it as a page with charts.")]
Compare = Annotated[Path | None, option("FILE", "A JSON report to show as the baseline.")]


def watcher() -> "LiveProgress":
    """Shows a run's progress. From here on, SIGTERM ends a run as Ctrl-C does, with its reports."""
    from mlupool.tools.load.reports.terminal import LiveProgress

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return LiveProgress()


def conclude(report: "Report", outputs: "Outputs", baseline: "Report | None") -> None:
    """Shows and writes a report, and exits unless the run passed."""
    from mlupool.tools.load.reports import terminal
    from mlupool.tools.load.runs import INTERRUPTED

    try:
        outputs.write(report, baseline)
    finally:
        terminal.show(report, baseline)
    if report.problems:
        sys.exit(_INTERRUPTED if INTERRUPTED in report.problems else FAILED)
