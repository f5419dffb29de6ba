"""The limits of programs and stored tensors. Those of their bytes are the same as a one-shot call's."""

from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB

MAX_STEPS = 64
MAX_BINDINGS = 16  # Of one step.
MAX_NAMED_OUTPUTS = 256  # In `outputs`, and again in `keep`.
MAX_OUTLINE_BYTES = 64 * KIB  # All of a program but its tensors' elements.
MAX_PROGRAM_TENSORS = 4096  # The inputs and outputs of all its steps.
MAX_PROGRAMS_IN_MESSAGE = 1024

MAX_STORED_TENSORS = 16_384  # Of one tenant on one server.
MAX_STORE_NAME = 128
DEFAULT_TTL_SECONDS = 3600
MAX_TTL_SECONDS = 30 * 86_400


def time_to_live(seconds: float) -> float:
    """How long a tensor lasts, given a request's `ttl_seconds`."""
    if not 0 <= seconds <= MAX_TTL_SECONDS:
        raise Malformed(f"ttl_seconds is {seconds:g}, but must be from 0 to {MAX_TTL_SECONDS}")
    return seconds or DEFAULT_TTL_SECONDS
