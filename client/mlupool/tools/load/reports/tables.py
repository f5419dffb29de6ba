"""The tables that the terminal and the page both show, as rows of text under a header."""

from collections.abc import Callable

from mlupool.tools.load.results import Latency, Report, Stage

Table = list[list[str]]

_LATENCIES = ["p50 ms", "p90 ms", "p99 ms", "p99.9 ms", "max ms"]
_COMPARED: dict[str, Callable[[Stage], float | None]] = {
    "throughput /s": lambda stage: stage.throughput,
    "p50 ms": lambda stage: getattr(stage.latency_ms, "p50", None),
    "p99 ms": lambda stage: getattr(stage.latency_ms, "p99", None),
    "p99.9 ms": lambda stage: getattr(stage.latency_ms, "p999", None),
    "errors %": lambda stage: stage.error_percent,
    "utilization %": lambda stage: 100 * stage.utilization,
}


def figure(number: float | None) -> str:
    """Three significant digits, or all of a larger number's whole part."""
    return "-" if number is None else f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def setting(report: Report) -> str:
    subject = report.subject
    models = [f"{subject.devices.count(model)} x {model}" for model in dict.fromkeys(subject.devices)]
    return f"{subject.way} on {subject.pool} ({', '.join(models)})"


def verdict(report: Report) -> str:
    rules = ", ".join(report.thresholds)
    if report.problems:
        return f"Failed: {'; '.join(report.problems)}."
    if report.highest_rate:
        return f"Highest rate with {rules}: {report.highest_rate:g}/s."
    return f"Passed: {rules}."


def checks(report: Report) -> str:
    checked, wrong = sum(one.checked for one in report.stages), sum(one.wrong for one in report.stages)
    return report.subject.checking + (f" Checked: {checked:,}. Wrong: {wrong:,}." if checked else "")


def others(stage: Stage) -> str:
    if stage.pool_utilization is None:
        return ""
    return f"Counting overhead and any other users, the pool was {stage.pool_utilization:.0%} busy at {stage.load}."


def stages(report: Report) -> Table:
    rows = [["load", "done/s", "errors", *_LATENCIES, "busy"]]
    for one in report.stages:
        counts = figure(one.throughput), f"{one.errors:,}"
        rows.append([str(one.load), *counts, *_cells(one.latency_ms), f"{one.utilization:.0%}"])
    return rows


def kinds(stage: Stage) -> Table:
    rows = (
        [one.name, f"{one.requests:,}", f"{one.errors:,}", *_cells(one.latency_ms)] for one in stage.kinds
    )
    return [["request", "count", "errors", *_LATENCIES], *rows]


def failures(report: Report) -> Table:
    rows = (
        [one.kind, str(stage.load), f"{one.count:,}", one.example]
        for stage in report.stages
        for one in stage.failures
    )
    return [["error", "load", "count", "for example"], *rows]


def comparison(report: Report, baseline: Report) -> Table:
    """Compares the headline stages of two reports."""
    rows = [
        ["", "baseline", "this run", "change"],
        ["load", str(baseline.headline.load), str(report.headline.load), ""],
    ]
    for name, read in _COMPARED.items():
        old, new = read(baseline.headline), read(report.headline)
        rows.append(
            [name, figure(old), figure(new), f"{new / old - 1:+.0%}" if old and new is not None else "-"]
        )
    return rows


def _cells(latency: Latency | None) -> list[str]:
    return [figure(getattr(latency, name, None)) for name in ("p50", "p90", "p99", "p999", "max")]
