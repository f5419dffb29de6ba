"""MegDNN, with the classes of megdnn_general.h.

An operator has a handle and a `param`. Its `exec` raises `mlupool.Refused`, or queues the work on the handle's `cnrt`
queue. What C++ gives through a reference is returned: `dst = opr.deduce_layout(src)`.
"""

from mlupool.megdnn import dtype as dtype
from mlupool.megdnn.bases import *
from mlupool.megdnn.cond_take import *
from mlupool.megdnn.correlation import *
from mlupool.megdnn.elemwise import *
from mlupool.megdnn.generated.operators import *
from mlupool.megdnn.indexers import *
from mlupool.megdnn.operators import *
from mlupool.megdnn.relayouts import *
from mlupool.megdnn.tensors import *
