"""The `model.py` of each of Triton's models. It runs in Triton's own Python, and imports nothing of ours."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import triton_python_backend_utils as backend


def _abs() -> Callable[..., np.ndarray]:
    return np.abs


def _nms(overlap: float) -> Callable[..., np.ndarray]:
    torch, ops = _torchvision()
    return lambda *inputs: ops.nms(*map(torch.from_numpy, inputs), overlap).numpy()


def _roi_align(bins: int, scale: float, samples: int, threads: int) -> Callable[..., np.ndarray]:
    """torchvision's RoiAlign uses one core, so the regions are shared among threads here."""
    (torch, ops), pool = _torchvision(), ThreadPoolExecutor(threads)

    def run(maps: np.ndarray, regions: np.ndarray) -> np.ndarray:
        def align(part: Any) -> np.ndarray:
            return ops.roi_align(torch.from_numpy(maps), part, bins, scale, samples, aligned=True).numpy()

        return np.concatenate([*pool.map(align, torch.from_numpy(regions).chunk(threads))])

    return run


def _detection(
    features: str, overlap: float, most_kept: int, bins: int, scale: float, samples: int, threads: int
) -> Callable[..., tuple[np.ndarray, ...]]:
    """NMS, RoiAlign and a mean, on the features in a file. The regions are shared among threads, as above."""
    (torch, ops), pool = _torchvision(), ThreadPoolExecutor(threads)
    maps = torch.from_numpy(np.load(features)).permute(0, 3, 1, 2).contiguous()

    def average(part: Any) -> np.ndarray:
        return ops.roi_align(maps, [part], bins, scale, samples, aligned=True).mean((2, 3)).numpy()

    def run(*frame: np.ndarray) -> tuple[np.ndarray, ...]:
        boxes, scores = map(torch.from_numpy, frame)
        keep = ops.nms(boxes, scores, overlap)[:most_kept]
        return keep.numpy(), np.concatenate([*pool.map(average, boxes[keep].chunk(threads))])

    return run


def _torchvision() -> tuple[Any, Any]:
    """Imported late, so that a model which does not use them starts quickly."""
    import torch
    import torchvision

    torch.set_num_threads(1)  # More would only spin.
    return torch, torchvision.ops


JOBS = {"abs": _abs, "nms": _nms, "roi_align": _roi_align, "detection": _detection}


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        config = json.loads(arguments["model_config"])
        job, settings = json.loads(config["parameters"]["job"]["string_value"])
        self._run = JOBS[job](**settings)
        self._names = [tensor["name"] for tensor in config["input"]]
        self._outputs = [tensor["name"] for tensor in config["output"]]

    def execute(self, requests: list[Any]) -> list[Any]:
        return list(map(self._answer, requests))

    def _answer(self, request: Any) -> Any:
        inputs = (backend.get_input_tensor_by_name(request, name).as_numpy() for name in self._names)
        result = self._run(*inputs)
        if isinstance(result, tuple):
            return backend.InferenceResponse(list(map(backend.Tensor, self._outputs, result)))
        return backend.InferenceResponse([backend.Tensor("output0", result)])
