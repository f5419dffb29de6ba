"""Reports as files."""

import csv
import io
from collections.abc import Callable
from dataclasses import asdict, astuple, fields
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from mlupool.tools.load.results import Kind, Latency, Report, Split
from mlupool.tools.load.workload import LoadError

_JSON = TypeAdapter(Report)
_MAX_BYTES = 64 << 20
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


class Outputs(NamedTuple):
    json: Path | None = None
    csv: Path | None = None
    html: Path | None = None

    def check(self) -> None:
        """Checks before a run that each file can be written, so that no results are lost."""
        paths = [path for path in self if path]
        if len({path.resolve() for path in paths}) < len(paths):
            raise LoadError("--json, --csv and --html must name different files")
        for path in paths:
            is_new = not path.exists()
            path.open("ab").close()
            if is_new:
                path.resolve().unlink()

    def write(self, report: Report, baseline: Report | None) -> None:
        """Writes all that it can. If a file fails, raises LoadError, which says where the report is kept."""
        forms: tuple[Callable[[Report], str], ...] = _as_json, _as_csv, partial(_as_page, baseline=baseline)
        failures = []
        for path, form in zip(self, forms, strict=True):
            try:
                if path:
                    path.write_bytes(form(report).encode())
            except OSError as error:
                failures.append(f"{path} cannot be written: {error.strerror}")
        if failures:
            raise LoadError("; ".join([*failures, _keep(report)]))


def read(path: Path) -> Report:
    with path.open("rb") as file:
        text = file.read(_MAX_BYTES).decode("utf-8-sig", "replace")
    try:
        report = _JSON.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise LoadError(f"{path} is not a report that --json wrote: {cause}") from None
    if not report.stages:
        raise LoadError(f"{path} has no stages")
    return report


def _keep(report: Report) -> str:
    try:
        with NamedTemporaryFile(prefix="mlupool-", suffix=".json", delete=False) as file:
            file.write(_as_json(report).encode())
    except OSError as error:
        return f"nor can a temporary file: {error.strerror}"
    return f"the report is kept for `mlupool load --show {file.name}`"


def _as_json(report: Report) -> str:
    return _JSON.dump_json(report, indent=1).decode() + "\n"


def _as_page(report: Report, baseline: Report | None) -> str:
    from mlupool.tools.load.reports import page  # Takes longer to load than a short run takes.

    return page.render(report, baseline)


def _as_csv(report: Report) -> str:
    """A row for each stage as a whole, whose `request` is empty, and then one for each kind of request in it."""
    latencies, parts = ([f"{field.name}_ms" for field in fields(kind)] for kind in (Latency, Split))
    whole = ["offered_rate", "throughput", "utilization", "checked", "wrong"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["stage", "load", "request", "requests", "errors", *latencies, *whole, *parts])
    for number, stage in enumerate(report.stages, 1):
        split = asdict(stage.split_ms).values() if stage.split_ms else [""] * len(parts)
        totals = [*(getattr(stage, name) for name in whole), *split]
        for row in [Kind("", stage.requests, stage.errors, stage.latency_ms), *stage.kinds]:
            times = astuple(row.latency_ms) if row.latency_ms else [""] * len(latencies)
            cell = f"'{row.name}" if row.name.lstrip(" ").startswith(_FORMULA) else row.name
            rest = [""] * len(totals) if row.name else totals
            writer.writerow([number, stage.load, cell, row.requests, row.errors, *times, *rest])
    return text.getvalue()
