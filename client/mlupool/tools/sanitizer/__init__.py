"""Finds the bugs in a C-style program that hardware hides, if MLUPOOL_SANITIZE is 1.

The C-style API tells `active` what the program does. When there is none, the rest of this package is not loaded.
"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from mlupool.variables import switch

if TYPE_CHECKING:
    from mlupool.tools.sanitizer.events import Sanitizer
    from mlupool.tools.sanitizer.order import Awaited

active: Sanitizer | None = None

_UNWATCHED = nullcontext()


def waiting_for(awaited: Awaited) -> AbstractContextManager[None]:
    """Goes around a wait or a query. Unless the block raises, the host has seen that work end."""
    return active.waiting_for(awaited) if active else _UNWATCHED


if switch("MLUPOOL_SANITIZE"):
    from mlupool.tools.sanitizer import events, exits

    active = events.Sanitizer()
    exits.fail_if(active.finish)
