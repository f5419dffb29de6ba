"""The commands that the front sends on its own contexts, encoded by hand, as a message costs more than a kernel."""

from functools import lru_cache
from struct import Struct

from mlupool_proto.encoding import wire
from mlupool_proto.types.limits import FIRST_ADDRESS, KIB
from mlupool_proto.v1.pool_pb2 import Call, Command, Operand, Prepare

INLINE_BYTES = 16 * KIB
"""Tensors of up to this size travel inside commands and results, and larger ones through the staging buffer."""

QUEUE_ADDRESSES = 1 << 54
"""Each queue has a range of addresses of this size, from FIRST_ADDRESS up, for the outputs of its programs."""
FIRST_STORED_ADDRESS = 1 << 63

TICKET = Struct("<Q")
_FIXED, _TWO_FIXED, _ADDRESS = Struct("<BQ"), Struct("<BQBQ"), Struct("<BBBQ")
_TICKET, _QUEUE, _FREE, _ID, _AT = (
    number << 3 | 1
    for number in (
        Command.TICKET_FIELD_NUMBER,
        Command.QUEUE_FIELD_NUMBER,
        Command.FREE_FIELD_NUMBER,
        Call.ID_FIELD_NUMBER,
        Operand.ADDRESS_FIELD_NUMBER,
    )
)
_OPERANDS, _DATA, _CALL = Call.OPERANDS_FIELD_NUMBER, Operand.DATA_FIELD_NUMBER, Command.CALL_FIELD_NUMBER
_STAGED_AT = bytes([Call.STAGED_AT_FIELD_NUMBER << 3])
_NO_ADDRESS = wire.opening(_OPERANDS, 0)
_ISOLATED = Prepare(isolated=True).SerializeToString()


def absolute(address: int, base: int) -> int:
    """An address of a schedule, given the first address of the queue that runs it."""
    return address if address >= FIRST_ADDRESS else base + address


def ticketed(ticket: int, queue: int, action: bytes) -> bytes:
    """A batch's entry. Its ticket comes first, so that the device need not parse a repeat."""
    return wire.entry(_TWO_FIXED.pack(_TICKET, ticket, _QUEUE, queue) + action)


def call(id: int, operands: list[bytes], staged_at: int | None) -> bytes:
    if staged_at is not None:
        operands = [*operands, _STAGED_AT + wire.varint(staged_at)]
    return wire.field(_CALL, b"".join([_FIXED.pack(_ID, id), *operands]))


@lru_cache(maxsize=1024)
def call_format(queue: int, id: int, sizes: tuple[int, ...]) -> bytes:
    """A `ticketed` call on operands of these sizes and no addresses, less its ticket and each operand's data."""
    pieces = [_FIXED.pack(_ID, id)]
    for size in sizes:
        pieces[-1] += _operand_opening(size) if size else _NO_ADDRESS
        pieces += [b""] * (size > 0)
    opening = _FIXED.pack(_QUEUE, queue) + wire.opening(_CALL, size := sum(map(len, pieces)) + sum(sizes))
    before_ticket = wire.entry_opening(len(opening) + size, 0)[: -TICKET.size]
    return format_around([before_ticket, opening + pieces[0], *pieces[1:]])


def format_around(pieces: list[bytes]) -> bytes:
    """A format for the operator `%`, with a place for bytes between each two pieces."""
    return b"%b".join([piece.replace(b"%", b"%%") for piece in pieces])


def operand_at(address: int, base: int) -> bytes:
    if not address:
        return _NO_ADDRESS
    return _ADDRESS.pack(_OPERANDS << 3 | 2, _FIXED.size, _AT, absolute(address, base))


def operand_of(data: memoryview) -> bytes:
    return _operand_opening(len(data)) + data


@lru_cache(maxsize=1024)
def _operand_opening(size: int) -> bytes:
    opening = wire.opening(_DATA, size)
    return wire.opening(_OPERANDS, len(opening) + size) + opening


def free(queue: int, address: int) -> bytes:
    return wire.entry(_TWO_FIXED.pack(_QUEUE, queue, _FREE, address))


def prepare(id: int, launch: bytes) -> bytes:
    """The launch is `isolated`, as the context serves unrelated programs."""
    command = wire.prepare(id, launch, on_arrays=True)
    return wire.entry(command + wire.field(Command.PREPARE_FIELD_NUMBER, _ISOLATED))
