"""Times NMS, RoiAlign and a mean on frames of changing size, with and without a delay on the way."""

import argparse
import sys
import time
import timeit
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.detection.frames import Found, Frame, frame
from benchmarks.relay import DELAYS
from benchmarks.tables import Row, table, verdict

_LINKS = {
    "host": (True, 0.0),
    "loopback": (False, 0.0),
    **{f"{1e3 * one:g}ms": (False, one) for one in DELAYS},
}
_SYSTEMS = {"mlupool": "ours", "torch RPC": "torch_rpc"}
_PING = "a small tensor there and back"
_WARM_UPS = 8
_TARGET = 2


def _run(chain: Callable[[Frame], Found], frames: Sequence[Frame]) -> tuple[float, list[Found]]:
    """Seconds a frame, and the results."""
    boxes, scores = frame(0)
    for count in np.geomspace(1, len(boxes), _WARM_UPS, dtype=int):  # Tiny kernels load in another process.
        chain(Frame(boxes[:count], scores[:count]))
    start = time.perf_counter()
    results = list(map(chain, frames))
    return (time.perf_counter() - start) / len(frames), results


def _run_system(system: str, link: str, frames: Sequence[Frame]) -> tuple[dict[str, Any], float]:
    """Each form's run, and the time of a ping."""
    same_host, delay = _LINKS[link]
    with import_module(f"{__package__}.{_SYSTEMS[system]}").connect(same_host, delay) as forms:
        runs = {f"{system}, {name}": _run(chain, frames) for name, chain in forms.chains.items()}
        pings = timeit.repeat(forms.ping, number=1, repeat=15)
    if min(pings) < delay:
        raise RuntimeError(f"{system} went around the relay")
    return runs, median(pings)


def _column(link: str, frames: Sequence[Frame], expected: list[Found]) -> dict[str, float]:
    """The first form's results become those `expected` of all the others."""
    trials = [(system, link) for system in _SYSTEMS]
    if link == "host":  # torch is free to use TCP there too, which can beat its shared memory.
        trials.append(("torch RPC", "loopback"))
    seconds: dict[str, float] = {}

    def keep_least(name: str, figure: float) -> None:
        seconds[name] = min(figure, seconds.get(name, figure))

    for system, way in trials:
        print(f"{way}: {system}", file=sys.stderr)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            runs, ping = process.submit(_run_system, system, way, frames).result()
        keep_least(f"{system}, {_PING}", ping)
        for name, (pace, results) in runs.items():
            keep_least(name, pace)
            expected += results[len(expected) :]
            for found, wanted in zip(results, expected, strict=True):
                np.testing.assert_array_equal(found.kept, wanted.kept, name)
                np.testing.assert_allclose(found.averages, wanted.averages, atol=1e-4, err_msg=name)
    return seconds


def _ratio(seconds: dict[str, float], ours: str) -> str:
    ratio = min(one for name, one in seconds.items() if "torch" in name and _PING not in name) / seconds[ours]
    return f"{ratio:.2f}x {verdict(ratio >= _TARGET)}"


def _rows(columns: Sequence[dict[str, float]]) -> list[Row]:
    names = sorted(columns[0], key=lambda name: _PING in name)
    ours = [name for name in names if "mlupool" in name and _PING not in name]
    return [
        *([f"{name} (ms)", *(f"{1e3 * column[name]:.2f}" for column in columns)] for name in names),
        *([f"{name}: at least {_TARGET}x", *(_ratio(column, name) for column in columns)] for name in ours),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.detection", description=__doc__)
    parser.add_argument("--links", nargs="+", choices=_LINKS, default=list(_LINKS), help="default: all")
    parser.add_argument("--frames", type=int, default=40, help="default: 40")
    options = parser.parse_args()
    if options.frames < 1:
        parser.error("--frames must be at least 1")
    frames = [frame(1 + number) for number in range(options.frames)]
    expected: list[Found] = []
    columns = [_column(link, frames, expected) for link in options.links]
    candidates, kept = mean(len(one.boxes) for one in frames), mean(len(one.kept) for one in expected)
    print(
        f"{len(frames)} frames, on average with {candidates:,.0f} candidates, of which {kept:.0f} are kept.\n"
    )
    print(table(["a frame", *options.links], _rows(columns)))
