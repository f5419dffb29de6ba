"""Small chains in the NumPy API, whose shapes depend on their data."""

import numpy as np
import pytest

from mlupool_proto.encoding import wire

KEPT = 5
BOXES = np.float32([[10 * (index % KEPT), 0, 10 * (index % KEPT) + 4, 4] for index in range(40)])
SCORES = np.linspace(1, 0.5, len(BOXES), dtype=np.float32)


def kept_boxes(pool):
    """A device array of the first KEPT boxes, after NMS and a deduced call."""
    boxes = pool.to_device(BOXES)
    keep = pool.ops.nms(boxes, pool.to_device(SCORES), iou_threshold=0.5)
    return pool.operator("array.index")(boxes, [keep])


def missed_deadline(pool):
    """Two square roots of the kept boxes, which are postponed, as the read of the second timed out."""
    boxes = kept_boxes(pool)
    pool.sync()
    hold = boxes.memory.link.post(wire.command(hold={}))
    roots = pool.ops.sqrt(pool.ops.abs(boxes)), pool.ops.sqrt(boxes)
    with pytest.raises(TimeoutError):
        roots[1].numpy(timeout=0.01)
    boxes.memory.link.submit(wire.command(release=hold.ticket))
    pool.sync()
    return roots
