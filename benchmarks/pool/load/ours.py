"""`mlupool load abs --one-shot --concurrency 64`, with its checks and timing, measured as the locustfile is."""

import json
import os
import time
from dataclasses import replace

from mlupool.tools.load import runs, scenario, traffic
from mlupool.tools.load.results import Stage
from mlupool.tools.load.schedules import Load
from mlupool.tools.load.tally import Tally


class ParentsCpu:
    """The statistics are made in this process, so its time counts beside the worker's."""

    def __init__(self) -> None:
        self.readings: list[float] = []

    def advanced(self, tally: Tally, seconds: float) -> None:
        if seconds >= 0:
            self.readings.append(time.process_time())

    def finished(self, stage: Stage) -> None:
        pass


def main() -> None:
    found = scenario.find("abs", {"S": int(os.environ["BENCHMARK_FLOATS"])})
    # The stub cannot describe itself, so the workload is made for the embedded server.
    workload = traffic.prepare("abs", found, None, way=traffic.ONE_SHOTS, check=True, seed=0)
    workload = replace(workload, address=os.environ["BENCHMARK_ADDRESS"])
    load, parent = Load(float(os.environ["BENCHMARK_SECONDS"]), warm_up=0.5, concurrency=64), ParentsCpu()
    report = runs.run(workload, runs.Plan([load]), parent)
    assert not report.problems, report.problems
    (stage,) = report.stages
    cores = stage.generator.cpu + (parent.readings[-1] - parent.readings[0]) / stage.seconds
    print(json.dumps([stage.throughput, stage.throughput / cores]))


if __name__ == "__main__":
    main()
