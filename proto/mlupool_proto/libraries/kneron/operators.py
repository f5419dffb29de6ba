"""What all of Kneron's operators check."""

from mlupool_proto.declare import Contiguous, DoneIfEmpty, Dtypes, Need, Operator, Pointers, Shapes


class KneronOperator(Operator):
    checks = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty("y"), Pointers())


def known_mode(*modes: str) -> Need:
    return Need(f"mode in {list(modes)}", "Kneron does not publish this operator's modes")
