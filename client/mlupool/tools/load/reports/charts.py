"""The report's charts. Plotly reads markup in labels, so none holds text from a user or a server."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from itertools import accumulate
from typing import Any, NamedTuple

from plotly.graph_objects import Figure

from mlupool.tools.load.reports.tables import figure
from mlupool.tools.load.results import Interval, Report, Stage

_BLUE, _ORANGE, _RED, _GREEN, _GREY = "#2563c9", "#e08a00", "#cf3a2f", "#2a9466", "#98a1b0"
_PARTS = {"generator": _GREY, "transport": _BLUE, "queueing": _ORANGE, "execution": _GREEN}
_TAILS = {"p50": _BLUE, "p99": _ORANGE}
_NINES = {1: "0", 2: "50", 10: "90", 100: "99", 1e3: "99.9", 1e4: "99.99", 1e5: "99.999", 1e6: "99.9999"}
_MILLISECONDS = {"title": "ms", "type": "log", "dtick": "D2", "minorloglabels": "complete"}
_PER_SECOND = {"title": "requests/s", "rangemode": "tozero"}
_PERCENT = {"title": "%", "range": [0, 102]}

_Series = Mapping[str, tuple[Callable[[Interval], float | None], str]]
"""For each curve's name, how to read its value, and its colour."""


class Chart(NamedTuple):
    title: str
    caption: str
    figure: dict[str, Any]


class _Run(NamedTuple):
    report: Report
    prefix: str
    dash: str


def every(report: Report, baseline: Report | None) -> list[Chart]:
    runs = [_Run(report, "", "solid"), *([_Run(baseline, "baseline ", "dot")] if baseline else [])]
    latencies = {name: (_latency(name), colour) for name, colour in _TAILS.items()}
    rates: _Series = {
        "offered": (lambda one: one.offered_rate, _GREY),
        "succeeded": (lambda one: one.throughput, _GREEN),
        "errors": (lambda one: one.error_rate, _RED),
    }
    busy: _Series = {"executing": (lambda one: 100 * one.utilization, _GREEN)}
    timeline = "Stages end to end." + (" The baseline is dotted." if baseline else "")
    points = "A point for each stage, or for each moment of a single one."
    at_load = f"At {report.headline.load}, from when each request was due."
    by_due = f"By when requests were due. {timeline}"
    share = "The share of the devices' time that this load took."
    return [
        Chart("Latency against throughput", points, _against_throughput(runs)),
        Chart("Percentiles", at_load, _percentiles(runs)),
        Chart("Latency over time", by_due, _over_time(runs, latencies, _MILLISECONDS)),
        Chart("Throughput and errors over time", timeline, _over_time(runs, rates, _PER_SECOND)),
        Chart("Where the time went", "The mean of successful requests.", _split(runs)),
        Chart("Utilization", share, _over_time(runs, busy, _PERCENT)),
    ]


def _latency(name: str) -> Callable[[Interval | Stage], float | None]:
    return lambda one: getattr(one.latency_ms, name, None)


def _finish(plot: Figure, **layout: Any) -> dict[str, Any]:
    axis = {"gridcolor": "#eceef2", "zeroline": False, "automargin": True, "title_standoff": 6}
    plot.update_layout(
        template="none",
        font={"family": "system-ui, Arial, sans-serif", "size": 12, "color": "#566072"},
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        showlegend=True,
        xaxis=axis,
        yaxis=axis,
    )
    return dict(plot.update_layout(**layout).to_dict())


def _against_throughput(runs: list[_Run]) -> dict[str, Any]:
    plot = Figure()
    several = any(len(run.report.stages) > 1 for run in runs)
    for report, prefix, dash in runs:
        points: list[Any] = sorted(report.stages, key=_intensity) if several else report.headline.intervals
        for name, colour in _TAILS.items():
            plot.add_scatter(
                x=[one.throughput for one in points],
                y=list(map(_latency(name), points)),
                name=prefix + name,
                mode="lines+markers" if several else "markers",
                line={"color": colour, "dash": dash},
                marker={"symbol": "circle-open" if prefix else "circle"},
            )
    return _finish(plot, xaxis={"title": "successes/s", "rangemode": "tozero"}, yaxis=_MILLISECONDS)


def _intensity(stage: Stage) -> float:
    return stage.load.rate or stage.load.concurrency or 0


def _percentiles(runs: list[_Run]) -> dict[str, Any]:
    plot = Figure()
    for report, prefix, dash in runs:
        curve = [(percentile, ms) for percentile, ms in report.headline.percentiles_ms if percentile < 100]
        plot.add_scatter(
            x=[100 / (100 - percentile) for percentile, _ in curve],
            y=[ms for _, ms in curve],
            text=[f"p{percentile:g}" for percentile, _ in curve],
            hoverinfo="text+y",
            name=prefix or "this run",
            mode="lines",
            line={"color": _BLUE, "dash": dash},
        )
    ticks = {"type": "log", "tickvals": list(_NINES), "ticktext": list(_NINES.values())}
    return _finish(plot, xaxis={"title": "percentile", **ticks}, yaxis={"title": "ms", "rangemode": "tozero"})


def _over_time(runs: list[_Run], series: _Series, yaxis: dict[str, Any]) -> dict[str, Any]:
    plot = Figure()
    for report, prefix, dash in runs:
        timeline = list(_timeline(report))
        for name, (read, colour) in series.items():
            plot.add_scatter(
                x=[time for time, _ in timeline],
                y=[interval and read(interval) for _, interval in timeline],
                name=prefix + name,
                showlegend=not prefix,
                mode="lines",
                line={"color": colour, "dash": dash, "width": 1 if prefix else 1.6},
            )
    return _finish(plot, xaxis={"title": "seconds"}, yaxis=yaxis, hovermode="x unified")


def _timeline(report: Report) -> Iterator[tuple[float, Interval | None]]:
    """The stages end to end, with a gap after each."""
    starts = accumulate((stage.seconds for stage in report.stages), initial=0.0)
    for stage, start in zip(report.stages, starts, strict=False):
        yield from ((start + interval.start, interval) for interval in stage.intervals)
        yield start + stage.seconds, None


def _split(runs: list[_Run]) -> dict[str, Any]:
    """Where the time went, in each of this run's stages and in the baseline's headline stage."""
    stages = [("", stage) for stage in sorted(runs[0].report.stages, key=_intensity)]
    stages += [(prefix, report.headline) for report, prefix, _ in runs[1:]]
    rows = [(f"{prefix}{stage.load}", asdict(stage.split_ms)) for prefix, stage in stages if stage.split_ms]
    plot = Figure()
    for part, colour in _PARTS.items():
        plot.add_bar(
            x=[split[part] for _, split in rows],
            text=[f"{figure(split[part])} ms" for _, split in rows],
            hoverinfo="name+text",
            name=part,
            orientation="h",
            textposition="inside",
            textangle=0,
            insidetextanchor="middle",
            textfont={"color": "white"},
            marker={"color": colour},
        )
    labels = {
        "tickvals": list(range(len(rows))),
        "ticktext": [f"{label}: {figure(sum(split.values()))} ms " for label, split in rows],
    }
    return _finish(
        plot,
        barmode="stack",
        barnorm="percent",
        bargap=0.15 if len(rows) > 2 else 0.6,
        uniformtext={"minsize": 9, "mode": "hide"},
        xaxis={"title": "% of the latency"},
        yaxis={**labels, "autorange": "reversed", "showgrid": False},
    )
