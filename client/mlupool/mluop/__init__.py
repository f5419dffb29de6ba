"""MLU-OPS, with the names, enums and order of in-parameters of mlu_op.h.

Out-parameters follow the status in the result, and are None or 0 after a failure. A device pointer is an
integer, a host array is any sequence, and None is NULL. `mlupool.last_error()` says why a call failed.
"""

from mlupool.mluop.generated.constants import *
from mlupool.mluop.generated.functions import *
from mlupool.mluop.groups import *
from mlupool.mluop.handles import *
from mlupool.mluop.library import *
from mlupool.mluop.plans import *
from mlupool.mluop.sequences import *
from mlupool.mluop.tensor_sets import *
from mlupool.mluop.tensors import *
