import subprocess
import sys

SOURCE = """
import gc
from mlupool_devices import collector

collector.freeze_survivors()
waiting = [[] for _ in range(1_000_000)]
print(len(gc.get_objects()) < 200_000)
gc.unfreeze()
print(len(gc.get_objects()) > 1_000_000)
"""


def test_the_collector_walks_few_of_many_live_objects():
    assert subprocess.check_output([sys.executable, "-c", SOURCE], text=True).split() == ["True", "True"]
