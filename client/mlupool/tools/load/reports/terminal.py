"""Live progress on standard error, and the summary on standard output."""

import sys
from dataclasses import asdict
from time import monotonic
from typing import Any, Self

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table
from rich.text import Text

from mlupool.tools.load.reports import tables
from mlupool.tools.load.reports.tables import figure
from mlupool.tools.load.results import Report, Stage
from mlupool.tools.load.tally import Tally
from mlupool_proto.host.terminals import printable

_REFRESH_SECONDS = 0.5
_UNWRAPPED = 1000


class LiveProgress:
    """Prints a line for each finished stage, and in a terminal shows a progress bar too."""

    def __init__(self) -> None:
        columns = TextColumn("{task.description}"), BarColumn(20), TextColumn("{task.fields[figures]}")
        self._progress = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
        self._progress.disable = not self._progress.console.is_terminal
        self._task = self._progress.add_task("preparing", total=None, figures="")
        self._refreshed = 0.0

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._progress.disable:
            self._progress.stop()

    def advanced(self, tally: Tally, seconds: float) -> None:
        if self._progress.disable or monotonic() < self._refreshed + _REFRESH_SECONDS:
            return
        self._refreshed = monotonic()
        figures = "warming up"
        if seconds > 0:
            p50, p99 = tally.latency.at([50, 99])
            figures = _figures((tally.requests - tally.errors) / seconds, p50, p99, tally.errors)
        bar: dict[str, Any] = {"description": str(tally.load), "total": tally.load.duration}
        self._progress.update(self._task, completed=seconds, figures=figures, refresh=True, **bar)

    def finished(self, stage: Stage) -> None:
        p50, p99 = (getattr(stage.latency_ms, name, None) for name in ("p50", "p99"))
        self._progress.console.print(
            Text(f"{stage.load}: {_figures(stage.throughput, p50, p99, stage.errors)}", "dim")
        )


def _figures(rate: float, p50: float | None, p99: float | None, errors: int) -> str:
    return f"{figure(rate)} done/s, p50 {figure(p50)} ms, p99 {figure(p99)} ms, {errors:,} errors"


def show(report: Report, baseline: Report | None) -> None:
    console, stage = Console(width=None if sys.stdout.isatty() else _UNWRAPPED), report.headline
    console.print(_text(f"{report.subject.name}: {tables.setting(report)}", "bold"))
    console.print(_table(tables.stages(report)))
    if len(stage.kinds) > 1:
        console.print(_table(tables.kinds(stage)))
    if len(failures := tables.failures(report)) > 1:
        console.print(_table(failures))
    if baseline:
        console.print(_table(tables.comparison(report, baseline)))
    if stage.split_ms:
        parts = ", ".join(f"{name} {figure(value)}" for name, value in asdict(stage.split_ms).items())
        console.print(_text(f"Mean ms at {stage.load}: {parts}."))
    if others := tables.others(stage):
        console.print(_text(others))
    console.print(_text(tables.checks(report)))
    for note in report.notes:
        console.print(_text(note, "yellow"))
    console.print(_text(tables.verdict(report), "bold red" if report.problems else "bold green"))


def _table(rows: tables.Table) -> Table:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for number, title in enumerate(rows[0]):
        table.add_column(
            title, justify="right" if number and title != "for example" else "left", overflow="fold"
        )
    for row in rows[1:]:
        table.add_row(*map(_text, row))
    return table


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
