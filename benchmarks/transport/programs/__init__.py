"""Programs from a stock gRPC client, beside Triton: the detection chain in one call, and a stream of small requests.

Both servers stay up, and take turns.
"""

from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from statistics import median

import numpy as np

from benchmarks import harness
from benchmarks.harness import Blocks, Row, table
from benchmarks.transport import go_client
from benchmarks.transport.detection.frames import frame
from benchmarks.transport.go_client import Sample
from benchmarks.transport.programs import ours, triton
from benchmarks.transport.programs.work import SMALL, UNDER_WAY, Chain, Detected, Endpoint, Stream
from benchmarks.transport.triton import versions

CHAIN, STREAM = "the detection chain", f"streamed Abs of 4 KiB, {UNDER_WAY} under way"
TARGETS = {CHAIN: 3, STREAM: 2}
OURS, PEER = "mlupool", "Triton"

_FRAMES = 200
_SECONDS = 1

Samples = dict[tuple[str, str, str], list[Sample]]
"""By work, server and form, one for each round."""


def sample_chain(server: Endpoint, chain: Chain, seeds: range, expected: dict[int, Detected]) -> Sample:
    """Sends each seed's frame once. A frame's first result goes into `expected`, and any other must equal it."""
    requests = [chain.encode(frame(seed)) for seed in (0, *seeds)]
    timing, replies = go_client.run(server.address, server.pid, chain.method, requests, _SECONDS, mode="each")
    for seed, found in zip(seeds, map(chain.decode, replies), strict=True):
        wanted = expected.setdefault(seed, found)
        np.testing.assert_array_equal(found.keep, wanted.keep, chain.method)
        np.testing.assert_allclose(found.averages, wanted.averages, atol=1e-4, err_msg=chain.method)
    return timing


def sample_stream(server: Endpoint, stream: Stream, seconds: float = _SECONDS) -> Sample:
    """Raises unless all answers have one size, and those that were under way at the end have the right values."""
    requests = [stream.encode(*one) for one in SMALL.items()]
    flags = {"mode": "stream", "under_way": UNDER_WAY, "share": stream.share}
    timing, replies = go_client.run(server.address, server.pid, stream.method, requests, seconds, **flags)
    answers = [answer for reply in replies for answer in stream.decode(reply)]
    if len(answers) != UNDER_WAY or not all(np.array_equal(y, abs(SMALL[number])) for number, y in answers):
        raise RuntimeError(f"{stream.method} gave a wrong result")
    return timing


def targets(samples: Samples) -> Iterator[Row]:
    """Each of our forms beside the peer's best."""
    times = {key: median(turn.elapsed for turn in turns) for key, turns in samples.items()}
    for (work, server, form), elapsed in times.items():
        if server == OURS:
            best = min(one for key, one in times.items() if key[:2] == (work, PEER))
            ratio, verdict = harness.at_least(best / elapsed, TARGETS[work])
            yield [work, form, ratio, "-" if form == ours.UNSHARED else verdict]


def _on_new_frames(server: Endpoint, chain: Chain, expected: dict[int, Detected]) -> Callable[[], Sample]:
    firsts = count(1, _FRAMES)
    return lambda: sample_chain(server, chain, range(first := next(firsts), first + _FRAMES), expected)


def run(options: Namespace) -> Blocks:
    expected: dict[int, Detected] = {}
    with ours.serving() as pool, triton.serving() as peer:
        servers = {OURS: pool, PEER: peer}.items()
        jobs = {
            (CHAIN, name, form): _on_new_frames(server, chain, expected)
            for name, server in servers
            for form, chain in server.chains.items()
        } | {
            (STREAM, name, form): partial(sample_stream, server, stream)
            for name, server in servers
            for form, stream in server.streams.items()
        }
        harness.progress("programs: a round to warm up")
        harness.take_turns(jobs, 1)
        harness.progress("programs: the timed rounds")
        samples = harness.take_turns(jobs, options.rounds)

    header = ["work", "server", "requests/s", "a request (µs)", "server CPU for a request (µs)"]
    rows = ([work, ", ".join(who), *go_client.figures(turns)] for (work, *who), turns in samples.items())
    setup = f"{harness.setup('mlupool', 'grpcio')}, {versions()}. Rounds: {options.rounds}."
    yield "programs", f"{setup}\n\n{table(header, rows)}"
    yield "programs targets", table(["work", "form", "rate to Triton's best", "target"], targets(samples))
