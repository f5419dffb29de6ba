"""A tensor on its way from a client into a store."""

from math import prod

from grpc import StatusCode

from mlupool_proto.encoding import parsing, wire
from mlupool_proto.protocol.program_limits import time_to_live
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error, Malformed, OutOfMemory
from mlupool_proto.types.limits import DEFAULT_QUEUE
from mlupool_proto.v1.tensor_pb2 import Tensor
from mlupool_server.programs import elements, outlines, reading
from mlupool_server.programs.device_contexts import DeviceContext
from mlupool_server.programs.elements import Elements
from mlupool_server.programs.runs import Origin
from mlupool_server.programs.schedules import Array
from mlupool_server.programs.stores import Store
from mlupool_server.rpcs import Refusal


class Upload:
    """Call `add` for each piece, then `finish`, and always `end`. Raises Error, Refusal or DecodeError.

    It has a queue only while it writes a piece, so a slow client holds up no program.
    """

    _array: Array
    _seconds: float
    _store: Store | None = None
    _context: DeviceContext | None = None
    """Set while the upload has an address there."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._size = self._written = 0

    async def add(self, request: memoryview) -> None:
        """Takes an encoded StoreRequest, or a StoreInPiecesRequest, which has the same fields."""
        kind = reading.messages().StoreRequest
        async with self._origin.pacer:
            outline, _ = outlines.outline(request, outlines.tensor_tags(kind), kind.__name__)
            message = parsing.parse(kind, outline)
            tensor = message.tensor
            if tensor.stored or tensor.result_of or not (self._context or message.HasField("tensor")):
                raise Malformed("a tensor to store must have values or data")
            dtype = self._array.dtype if self._context else tensor.dtype or dtypes.FLOAT
            piece, dims = elements.find("tensor", tensor, dtype), elements.dims_of("tensor", tensor)
        if not self._context:
            self._seconds = time_to_live(message.ttl_seconds)
            await self._allocate(dtype, dims or elements.shape_of("tensor", (), dtype, piece.size))
        elif tensor.dtype not in (0, dtype) or dims not in ((), self._array.shape):
            raise Malformed("a later piece has another dtype or other dims than the first")
        if self._written + piece.size > self._size:
            raise self._mismatch(self._written + piece.size)
        if piece.size:
            await self._write(piece, request)

    def finish(self) -> Tensor:
        """Stores the tensor."""
        if not (self._store and self._context):
            raise Refusal(StatusCode.INVALID_ARGUMENT, "the call has no request")
        if self._written != self._size:
            raise self._mismatch(self._written)
        if self._context.loss:
            raise self._context.loss.again()
        context, self._context = self._context, None
        context.holders -= 1
        return self._origin.stores.add(self._store, context, self._array, self._seconds).to_message()

    def end(self) -> None:
        if context := self._context:
            context.holders -= 1
            context.discard(self._array.address)
        if self._store:
            self._origin.stores.leave(self._store, 1)

    def _mismatch(self, size: int) -> Malformed:
        return Malformed(
            f"tensor has dims {list(self._array.shape)}, which take {self._size} bytes, but {size} came"
        )

    async def _allocate(self, dtype: int, shape: tuple[int, ...]) -> None:
        origin = self._origin
        if min(shape) < 0:
            raise Malformed(f"tensor has dims {list(shape)}, but none can be negative")
        self._size = size = prod(shape) * dtypes.size_of(dtype)
        self._store = origin.stores.enter(origin.store, origin.model, 1)
        device = self._store.slot.device
        if size > (memory := device.settings.model.memory):
            raise OutOfMemory(f"the tensor would take {size} bytes, and the device has {memory}")
        self._array = Array(dtype, shape, origin.stores.new_address(size))
        context = await origin.stock.shared(device)
        queue = await context.take_queue()
        self._context = context
        context.holders += 1
        try:
            # It goes where `discard` does, so it follows earlier releases, and its own free cannot pass it.
            queue.ask(wire.command(allocate={"address": self._array.address, "size": size}), DEFAULT_QUEUE)
            await queue.finish()
        except Error:
            self._context = None
            context.holders -= 1
            raise
        finally:
            origin.stock.give_back(queue, is_abandoned=queue.is_busy)

    async def _write(self, piece: Elements, request: memoryview) -> None:
        assert self._context
        queue, is_copying = await self._context.take_queue(), True
        try:
            start = await queue.claim(piece.size)
            staging = self._context.staging.memory[start:]
            await self._origin.pacer.move(len(request), elements.copy, [piece], request, staging)
            is_copying = False
            region = {"address": self._array.address + self._written, "size": piece.size}
            queue.ask(wire.command(write={"region": region, "staged_at": start}))
            await queue.finish()
        finally:
            self._origin.stock.give_back(queue, is_abandoned=is_copying or queue.is_busy)
        self._written += piece.size
