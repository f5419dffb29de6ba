"""What passes between a program and its devices: recorded and replayed, or drawn as a timeline.

Both work on commands, below every API. Unless a variable asks for one, the rest of this package is not loaded.
"""

from collections.abc import Callable

from mlupool import variables
from mlupool.transport.carrier import Carrier
from mlupool_proto.types.models import Model

RECORD, TRACE = "MLUPOOL_RECORD", "MLUPOOL_TRACE"

Tapping = Callable[[Carrier, int, Model], Carrier]
"""Wraps the carrier to the device of that ordinal and model."""


def tappings() -> list[Tapping]:
    """Opens the files that the environment names. The recorder is outermost, and sees nothing of the timeline."""
    found: list[Tapping] = []
    if path := variables.text(TRACE):
        from mlupool.tools.recording.timeline import timeline_at

        found.append(timeline_at(path).tap)
    if path := variables.text(RECORD):
        from mlupool.tools.recording.recorder import recorder_at

        found.append(recorder_at(path).tap)
    return found
