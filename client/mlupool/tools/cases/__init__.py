"""The case files of the vendor's test tool: captured as gen_case does, and run.

Both APIs show their launches to `active`. While there is none, the rest of this package is not loaded.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from mlupool import variables

if TYPE_CHECKING:
    from mlupool.tools.cases.capture import Capture

active: Capture | None = None


def set_mode(mode: int) -> None:
    global active
    if mode > 0:
        from mlupool.tools.cases.capture import Capture

        active = Capture(mode)
    else:
        active = None


def number_in(variable: str) -> int:
    """As the real library reads one: anything but digits is 0."""
    return int(text) if (text := variables.text(variable)).isdecimal() else 0


set_mode(number_in("MLUOP_GEN_CASE"))
