"""Times mlupool beside torch RPC, TensorFlow's remote eager service and Triton, on loopback."""

from benchmarks import harness
from benchmarks.transport.launches import SYSTEMS
from benchmarks.transport.unary import SERVERS
from benchmarks.transport.unary.calls import CALLS
from benchmarks.transport.workloads import WORKLOADS

if __name__ == "__main__":
    harness.main(
        __package__,
        __doc__,
        ["launches", "unary", "programs", "startup", "detection"],
        narrowed={"launches": ["quick", "systems", "workloads"], "unary": ["servers", "calls"]},
        quick={
            "action": "store_true",
            "help": "only mlupool's launches on the same host, which need no peer",
        },
        systems={"nargs": "+", "choices": SYSTEMS, "help": "only launches, on these systems"},
        workloads={"nargs": "+", "choices": WORKLOADS, "help": "only launches, of these workloads"},
        servers={"nargs": "+", "choices": SERVERS, "help": "only unary calls, to these servers"},
        calls={"nargs": "+", "choices": CALLS, "help": "only these unary calls"},
    )
