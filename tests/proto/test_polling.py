from itertools import cycle, islice

import pytest

from mlupool_proto.host.polling import Backoff

BRIEF, LONG = 1e-5, 1e-2


def share_polled(backoff, waits):
    polled = 0
    for seconds in islice(cycle(waits), 10_000):
        if backoff.allows_polling():
            backoff.polled(seconds)
            polled += 1
    return polled / 10_000


@pytest.mark.parametrize(
    ("waits", "least", "most"),
    [([BRIEF], 1, 1), ([BRIEF] * 20 + [LONG], 0.9, 1), ([LONG], 0, 0.01), ([BRIEF, LONG, LONG], 0, 0.05)],
)
def test_polling_follows_its_success(waits, least, most):
    assert least <= share_polled(Backoff(), waits) <= most


def test_polling_resumes_when_waits_are_brief_again():
    backoff = Backoff()
    share_polled(backoff, [LONG])
    assert share_polled(backoff, [BRIEF]) > 0.95
