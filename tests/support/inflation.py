"""Turns an ordinary message into one that may cost far more than its bytes."""

from google.protobuf import any_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import FieldDescriptor as Field

from mlupool_proto.encoding import fields, wire
from mlupool_proto.types.limits import MAX_FIELDS, MAX_HOST_ARRAY, MAX_RANK, MAX_TENSOR_LIST

# The worst that passes a limit is as interesting as what breaks it.
COUNTS = [MAX_RANK, MAX_TENSOR_LIST, MAX_HOST_ARRAY, MAX_FIELDS - 100, 1 << 19, 1 << 40, 1 << 40]
HUGE = [1 << 12, 1 << 16, 1 << 20, 1 << 24, 1 << 28, 2**31 - 1]
_PACKED = [b"\0", b"\1", b"\xff\xff\xff\xff\x07"]
_INTEGERS = {Field.TYPE_INT32, Field.TYPE_INT64, Field.TYPE_UINT32, Field.TYPE_UINT64}


def inflate(encoded, descriptor, rng, size):
    """The message with one field, at any depth, repeated or lengthened. It grows by at most about `size` bytes."""
    present, inner = list(_fields(encoded)), {}
    for index, (number, _, _) in enumerate(present):
        field = descriptor.fields_by_number.get(number)
        if field and field.message_type:
            inner[index] = field.message_type
        elif descriptor.full_name == "google.protobuf.Any" and field and field.name == "value":
            inner[index] = _payload_type(any_pb2.Any.FromString(encoded))
    if inner and rng.random() < 0.75:
        index = rng.choice(list(inner))
        parts, (number, _, payload) = [whole for _, whole, _ in present], present[index]
        parts[index] = wire.field(number, inflate(payload, inner[index], rng, size))
        return b"".join(parts)

    def many(piece):
        return piece * min(rng.choice(COUNTS), size // len(piece))

    repeated = [field for field in descriptor.fields if field.is_repeated]
    field = rng.choice(repeated if repeated and rng.random() < 0.8 else [*descriptor.fields, None])
    if field is None:
        return encoded + many(wire.field(999, b""))
    same = [whole for number, whole, _ in present if number == field.number]
    if same and rng.random() < 0.3:
        return encoded + many(rng.choice(same))
    return encoded + (
        many(wire.field(field.number, b""))
        if field.message_type
        else wire.field(field.number, many(rng.choice(_PACKED)))
    )


def enlarge(message, rng):
    """Makes one of a message's integers huge wherever it occurs, so that shapes which agreed still do."""
    found = set()
    _map_integers(message, lambda number: found.add(number) or number)
    old, new = rng.choice(sorted(found) or [0]), rng.choice(HUGE)
    _map_integers(message, lambda number: new if number == old else number)


def visit(message, action):
    """Calls the action on a message and on each one inside it, even in an `Any`."""
    if isinstance(message, any_pb2.Any):
        payload = message_factory.GetMessageClass(_payload_type(message)).FromString(message.value)
        visit(payload, action)
        message.value = payload.SerializeToString()
        return
    action(message)
    for field, value in message.ListFields():
        if field.message_type:
            for one in value if field.is_repeated else [value]:
                visit(one, action)


def _map_integers(message, change):
    def action(one):
        for field, value in one.ListFields():
            if field.type in _INTEGERS and field.is_repeated:
                value[:] = [change(number) for number in value]
            elif field.type in _INTEGERS:
                setattr(one, field.name, change(value))

    visit(message, action)


def _payload_type(packed):
    return descriptor_pool.Default().FindMessageTypeByName(packed.TypeName())


def _fields(encoded):
    """The number, the encoding and the value of each."""
    view, at = memoryview(encoded), 0
    while at < len(encoded):
        tag, start, stop = fields.locate(view, at)
        yield tag >> 3, encoded[at:stop], encoded[start:stop]
        at = stop
