"""A detection chain and SECOND's front end, on inputs of changing size, beside torch RPC.

A round is one run over all the inputs, in fresh processes.
"""

import time
import timeit
from argparse import Namespace
from collections.abc import Callable, Sequence
from importlib import import_module
from itertools import product
from statistics import median
from typing import Any

import numpy as np

from benchmarks import harness
from benchmarks.transport.detection import sweeps
from benchmarks.transport.detection.frames import Frame, frame

FRAMES, SWEEPS = 40, 10
TARGETS = 2, 3, 2, 1.2
"""For the detection chain on each link, the least ratio to torch's best form."""

# Whether each link may use shared memory, and the seconds that it adds to a round trip.
_LINKS = {"same host": (True, 0), "loopback": (False, 0), "1 ms": (False, 0.001), "20 ms": (False, 0.02)}
_SYSTEMS = {"mlupool": "ours", "torch RPC": "torch_rpc"}
_PYTHON = [harness.ROOT / ".peers/operators/bin/python"]  # The one that has torchvision.
_PING = "a small tensor there and back"
_WARM_UPS = 8

Run = tuple[float, list[Any]]
"""The mean seconds of an input, and the results."""


def _time(chain: Callable[[Any], Any], warm_ups: Sequence[Any], inputs: Sequence[Any]) -> Run:
    """No input comes twice, so its shapes are new."""
    for one in warm_ups:
        chain(one)
    start = time.perf_counter()
    results = list(map(chain, inputs))
    return (time.perf_counter() - start) / len(inputs), results


def _sizes(most: int) -> np.ndarray:
    """Small and large kernels load separately."""
    return np.geomspace(1, most, _WARM_UPS, dtype=int)


def measure(system: str, link: str) -> dict[tuple[str, str], Run]:
    """Times each of the system's forms of each chain in this process, and a ping."""
    same_host, delay = _LINKS[link]
    (boxes, scores), points = frame(0), sweeps.points(0)
    frames = [Frame(boxes[:n], scores[:n]) for n in _sizes(len(boxes))], [frame(1 + n) for n in range(FRAMES)]
    clouds = [points[:n] for n in _sizes(len(points))], [sweeps.points(1 + n) for n in range(SWEEPS)]
    with import_module(f"{__name__}.{_SYSTEMS[system]}").connect(same_host, delay) as forms:
        runs = {("detection", name): _time(chain, *frames) for name, chain in forms.chains.items()}
        pings = timeit.repeat(forms.ping, number=1, repeat=15)
        runs["detection", _PING] = median(pings), []
        runs |= {("SECOND", name): _time(chain, *clouds) for name, chain in forms.front_ends.items()}
    if min(pings) < delay:
        raise RuntimeError(f"{system} went around the relay")
    return runs


def run(options: Namespace) -> harness.Blocks:
    expected: dict[str, list[Any]] = {}
    """For each table the first form's results, which all the others must give."""
    samples: dict[tuple[str, str, str], dict[str, list[float]]] = {}
    for _, link, system in product(range(options.rounds), _LINKS, _SYSTEMS):
        harness.progress(f"detection, {link}: {system}")
        runs = harness.in_child(f"{__name__}:measure", system, link, python=_PYTHON)
        for (table, form), (seconds, results) in runs.items():
            for found, wanted in zip(results, expected.setdefault(table, results), strict=form != _PING):
                np.testing.assert_array_equal(found[0], wanted[0], form)
                np.testing.assert_allclose(found[1], wanted[1], rtol=1e-5, atol=1e-4, err_msg=form)
            samples.setdefault((table, system, form), {}).setdefault(link, []).append(seconds)
    setup = harness.in_child("benchmarks.harness:setup", "torch", "torchvision", python=_PYTHON)

    def block(table: str, unit: str, targets: Sequence[float] | None) -> str:
        times = {key[1:]: list(map(median, row.values())) for key, row in samples.items() if key[0] == table}
        text = harness.table([f"{unit} (ms)", *_LINKS], _rows(times, targets))
        return f"{setup}. Rounds: {options.rounds}.\n\n{text}"

    yield "detection", block("detection", "a frame", TARGETS)
    yield "SECOND", block("SECOND", "a sweep", None)


def _rows(times: dict[tuple[str, str], list[float]], targets: Sequence[float] | None) -> list[harness.Row]:
    """`times` has, by system and form, the seconds on each link."""
    for (system, _), row in times.items():
        if system != "mlupool":  # On one host torch is free to use TCP, which can beat its shared memory.
            row[0] = min(row[:2])
    rows = [[", ".join(key), *(f"{1e3 * one:.2f}" for one in row)] for key, row in times.items()]
    chains = {key: row for key, row in times.items() if key[1] != _PING}
    best = np.min([row for (system, _), row in chains.items() if system != "mlupool"], axis=0)
    ratios = best / chains["mlupool", "NumPy API"]
    rows.append(["NumPy API beside torch's best", *(f"{one:.2f}x" for one in ratios)])
    if targets:
        rows.append(
            [
                "target",
                *(
                    f"{least:g}x, {harness.verdict(one >= least)}"
                    for one, least in zip(ratios, targets, strict=True)
                ),
            ]
        )
    return rows
