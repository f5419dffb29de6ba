"""A detection chain (NMS, RoiAlign and a mean) on frames of changing size, beside torch RPC running torchvision.

Each cell is one run over all the frames, whatever `--rounds` says.
"""

import time
import timeit
from argparse import Namespace
from collections.abc import Callable
from importlib import import_module
from itertools import product
from statistics import median

import numpy as np

from benchmarks import harness
from benchmarks.transport.detection.frames import Found, Frame, frame

TARGET = 2
FRAMES = 40

# Whether each link may use shared memory, and the seconds that it adds to a round trip.
_LINKS = {"same host": (True, 0), "loopback": (False, 0), "1 ms": (False, 0.001), "20 ms": (False, 0.02)}
_SYSTEMS = {"mlupool": "ours", "torch RPC": "torch_rpc"}
_PYTHON = [harness.ROOT / ".peers/operators/bin/python"]  # The one that has torchvision.
_PING = "a small tensor there and back"
_WARM_UPS = 8


def _time_chain(chain: Callable[[Frame], Found]) -> tuple[float, list[Found]]:
    """The mean seconds of a frame, and the results. No frame comes twice, so its shapes are new."""
    boxes, scores = frame(0)
    for count in np.geomspace(
        1, len(boxes), _WARM_UPS, dtype=int
    ):  # Small and large kernels load separately.
        chain(Frame(boxes[:count], scores[:count]))
    frames = [frame(1 + number) for number in range(FRAMES)]
    start = time.perf_counter()
    results = list(map(chain, frames))
    return (time.perf_counter() - start) / FRAMES, results


def measure(system: str, link: str) -> dict[str, tuple[float, list[Found]]]:
    """Times each of the system's forms of the chain in this process, and then a ping."""
    same_host, delay = _LINKS[link]
    with import_module(f"{__name__}.{_SYSTEMS[system]}").connect(same_host, delay) as forms:
        runs = {name: _time_chain(chain) for name, chain in forms.chains.items()}
        pings = timeit.repeat(forms.ping, number=1, repeat=15)
    if min(pings) < delay:
        raise RuntimeError(f"{system} went around the relay")
    return runs | {_PING: (median(pings), [])}


def run(options: Namespace) -> harness.Blocks:
    expected: list[Found] = []

    def sample(system: str, link: str) -> dict[str, float]:
        """The first form's results become those that all the others must give."""
        harness.progress(f"detection, {link}: {system}")
        runs = harness.in_child(f"{__name__}:measure", system, link, python=_PYTHON)
        for form, (_, results) in runs.items():
            expected.extend(results[len(expected) :])
            for found, wanted in zip(results, expected, strict=form != _PING):
                np.testing.assert_array_equal(found.kept, wanted.kept, form)
                np.testing.assert_allclose(found.averages, wanted.averages, atol=1e-4, err_msg=form)
        return {form: seconds for form, (seconds, _) in runs.items()}

    times: dict[tuple[str, str], list[float]] = {}  # By system and form, the seconds on each link.
    for link, system in product(_LINKS, _SYSTEMS):
        for form, seconds in sample(system, link).items():
            times.setdefault((system, form), []).append(seconds)
    for (system, _), row in times.items():
        if system != "mlupool":  # On one host torch is free to use TCP, which can beat its shared memory.
            row[0] = min(row[:2])

    rows = [[", ".join(key), *(f"{1e3 * one:.2f}" for one in row)] for key, row in times.items()]
    chains = {key: row for key, row in times.items() if key[1] != _PING}
    best = np.min([row for (system, _), row in chains.items() if system != "mlupool"], axis=0)
    for (system, form), row in chains.items():
        if system == "mlupool":
            ratios = [f"{one:.2f}x {harness.verdict(one >= TARGET)}" for one in best / row]
            rows.append([f"{form}: at least {TARGET}x torch's best", *ratios])
    setup = harness.in_child("benchmarks.harness:setup", "torch", "torchvision", python=_PYTHON)
    yield (
        "detection",
        f"{setup}.\n\n{harness.table(['a frame (ms)', *_LINKS], rows)}",
    )
