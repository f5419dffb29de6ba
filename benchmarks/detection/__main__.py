"""Entry point of `python -m benchmarks.detection`."""

from benchmarks.detection.cli import main

main()
