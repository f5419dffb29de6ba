"""A replay as a run of the load generator, which lasts until its last copy has ended."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import inf
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic

from mlupool.tools.load import pools
from mlupool.tools.load.results import Report, Stage
from mlupool.tools.load.runs import INTERRUPTED, Watcher
from mlupool.tools.load.samples import Samples
from mlupool.tools.load.schedules import Load, Schedule
from mlupool.tools.load.tally import FULL_CORE, Tally
from mlupool.tools.load.thresholds import Thresholds
from mlupool.tools.load.workers import Workers
from mlupool.tools.load.workload import LoadError, Subject
from mlupool.tools.replay import script
from mlupool.tools.replay.copies import Copies, Replay
from mlupool.tools.replay.script import Script
from mlupool.transport.channels import Target
from mlupool.variables import pool_name
from mlupool_proto.host.terminals import printable

MAX_SECONDS = 86_400

_SHORTEST = 0.001  # Seconds. A stage needs a length, to divide by.
_BEHIND = 1.1  # A replay has fallen behind if it takes this many times as long as it should.


@dataclass(frozen=True)
class Settings:
    speed: float
    copies: int
    stagger: float
    workers: int
    tolerance: float | None
    timeout: float
    thresholds: Thresholds


def run(paths: Sequence[Path], address: str | None, settings: Settings, watcher: Watcher) -> Report:
    """Raises FileError, LoadError and Error."""
    scripts = [script.survey(path) for path in paths]
    seconds = max(one.seconds for one in scripts) / settings.speed + settings.stagger
    if seconds > MAX_SECONDS:
        raise LoadError(
            f"the replay would take {seconds:.3g} s, above the limit of {MAX_SECONDS}; raise --speed"
        )
    replay, started = _prepare(scripts, address, settings), datetime.now(UTC).isoformat(timespec="seconds")
    speed = 0.0 if settings.speed == inf else settings.speed
    load = Load(max(seconds, _SHORTEST), concurrency=settings.copies * len(scripts), speed=speed)
    workers = min(settings.workers, settings.copies * len(scripts))
    stage, problems = _offer(replay, load, workers, watcher)
    problems += settings.thresholds.broken_by(stage)
    notes = [note for one in scripts for note in _notes(one, replay.subject)]
    if speed and stage.seconds > _BEHIND * seconds + 1:
        notes.append(
            f"The replay fell behind: it took {stage.seconds:.3g} s, and was due to take {seconds:.3g} s."
        )
    if stage.generator.bottleneck and settings.copies > workers:
        notes.append("A worker used a whole core. Give the replay more --workers, or a host of its own.")
    rules = settings.thresholds.describe()
    return Report(1, started, replay.subject, 0, workers, rules, [stage], None, problems, notes)


def _prepare(scripts: list[Script], address: str | None, settings: Settings) -> Replay:
    checks = settings.tolerance is not None
    if checks and (bare := [one.path for one in scripts if not one.has_data]):
        raise LoadError(f"{bare[0]} was recorded without data, so it has no outputs to check")
    target = Target.from_environment(address)
    models, timing_only = pools.survey([target])
    if checks and timing_only:
        raise LoadError("the pool is timing-only, so it has no outputs to check")
    checking = "Results were compared with the recording's." if checks else "Results were not checked."
    subject = Subject(
        printable(", ".join(one.path.name for one in scripts)), pool_name(address), "replay", models, checking
    )
    return Replay(
        subject, scripts, target.address, settings.stagger, settings.tolerance, timing_only, settings.timeout
    )


def _offer(replay: Replay, load: Load, count: int, watcher: Watcher) -> tuple[Stage, list[str]]:
    """A tally must know the duration beforehand, so the samples wait in a file until it is known."""
    so_far, problems, reports_kept, seconds = Tally(load, replay), [], 0, _SHORTEST
    with TemporaryFile() as spool:
        with Workers(replay, count, Copies) as workers:
            workers.prepare()
            zero, reports = workers.offer(Schedule(load, [], 0, 0), MAX_SECONDS)
            try:
                for report in reports:
                    pickle.dump(report, spool)
                    reports_kept += 1
                    if isinstance(report, Samples):
                        seconds = max(seconds, float(report.samples["ended"].max(initial=0)) + _SHORTEST)
                    so_far.add(report)
                    watcher.advanced(so_far, monotonic() - zero)
            except (KeyboardInterrupt, LoadError) as error:
                if not so_far.requests:
                    raise
                problems.append(str(error) or INTERRUPTED)
        spool.seek(0)
        tally = Tally(replace(load, duration=seconds), replay)
        for _ in range(reports_kept):
            tally.add(pickle.load(spool))
    stage = tally.stage(seconds)
    # In a replay, a request leaves late whenever the one before it is slow. So only CPU use can blame the generator.
    generator = replace(stage.generator, bottleneck=stage.generator.cpu >= FULL_CORE)
    kinds = [kind for kind in stage.kinds if kind.requests]
    return replace(stage, split_ms=None, generator=generator, kinds=kinds), problems


def _notes(one: Script, subject: Subject) -> list[str]:
    notes = []
    if one.cut:
        notes.append(f"{one.path.name} was cut off after {one.seconds:.3g} s, and was replayed up to there.")
    if not one.has_data:
        notes.append(f"{one.path.name} has no data, so zeros and made-up inputs were sent in its place.")
    if others := one.models - set(subject.devices):
        notes.append(f"{one.path.name} was recorded on {', '.join(sorted(others))}, which this pool lacks.")
    return list(map(printable, notes))
