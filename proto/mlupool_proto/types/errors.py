"""What can go wrong, as exceptions and as messages."""

import logging
from typing import ClassVar

from mlupool_proto.types.enums import Status
from mlupool_proto.v1 import pool_pb2

log = logging.getLogger(__name__)


class Error(Exception):
    """A failed call, with the library's status for it and the reason in a sentence."""

    cause: ClassVar[pool_pb2.Cause] = pool_pb2.CAUSE_UNSPECIFIED
    status = Status.MLUOP_STATUS_INTERNAL_ERROR
    function: str | None = None

    def __init__(self, reason: str, status: Status | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        if status is not None:
            self.status = status

    def __str__(self) -> str:
        return f"{self.reason} ({self.status.name})"

    def within(self, function: str) -> "Error":
        """The error with a function's name in front of its reason, unless the reason already has such a name."""
        error = self.again()
        if self.function is None:
            error.function = function
            error.reason = f"{function}: {self.reason}"
        return error

    def again(self) -> "Error":
        """A copy to raise, as a traceback on a stored error would make a cycle with what stores it."""
        error = type(self)(self.reason, self.status)
        error.function = self.function
        return error

    def to_message(self) -> pool_pb2.Error:
        return pool_pb2.Error(cause=self.cause, status=self.status.name, reason=self.reason)

    @staticmethod
    def from_message(message: pool_pb2.Error) -> "Error":
        kind = next((kind for kind in Error.__subclasses__() if kind.cause == message.cause), Error)
        return kind(message.reason, Status(message.status))

    @staticmethod
    def from_exception(exception: Exception) -> "Error":
        """The Error by which a device reports any exception to its client. A bug of our own is also logged."""
        if isinstance(exception, Error):
            return exception
        if isinstance(exception, MemoryError):
            return OutOfMemory("the host has too little memory for the kernel")
        log.error("a command failed unexpectedly", exc_info=exception)
        return Fault(f"the device met an internal error: {exception!r}")


class Refused(Error, ValueError):
    """The library's checks refused the arguments. Nothing ran."""

    cause = pool_pb2.CAUSE_REFUSED
    status = Status.MLUOP_STATUS_BAD_PARAM


class Fault(Error):
    """The work failed on the device: a bad pointer or index, a crash, or the time limit."""

    cause = pool_pb2.CAUSE_FAULT
    status = Status.MLUOP_STATUS_EXECUTION_FAILED


class OutOfMemory(Error):
    """The device has too little free memory."""

    cause = pool_pb2.CAUSE_OUT_OF_MEMORY
    status = Status.MLUOP_STATUS_ALLOC_FAILED


class Malformed(Error):
    """A message broke the protocol or one of its limits."""

    cause = pool_pb2.CAUSE_MALFORMED
    status = Status.MLUOP_STATUS_BAD_PARAM


class Cancelled(Error):
    """The work was withdrawn before it began."""

    cause = pool_pb2.CAUSE_CANCELLED
    status = Status.MLUOP_STATUS_EXECUTION_FAILED


class Unavailable(Error):
    """The server or the device cannot be reached, and what was held there is gone."""

    cause = pool_pb2.CAUSE_UNAVAILABLE
    status = Status.MLUOP_STATUS_NOT_INITIALIZED


class Denied(Unavailable):
    """The caller's token or certificate is refused, or the server's certificate is. Trying again will not help."""
