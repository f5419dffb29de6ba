"""Finds the highest rate that passes."""

from collections.abc import Callable

_STAGES = 16
_HALVINGS = 4
_PRECISION = 1.05


def highest_rate(passes: Callable[[float], bool], first: float, most: float) -> float | None:
    """Doubles or halves the rate until the answer changes, and then narrows the gap to 5%."""
    good = bad = None
    rate = first
    for _ in range(_STAGES):
        good, bad = (rate, bad) if passes(rate) else (good, rate)
        if good and bad:
            rate, over = float(f"{(good * bad) ** 0.5:.3g}"), bad <= good * _PRECISION
        elif good:
            rate, over = min(2 * rate, most), rate >= most
        else:
            rate, over = rate / 2, rate <= first / 2**_HALVINGS
        if over:
            break
    return good
