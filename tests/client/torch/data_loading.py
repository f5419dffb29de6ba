"""A program whose DataLoader workers run NMS on the pool while it trains. It prints each start method that works."""

import torch
from torch.utils.data import DataLoader, Dataset
from torchvision.ops import nms, roi_align

import mlupool.torch


class Proposals(Dataset):
    def __len__(self):
        return 12

    def __getitem__(self, index):
        random = torch.Generator().manual_seed(index)
        boxes = (16 * torch.rand(300, 2, 2, generator=random)).cumsum(1).flatten(1)
        # Of halves, torchvision's own CPU kernel raises an error.
        dtype = torch.float16 if self.needs_pool else torch.float32
        boxes, scores = boxes.half().to(dtype), torch.rand(300, generator=random).half().to(dtype)
        return boxes[nms(boxes, scores, 0.5)].float()


def gradient(batches):
    maps = torch.ones(1, 8, 32, 32, requires_grad=True)
    for boxes in batches:
        roi_align(maps, [boxes], 3).mean().backward()
    return maps.grad


def install(worker):
    """A spawned worker starts afresh, and a forked one inherits the parent's installation."""
    mlupool.torch.install()


if __name__ == "__main__":
    data = Proposals()
    data.needs_pool = False
    expected = gradient(DataLoader(data, batch_size=None))
    data.needs_pool = True
    mlupool.torch.install()
    for method, workers, start in [("fork", 2, None), ("spawn", 1, install)]:
        torch.testing.assert_close(gradient(DataLoader(data, batch_size=None)), expected)
        loader = DataLoader(
            data, batch_size=None, num_workers=workers, multiprocessing_context=method, worker_init_fn=start
        )
        torch.testing.assert_close(gradient(loader), expected)
        print(method, flush=True)
