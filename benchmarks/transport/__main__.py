"""Times mlupool beside torch RPC and TensorFlow's remote eager service, on loopback."""

from benchmarks import harness
from benchmarks.transport.launches import SYSTEMS
from benchmarks.transport.workloads import WORKLOADS

if __name__ == "__main__":
    harness.main(
        __package__,
        __doc__,
        ["launches", "startup", "detection"],
        narrowed=["launches"],
        quick={
            "action": "store_true",
            "help": "only mlupool's launches on the same host, which need no peer",
        },
        systems={"nargs": "+", "choices": SYSTEMS, "help": "only launches, on these systems"},
        workloads={"nargs": "+", "choices": WORKLOADS, "help": "only launches, of these workloads"},
    )
