"""Results as Markdown tables."""

from collections.abc import Iterator

from benchmarks.tables import Row, table, verdict
from benchmarks.transport.lineup import SYSTEMS
from benchmarks.transport.results import STARTUP, Results, Series
from benchmarks.transport.targets import (
    FIRST_RESULT_SECONDS,
    IMPORT_RATIO,
    RUNNER_ROUND_TRIPS,
    SLOWDOWNS,
    TARGETS,
)
from benchmarks.transport.workloads import BULK_MIB, WORKLOADS

FROM_SECONDS = {
    "/s": lambda seconds: 1 / seconds,
    "MiB/s": lambda seconds: 2 * BULK_MIB / seconds,
    "µs": lambda seconds: seconds * 1e6,
    "ms": lambda seconds: seconds * 1e3,
}


def cell(series: Series | None, unit: str) -> str:
    if series is None:
        return "-"
    convert = FROM_SECONDS[unit]
    values = [convert(seconds) for seconds in series.seconds]
    return f"{convert(series.median):,.0f} ({min(values):,.0f} to {max(values):,.0f})"


def speeds(results: Results) -> str:
    workloads = {key: workload for key, workload in WORKLOADS.items() if key in results}
    return table(
        ["system", *(f"{workload.title} ({workload.unit})" for workload in workloads.values())],
        (
            [system.title, *(cell(results[key].get(name), w.unit) for key, w in workloads.items())]
            for name, system in SYSTEMS.items()
            if any(name in results[key] for key in workloads)
        ),
    )


def speed_targets(results: Results) -> Iterator[Row]:
    """Leaves out a target unless every system that it names was measured."""
    for target in TARGETS:
        medians = {name: series.median for name, series in results.get(target.workload, {}).items()}
        if medians.keys() >= {target.system, *target.peers}:
            peer = min(target.peers, key=medians.__getitem__)
            ratio = medians[peer] / medians[target.system]
            names = [WORKLOADS[target.workload].title, SYSTEMS[target.system].title, SYSTEMS[peer].title]
            yield [*names, f"{ratio:.2f}x", f"at least {target.ratio:g}x", verdict(ratio >= target.ratio)]


def own_targets(results: Results) -> Iterator[Row]:
    """The mixed loops beside the plain one, and the runner's cost beside a round trip."""
    medians = {(key, name): series.median for key, row in results.items() for name, series in row.items()}
    for (key, name), seconds in medians.items():
        if key in SLOWDOWNS and ("pipelined", name) in medians:
            against, ratio, most = "the plain loop", seconds / medians["pipelined", name], SLOWDOWNS[key]
        elif medians.keys() >= {(key, "kernels"), ("wait", name)}:
            added = seconds - medians[key, "kernels"]
            against, ratio = f"a round trip; adds {1e6 * added:.0f} µs", added / medians["wait", name]
            most = RUNNER_ROUND_TRIPS
        else:
            continue
        goal = [f"at most {most}x", verdict(ratio <= most)] if name == "mlupool-local" else ["-", "-"]
        yield [WORKLOADS[key].title, SYSTEMS[name].title, against, f"{ratio:.2f}x", *goal]


def startup_targets(programs: dict[str, Series]) -> Iterator[Row]:
    ours, base = programs.get("import mlupool"), programs.get("import grpc, numpy")
    if ours and base:
        ratio = ours.median / base.median
        goal = f"at most {IMPORT_RATIO:g}x"
        yield [
            "import time",
            "mlupool",
            "grpc and NumPy",
            f"{ratio:.2f}x",
            goal,
            verdict(ratio <= IMPORT_RATIO),
        ]
    if first := programs.get("embedded start to first result"):
        goal, met = f"at most {FIRST_RESULT_SECONDS:g} s", first.median <= FIRST_RESULT_SECONDS
        yield ["first result", "mlupool, embedded", "-", f"{first.median:.2f} s", goal, verdict(met)]


def render(results: Results) -> str:
    programs: dict[str, Series] = results.get(STARTUP, {})
    tables = [
        speeds(results),
        table(["fresh process", "time (ms)"], ([name, cell(row, "ms")] for name, row in programs.items())),
        table(
            ["workload", "system", "against", "measured", "target", "verdict"],
            [*speed_targets(results), *own_targets(results), *startup_targets(programs)],
        ),
    ]
    return "\n\n".join(filter(None, tables))
