"""Measures one server's ceiling and scaling, fair shares, the load generator beside Locust, and the timing model."""

from benchmarks import harness

if __name__ == "__main__":
    harness.main(__package__, __doc__, ["scaling", "sharing", "load", "timing"])
