"""A pool's status, and its admins' commands."""

from mlupool.transport import unary
from mlupool.transport.channels import Target
from mlupool_proto.v1 import admin_pb2
from mlupool_proto.v1.admin_pb2 import GetStatusResponse


def status(target: Target) -> GetStatusResponse:
    """All that the target's tenant may see."""
    response: GetStatusResponse = unary.call(target, admin_pb2, "GetStatus")
    return response


def evict(target: Target, context: str) -> str:
    """Ends a context, and returns its tenant."""
    return str(unary.call(target, admin_pb2, "EvictContext", id=context).tenant)


def drain(target: Target, device: int, *, undo: bool = False) -> int:
    """Keeps new work off a device, and returns how many contexts and one-shot calls are still on it."""
    return int(unary.call(target, admin_pb2, "DrainDevice", device=device, undo=undo).contexts)
