"""Keeps Python's garbage collector from stalling a device.

A full collection walks every object, and tenants' waiting commands can be millions. So the objects that survive one are
frozen: later collections skip them, and reference counting still frees them. A cycle of frozen objects is never freed,
so whatever a device keeps for a context must be free of cycles when the context ends.
"""

import gc


def freeze_survivors() -> None:
    gc.callbacks.append(_after_collection)


def _after_collection(phase: str, details: dict[str, int]) -> None:
    if phase == "stop" and details["generation"] == 2:
        gc.freeze()
