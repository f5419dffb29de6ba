"""HDR histograms of durations."""

from collections.abc import Sequence

import numpy as np
from hdrh.histogram import HdrHistogram
from numpy.typing import NDArray

from mlupool.tools.load.results import Latency

_MICROSECONDS = 1e6
_LONGEST = 10**12


class Histogram:
    """Takes seconds and gives milliseconds, to `digits` significant ones."""

    def __init__(self, digits: int = 3) -> None:
        self._counts = HdrHistogram(1, _LONGEST, digits)
        self._sum = 0.0

    def record(self, seconds: NDArray[np.float64]) -> None:
        values = (seconds * _MICROSECONDS).astype(np.int64).clip(0, _LONGEST)
        # The library takes one value at a time, so those that share a bucket are counted first.
        unused = np.maximum(np.frexp(values)[1] - self._counts.sub_bucket_half_count_magnitude - 1, 0)
        buckets, counts = np.unique(values >> unused << unused, return_counts=True)
        for value, count in zip(buckets.tolist(), counts.tolist(), strict=True):
            self._counts.record_value(value, count)
        self._sum += float(seconds.sum())

    def __len__(self) -> int:
        return int(self._counts.get_total_count())

    def at(self, percentiles: Sequence[float]) -> list[float]:
        if not self:
            return [0.0] * len(percentiles)
        found = self._counts.get_percentile_to_value_dict(percentiles)
        return [found[percentile] / 1000 for percentile in percentiles]

    def summary(self) -> Latency | None:
        return Latency(1000 * self._sum / len(self), *self.at([50, 90, 99, 99.9, 100])) if self else None

    def curve(self) -> list[tuple[float, float]]:
        """Percentiles with their latencies, evenly spaced in nines, up to the highest that the count supports."""
        nines = np.arange(0, np.log10(max(len(self), 1)), 0.05)
        percentiles = (100 - 100 * 10**-nines).round(6).tolist()
        return list(zip(percentiles, self.at(percentiles), strict=True))

    def encode(self) -> str:
        return str(self._counts.encode().decode())
