"""Sophgo's cvimath, with the names of cvimath_internal.h.

A function takes the header's in-parameters in their order. Small out-parameters follow its return value, and host
memory is any buffer. What the library asserts raises `mlupool.Refused`. See docs/cvimath.md.
"""

from mlupool.cvimath.conversions import *
from mlupool.cvimath.depthwise import *
from mlupool.cvimath.generated.constants import *
from mlupool.cvimath.generated.operators import *
from mlupool.cvimath.products import *
from mlupool.cvimath.quantization import *
from mlupool.cvimath.structs import *
from mlupool.cvimath.tables import *
from mlupool.cvimath.tensors import *
