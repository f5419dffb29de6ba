"""The speeds that mlupool aims for."""

from dataclasses import dataclass

PEERS = ("torch-tcp", "torch-shm", "tensorflow")


@dataclass(frozen=True)
class Target:
    """At `workload`, `system` is at least `ratio` times as fast as the fastest of `peers`."""

    workload: str
    system: str
    ratio: float
    peers: tuple[str, ...]


TARGETS = [
    Target("pipelined", "mlupool-grpc", 50, PEERS),
    Target("pipelined", "mlupool-local", 50, PEERS),
    Target("pipelined", "mlupool-c", 50, PEERS),
    Target("new-shape", "mlupool-grpc", 4, PEERS),
    Target("new-shape", "mlupool-local", 4, PEERS),
    Target("wait", "mlupool-grpc", 2, ("torch-tcp",)),
    Target("wait", "mlupool-local", 2, ("torch-shm",)),
    Target("4kib", "mlupool-grpc", 2, ("torch-tcp",)),
    Target("4kib", "mlupool-local", 2, ("torch-shm",)),
    Target("64mib", "mlupool-grpc", 1, ("torch-tcp",)),
    Target("64mib", "mlupool-local", 0.5, ("memcpy",)),
]

SLOWDOWNS = {"malloc": 2, "large": 2, "pairs": 4, "pairs-shapes": 4, "arrays": 6}
"""On the same host, how many times slower than the plain pipelined loop each of these may be."""
RUNNER_ROUND_TRIPS = 2
"""What a launch through the runner may add to its kernel's own time, in same-host round trips."""

IMPORT_RATIO = 1.5
FIRST_RESULT_SECONDS = 1.0
