"""MegDNN's reductions and sorts."""

import numpy as np
import torch

from benchmarks.operators.families.megdnn_arithmetic import STEM, peers, stem
from benchmarks.operators.jobs import Job, benchmark, our_peers
from benchmarks.scenes import normal

_LOGITS = "logits, 512 x 50,257"
_SCORES = "scores, 256 x 10,000"


def _logits(full: bool) -> np.ndarray:
    return normal(512, 50_257) if full else normal(4, 256)


def _scores(full: bool) -> np.ndarray:
    return normal(256, 10_000) if full else normal(4, 256)


@benchmark
def reduce(full: bool) -> Job:
    x = stem(full)
    both = peers(lambda x: x.sum(1, keepdim=True), lambda x: x.sum(1, keepdims=True), x)
    return Job(f"{STEM}, SUM of channels", {"src": x}, both, {"axis": 1})


@benchmark
def cumsum(full: bool) -> Job:
    x = _logits(full)
    both = peers(
        lambda x, out: torch.cumsum(x, 1, out=out), lambda x, out: x.cumsum(1, out=out), x, np.empty_like(x)
    )
    return Job(_LOGITS, {"src": x}, both, {"axis": 1, "exclusive": False})


@benchmark
def argmax(full: bool) -> Job:
    x = _logits(full)
    both = peers(lambda x: x.argmax(1, keepdim=True), lambda x: x.argmax(1, keepdims=True), x)
    return Job(_LOGITS, {"src": x}, both, {"axis": 1})


@benchmark
def argmin(full: bool) -> Job:
    x = stem(full)
    both = peers(lambda x: x.min(1, keepdim=True).indices, lambda x: x.argmin(1, keepdims=True), x)
    return Job(f"{STEM}, of channels", {"src": x}, both, {"axis": 1})


@benchmark
@our_peers
def check_non_finite(full: bool) -> Job:
    """A sum is the quickest test that the peers have, though it can overflow."""
    x = stem(full).ravel()
    both = peers(lambda x: ~x.sum().isfinite()[None], lambda x: ~np.isfinite(x.sum(keepdims=True)), x)
    return Job(STEM, {"src": x}, both)


@benchmark
def argsort(full: bool) -> Job:
    x = _scores(full)
    both = peers(lambda x: x.sort().values, lambda x: np.take_along_axis(x, x.argsort(), 1), x)
    return Job(_SCORES, {"src": x}, both)


@benchmark
@our_peers
def argsort_backward(full: bool) -> Job:
    diff = _scores(full)
    columns = diff.argsort()
    both = peers(
        lambda diff, columns, out: out.zero_().scatter_(1, columns, diff),
        lambda diff, columns, out: out.fill(0) or np.put_along_axis(out, columns, diff, 1) or out,
        *(diff, columns, np.empty_like(diff)),
    )
    return Job(_SCORES, {"diff": diff, "indices": columns.astype(np.int32)}, both, {"length": diff.shape[1]})


@benchmark
def top_k(full: bool) -> Job:
    x, k = _logits(full), 50

    def with_numpy(x: np.ndarray) -> np.ndarray:
        return np.sort(np.take_along_axis(x, x.argpartition(-k)[:, -k:], 1))[:, ::-1]

    both = peers(lambda x: x.topk(k).values, with_numpy, x)
    return Job(f"{_LOGITS}, best 50", {"data": x}, both, {"k": -k, "mode": "value_idx_sorted"})
