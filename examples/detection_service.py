"""A web service that describes the objects in an image, and that outlives restarts of the pool's server.

    python examples/detection_service.py 8080
    curl -d '{"boxes": [[0, 0, 8, 8], [1, 1, 8, 8]], "scores": [0.9, 0.8]}' http://127.0.0.1:8080/detect

The image's feature map stays on the device. Each request is one chain of operators, and one round trip.
"""

import asyncio
import sys

import numpy as np
from aiohttp import web

import mlupool

DEADLINE_SECONDS = 60
FEATURES = np.random.default_rng(0).random((1, 64, 64, 16), np.float32)


async def describe(pool, features, boxes, scores):
    """The boxes that survive NMS, and the mean features of each."""
    keep = pool.ops.nms(boxes, scores, iou_threshold=0.5)
    rois = pool.to_device(np.insert(boxes, 0, 0, axis=1))[keep]
    crops = pool.ops.roi_align_forward(features, rois, pooled_height=7, pooled_width=7)
    return await pool.to_host(keep, crops.mean(axis=(1, 2)))


async def application():
    pool = await mlupool.aio.connect(reconnect=True)
    features = pool.to_device(FEATURES, restore=True)

    async def detect(request):
        try:
            body = await request.json()
            boxes, scores = (np.array(body[name], np.float32) for name in ("boxes", "scores"))
            async with asyncio.timeout(DEADLINE_SECONDS):
                keep, means = await pool.run(describe, features, boxes, scores)
        except (KeyError, TypeError, ValueError) as error:
            raise web.HTTPBadRequest(text=repr(error)) from None
        except (TimeoutError, mlupool.Unavailable) as error:
            raise web.HTTPServiceUnavailable(text=repr(error)) from None
        return web.json_response({"keep": keep.tolist(), "means": means.tolist()})

    app = web.Application()
    app.router.add_post("/detect", detect)
    app.on_cleanup.append(lambda _: pool.close())
    return app


if __name__ == "__main__":
    # A request whose client hangs up is cancelled, and so is its queued work.
    web.run_app(application(), host="127.0.0.1", port=int(sys.argv[1]), handler_cancellation=True)
