"""torchvision's detectors end to end, and the CPU time that our processes and threads use between our calls."""

import ctypes
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import psutil
import torch
from torch import Tensor, from_numpy, nn
from torchvision.models import detection

from benchmarks import harness, scenes
from benchmarks.harness import Row, table, verdict, with_range
from benchmarks.operators.jobs import check
from benchmarks.pytorch.sides import POOL, STOCK, on_the_pool, watching

_IMAGE = 3, 800, 1333
_OBJECTS = 7
_CANDIDATES = 2000
_MISMATCH = 1e-3
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From <malloc.h>.

Step = Callable[[], list[Tensor]]


class Turn(NamedTuple):
    """All in seconds."""

    total: float
    in_calls: float = 0
    cpu_between: float = 0


def _images(count: int) -> list[Tensor]:
    return [from_numpy(scenes.uniform(0, 1, *_IMAGE, seed=seed)) for seed in range(count)]


def _seeded(build: Callable[..., Any]) -> Any:
    torch.manual_seed(0)
    return build(weights=None, weights_backbone=None)


def _training() -> Step:
    """With a learning rate of zero every step does the same work, and must give the same losses."""
    model, images = _seeded(detection.fasterrcnn_resnet50_fpn).train(), _images(2)
    optimizer = torch.optim.SGD(model.parameters(), lr=0, momentum=0.9)
    corners, sides = scenes.uniform(0, 400, 2, _OBJECTS, 2), scenes.uniform(32, 400, 2, _OBJECTS, 2, seed=1)
    boxes = torch.cat([from_numpy(corners), from_numpy(corners + sides)], 2)
    targets = [{"boxes": some, "labels": torch.arange(1, _OBJECTS + 1)} for some in boxes]

    def step() -> list[Tensor]:
        torch.manual_seed(0)
        optimizer.zero_grad()
        losses = model(images, targets)
        sum(losses.values()).backward()
        optimizer.step()
        return [*losses.values(), model.backbone.fpn.layer_blocks[0][0].weight.grad]

    return step


def _inference() -> Step:
    """Random weights give no confident class, so the threshold is set to pass a realistic number of candidates."""
    model, images = _seeded(detection.maskrcnn_resnet50_fpn).eval(), _images(1)
    with torch.no_grad():
        # Without statistics of real activations, they would grow through the layers until no box is left.
        for module in model.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum = 1
        model.backbone.train()(model.transform(images)[0].tensors)
        model.eval()

        def set_threshold(_: Any, __: Any, predictions: tuple[Tensor, Tensor]) -> None:
            scores = predictions[0].softmax(1)[:, 1:].flatten()
            model.roi_heads.score_thresh = scores.topk(_CANDIDATES).values[-1].item()

        with model.roi_heads.box_predictor.register_forward_hook(set_threshold):
            found = len(model(images)[0]["boxes"])
    if found != model.roi_heads.detections_per_img:
        raise RuntimeError(f"Mask R-CNN gave only {found} detections")

    @torch.no_grad()
    def step() -> list[Tensor]:
        (result,) = model(images)
        # Rounding may swap two detections with nearly the same score.
        return [result["scores"], result["boxes"].sum(0), result["masks"].sum(0)]

    return step


def _our_clocks() -> list[int]:
    """The CPU clocks of the embedded server's processes, and of the client's own threads."""
    ours = [thread for thread in threading.enumerate() if thread.name.startswith("mlupool")]
    clocks = [time.pthread_getcpuclockid(thread.ident) for thread in ours]
    for process in psutil.Process().children(recursive=True):
        if not ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock := ctypes.c_int())):
            clocks.append(clock.value)
    return clocks


def _stock_turn(step: Step) -> Turn:
    start = time.perf_counter()
    step()
    return Turn(time.perf_counter() - start)


def _pool_turn(step: Step) -> Turn:
    clocks, inside = _our_clocks(), np.zeros(2)

    def now() -> Any:
        return time.perf_counter(), sum(map(time.clock_gettime, clocks))

    @contextmanager
    def counting() -> Iterator[None]:
        inside[:] -= now()
        yield
        inside[:] += now()

    with on_the_pool(), watching(counting):
        start = now()
        step()
        end = now()
    return Turn(end[0] - start[0], inside[0], end[1] - start[1] - inside[1])


def _row(title: str, step: Step, rounds: int) -> Row:
    harness.progress(title)
    with on_the_pool(), watching():
        ours = step()
    for theirs, one in zip(step(), ours, strict=True):
        check(f"the stock {title}", theirs, one.detach().numpy(), _MISMATCH)
    turns = harness.take_turns({STOCK: partial(_stock_turn, step), POOL: partial(_pool_turn, step)}, rounds)
    stock, pool = ([1e3 * turn.total for turn in turns[side]] for side in (STOCK, POOL))
    total, in_calls, between = map(median, zip(*turns[POOL], strict=True))
    ratio = median(stock) / median(pool)
    return [
        title,
        with_range(stock),
        with_range(pool),
        f"{ratio:.2f}x",
        verdict(ratio > 1),
        f"{1e3 * in_calls:,.0f}",
        f"{1e3 * between:.1f}",
        f"{between / (total - in_calls):.2%}",
    ]


def _keep_pages() -> None:
    """As `harness.KEEP_PAGES`, but with no limit, and for this process alone."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_MAX, 0)
    mallopt(_M_TRIM_THRESHOLD, -1)


def run(options: Namespace) -> harness.Blocks:
    torch.set_num_threads(harness.CORES)
    _keep_pages()
    models = {"Faster R-CNN training step, 2 images": _training, "Mask R-CNN inference, 1 image": _inference}
    header = ["model", "stock (ms)", "mlupool (ms)", "ratio", "faster", "in our calls (ms)"]
    rows = [_row(title, make(), options.rounds + 2) for title, make in models.items()]
    yield "PyTorch models", table([*header, "our CPU time between them (ms)", "of one core"], rows)
