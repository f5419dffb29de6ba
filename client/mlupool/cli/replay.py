"""`mlupool replay`: recordings, and the vendor's case files."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from mlupool.cli import reporting
from mlupool.cli.reporting import DAY, FAILED, conclude, option
from mlupool.errors import FileError

_FOR_CASES = {"paths", "address", "check", "memory_limit"}
_FILES = "Recordings; or case files, and folders of them."


def command(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILES)],
    address: reporting.Address = None,
    check: Annotated[
        bool, typer.Option("--check", help="Compare every result with the recorded one.")
    ] = False,
    tolerance: Annotated[
        float | None, option("ERROR", "With --check: the DIFF1 and DIFF2 allowed in floats.  [default: 0]", 0)
    ] = None,
    speed: Annotated[
        str | None, option("X", "Times the recorded pace, or max.  [default: 1; with --check, max]")
    ] = None,
    copies: Annotated[int, option("N", "How many copies of each recording run at once.", 1, 1024)] = 1,
    stagger: Annotated[float, option("S", "Spread the copies' starts over these seconds.", 0, DAY)] = 0,
    workers: Annotated[int, option("N", "The processes that play the copies.", 1, 256)] = 1,
    timeout: Annotated[float, option("S", "Give up when one answer takes this long.", 0.1, DAY)] = 120,
    p50: reporting.P50 = None,
    p99: reporting.P99 = None,
    p999: reporting.P999 = None,
    max_errors: reporting.MaxErrors = 0,
    json: reporting.Json = None,
    csv: reporting.Csv = None,
    html: reporting.Html = None,
    compare: reporting.Compare = None,
    memory_limit: Annotated[float, option("GIB", "The most that one case's tensors may take.", 0, 4096)] = 4,
) -> None:
    """Replays what MLUPOOL_RECORD wrote, as load or to check it. Or runs the case files of MLU-OPS's test tool.

    The exit status is 3 if a result is wrong, a case fails or a threshold is broken.
    """
    from mlupool.tools.recording.format import is_recording

    if missing := [path for path in paths if not path.exists()]:
        raise FileError(f"{missing[0]} does not exist")
    if not any(recordings := list(map(is_recording, paths))):
        from mlupool.cli import cases

        _refuse_load_options(context)
        sys.exit(0 if cases.run(paths, address, int(memory_limit * 2**30)) else FAILED)
    if not all(recordings):
        raise FileError(f"{paths[recordings.index(False)]} is no recording, and cannot run beside one")
    if tolerance is not None and not check:
        raise typer.BadParameter("--tolerance needs --check")

    from mlupool.tools.load.reports import files
    from mlupool.tools.load.thresholds import Thresholds
    from mlupool.tools.replay import runs

    pace, allowed = _speed(speed or ("max" if check else "1")), (tolerance or 0) if check else None
    thresholds = Thresholds(p50, p99, p999, max_errors)
    settings = runs.Settings(pace, copies, stagger, workers, allowed, timeout, thresholds)
    outputs = files.Outputs(json, csv, html)
    if {path.resolve() for path in outputs if path} & {path.resolve() for path in paths}:
        raise FileError("a report would overwrite the recording")
    outputs.check()
    baseline = files.read(compare) if compare else None
    os.environ.pop("MLUPOOL_RECORD", None)  # It often still names the file that is being replayed.
    with reporting.watcher() as progress:
        report = runs.run(paths, address, settings, progress)
    conclude(report, outputs, baseline)


def _speed(text: str) -> float:
    with suppress(ValueError):
        if (speed := math.inf if text == "max" else float(text.removesuffix("x"))) > 0:
            return speed
    raise typer.BadParameter(f"--speed is {text!r}, but must be a number above 0, or max")


def _refuse_load_options(context: typer.Context) -> None:
    for parameter in context.command.params:
        if parameter.name not in _FOR_CASES and context.params[str(parameter.name)] != parameter.default:
            raise typer.BadParameter(f"{parameter.opts[0]} is for recordings; a case file runs once")
