"""The CNRT runtime, with the names, enums and order of in-parameters of cnrt.h.

Out-parameters follow the status in the result, and are None or 0 after a failure. A device pointer is an
integer, host memory is any contiguous buffer, and None is NULL.
"""

from mlupool import observers as _observers
from mlupool.cnrt.casts import *
from mlupool.cnrt.copies import *
from mlupool.cnrt.devices import *
from mlupool.cnrt.generated.constants import *
from mlupool.cnrt.memory import *
from mlupool.cnrt.notifiers import *
from mlupool.cnrt.properties import *
from mlupool.cnrt.queues import *
from mlupool.cnrt.statuses import *

_observers.start_sanitizer_if_asked()
