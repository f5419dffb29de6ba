"""Each public function on ordinary CPU tensors, with every copy counted; and the size below which the pool loses."""

import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from benchmarks import harness
from benchmarks.harness import Row, at_least, table, verdict
from benchmarks.operators.jobs import check
from benchmarks.pytorch.cases import CASES, Call, Case
from benchmarks.pytorch.sides import POOL, SIDES, STOCK, on_the_pool, watching
from benchmarks.scenes import normal

MEAN_TARGET, ROW_TARGET = 8, 1
FORWARD, BOTH = "forward", "forward and backward"

_BURST_SECONDS, _SHORT_BURST_SECONDS = 0.15, 0.02
# A burst goes on for up to so many times as long, until it has enough calls that one slow call is not its median.
_STRETCH, _FEW_CALLS = 5, 5
_MOST_HALVINGS = 14
_MISMATCH = 1e-3

_layer = torch.zeros(1 << 18)


class Timing(NamedTuple):
    stock: float
    ours: float

    @property
    def ratio(self) -> float:
        return self.stock / self.ours


def _passes(call: Call) -> dict[str, Callable[[], Any]]:
    if not call.leaves:
        return {FORWARD: call.function}
    leaves = [one.detach().requires_grad_() for one in call.leaves]
    gradient: list[Tensor] = []

    def both() -> tuple[Tensor, ...]:
        result = call.function(*leaves)
        if not gradient:
            gradient.append(torch.from_numpy(normal(*result.shape, seed=1)))
        return torch.autograd.grad(result, leaves, gradient)

    return {FORWARD: partial(call.function, *call.leaves), BOTH: both}


def _check(case: Case, run: Callable[[], Any]) -> None:
    with on_the_pool(), watching():
        ours = tree_leaves(run())
    for theirs, one in zip(tree_leaves(run()), ours, strict=True):
        check(f"the stock {case.name}", theirs, one.numpy(), _MISMATCH)


def _burst(side: str, run: Callable[[], Any], seconds: float) -> float:
    """The median of a burst of calls. As in a model, each follows an operator that leaves torch's threads awake."""
    times: list[float] = []
    with SIDES[side]():
        while not times or sum(times) < seconds * (_STRETCH if len(times) < _FEW_CALLS else 1):
            _layer.neg_()
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
    return median(times)


def _time(run: Callable[[], Any], rounds: int, seconds: float) -> Timing:
    turns = harness.take_turns({side: partial(_burst, side, run, seconds) for side in SIDES}, rounds)
    return Timing(median(turns[STOCK]), median(turns[POOL]))


def _break_even(case: Case, rounds: int) -> Row:
    """Doubles the size of a forward call until the pool has won twice running. Gives the first of those sizes."""
    wins: list[tuple[str, Timing]] = []
    calls = (case.make(2.0**-halvings) for halvings in range(_MOST_HALVINGS, -1, -1))
    sizes = []
    for call in calls:
        if call.size not in sizes:
            sizes.append(call.size)
            _time(forward := _passes(call)[FORWARD], 1, 0)  # A first call prepares its launches.
            timing = _time(forward, rounds, _SHORT_BURST_SECONDS)
            wins = [*wins, (call.size, timing)] if timing.ratio >= 1 else []
            if len(wins) == 2:
                break
    if not wins:
        return [case.name, "it loses at the model's size too", "-"]
    size, timing = wins[0]
    return [case.name, size + ", the smallest tried" * (size == sizes[0]), f"{1e3 * timing.stock:.2f}"]


def _means(timings: dict[tuple[Case, str, str], Timing]) -> str:
    def row(title: str, *passes: str) -> Row:
        ratios = [timing.ratio for (_, _, kind), timing in timings.items() if kind in passes]
        mean = at_least(geometric_mean(ratios), MEAN_TARGET) if ratios else ["-", "-"]
        return [title, str(len(ratios)), *mean, str(sum(ratio < ROW_TARGET for ratio in ratios))]

    rows = [row("all", FORWARD, BOTH), row(FORWARD, FORWARD), row(BOTH, BOTH)]
    return table(["rows", "how many", "geometric mean", "target", "slower than stock"], rows)


def run(options: Namespace) -> harness.Blocks:
    cases = [one for one in CASES if not options.only or {one.name, *one.name.split(".")} & {*options.only}]
    if not cases:
        raise LookupError(f"no function or library is named {' or '.join(options.only)}")
    torch.set_num_threads(harness.CORES)  # As many as the embedded server gives a kernel.
    timings, sizes = {}, []
    for case in cases:
        harness.progress(case.name)
        call = case.make(1)
        for kind, one in _passes(call).items():
            _check(case, one)
            timings[case, call.size, kind] = _time(one, options.rounds, _BURST_SECONDS)
        sizes.append(_break_even(case, options.rounds))

    rows = (
        [
            case.name,
            f"{case.model}, {size}",
            kind,
            *(f"{1e3 * seconds:.2f}" for seconds in timing),
            f"{timing.ratio:.2f}x",
            verdict(timing.ratio >= ROW_TARGET),
        ]
        for (case, size, kind), timing in timings.items()
    )
    header = [
        "function",
        "model size",
        "pass",
        "stock (ms)",
        "mlupool (ms)",
        "ratio",
        f"at least {ROW_TARGET}x",
    ]
    setup = f"{harness.setup('torch', 'torchvision', 'mmcv')}. Rounds: {options.rounds}."
    yield "PyTorch functions", "\n\n".join([setup, _means(timings), table(header, rows)])
    yield "PyTorch break-even", table(["function", "a call loses below", "stock there (ms)"], sizes)
