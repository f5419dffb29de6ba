"""A context that the front holds on a device for one tenant's programs. Each program under way has a queue of it."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable
from itertools import count

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.ipc.control import FRONT_QUEUES
from mlupool_devices.pool import Device
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, Unavailable
from mlupool_proto.types.limits import DEFAULT_QUEUE, FIRST_ADDRESS, FIRST_QUEUE, KIB
from mlupool_proto.v1.pool_pb2 import AttachResponse, Result
from mlupool_server.programs import commands
from mlupool_server.programs.requests import Checked
from mlupool_server.programs.staging import Staging

_BATCH_BYTES = 60 * KIB
# A ticket's high bits say whose it is. The results of those up to `_UNHEARD` are dropped.
_TICKET_BITS = 32
_UNHEARD = (1 << _TICKET_BITS) - 1


class Queue:
    """A queue of a DeviceContext, which one program or upload has to itself.

    Every command that can fail has a ticket, so that no failure becomes the context's sticky fault.
    """

    def __init__(self, context: "DeviceContext", index: int) -> None:
        self.context = context
        self.id = FIRST_QUEUE + index
        self.base = FIRST_ADDRESS + index * commands.QUEUE_ADDRESSES
        self.results: dict[int, Result] = {}
        """Those that have come, by their numbers."""
        self.has_failed = False
        self.stops_at_failure = True
        """Whether a failure cancels the commands after it."""
        self.ranges: list[tuple[int, int]] = []
        """What its user has claimed of the staging buffer."""
        self.asked = 0
        self._first_ticket = (index + 1) << _TICKET_BITS
        self._answered: asyncio.Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        return len(self.results) < self.asked and not self.context.loss

    def ask(self, action: bytes, queue: int | None = None) -> None:
        """Adds an encoded Command, whose result gets the number `asked`. It may run in another `queue`."""
        ticket, self.asked = self._first_ticket + self.asked, self.asked + 1
        self.context.put(commands.ticketed(ticket, self.id if queue is None else queue, action))

    def ask_each(self, command: bytes, arguments: list[tuple[memoryview, ...]]) -> None:
        """Adds a batch's entry for each of the arguments, which go into the format `command` after a ticket."""
        put, pack = self.context.put, commands.TICKET.pack
        for ticket, data in enumerate(arguments, self._first_ticket + self.asked):
            put(command % (pack(ticket), *data))
        self.asked += len(arguments)

    def free(self, address: int) -> None:
        """The address must have been an output of a call, or have been allocated."""
        self.context.put(commands.free(self.id, address))

    async def claim(self, size: int) -> int:
        """Where this many bytes start that are its own in the staging buffer."""
        self.ranges.append(claimed := await self.context.staging.claim(size))
        return claimed[0]

    def answered(self) -> asyncio.Future[None]:
        """Done when all that was asked has its result, or the context has its `loss`."""
        self._answered = answered = self.context.loop.create_future()
        if not self.is_busy:
            answered.set_result(None)
        return answered

    async def finish(self) -> None:
        """Sends what was asked, and waits for it. Raises the first error."""
        self.context.flush()
        await self.answered()
        if self.context.loss:
            raise self.context.loss.again()
        for result in self.results.values():
            if result.HasField("error"):
                raise Error.from_message(result.error)

    def cancel(self, first: int = 0) -> None:
        """Drops the commands from this number on that have not begun."""
        for number in range(first, self.asked):
            if number not in self.results:
                self.context.put(wire.entry(wire.command(cancel=self._first_ticket + number)))
        self.context.flush()

    def take(self, ticket: int, result: Result) -> None:
        self.results[number := ticket - self._first_ticket] = result
        if result.HasField("error") and not self.has_failed:
            self.has_failed = True
            if self.stops_at_failure:
                self.cancel(number + 1)
        if len(self.results) == self.asked:
            self.wake()

    def wake(self) -> None:
        if self._answered and not self._answered.done():
            self._answered.set_result(None)


class DeviceContext:
    def __init__(self, device: Device, key: int, channel: Channel, staging: Staging, plans: int) -> None:
        """It keeps at most `plans` launches prepared."""
        self.device = device
        self.staging = staging
        self.loop = asyncio.get_running_loop()
        self.used_at = time.monotonic()
        self.loss: Error | None = None
        """Why it has ended, if it has."""
        self.on_loss: Callable[[], None] | None = None
        self.holders = 0
        """How many stored tensors and uploads have memory in it."""
        self.users = 0
        """How many have a queue or wait for one."""
        self.abandoned = 0
        """How many of those only wait for work that nobody wants any more."""
        self._key = key
        self._channel = channel
        self._queues: list[Queue] = []
        self._idle: list[Queue] = []
        self._room = asyncio.Semaphore(FRONT_QUEUES)
        self._batch: list[bytes] = []
        self._batch_bytes = 0
        self._will_flush = False
        self._prepared = OrderedDict[Checked, int]()
        self._most_prepared = plans
        self._ids = count(1)
        channel.on_change = self._receive
        self._receive()

    @property
    def is_unwanted(self) -> bool:
        return self.users == self.abandoned and not self.holders

    async def take_queue(self) -> Queue:
        """Waits while all are taken. The caller must `give_back`, once the queue is not busy."""
        self.users += 1
        try:
            await self._room.acquire()
        except BaseException:
            self.users -= 1
            raise
        if self._idle:
            return self._idle.pop()
        queue = Queue(self, len(self._queues))
        if not self.loss:
            self._queues.append(queue)
        return queue

    def give_back(self, queue: Queue) -> None:
        while queue.ranges:
            self.staging.give_back(queue.ranges.pop())
        queue.results, queue.asked, queue.has_failed, queue.stops_at_failure = {}, 0, False, True
        if self.loss:
            self.staging.release()
        else:
            self._idle.append(queue)
        self._room.release()
        self.users -= 1
        self.used_at = time.monotonic()

    def prepared(self, checked: Checked) -> int:
        """The id of a launch, which is prepared now if need be. If the device refuses that, its calls fail."""
        if id := self._prepared.get(checked):
            self._prepared.move_to_end(checked)
            return id
        if len(self._prepared) >= self._most_prepared:
            self.forget(next(iter(self._prepared)))
        id = self._prepared[checked] = next(self._ids)
        self.put(commands.prepare(id, checked.launch))
        return id

    def forget(self, checked: Checked) -> None:
        if id := self._prepared.pop(checked, None):
            self.put(wire.entry(wire.command(forget=id)))

    def discard(self, address: int) -> None:
        """Frees a stored tensor or an upload. That has a ticket, as an upload's allocation may be cancelled."""
        self.put(commands.ticketed(next(self._ids) % _UNHEARD + 1, DEFAULT_QUEUE, wire.free(address)))
        self.flush_soon()

    def put(self, entry: bytes) -> None:
        """Adds a command to the next batch."""
        if self.loss:
            return
        if self._batch_bytes + len(entry) > _BATCH_BYTES:
            self.flush()
        self._batch.append(entry)
        self._batch_bytes += len(entry)

    def flush(self) -> None:
        self._will_flush = False
        if self._batch:
            self._channel.send(*self._batch)
            self._batch, self._batch_bytes = [], 0

    def flush_soon(self) -> None:
        """Lets the other programs that start in this pass of the event loop share the batch."""
        if not self._will_flush:
            self._will_flush = True
            self.loop.call_soon(self.flush)

    def close(self, loss: Error | None = None) -> None:
        """Ends the context, and with it any kernel that it is running."""
        if self.loss:
            return
        self.loss = loss or Unavailable(f"the program's context on device {self.device.ordinal} was closed")
        self._channel.close()
        self.device.evict(self._key)
        for queue in self._queues:
            queue.wake()
        self._queues.clear()  # They refer back here, and the staging buffer should go at once.
        self._idle.clear()
        self._prepared.clear()
        if self.on_loss:
            self.on_loss()
        self.staging.release()

    def _receive(self) -> None:
        try:
            while not self.loss and (message := self._channel.take()) is not None:
                response = AttachResponse.FromString(message)
                for result in response.results[:]:
                    if (ticket := result.ticket) > _UNHEARD:
                        self._queues[(ticket >> _TICKET_BITS) - 1].take(ticket, result)
                if response.HasField("lost"):
                    self.close(Error.from_message(response.lost))
        except EOFError:
            self.close(Unavailable(f"device {self.device.ordinal} was lost during the call"))
