"""Kneron's operators, with the names of KneronOp_imp.h.

A function takes its attribute struct, its inputs, its outputs and a `cnrt` queue. It raises `mlupool.Refused`, or
queues the work. Kneron publishes no more than the names, so all the rest is inferred: see docs/kneron.md.
"""

from mlupool.kneron.attributes import *
from mlupool.kneron.generated.operators import *
from mlupool.kneron.tensors import *
