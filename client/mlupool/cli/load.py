"""`mlupool load`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from mlupool.cli import reporting
from mlupool.cli.reporting import DAY, conclude, option
from mlupool.tools.load.schedules import Arrivals, Load
from mlupool_proto.host.terminals import printable

_MAX_STAGES = 32
_WHAT = (
    "detection, detection-chain, point-cloud, training-step, small-launches, bulk-copies, a .toml file, "
    "or an operator."
)


def command(
    what: Annotated[str, typer.Argument(metavar="[WHAT]", help=_WHAT)] = "detection",
    set: Annotated[list[str] | None, option("NAME=VALUE", "A dimension or setting of the operator.")] = None,
    address: reporting.Address = None,
    one_shot: Annotated[
        bool, typer.Option("--one-shot", help="Make one-shot calls, and use no contexts.")
    ] = False,
    programs: Annotated[
        bool, typer.Option("--programs", help="Send each request as one program, and use no contexts.")
    ] = False,
    stores: Annotated[
        int | None, option("N", "Each worker's copies of the stored inputs.  [default: the devices]", 1, 1024)
    ] = None,
    rate: Annotated[
        str | None, option("R,...", "Open loop: requests/s, a stage for each.  [default: 100]")
    ] = None,
    arrivals: Annotated[
        Arrivals, typer.Option(help="How an open loop's requests are spaced.")
    ] = Arrivals.CONSTANT,
    burst: Annotated[
        int | None, option("N", "The requests in each burst.  [default: 10]", 1, 100_000)
    ] = None,
    ramp_from: Annotated[
        float | None, option("R", "A ramp's first rate.  [default: a tenth]", 0.001, 1e6)
    ] = None,
    concurrency: Annotated[
        str | None, option("N,...", "Closed loop: requests at a time, a stage for each.")
    ] = None,
    duration: Annotated[float, option("S", "The seconds of each stage.", 0.1, DAY)] = 5,
    warm_up: Annotated[float, option("S", "Seconds of unmeasured load before each stage.", 0, DAY)] = 1,
    timeout: Annotated[float, option("S", "Seconds to wait for answers after each stage.", 0.1, DAY)] = 10,
    workers: Annotated[int, option("N", "The processes that send the load.", 1, 256)] = 1,
    seed: Annotated[int, option("N", "Decides the inputs, the mix and the arrivals.", 0)] = 0,
    check: Annotated[float, option("SHARE", "The share of requests whose results are checked.", 0, 1)] = 0.05,
    find_rate: Annotated[
        bool, typer.Option("--find-rate", help="Find the highest rate that passes.")
    ] = False,
    p50: reporting.P50 = None,
    p99: reporting.P99 = None,
    p999: reporting.P999 = None,
    max_errors: reporting.MaxErrors = 0,
    min_throughput: Annotated[float | None, option("R", "Fail below these successes/s.", 0)] = None,
    json: reporting.Json = None,
    csv: reporting.Csv = None,
    html: reporting.Html = None,
    compare: reporting.Compare = None,
    show: Annotated[Path | None, option("FILE", "Show this JSON report, and send no load.")] = None,
) -> None:
    """Offers load to a pool, and reports latency, throughput and errors.

    The exit status is 3 if a threshold is broken or a result is wrong.
    """
    from mlupool.tools.load import scenario, traffic
    from mlupool.tools.load.reports import files
    from mlupool.tools.load.runs import Plan, run
    from mlupool.tools.load.thresholds import Thresholds

    thresholds = Thresholds(p50, p99, p999, max_errors, min_throughput)
    loads = _loads(Load(duration, warm_up, arrivals=arrivals), rate, concurrency, burst, ramp_from)
    if find_rate and (not thresholds.latencies or concurrency or len(loads) > 1 or arrivals == Arrivals.RAMP):
        raise typer.BadParameter(
            "--find-rate needs --p50, --p99 or --p999, and an open loop at one steady rate"
        )
    if one_shot and programs:
        raise typer.BadParameter("give only one of --one-shot and --programs")
    outputs = files.Outputs(json, csv, html)
    outputs.check()
    baseline = files.read(compare) if compare else None
    if show:
        report = files.read(show)
    else:
        found = scenario.find(what, scenario.read_changes(set or []))
        way = traffic.ONE_SHOTS if one_shot else traffic.PROGRAMS if programs else None
        workload = traffic.prepare(
            printable(Path(what).name), found, address, way=way, check=check > 0, seed=seed, stores=stores
        )
        plan = Plan(loads, thresholds, find_rate, workers, seed, check, timeout)
        with reporting.watcher() as progress:
            report = run(workload, plan, progress, next(iter(workload.targets().values())))
    conclude(report, outputs, baseline)


def _loads(
    base: Load, rates: str | None, concurrencies: str | None, burst: int | None, ramp_from: float | None
) -> list[Load]:
    from mlupool.tools.load.runs import MAX_REQUESTS

    for name, value, needs in (("--burst", burst, Arrivals.BURST), ("--ramp-from", ramp_from, Arrivals.RAMP)):
        if value and base.arrivals != needs:
            raise typer.BadParameter(f"{name} needs --arrivals {needs}")
    if concurrencies is not None:
        if rates is not None or base.arrivals != Arrivals.CONSTANT:
            raise typer.BadParameter("--concurrency makes a closed loop, which has no --rate or --arrivals")
        return [
            replace(base, concurrency=int(one))
            for one in _numbers("--concurrency", concurrencies, int, 1, 100_000)
        ]
    most = MAX_REQUESTS // (base.warm_up + base.duration)
    if (ramp_from or 0) > most:
        raise typer.BadParameter(f"--ramp-from is above {most:g}, the most for this duration")
    return [
        replace(base, rate=rate, burst=burst or 10, ramp_from=ramp_from or rate / 10)
        for rate in _numbers("--rate", "100" if rates is None else rates, float, 0.001, most)
    ]


def _numbers(name: str, text: str, kind: type[int] | type[float], low: float, high: float) -> list[float]:
    words = text.split(",")
    # "1,000" is likelier a thousand than two stages.
    grouped = any(len(word) == 3 and word.startswith("0") and word.isdecimal() for word in words[1:])
    with suppress(ValueError):
        numbers: list[float] = list(map(kind, words))
        if len(numbers) <= _MAX_STAGES and all(low <= number <= high for number in numbers) and not grouped:
            return numbers
    raise typer.BadParameter(
        f"{name} is {text!r}, but must be a number from {low:g} to {high:g}, or up to {_MAX_STAGES} with commas between"
    )
