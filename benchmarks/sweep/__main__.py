"""Times every operator and runtime call, one axis at a time, and ranks each by its ratio to a limit."""

import argparse
import sys
import time
from pathlib import Path

from benchmarks.serving import SAME_HOST, serving
from benchmarks.sweep import kernels
from benchmarks.sweep.calls import Calls
from benchmarks.sweep.rows import Row, summary, write_csv
from mlupool_proto.libraries import catalog

PARTS = "kernels", "interfaces", "carriers", "contexts", "delays"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("names", nargs="*", help="operators, families or libraries; default: all")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    parser.add_argument("--seed", type=int, default=0, help="of the shapes and the data; default: 0")
    parser.add_argument("--sample", type=int, default=6, help="operators in the slowest rows; default: 6")
    parser.add_argument("--worst", type=int, default=3, help="rows to show of each axis; default: 3")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write every row to this file")
    options = parser.parse_args()
    known = {name: {name, *one.__module__.split(".")[2:4]} for name, one in catalog.every_operator().items()}
    if unknown := set(options.names).difference(*known.values()):
        parser.error(f"no operator, family or library is called {min(unknown)!r}")
    names = [name for name, words in known.items() if not options.names or words & {*options.names}]

    rows: list[Row] = []
    with serving(SAME_HOST) as server:
        calls = Calls(server, names, options.seed, max(1, options.sample))
        for part in options.parts:
            start = time.monotonic()
            rows += kernels.rows(names, options.seed) if part == "kernels" else getattr(calls, part)()
            print(f"{part}: {time.monotonic() - start:.0f} s", file=sys.stderr)
            if options.csv:
                write_csv(rows, options.csv)
    print(summary(rows, options.worst))


if __name__ == "__main__":
    main()
