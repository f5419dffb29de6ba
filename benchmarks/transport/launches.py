"""Launches, round trips and bulk copies: the systems, the targets and the tables.

In each round every system gets a fresh process and a fresh server, and `measure.py` times its workloads there.
"""

import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from statistics import median
from typing import NamedTuple

from benchmarks import harness
from benchmarks.harness import DIRECT, GRPC, SAME_HOST, Blocks, Row, RunFailed, at_least, at_most, table
from benchmarks.transport.workloads import WORKLOADS

_BESIDE_PEERS = "pipelined", "new-shape", "wait", "4kib", "64mib"
_THROUGH_RUNNER = "runner-abs", "runner-nms"
_COPIES = "4kib", "64mib"


class System(NamedTuple):
    title: str
    driver: str
    """A module of `systems`."""
    arguments: Sequence[object] = ()
    """Those of the driver's `connect`."""
    workloads: Sequence[str] = _BESIDE_PEERS
    env: Mapping[str, str] = {}
    under: Sequence[str] = ()
    """The command that its Python runs under."""


def _ours(carrier: str, tls: bool = False, workloads: Sequence[str] = _BESIDE_PEERS) -> System:
    return System(f"mlupool, {carrier}{' with TLS' * tls}", "mlupool_python", (carrier, tls), workloads)


def _torch_bulk(title: str, transport: str, channel: str) -> System:
    return System(f"torch RPC, {title}", "torch_rpc", (transport, channel), ["64mib"], harness.KEEP_PAGES)


SYSTEMS = {
    "mlupool-direct": _ours(DIRECT, workloads=list(WORKLOADS)),
    "mlupool-direct-tls": _ours(DIRECT, tls=True),
    "mlupool-grpc": _ours(GRPC),
    "mlupool-grpc-tls": _ours(GRPC, tls=True),
    "mlupool-local": _ours(SAME_HOST, workloads=list(WORKLOADS)),
    "kernels": System("the kernel alone", "kernels_alone", workloads=_THROUGH_RUNNER),
    "mlupool-c": System("mlupool, C", "mlupool_c", workloads=["pipelined", "wait"]),
    "torch-tcp": System("torch RPC, TCP", "torch_rpc", ["uv", "basic"]),
    "torch-tcp-bulk": _torch_bulk("TCP, pages kept", "uv", "basic"),
    "torch-tcp-lanes": _torch_bulk("16 TCP lanes, pages kept", "uv", "mpt_uv"),
    "torch-shm": System("torch RPC, shared memory", "torch_rpc", ["shm", "basic"]),
    "torch-shm-bulk": _torch_bulk("shared memory, pages kept", "shm", "basic"),
    "torch-cma": _torch_bulk("cross-memory attach, pages kept", "shm", "cma"),
    # TensorFlow's servers listen on every interface, whatever their address, and run any op for anyone.
    # So they get a network namespace that has nothing but loopback.
    "tensorflow": System("TensorFlow", "tensorflow_eager", under=["unshare", "--map-root-user", "--net"]),
    "bare-grpc": System("a bare gRPC stream", "bare_grpc", workloads=_COPIES),
    "bare-tcp": System("a bare TCP socket", "bare_socket", ["tcp"], _COPIES),
    "bare-unix": System("a bare Unix socket", "bare_socket", ["unix"], _COPIES),
    "memcpy": System("memcpy", "memcpy", workloads=["64mib"]),
}

_PEERS = "torch-tcp", "torch-shm", "tensorflow"
_PATHS = {"mlupool-local": SAME_HOST, "mlupool-direct": DIRECT}
"""The systems that run every workload."""

# At the workload, the system is at least so many times as fast as the fastest of the peers.
TARGETS = [
    ("pipelined", "mlupool-direct", 50, _PEERS),
    ("pipelined", "mlupool-local", 50, _PEERS),
    ("pipelined", "mlupool-c", 50, _PEERS),
    ("new-shape", "mlupool-direct", 4, _PEERS),
    ("new-shape", "mlupool-local", 4, _PEERS),
    ("wait", "mlupool-direct", 4, ["torch-tcp"]),
    ("wait", "mlupool-direct-tls", 2, ["torch-tcp"]),
    ("wait", "mlupool-local", 2, ["torch-shm"]),
    ("4kib", "mlupool-direct", 4, ["torch-tcp"]),
    ("4kib", "mlupool-direct-tls", 2, ["torch-tcp"]),
    ("4kib", "mlupool-local", 2, ["torch-shm"]),
    ("64mib", "mlupool-direct", 1.5, ["torch-tcp", "torch-tcp-bulk", "torch-tcp-lanes"]),
    ("64mib", "mlupool-direct-tls", 1, ["mlupool-grpc-tls"]),
    ("64mib", "mlupool-local", 0.5, ["memcpy"]),
]
SLOWDOWNS = {"malloc": 2, "large": 2, "pairs": 4, "pairs-shapes": 4, "arrays": 6}
"""On the same host, how many times slower than the plain pipelined loop each of these may be."""
RUNNER_ROUND_TRIPS = 2
"""What a launch through the runner may add to its kernel's own time, in same-host round trips."""

Samples = dict[tuple[str, str], list[float]]
"""By workload and system, the seconds for one operation in each round."""
Medians = dict[tuple[str, str], float]


def _cell(samples: Samples, workload: str, system: str) -> str:
    return harness.with_range([*map(WORKLOADS[workload].in_unit, samples.get((workload, system), []))])


def _beside_peers(samples: Samples) -> str:
    header = ["system", *(f"{WORKLOADS[key].title} ({WORKLOADS[key].unit})" for key in _BESIDE_PEERS)]
    shown = [name for name in SYSTEMS if any((key, name) in samples for key in _BESIDE_PEERS)]
    rows = ([SYSTEMS[name].title, *(_cell(samples, key, name) for key in _BESIDE_PEERS)] for name in shown)
    return table(header, rows)


def _targets(seconds: Medians) -> Iterator[Row]:
    """Leaves out a target unless every system that it names was measured."""
    for key, system, target, peers in TARGETS:
        if all((key, name) in seconds for name in (system, *peers)):
            fastest, peer = min((seconds[key, name], name) for name in peers)
            titles = WORKLOADS[key].title, SYSTEMS[system].title, SYSTEMS[peer].title
            yield [*titles, *at_least(fastest / seconds[key, system], target)]


def _mixed_loops(samples: Samples, seconds: Medians) -> Iterator[Row]:
    peer = min(seconds.get(("pipelined", name), 0) for name in _PEERS)
    for system, path in _PATHS.items():
        for key, most in SLOWDOWNS.items():
            if seconds.keys() >= {(key, system), ("pipelined", system)}:
                slower, target = at_most(seconds[key, system] / seconds["pipelined", system], most)
                yield [
                    WORKLOADS[key].title,
                    path,
                    _cell(samples, key, system),
                    f"{peer / seconds[key, system]:.1f}x" if peer else "-",
                    slower,
                    target if system == "mlupool-local" else "-",
                ]


def _through_runner(samples: Samples, seconds: Medians) -> Iterator[Row]:
    for system, path in _PATHS.items():
        for key in _THROUGH_RUNNER:
            if seconds.keys() >= {(key, system), (key, "kernels"), ("wait", system)}:
                added = seconds[key, system] - seconds[key, "kernels"]
                trips, target = at_most(added / seconds["wait", system], RUNNER_ROUND_TRIPS)
                yield [
                    WORKLOADS[key].title,
                    path,
                    *(_cell(samples, key, name) for name in (system, "kernels")),
                    f"{1e6 * added:.0f}",
                    trips,
                    target if system == "mlupool-local" else "-",
                ]


def run(options: Namespace) -> Blocks:
    systems = options.systems or (["mlupool-local", "kernels"] if options.quick else SYSTEMS)
    workloads = options.workloads or [key for key in WORKLOADS if not (options.quick and key == "64mib")]
    failed: dict[str, RunFailed] = {}

    def sample(name: str) -> dict[str, float]:
        """A system that fails is left out from then on, so that the others' figures are not lost."""
        system = SYSTEMS[name]
        keys = [key for key in system.workloads if key in workloads]
        if keys and name not in failed:
            harness.progress(system.title)
            call = f"{__package__}.measure:measure", system.driver, system.arguments, keys
            try:
                return harness.in_child(*call, python=[*system.under, sys.executable], env=system.env)
            except RunFailed as error:
                failed[name] = error
        return {}

    turns = harness.take_turns({name: partial(sample, name) for name in systems}, options.rounds)
    samples = {
        (key, name): [turn[key] for turn in turns[name]]
        for name in systems
        if name not in failed
        for key in turns[name][0]
    }
    seconds = {pair: median(values) for pair, values in samples.items()}

    setup = harness.setup("mlupool", "grpcio", "torch", "tensorflow-cpu")
    yield "launches", f"{setup}. Rounds: {options.rounds}.\n\n{_beside_peers(samples)}"
    yield "launch targets", table(["workload", "system", "against", "ratio", "target"], _targets(seconds))
    header = ["the plain loop, but with", "path", "launches (/s)", "to the fastest peer's plain loop"]
    yield "mixed loops", table([*header, "slower than our own", "target"], _mixed_loops(samples, seconds))
    header = ["launch", "path", "launch and wait (µs)", "kernel alone (µs)", "added (µs)", "in round trips"]
    yield "runner", table([*header, "target"], _through_runner(samples, seconds))
    if failed:
        raise RunFailed("\n".join(f"{name}: {error}" for name, error in failed.items()))
