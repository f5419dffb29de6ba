"""Which of the pool's devices a process sees, and in what order."""

import os
from collections.abc import Sequence
from uuid import UUID


def visible_devices(uuids: Sequence[bytes]) -> list[int]:
    """Ordinals in the pool. The list ends at the first item that names no device, and a repeat hides all."""
    listed = os.getenv("CN_VISIBLE_DEVICES", os.getenv("MLU_VISIBLE_DEVICES"))
    if listed is None:
        return list(range(len(uuids)))
    by_uuid = {str(UUID(bytes=uuid)): ordinal for ordinal, uuid in enumerate(uuids)}
    ordinals: list[int] = []
    for item in listed.lower().split(","):
        item = item.strip().removeprefix("mlu-")
        ordinal = int(item) if item.isdecimal() else by_uuid.get(item, len(uuids))
        if ordinal >= len(uuids):
            break
        if ordinal in ordinals:
            return []
        ordinals.append(ordinal)
    return ordinals
