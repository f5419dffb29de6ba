"""The functions that are about the library itself, such as its version and its error strings."""

from numbers import Integral

from mlupool import observers
from mlupool.cnrt.members import find_member
from mlupool.mluop.log import log
from mlupool.mluop.statuses import SUCCESS, library_call
from mlupool.runtime.context import forget_repeats
from mlupool_proto.declare.values import C_INT
from mlupool_proto.types import dtypes
from mlupool_proto.types.enums import DataType, Status
from mlupool_proto.types.errors import Refused

__all__ = [
    "MLUOP_DIM_MAX",
    "MLUOP_MAJOR",
    "MLUOP_MINOR",
    "MLUOP_PATCHLEVEL",
    "MLUOP_VERSION",
    "mluOpGetErrorString",
    "mluOpGetLibVersion",
    "mluOpGetSizeOfDataType",
    "mluOpSetGenCaseMode",
]

MLUOP_MAJOR, MLUOP_MINOR, MLUOP_PATCHLEVEL = 1, 4, 2
MLUOP_VERSION = MLUOP_MAJOR * 1000 + MLUOP_MINOR * 100 + MLUOP_PATCHLEVEL
MLUOP_DIM_MAX = 8


def mluOpGetLibVersion() -> tuple[int, int, int]:
    """Gives the major, minor and patch version. As in C, there is no status."""
    return MLUOP_MAJOR, MLUOP_MINOR, MLUOP_PATCHLEVEL


def mluOpGetErrorString(status: Status | int) -> str:
    """The status's name, or "MLUOP_STATUS_UNKNOWN"."""
    known = find_member(Status, status)
    return "MLUOP_STATUS_UNKNOWN" if known is None else known.name


@library_call(0)
def mluOpGetSizeOfDataType(data_type: DataType | int) -> tuple[Status, int]:
    """Gives the bytes in one element, or 0 for a number outside the enum."""
    if (data_type := C_INT.accept("data_type", data_type)) == DataType.MLUOP_DTYPE_INVALID:
        raise Refused("data_type is MLUOP_DTYPE_INVALID, which has no size")
    return SUCCESS, dtypes.size_of(data_type)


def mluOpSetGenCaseMode(mode: int) -> None:
    """Makes the process's launches into case files: 0 is off, 1 writes shapes, 2 data too, and 3 only logs."""
    number = int(mode) if isinstance(mode, Integral) else 0
    if not isinstance(mode, Integral) or not 0 <= number <= 3:
        number = int(number > 0)
        log.warning("mluOpSetGenCaseMode: mode is %r, which acts as %d", mode, number)
    observers.set_capture_mode(number)
    forget_repeats()
